#include "entry/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

char *fk_claim_scratch(const char *parent) {
  mkdir(parent, 0777);
  for (unsigned number = 0;; number++) {
    FK_AUTO char *path = fk_format("%s/%u.lock", parent, number);
    int lock = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0) {
      return fk_format("%s/%u", parent, number);
    }
    if (lock < 0 || errno != EWOULDBLOCK) {
      return NULL;
    }
    close(lock);
  }
}

/* opendir() would allocate, and each page that this process has touched slows its forks. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than there are descriptors
static bool empty_at(int parent, const char *name, const fk_strings *kept) {
  struct stat status;
  if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(status.st_mode) ||
      ((status.st_mode & 0777) != 0700 && fchmodat(parent, name, 0700, 0) != 0)) {
    return false;
  }
  _Alignas(struct dirent64) char listing[1024];
  int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  long size = 0;
  bool emptied = true;
  while (emptied && (size = syscall(SYS_getdents64, folder, listing, sizeof listing)) > 0) {
    for (long at = 0; emptied && at < size;) {
      const struct dirent64 *entry = (const void *)(listing + at);
      const char *inner = entry->d_name;
      emptied =
          fk_equal(inner, ".") || fk_equal(inner, "..") || fk_strings_has(kept, inner) ||
          unlinkat(folder, inner, 0) == 0 ||
          (empty_at(folder, inner, &(fk_strings){0}) && unlinkat(folder, inner, AT_REMOVEDIR) == 0);
      at += entry->d_reclen;
    }
  }
  close(folder);
  return emptied && size == 0;
}

bool fk_empty_scratch(const char *path, const fk_strings *kept) {
  return empty_at(AT_FDCWD, path, kept) ||
         ((unlink(path) == 0 || errno == ENOENT) && mkdir(path, 0700) == 0);
}
