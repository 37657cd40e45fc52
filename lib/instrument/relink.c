#include "instrument/relink.h"
#include "instrument/flags.h"
#include "support/read.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WITH_HAVOC "-Wl,--undefined=fk_run_havoc"

enum {
  MAX_LIST_OF_OBJECTS = 256 * 1024 * 1024
};

static void save(const char *path, const fk_bytes *content) {
  FILE *file = fopen(path, "wb");
  bool written = file != NULL && fwrite(content->data, 1, content->size, file) == content->size;
  if (file == NULL || fclose(file) != 0 || !written) {
    remove(path);
  }
}

static void add_word(fk_bytes *command, const char *word) {
  fk_bytes_add(command, word, strlen(word) + 1);
}

void fk_note_relink(const char *executable, const fk_strings *words) {
  char folder[PATH_MAX];
  if (!fk_strings_has(words, WITH_HAVOC) || getcwd(folder, sizeof folder) == NULL) {
    return;
  }
  FK_AUTO char *path = fk_format("%s" FK_RELINK_SUFFIX, executable);
  FK_BYTES(command);
  FK_BYTES(list);
  fk_error error;
  add_word(&command, folder);
  for (size_t i = 0; i < words->count; i++) {
    const char *word = words->items[i];
    if (fk_equal(word, WITH_HAVOC)) {
      add_word(&command, "-fsanitize=fuzzer");
      add_word(&command, "-Wl,--undefined=fk_run_libfuzzer,--wrap=LLVMFuzzerInitialize");
    } else if (word[0] == '@' && fk_read_file(word + 1, MAX_LIST_OF_OBJECTS, &list, &error)) {
      FK_AUTO char *copy = fk_format("@%s.%zu", path, i); /* the build tool removes its own */
      save(copy + 1, &list);
      add_word(&command, copy);
    } else if (fk_equal(word, "-o")) {
      i++;
    } else if (!fk_starts_with(word, "-Wl,--dependency-file=")) {
      add_word(&command, word);
    }
  }
  FK_STRINGS(libraries);
  fk_add_libfuzzer_libraries(words, &libraries);
  for (size_t i = 0; i < libraries.count; i++) {
    add_word(&command, libraries.items[i]);
  }
  add_word(&command, "-o");
  save(path, &command);
}
