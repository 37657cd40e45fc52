#include "support/read.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
  CHUNK = 16384
};

#if defined(__linux__)
/* fopen() would allocate with the program's own malloc(), which a harness may have made to fail. */
#include <fcntl.h>
#include <unistd.h>

static bool read_up_to(const char *path, size_t limit, fk_bytes *content) {
  char chunk[CHUNK];
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return false;
  }
  fk_bytes_set(content, "", 0);
  ssize_t size = 1;
  while (size != 0 && content->size <= limit) {
    size = read(file, chunk, sizeof chunk);
    if (size < 0 && errno != EINTR) {
      break;
    }
    fk_bytes_add(content, chunk, size > 0 ? (size_t)size : 0);
  }
  close(file);
  return size >= 0;
}
#else
static bool read_up_to(const char *path, size_t limit, fk_bytes *content) {
  char chunk[CHUNK];
  FILE *file = fopen(path, "rb");
  if (file == NULL) {
    return false;
  }
  fk_bytes_set(content, "", 0);
  for (size_t size = sizeof chunk; size == sizeof chunk && content->size <= limit;) {
    size = fread(chunk, 1, sizeof chunk, file);
    fk_bytes_add(content, chunk, size);
  }
  bool ok = !ferror(file);
  fclose(file);
  return ok;
}
#endif

bool fk_read_file(const char *path, size_t limit, fk_bytes *content, fk_error *error) {
  if (!read_up_to(path, limit, content)) {
    return fk_fail(error, "cannot read %s: %s", path, strerror(errno));
  }
  return content->size <= limit ||
         fk_fail(error, "%s is larger than the limit of %lu bytes", path, (unsigned long)limit);
}
