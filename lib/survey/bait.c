#include "survey/bait.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char bait[] = "fuzzbait";
static bool is_out;

static void *pass_on(const char *name, const char *path, void *const arguments[4]) {
  void *(*next)(void *, void *, void *, void *) = NULL;
  *(void **)&next = dlsym(RTLD_NEXT, name);
  if (is_out && path != NULL && strstr(path, bait) != NULL) {
    raise(SIGIO);
  }
  return next(arguments[0], arguments[1], arguments[2], arguments[3]);
}

/* None has more than four arguments, and each of those fits a pointer. */
#define WATCH(name, path)                                                                          \
  void *fk_watch_##name(void *first, void *second, void *third, void *fourth) __asm__(#name);      \
  void *fk_watch_##name(void *first, void *second, void *third, void *fourth) {                    \
    return pass_on(#name, path, (void *[]){first, second, third, fourth});                         \
  }

WATCH(fopen, first)
WATCH(fopen64, first)
WATCH(freopen, first)
WATCH(freopen64, first)
WATCH(open, first)
WATCH(open64, first)
WATCH(__open_2, first)
WATCH(__open64_2, first)
WATCH(openat, second)
WATCH(openat64, second)
WATCH(opendir, first)
WATCH(access, first)
WATCH(stat, first)
WATCH(stat64, first)
WATCH(lstat, first)
WATCH(lstat64, first)
WATCH(realpath, first)
WATCH(dlopen, first)

void fk_give_bait(int (*draft)(const uint8_t *, size_t)) {
  uint8_t *input = memcpy(malloc(sizeof bait - 1), bait, sizeof bait - 1);
  is_out = true;
  draft(input, sizeof bait - 1);
  is_out = false;
  free(input);
}
