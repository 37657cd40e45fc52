#include "store/properties.h"
#include "support/read.h"

#include <stdlib.h>
#include <string.h>

void fk_read_marks(const fk_target *target, fk_strings *marks) {
  static const char start[] = "FuzzKeep property ";
  static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  FK_BYTES(file);
  fk_read_file(target->executable, SIZE_MAX / 2, &file, FK_IGNORED);
  const char *at = fk_bytes_text(&file);
  for (const char *end = at + file.size;
       (at = memmem(at, (size_t)(end - at), start, strlen(start))) != NULL;) {
    at += strlen(start);
    const char *name = at + strspn(at, "0123456789");
    if (name > at && *name++ == ' ' && *name != '\0' && name[strspn(name, letters)] == '\0') {
      fk_strings_add_once(marks, at);
    }
  }
}

const char *fk_name_in_mark(const char *mark) {
  return strchr(mark, ' ') + 1;
}

void fk_list_properties(const fk_target *target, fk_strings *names) {
  FK_STRINGS(marks);
  fk_read_marks(target, &marks);
  for (size_t i = 0; i < marks.count; i++) {
    fk_strings_add_once(names, fk_name_in_mark(marks.items[i]));
  }
  fk_strings_sort(names);
}
