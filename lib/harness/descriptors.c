#include "harness/descriptors.h"
#include "run/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  SEARCHED_DESCRIPTORS = 2048
};

typedef struct held_file {
  bool held;
  int fd;
  pid_t parent;
  struct stat identity;
} held_file;

static held_file files[FK_DESCRIPTORS];

static bool is_held_file(const held_file *file, const struct stat *status) {
  return status->st_ino == file->identity.st_ino && status->st_dev == file->identity.st_dev;
}

void fk_descriptor_hold(fk_descriptor which, int fd) {
  held_file *file = &files[which];
  file->held = fstat(fd, &file->identity) == 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0;
  file->fd = fd;
  file->parent = getppid();
}

bool fk_descriptor_is(fk_descriptor which, int fd) {
  struct stat status;
  return !files[which].held || (fstat(fd, &status) == 0 && is_held_file(&files[which], &status));
}

static int open_again(const held_file *file, int flags) {
  for (int number = 0; number < SEARCHED_DESCRIPTORS; number++) {
    char path[64];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)file->parent, number);
    if (stat(path, &status) == 0 && is_held_file(file, &status)) {
      int low = open(path, flags | O_NONBLOCK); /* or it would wait for the other end */
      int high = fcntl(low, F_DUPFD_CLOEXEC, FK_REQUESTS_FD + 1);
      close(low);
      fcntl(high, F_SETFL, flags);
      return high;
    }
  }
  return -1;
}

int fk_descriptor_get(fk_descriptor which) {
  held_file *file = &files[which];
  if (!fk_descriptor_is(which, file->fd)) {
    file->fd = open_again(file, which == FK_REQUESTS ? O_RDONLY : O_WRONLY | O_APPEND);
  }
  return file->held ? file->fd : which == FK_OUTPUT ? STDERR_FILENO : -1;
}

void fk_descriptor_write(fk_descriptor which, const void *data, size_t size) {
  int saved_errno = errno;
  int fd = fk_descriptor_get(which);
  for (size_t done = 0; fd >= 0 && done < size;) {
    ssize_t written = write(fd, (const char *)data + done, size - done);
    done += written > 0 ? (size_t)written : 0;
    fd = written >= 0 || errno == EINTR ? fd : -1;
  }
  errno = saved_errno;
}
