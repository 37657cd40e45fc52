/* The fast build has no sanitizer. This takes its place as the one who sees allocations and
 * comparisons of text, also those of shared libraries. The link asks for fk_intercepts. */
#include "havoc/comparisons.h"
#include "havoc/execute.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* NOLINTBEGIN(readability-inconsistent-*, bugprone-macro-parentheses): names from libc */

#define CALLER __builtin_return_address(0)

const bool fk_intercepts = true;

#define INTERCEPTED(each)                                                                          \
  each(malloc) each(calloc) each(realloc) each(memcmp) each(bcmp) each(strcmp) each(strcasecmp)    \
      each(strncmp) each(strncasecmp) each(strstr)
#define DECLARE(name) static __typeof__(&(name)) next_##name;
#define FIND(name) *(void **)&next_##name = dlsym(RTLD_NEXT, #name);
INTERCEPTED(DECLARE)

/* All at the first call of any, because a later dlsym() would free what dlerror() is working on. */
static void find_next(void) {
  static bool begun; /* dlsym() may allocate, and can do without */
  if (!begun) {
    begun = true;
    INTERCEPTED(FIND)
  }
}

/* Weak, because a project may have its own. */
#define INTERCEPT(result, name, parameters, arguments, watch)                                      \
  __attribute__((weak)) result(name) parameters {                                                  \
    if (next_##name == NULL && (find_next(), next_##name == NULL)) {                               \
      return 0;                                                                                    \
    }                                                                                              \
    watch;                                                                                         \
    return next_##name arguments;                                                                  \
  }

#define LOG(size) fk_compared_bytes(CALLER, a, b, size)
#define LOG_STRINGS(most) fk_compared_strings(CALLER, a, b, most)

INTERCEPT(int, memcmp, (const void *a, const void *b, size_t size), (a, b, size), LOG(size))
INTERCEPT(int, bcmp, (const void *a, const void *b, size_t size), (a, b, size), LOG(size))
INTERCEPT(int, strcmp, (const char *a, const char *b), (a, b), LOG_STRINGS(SIZE_MAX))
INTERCEPT(int, strcasecmp, (const char *a, const char *b), (a, b), LOG_STRINGS(SIZE_MAX))
INTERCEPT(int, strncmp, (const char *a, const char *b, size_t size), (a, b, size),
          LOG_STRINGS(size))
INTERCEPT(int, strncasecmp, (const char *a, const char *b, size_t size), (a, b, size),
          LOG_STRINGS(size))
INTERCEPT(char *, strstr, (const char *a, const char *b), (a, b), LOG_STRINGS(SIZE_MAX))
INTERCEPT(void *, malloc, (size_t size), (size), fk_havoc_allocating(size))
INTERCEPT(void *, calloc, (size_t count, size_t size), (count, size),
          fk_havoc_allocating(count *size))
INTERCEPT(void *, realloc, (void *block, size_t size), (block, size), fk_havoc_allocating(size))

/* NOLINTEND(readability-inconsistent-*, bugprone-macro-parentheses) */
