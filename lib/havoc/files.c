#include "havoc/files.h"
#include "havoc/tuning.h"
#include "support/read.h"
#include "target/inputs.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  MOST_UNCHECKED_BYTES = 32 << 20,
  MOST_PUT_OFF_BYTES = 256 << 20, /* further inputs are only counted, unless their place is new */
  FILE_OVERHEAD = 4096
};

/* The program has written it: a word in quotes on each line, with no escape but \xNN. */
void fk_load_dictionary(fk_havoc *havoc, const char *path) {
  FK_BYTES(text);
  fk_error error;
  size_t lines = 0;
  bool read = path != NULL && fk_read_file(path, FK_MAX_INPUT_SIZE, &text, &error);
  for (size_t i = 0; read && i < text.size; i++) {
    lines += text.data[i] == '\n';
  }
  havoc->dictionary = fk_alloc((lines + 1) * sizeof(fk_word));
  for (const char *at = text.data; havoc->dictionary_size < lines; at = strchr(at, '\n') + 1) {
    fk_word *word = &havoc->dictionary[havoc->dictionary_size++];
    for (at++; *at != '"' && word->size < FK_DICTIONARY_WORD; at += *at == '\\' ? 4 : 1) {
      word->bytes[word->size++] =
          (uint8_t)(*at == '\\' ? strtol((char[]){at[2], at[3], '\0'}, NULL, 16) : *at);
    }
  }
}

static bool is_out_of_time(const fk_havoc *havoc, uint64_t allowance_ms) {
  return fk_now_ns() - havoc->turn->phase_began_ns >= allowance_ms * 1000000;
}

static bool has_finished_enough(const fk_havoc *havoc, size_t count) {
  const fk_havoc_orders *orders = &havoc->page->orders;
  return orders->counts_slow != 0 ? count >= FK_COUNTED_SLOW_INPUTS
                                  : is_out_of_time(havoc, orders->slow_ms);
}

static bool write_whole(const fk_havoc *havoc, const char *path, const uint8_t *data, size_t size) {
  FK_AUTO char *partial = fk_format("%s/partial-%010d", havoc->work, (int)getpid());
  int file = open(partial, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  bool written = write(file, data, size) == (ssize_t)size;
  close(file);
  written = written && rename(partial, path) == 0;
  if (!written) {
    unlink(partial);
  }
  return written;
}

typedef enum folder_kind {
  KEPT,   /* each file runs once */
  PLACES, /* and is then emptied */
  SLOW    /* whoever removes a file runs it */
} folder_kind;

static void visit_files(fk_havoc *havoc, const char *folder, folder_kind kind, fk_visitor visit) {
  static fk_strings paths; /* where a leak check finds them, and no folder is open meanwhile */
  static fk_bytes input;
  DIR *names = opendir(folder);
  fk_error error;
  for (const struct dirent *name = NULL; names != NULL && (name = readdir(names)) != NULL;) {
    if (name->d_name[0] != '.') {
      fk_strings_printf(&paths, "%s/%s", folder, name->d_name);
    }
  }
  if (names != NULL) {
    closedir(names);
  }
  fk_strings_sort(&paths); /* so that a run can repeat */
  bool timed = kind == SLOW || (kind == PLACES && havoc->page->orders.finishes_places == 0);
  for (size_t i = 0; i < paths.count && !(timed && has_finished_enough(havoc, i)); i++) {
    const char *path = paths.items[i];
    uint64_t file = fk_hash(path, strlen(path));
    if ((kind == SLOW || !fk_set_has(&havoc->corpus->files, file)) &&
        fk_read_file(path, FK_MAX_INPUT_SIZE, &input, &error) && input.size > 0 &&
        (kind != SLOW || unlink(path) == 0)) {
      havoc->turn->file = file;
      visit(havoc, (const uint8_t *)input.data, input.size);
      if (kind != SLOW &&
          (kind == KEPT || write_whole(havoc, path, (const uint8_t *)input.data, 0))) {
        fk_set_add(&havoc->corpus->files, file);
      }
    }
  }
  fk_strings_free(&paths);
}

void fk_visit_new_files(fk_havoc *havoc, const char *folder, fk_visitor visit) {
  visit_files(havoc, folder, KEPT, visit);
}

void fk_add_to_cache(fk_havoc *havoc, const uint8_t *data, size_t size) {
  FK_AUTO char *path =
      fk_format("%s/%016llx", havoc->cache, (unsigned long long)fk_hash(data, size));
  fk_set_add(&havoc->corpus->files, fk_hash(path, strlen(path)));
  havoc->page->counts.unkept += !write_whole(havoc, path, data, size);
}

void fk_add_to_edges(const fk_havoc *havoc, const uint8_t *data, size_t size) {
  FK_AUTO char *path = fk_format("%s/" FK_EDGES_FOLDER "/%016llx", havoc->work,
                                 (unsigned long long)fk_hash(data, size));
  write_whole(havoc, path, data, size);
}

void fk_add_rejected(fk_havoc *havoc, const uint8_t *data, size_t size) {
  FK_AUTO char *path = fk_format("%s/" FK_REJECTED_FOLDER "/%016llx", havoc->work,
                                 (unsigned long long)fk_hash(data, size));
  havoc->page->counts.unkept += !write_whole(havoc, path, data, size);
}

void fk_visit_rejected(fk_havoc *havoc, fk_visitor visit) {
  static char *folder;
  folder = fk_format("%s/" FK_REJECTED_FOLDER, havoc->work);
  visit_files(havoc, folder, KEPT, visit);
}

void fk_flush_unchecked(fk_havoc *havoc) {
  fk_havoc_turn *turn = havoc->turn;
  FK_AUTO char *path = fk_format("%s/" FK_UNCHECKED_FILE, havoc->work);
  int file =
      turn->unchecked_size > 0 ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
  if (file >= 0 &&
      (lseek(file, 0, SEEK_END) > MOST_UNCHECKED_BYTES ||
       write(file, turn->unchecked, turn->unchecked_size) != (ssize_t)turn->unchecked_size)) {
    unlink(path);
  }
  close(file);
  turn->unchecked_size = 0;
}

/* Each input is followed by its size. */
void fk_add_unchecked(fk_havoc *havoc, const uint8_t *data, size_t size) {
  fk_havoc_turn *turn = havoc->turn;
  uint32_t word = (uint32_t)size;
  if (turn->unchecked_size + size + sizeof word > turn->unchecked_room) {
    fk_flush_unchecked(havoc);
  }
  memcpy(turn->unchecked + turn->unchecked_size, data, size);
  memcpy(turn->unchecked + turn->unchecked_size + size, &word, sizeof word);
  turn->unchecked_size += size + sizeof word;
}

void fk_visit_unchecked(fk_havoc *havoc, fk_visitor visit) {
  static char *own;
  fk_havoc_turn *turn = havoc->turn;
  uint32_t size = 0;
  own = fk_format("%s/" FK_UNCHECKED_FILE "-%d", havoc->work, (int)getppid());
  if (turn->checked_bytes == 0) {
    FK_AUTO char *shared = fk_format("%s/" FK_UNCHECKED_FILE, havoc->work);
    rename(shared, own);
  }
  while (!is_out_of_time(havoc, havoc->page->orders.check_ms)) {
    int file = open(own, O_RDONLY | O_CLOEXEC); /* a harness may close what stays open */
    off_t end = lseek(file, 0, SEEK_END) - (off_t)turn->checked_bytes;
    size_t left = (size_t)FK_MAX(FK_MIN(end, (off_t)turn->unchecked_room), 0);
    left = pread(file, turn->unchecked, left, end - (off_t)left) == (ssize_t)left ? left : 0;
    close(file);
    size_t whole = left;
    while (left > sizeof size && !is_out_of_time(havoc, havoc->page->orders.check_ms)) {
      memcpy(&size, turn->unchecked + left - sizeof size, sizeof size);
      if (size == 0 || size > left - sizeof size) {
        break;
      }
      left -= size + sizeof size;
      turn->checked_bytes += size + sizeof size;
      visit(havoc, turn->unchecked + left, FK_MIN(size, havoc->max_size));
    }
    if (left == whole) {
      break;
    }
  }
  unlink(own);
}

void fk_put_off(fk_havoc *havoc, const uint8_t *data, size_t size) {
  const fk_havoc_turn *turn = havoc->turn;
  unsigned long long hash = fk_hash(data, size);
  FK_AUTO char *place = fk_format("%s/" FK_PLACES_FOLDER "/%d-%llx", havoc->work, havoc->fast,
                                  turn->took_new_edge ? hash : turn->place);
  FK_AUTO char *other = fk_format("%s/" FK_SLOW_FOLDER "/%016llx", havoc->work, hash);
  if (access(place, F_OK) != 0) {
    havoc->page->counts.unkept += !write_whole(havoc, place, data, size);
  } else if (access(other, F_OK) == 0) {
    return; /* it has been counted */
  } else if (havoc->state->put_off_bytes < MOST_PUT_OFF_BYTES) {
    havoc->state->put_off_bytes += size + FILE_OVERHEAD;
    write_whole(havoc, other, data, size);
  }
  havoc->page->counts.cut++;
}

void fk_visit_put_off(fk_havoc *havoc, fk_visitor visit) {
  static char *places;
  static char *others;
  places = fk_format("%s/" FK_PLACES_FOLDER, havoc->work);
  others = fk_format("%s/" FK_SLOW_FOLDER, havoc->work);
  if (havoc->page->orders.slow_ms > 0 || havoc->page->orders.finishes_places != 0) {
    visit_files(havoc, places, PLACES, visit);
    visit_files(havoc, others, SLOW, visit);
  }
}
