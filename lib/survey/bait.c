#include "survey/bait.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool may_be_taken;

static void give_text(int (*draft)(const uint8_t *, size_t), const char *text, size_t size) {
  uint8_t *copy = memcpy(malloc(size), text, size);
  draft(copy, size);
  free(copy);
}

/* A lease shows who opens the first. The second leads through a file, so a lookup leaves its error
 * whatever is appended to it. */
bool fk_give_baits(int (*draft)(const uint8_t *, size_t)) {
  char path[64];
  int file = memfd_create("bait", 0);
  size_t size = (size_t)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  int reader = open(path, O_RDONLY);
  if (dup2(reader, file) != file || close(reader) != 0 || fcntl(file, F_SETLEASE, F_WRLCK) != 0) {
    return false;
  }
  give_text(draft, path, size);
  errno = 0;
  may_be_taken = true;
  give_text(draft, "/dev/null/a", strlen("/dev/null/a"));
  may_be_taken = fk_bait_is_taken();
  return true;
}

bool fk_bait_is_taken(void) {
  return may_be_taken && errno == ENOTDIR;
}
