#include "os/files.h"
#include "run/signals.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool fk_exists(const char *path) {
  struct stat status;
  return lstat(path, &status) == 0;
}

bool fk_is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool fk_make_folder(const char *path, fk_error *error) {
  if (fk_is_folder(path)) {
    return true;
  }
  FK_AUTO char *partial = fk_format("%s/", path);
  for (char *slash = strchr(partial + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    int problem = mkdir(partial, 0777) == 0 ? 0 : errno;
    if (problem != 0 && !fk_is_folder(partial)) {
      return fk_fail(error, "cannot make the folder %s: %s", partial, strerror(problem));
    }
    *slash = '/';
  }
  return true;
}

static bool write_all(int fd, const fk_bytes *content) {
  for (size_t done = 0; done < content->size;) {
    ssize_t written = write(fd, content->data + done, content->size - done);
    if (written < 0) {
      return false;
    }
    done += (size_t)written;
  }
  return true;
}

static bool write_and_close(const char *path, int flags, const fk_bytes *content, bool sync) {
  int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
  if (fd < 0) {
    return false;
  }
  bool written = write_all(fd, content) && (!sync || fsync(fd) == 0);
  int problem = errno;
  bool closed = close(fd) == 0;
  errno = written ? errno : problem;
  return written && closed;
}

bool fk_write_file(const char *path, const fk_bytes *content, fk_durability durability,
                   fk_error *error) {
  FK_AUTO char *folder = fk_format("%.*s.", (int)(fk_base_name(path) - path), path);
  FK_AUTO char *temporary = fk_format("%sfuzzkeep-%d.tmp", folder, (int)getpid());
  if (!fk_make_folder(folder, error)) {
    return false;
  }
  if (!write_and_close(temporary, O_TRUNC | O_NOFOLLOW, content, durability == FK_DURABLE) ||
      rename(temporary, path) != 0) {
    fk_fail(error, "cannot write %s: %s", path, strerror(errno));
    unlink(temporary);
    return false;
  }
  return true;
}

bool fk_append_file(const char *path, const fk_bytes *content, fk_error *error) {
  return write_and_close(path, O_APPEND, content, false) ||
         fk_fail(error, "cannot write %s: %s", path, strerror(errno));
}

bool fk_is_stream(const char *path) {
  struct stat status;
  const char *summary = getenv("GITHUB_STEP_SUMMARY");
  return (summary != NULL && fk_equal(path, summary)) || fk_starts_with(path, "/dev/std") ||
         fk_starts_with(path, "/dev/fd/") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

bool fk_write_report(const char *path, const fk_bytes *content, fk_error *error) {
  return fk_is_stream(path) ? fk_append_file(path, content, error)
                            : fk_write_file(path, content, FK_SCRATCH, error);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status;
  (void)type;
  (void)place;
  remove(path);
  return 0;
}

void fk_remove(const char *path) {
  nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

bool fk_remove_file(const char *path, fk_error *error) {
  return unlink(path) == 0 || errno == ENOENT ||
         fk_fail(error, "cannot remove %s: %s", path, strerror(errno));
}

void fk_list_folder(const char *path, fk_strings *names) {
  DIR *folder = opendir(path);
  for (struct dirent *entry = NULL; folder != NULL && (entry = readdir(folder)) != NULL;) {
    if (entry->d_name[0] != '.') {
      fk_strings_add(names, entry->d_name);
    }
  }
  if (folder != NULL) {
    closedir(folder);
  }
  fk_strings_sort(names);
}

void fk_glob_folder(const char *path, const char *glob, fk_strings *paths) {
  FK_STRINGS(names);
  fk_list_folder(path, &names);
  for (size_t i = 0; i < names.count; i++) {
    if (fnmatch(glob, names.items[i], 0) == 0) {
      fk_strings_printf(paths, "%s/%s", path, names.items[i]);
    }
  }
}

void fk_sample_folder(const char *path, size_t most, fk_strings *paths) {
  DIR *folder = opendir(path);
  if (folder == NULL) {
    return;
  }
  size_t count = 0;
  while (readdir(folder) != NULL) {
    count++;
  }
  rewinddir(folder);
  for (struct dirent *entry = NULL; count > 0 && (entry = readdir(folder)) != NULL;) {
    uint64_t state = fk_hash(entry->d_name, strlen(entry->d_name));
    if (entry->d_name[0] != '.' && fk_random(&state) % count < most) {
      fk_strings_printf(paths, "%s/%s", path, entry->d_name);
    }
  }
  closedir(folder);
  fk_strings_sort(paths);
}

uint64_t fk_file_size(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

typedef struct sized_path {
  uint64_t size;
  char *path;
} sized_path;

static int compare_sizes(const void *a, const void *b) {
  const sized_path *left = a;
  const sized_path *right = b;
  return left->size != right->size ? (left->size > right->size ? 1 : -1)
                                   : strcmp(left->path, right->path);
}

void fk_sort_by_size(fk_strings *paths) {
  sized_path *sized = fk_resize(NULL, paths->count + 1, sizeof *sized);
  for (size_t i = 0; i < paths->count; i++) {
    sized[i] = (sized_path){fk_file_size(paths->items[i]), paths->items[i]};
  }
  qsort(sized, paths->count, sizeof *sized, compare_sizes);
  for (size_t i = 0; i < paths->count; i++) {
    paths->items[i] = sized[i].path;
  }
  free(sized);
}

char *fk_absolute_path(const char *path) {
  FK_AUTO char *current = getcwd(NULL, 0);
  return path[0] == '/' || current == NULL ? fk_copy(path) : fk_format("%s/%s", current, path);
}

char *fk_parent_path(const char *path) {
  size_t size = (size_t)(fk_base_name(path) - path);
  return fk_copy_n(path, size > 1 ? size - 1 : size);
}

char *fk_real_path(const char *path) {
  FK_AUTO char *absolute = fk_absolute_path(path);
  char *real = realpath(absolute, NULL);
  if (real != NULL || strrchr(absolute, '/') <= absolute) {
    return real != NULL ? real : fk_copy(absolute);
  }
  FK_AUTO char *parent = fk_parent_path(absolute);
  FK_AUTO char *real_parent = fk_real_path(parent);
  return fk_format("%s/%s", real_parent, fk_base_name(absolute));
}

bool fk_path_within(const char *folder, const char *path) {
  return fk_equal(folder, path) || fk_path_below(folder, path) != path;
}

const char *fk_path_below(const char *folder, const char *path) {
  size_t size = strlen(folder);
  return size > 0 && fk_starts_with(path, folder) && path[size] == '/' ? path + size + 1 : path;
}

int fk_lock(const char *path) {
  int interrupts = fk_interrupts();
  int fd = open(path, O_RDONLY | O_CLOEXEC | (fk_is_folder(path) ? 0 : O_CREAT), 0666);
  while (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0) {
    struct pollfd none[1];
    if (errno != EWOULDBLOCK || fk_interrupts() > interrupts) {
      close(fd);
      return -1;
    }
    fk_wait(none, 0, 20);
  }
  return fd;
}

bool fk_is_locked(const char *path) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) {
    return false;
  }
  bool locked = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(fd);
  return locked;
}

bool fk_file_holds(const char *path, const char *mark) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return false;
  }
  off_t size = lseek(file, 0, SEEK_END);
  void *data = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
  close(file);
  if (data == MAP_FAILED) {
    return false;
  }
  bool found = memmem(data, (size_t)size, mark, strlen(mark)) != NULL;
  munmap(data, (size_t)size);
  return found;
}
