#include "entry/scratch.h"
#include "support/bytes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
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

// NOLINTNEXTLINE(misc-no-recursion): no deeper than there are descriptors
static bool remove_at(int parent, const char *name) {
  if (unlinkat(parent, name, 0) == 0 || errno == ENOENT ||
      (errno == EISDIR && unlinkat(parent, name, AT_REMOVEDIR) == 0)) {
    return true;
  }
  if (errno != ENOTEMPTY) {
    return false;
  }
  fchmodat(parent, name, 0700, 0);
  DIR *folder = fdopendir(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
  if (folder == NULL) {
    return false;
  }
  for (const struct dirent *entry = NULL; (entry = readdir(folder)) != NULL;) {
    if (!fk_equal(entry->d_name, ".") && !fk_equal(entry->d_name, "..")) {
      remove_at(dirfd(folder), entry->d_name);
    }
  }
  closedir(folder);
  return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

bool fk_remove_scratch(const char *path) {
  return remove_at(AT_FDCWD, path);
}
