/* Loaded by LD_PRELOAD into every step that configures or makes an instrumented build.
 *
 * A project's steps may write outside their build tree: configure_file() into the source tree, a
 * copy after linking, an install. Those files belong to the normal build. So a step cannot replace,
 * touch or remove a file outside FuzzKeep's folder that is older than the step. What it writes goes
 * to a stand-in, and whoever reads the file gets the original. Nothing has to be put back
 * afterwards, so a build that is killed does no harm. Appending and editing in place are left
 * alone, for logs, locks and databases; so are hidden folders, where tools keep their caches.
 *
 *   FUZZKEEP_GUARD         a folder in FuzzKeep's, made just before the step, for the stand-ins.
 *                          Beside each lies <stand-in>.original, a link to the file.
 *   FUZZKEEP_GUARD_OWN     FuzzKeep's folder
 *   FUZZKEEP_GUARD_SOURCE  the source tree; it and the build tree may lie in a hidden folder
 *
 * FUZZKEEP_GUARD_OWN and FUZZKEEP_GUARD_SOURCE are real paths. open() may run between fork() and
 * exec(), or inside an allocator, so it allocates nothing.
 *
 * Putting files back afterwards would race with the user's own edits, and a private mount needs
 * rights that containers lack. */
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

typedef struct path {
  char text[PATH_MAX];
} path;

static int really_open(int folder, const char *name, int flags, mode_t mode) {
  return (int)syscall(SYS_openat, folder, name, flags | O_LARGEFILE, mode);
}

static bool find_real_path(int folder, const char *name, bool follow, path *real) {
  char entry[64];
  int file = really_open(folder, name, O_PATH | O_CLOEXEC | (follow ? 0 : O_NOFOLLOW), 0);
  snprintf(entry, sizeof entry, "/proc/self/fd/%d", file);
  ssize_t size = readlink(entry, real->text, sizeof real->text - 1);
  close(file);
  real->text[size > 0 ? size : 0] = '\0';
  return size > 0;
}

static long long birth(const struct statx *file) {
  struct statx_timestamp time = file->stx_mask & STATX_BTIME ? file->stx_btime : file->stx_mtime;
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static size_t shared_start(const char *a, const char *b) {
  size_t size = 0;
  while (a[size] != '\0' && a[size] == b[size]) {
    size++;
  }
  return size;
}

static bool belongs_to_the_user(const char *real, const char *own, const char *source) {
  size_t shared = MAX(shared_start(real, own), shared_start(real, source));
  const char *hidden = strstr(real + shared - (shared > 0), "/.");
  return !(strncmp(real, own, strlen(own)) == 0 && real[strlen(own)] == '/') &&
         (hidden == NULL || strchr(hidden + 1, '/') == NULL) && strncmp(real, "/proc/", 6) != 0;
}

/* Whether the file is guarded. If so, names its stand-in, which need not exist yet. */
static bool is_guarded(int folder, const char *name, bool follow, path *stand_in) {
  const char *guard = getenv("FUZZKEEP_GUARD");
  const char *own = getenv("FUZZKEEP_GUARD_OWN");
  const char *source = getenv("FUZZKEEP_GUARD_SOURCE");
  unsigned wanted = STATX_BASIC_STATS | STATX_BTIME;
  int saved_errno = errno;
  struct statx file;
  struct statx start;
  path real;
  bool guarded = guard != NULL && own != NULL && source != NULL &&
                 statx(folder, name, follow ? 0 : AT_SYMLINK_NOFOLLOW, wanted, &file) == 0 &&
                 (S_ISREG(file.stx_mode) || S_ISLNK(file.stx_mode) || S_ISDIR(file.stx_mode)) &&
                 statx(AT_FDCWD, guard, 0, wanted, &start) == 0 && birth(&file) < birth(&start) &&
                 find_real_path(folder, name, follow, &real) &&
                 belongs_to_the_user(real.text, own, source);
  if (guarded) {
    size_t size = (size_t)snprintf(stand_in->text, sizeof stand_in->text, "%s/%u-%llu.original",
                                   guard, file.stx_dev_minor, (unsigned long long)file.stx_ino);
    syscall(SYS_symlinkat, real.text, AT_FDCWD, stand_in->text);
    stand_in->text[size - strlen(".original")] = '\0';
  }
  errno = saved_errno;
  return guarded;
}

/* The name under which a file is opened for writing. */
static const char *to_write(int folder, const char *name, bool replaces, path *stand_in) {
  return is_guarded(folder, name, true, stand_in) && (replaces || access(stand_in->text, F_OK) == 0)
             ? stand_in->text
             : name;
}

static int open_guarded(int folder, const char *name, int flags, mode_t mode) {
  path stand_in;
  if ((flags & O_ACCMODE) != O_RDONLY && (flags & O_DIRECTORY) == 0 &&
      to_write(folder, name, (flags & O_TRUNC) != 0, &stand_in) != name) {
    return really_open(AT_FDCWD, stand_in.text, (flags | O_CREAT) & ~O_EXCL, 0666);
  }
  return really_open(folder, name, flags, mode);
}

#define OPEN(function, folder, ...)                                                                \
  int function(__VA_ARGS__, int flags, ...) {                                                      \
    va_list rest;                                                                                  \
    va_start(rest, flags);                                                                         \
    mode_t mode = va_arg(rest, mode_t);                                                            \
    va_end(rest);                                                                                  \
    return open_guarded(folder, name, flags, mode);                                                \
  }
OPEN(open, AT_FDCWD, const char *name)
OPEN(open64, AT_FDCWD, const char *name)
OPEN(openat, folder, int folder, const char *name)
OPEN(openat64, folder, int folder, const char *name)

int creat(const char *name, mode_t mode) {
  return open_guarded(AT_FDCWD, name, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

int creat64(const char *name, mode_t mode) {
  return creat(name, mode);
}

static const char *stream_name(const char *name, const char *mode, path *stand_in) {
  bool writes = name != NULL && strpbrk(mode, "wa+") != NULL;
  return writes ? to_write(AT_FDCWD, name, mode[0] == 'w', stand_in) : name;
}

#define STREAM(function, parameters, ...)                                                          \
  FILE *(function)parameters {                                                                     \
    path stand_in;                                                                                 \
    __typeof__(&(function)) next = NULL;                                                           \
    *(void **)&next = dlsym(RTLD_NEXT, #function);                                                 \
    return next(stream_name(name, mode, &stand_in), __VA_ARGS__);                                  \
  }
STREAM(fopen, (const char *name, const char *mode), mode)
STREAM(fopen64, (const char *name, const char *mode), mode)
STREAM(freopen, (const char *name, const char *mode, FILE *stream), mode, stream)
STREAM(freopen64, (const char *name, const char *mode, FILE *stream), mode, stream)

int shm_open(const char *name, int flags, mode_t mode) {
  path file;
  snprintf(file.text, sizeof file.text, "/dev/shm/%s", name + strspn(name, "/"));
  return open_guarded(AT_FDCWD, file.text, flags | O_NOFOLLOW | O_CLOEXEC, mode);
}

/* A file that was removed has an empty stand-in. */
int unlinkat(int folder, const char *name, int flags) {
  path stand_in;
  if (is_guarded(folder, name, false, &stand_in)) {
    close(really_open(AT_FDCWD, stand_in.text, O_WRONLY | O_CREAT | O_TRUNC, 0666));
    return 0;
  }
  return (int)syscall(SYS_unlinkat, folder, name, flags);
}

int unlink(const char *name) {
  return unlinkat(AT_FDCWD, name, 0);
}

int rmdir(const char *name) {
  return unlinkat(AT_FDCWD, name, AT_REMOVEDIR);
}

int remove(const char *name) {
  return unlink(name) == 0 || (errno == EISDIR && rmdir(name) == 0) ? 0 : -1;
}

static bool was_removed(int folder, const char *name) {
  path stand_in;
  return is_guarded(folder, name, false, &stand_in) && access(stand_in.text, F_OK) == 0;
}

static int copy(int from_folder, const char *from, int to_folder, const char *to, mode_t mode) {
  int input = really_open(from_folder, from, O_RDONLY | O_CLOEXEC, 0);
  int output = open_guarded(to_folder, to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
  while (sendfile(output, input, NULL, INT_MAX / 2) > 0) {
  }
  close(input);
  close(output);
  return output >= 0 ? 0 : -1;
}

/* Renames a folder entry by entry, so that each is guarded as any file is. */
static int move_folder(int from_folder, const char *from, int to_folder, const char *to,
                       mode_t mode) {
  syscall(SYS_mkdirat, to_folder, to, mode | S_IRWXU);
  int target = really_open(to_folder, to, O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0);
  if (target < 0) {
    return -1;
  }
  DIR *entries = fdopendir(really_open(from_folder, from, O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0));
  int result = entries != NULL ? 0 : -1;
  for (struct dirent64 *each = NULL; result == 0 && (each = readdir64(entries)) != NULL;) {
    if (strcmp(each->d_name, ".") != 0 && strcmp(each->d_name, "..") != 0) {
      result = renameat2(dirfd(entries), each->d_name, target, each->d_name, 0);
    }
  }
  if (entries != NULL) {
    closedir(entries);
  }
  close(target);
  return result == 0 ? unlinkat(from_folder, from, AT_REMOVEDIR) : result;
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags) {
  path stand_in;
  struct statx file;
  bool replaces =
      (flags == 0 || was_removed(to_folder, to)) && is_guarded(to_folder, to, false, &stand_in);
  if ((!replaces && !is_guarded(from_folder, from, false, &stand_in)) ||
      statx(from_folder, from, AT_SYMLINK_NOFOLLOW, STATX_MODE | STATX_TYPE, &file) != 0) {
    return (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, flags);
  }
  if (S_ISDIR(file.stx_mode)) {
    return move_folder(from_folder, from, to_folder, to, file.stx_mode & ACCESSPERMS);
  }
  if (replaces) {
    copy(from_folder, from, AT_FDCWD, stand_in.text, 0666);
    unlinkat(from_folder, from, 0);
    return 0;
  }
  return copy(from_folder, from, to_folder, to, file.stx_mode & ACCESSPERMS);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to) {
  return renameat2(from_folder, from, to_folder, to, 0);
}

int rename(const char *from, const char *to) {
  return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}

/* These fail where a file is, so only one that follows a removal has to be let pass. */

int mkdirat(int folder, const char *name, mode_t mode) {
  return was_removed(folder, name) ? 0 : (int)syscall(SYS_mkdirat, folder, name, mode);
}

int mkdir(const char *name, mode_t mode) {
  return mkdirat(AT_FDCWD, name, mode);
}

int symlinkat(const char *target, int folder, const char *name) {
  return was_removed(folder, name) ? 0 : (int)syscall(SYS_symlinkat, target, folder, name);
}

int symlink(const char *target, const char *name) {
  return symlinkat(target, AT_FDCWD, name);
}

int linkat(int from_folder, const char *from, int folder, const char *name, int flags) {
  return was_removed(folder, name)
             ? 0
             : (int)syscall(SYS_linkat, from_folder, from, folder, name, flags);
}

int link(const char *from, const char *name) {
  return linkat(AT_FDCWD, from, AT_FDCWD, name, 0);
}

/* With a new time, the normal build would take a file for up to date that is not. */

static bool is_open_and_guarded(int file) {
  char entry[64];
  path stand_in;
  snprintf(entry, sizeof entry, "/proc/self/fd/%d", file);
  return is_guarded(AT_FDCWD, entry, true, &stand_in);
}

#define GUARDED(folder, name, flags)                                                               \
  is_guarded(folder, name, ((flags)&AT_SYMLINK_NOFOLLOW) == 0, &(path){{0}})
#define UNLESS(guarded, function, parameters, ...)                                                 \
  int function parameters {                                                                        \
    __typeof__(&(function)) next = NULL;                                                           \
    *(void **)&next = dlsym(RTLD_NEXT, #function);                                                 \
    return (guarded) ? 0 : next(__VA_ARGS__);                                                      \
  }
UNLESS(GUARDED(folder, name, flags), utimensat,
       (int folder, const char *name, const struct timespec times[2], int flags), folder, name,
       times, flags)
UNLESS(GUARDED(AT_FDCWD, name, 0), utimes, (const char *name, const struct timeval times[2]), name,
       times)
UNLESS(GUARDED(AT_FDCWD, name, 0), utime, (const char *name, const struct utimbuf *times), name,
       times)
UNLESS(is_open_and_guarded(file), futimens, (int file, const struct timespec times[2]), file, times)
UNLESS(GUARDED(AT_FDCWD, name, 0), chmod, (const char *name, mode_t mode), name, mode)
UNLESS(GUARDED(folder, name, flags), fchmodat,
       (int folder, const char *name, mode_t mode, int flags), folder, name, mode, flags)

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
