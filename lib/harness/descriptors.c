#include "harness/descriptors.h"
#include "harness/harness.h"
#include "run/report.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  SEARCHED_DESCRIPTORS = 2048,
  COUNTED_DESCRIPTORS = 1024 /* a quarter of them is a leak */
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

static void fail_for_descriptors(size_t count, int example) {
  static char path[64];
  static char file[1024];
  static char text[sizeof file + 128];
  snprintf(path, sizeof path, "/proc/self/fd/%d", example);
  bool named = readlink(path, file, sizeof file - 1) > 0;
  snprintf(text, sizeof text, "inputs have left %zu file descriptors open%s%s", count,
           named ? ", such as one of " : "", file);
  fk_harness_fail(FK_KIND_DESCRIPTORS, text);
}

size_t fk_host_count_descriptors(void) {
  static struct pollfd all[COUNTED_DESCRIPTORS];
  static size_t size;
  static size_t at_first;
  struct rlimit limit;
  if (size == 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    for (; size < FK_MIN(limit.rlim_cur, (rlim_t)COUNTED_DESCRIPTORS); size++) {
      all[size].fd = (int)size;
    }
  }
  size_t count = 0;
  int example = 0;
  for (size_t i = 0, known = poll(all, size, 0) >= 0 ? size : 0; i < known; i++) {
    bool is_open = (all[i].revents & POLLNVAL) == 0;
    count += is_open;
    example = is_open && i < FK_CHANNEL_FD ? all[i].fd : example;
  }
  at_first = at_first == 0 ? count : at_first;
  if (count > at_first + size / 4 && !fk_host_is_off("detect_leaks=")) {
    fail_for_descriptors(count - at_first, example);
  }
  return count;
}

/* What is opened once, or kept in a pool, stops growing. */
void fk_host_run(const fk_bytes *file) {
  static size_t now; /* counting takes longer than many inputs, so the last count serves again */
  size_t before = now != 0 ? now : fk_host_count_descriptors();
  fk_harness_run(file);
  for (; (now = fk_host_count_descriptors()) > before && !fk_host_is_off("detect_leaks=");
       before = now) {
    fk_host_next_call();
    fk_harness_run(file);
  }
}
