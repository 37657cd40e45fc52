/* ISO C, since a harness needs it on every system. */
#include "target/inputs.h"

#include <errno.h>
#include <stdio.h>

const char *fk_regression_prefix(const char *path) {
  static const char *const prefixes[] = {"crash-", "leak-", "timeout-", "oom-"};
  for (size_t i = 0; i < FK_COUNT(prefixes); i++) {
    if (fk_starts_with(fk_base_name(path), prefixes[i])) {
      return prefixes[i];
    }
  }
  return NULL;
}

static bool record_exists(const char *path) {
  FILE *file = fopen(path, "rb");
  if (file == NULL) {
    return errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG;
  }
  fclose(file);
  return true;
}

bool fk_find_record(const char *path, fk_bytes *record) {
  const char *name = fk_base_name(path);
  for (size_t size = (size_t)(name - path) + 1; size-- > 0;) {
    if (size == 0 ? path[0] != '/' : path[size - 1] == '/') {
      fk_bytes_set(record, path, size);
      fk_bytes_printf(record, ".fuzzkeep/%s.json", name);
      if (record_exists(record->data)) {
        return true;
      }
    }
  }
  return false;
}
