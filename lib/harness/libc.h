/* The C library as FuzzKeep's code in a harness sees it, on Linux.
 *
 * A project may wrap a function with --wrap or define its own, often to make it fail. That must
 * change only the project's calls. So cmake/modules/Runtime.cmake includes this file before each
 * source, with a macro for each function below that sends its calls through fk_libc(). A name in
 * parentheses, as in (malloc)(size), is the program's own.
 *
 * A sanitizer's interceptor stands for the C library's function. A static program that replaces a
 * function has no other, so there only --wrap is bypassed. The compiler calls memcpy() and its like
 * by itself, so those are not listed. Do not pass free() a block that the C library allocated: it
 * came from the program's allocator. */
#ifndef FUZZKEEP_HARNESS_LIBC_H
#define FUZZKEEP_HARNESS_LIBC_H

/* Every header that declares a listed function comes before the macros. lib/property/mutate.c has
 * a splice() of its own. */
#undef _FORTIFY_SOURCE
#define splice fk_libc_splice
#include <dirent.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#undef splice

/* clang-format off */
#define FK_LIBC_FUNCTIONS(each)                                                                    \
  each(malloc) each(calloc) each(realloc) each(free)                                               \
  each(mmap) each(munmap) each(mprotect) each(madvise)                                             \
  each(open) each(close) each(read) each(write) each(pread) each(pwrite) each(lseek) each(fcntl)   \
  each(dup) each(dup2) each(pipe) each(poll) each(ftruncate) each(flock)                           \
  each(stat) each(fstat) each(access) each(readlink) each(getcwd) each(chdir) each(mkdir)          \
  each(rename) each(remove) each(unlink) each(opendir) each(readdir) each(closedir)                \
  each(fopen) each(fclose) each(fread) each(fwrite) each(fflush) each(ferror) each(fputs)          \
  each(puts) each(printf) each(fprintf) each(snprintf) each(vsnprintf) each(perror)                \
  each(fork) each(execv) each(execvp) each(waitpid) each(waitid) each(getpid) each(getppid)        \
  each(setpgid) each(setsid) each(exit) each(_exit) each(_Exit) each(abort)                        \
  each(kill) each(raise) each(sigaction) each(sigaltstack) each(sigprocmask)                       \
  each(clock_gettime) each(time) each(usleep) each(nanosleep) each(setitimer)                      \
  each(getrlimit) each(setrlimit) each(getrusage) each(sysconf) each(prctl) each(syscall)          \
  each(getenv) each(setenv) each(unsetenv) each(putenv) each(qsort) each(strerror)                 \
  each(strlen) each(strnlen) each(strcmp) each(strncmp) each(strchr) each(strrchr) each(strstr)    \
  each(strspn) each(strcspn) each(memchr)
/* clang-format on */

typedef struct fk_libc_table {
  bool ready;
#define FK_LIBC_MEMBER(name) __typeof__(&(name)) name##_function;
  FK_LIBC_FUNCTIONS(FK_LIBC_MEMBER)
} fk_libc_table;

extern fk_libc_table fk_libc_functions;
void fk_libc_find(void);

/* The first call may come from a library's constructor, before any of FuzzKeep's. */
static inline const fk_libc_table *fk_libc(void) {
  if (__builtin_expect(!fk_libc_functions.ready, false)) {
    fk_libc_find();
  }
  return &fk_libc_functions;
}

#endif
