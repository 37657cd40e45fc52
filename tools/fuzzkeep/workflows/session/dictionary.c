#include "workflows/session/dictionary.h"
#include "core/dictionary.h"
#include "support/read.h"
#include "target/inputs.h"

#include <string.h>

enum {
  MAX_SCANNED_BINARY = 32 * 1024 * 1024, /* constants come early; debug information follows */
  MAX_MAPS = 4 * 1024 * 1024
};

static char *path_of(const fk_session_target *target) {
  return fk_format("%s/literals.dict", target->work);
}

char *fk_dictionary_path(const fk_session_target *target) {
  FK_AUTO char *path = path_of(target);
  return fk_exists(path) ? fk_copy(path) : NULL;
}

char *fk_declared_dictionary(const fk_target *target) {
  const char *flag = fk_strings_value(&target->engine_args, "-dict=");
  return flag != NULL && flag[0] != '/' && flag[0] != '\0'
             ? fk_format("%s/%s", target->directory, flag)
             : fk_copy(flag != NULL ? flag : target->dictionary);
}

static bool read_declared(fk_session_target *target, fk_dictionary *dictionary, fk_error *error) {
  FK_AUTO char *path = fk_declared_dictionary(&target->normal);
  FK_BYTES(file);
  if (path[0] == '\0') {
    return true;
  }
  if (!fk_input_read(path, &file, error)) {
    return false;
  }
  if (file.size > FK_DICTIONARY_MAX_FILE) {
    return fk_fail(error, "%s is larger than the limit of 4 MiB", path);
  }
  bool ok = fk_dictionary_parse(dictionary, path, &file, error);
  if (ok && dictionary->overlong > 0) {
    fk_note_limit(target, "%zu entries of the dictionary were too long to use",
                  dictionary->overlong);
    fk_warn(target, "%zu entries of %s are left out: an engine takes at most %d bytes",
            dictionary->overlong, path, FK_DICTIONARY_MAX_WORD);
  }
  return ok;
}

/* Appends the harness, and the shared libraries of the instrumented build that it has loaded. */
static void list_binaries(fk_session_target *target, fk_strings *binaries) {
  FK_AUTO char *path = fk_format("/proc/%d/maps", (int)target->runner.process.id);
  FK_BYTES(maps);
  const fk_target *harness = &target->instrumented;
  fk_strings_add(binaries, harness->image[0] != '\0' ? harness->image : harness->executable);
  char *rest = fk_read_file(path, MAX_MAPS, &maps, FK_IGNORED) ? maps.data : NULL;
  while (rest != NULL) {
    const char *file = strchr(strsep(&rest, "\n"), '/');
    if (file != NULL && fk_path_below(target->tree.build, file) != file &&
        !fk_strings_has(binaries, file)) {
      fk_strings_add(binaries, file);
    } else if (file != NULL && fk_path_below(target->tree.build, file) == file &&
               fk_path_below(target->normal.build, file) != file &&
               strstr(fk_base_name(file), ".so") != NULL) {
      fk_note_limit(target, "%s is not instrumented, so most bugs in it go unseen",
                    fk_base_name(file));
      fk_warn(target,
              "the harness loads %s of the normal build, which is not instrumented; name "
              "its target in add_dependencies(%s_fuzz_harness ...)",
              file, target->normal.declared);
    }
  }
}

static void add_literals(fk_session_target *target, fk_dictionary *dictionary) {
  FK_STRINGS(binaries);
  FK_BYTES(binary);
  list_binaries(target, &binaries);
  for (size_t i = 0; i < binaries.count; i++) {
    fk_read_file(binaries.items[i], MAX_SCANNED_BINARY, &binary, FK_IGNORED); /* or its start */
    fk_dictionary_add_literals(dictionary, &binary);
  }
}

bool fk_write_dictionary(fk_session_target *target) {
  FK_AUTO char *path = path_of(target);
  fk_dictionary dictionary = {0};
  fk_error error;
  bool ok = read_declared(target, &dictionary, &error);
  if (ok) {
    add_literals(target, &dictionary);
    ok = dictionary.entries == 0 || fk_write_file(path, &dictionary.text, FK_SCRATCH, &error);
  }
  if (!ok) {
    fk_conclude(&target->result->conclusion, FK_BLOCKED, "bad dictionary: %s", error.text);
  }
  fk_dictionary_free(&dictionary);
  return ok;
}
