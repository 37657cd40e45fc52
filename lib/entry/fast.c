/* The entry point of a harness in the fast build, which has no sanitizer and no libFuzzer. It takes
 * their place as the one who sees comparisons and allocations, also those of shared libraries. */
#include "harness/harness.h"
#include "harness/modules.h"
#include "harness/operands.h"
#include "havoc/havoc.h"
#include "havoc/loop.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* NOLINTBEGIN(readability-inconsistent-*, bugprone-macro-parentheses): names from libc */

#define CALLER __builtin_return_address(0)

#define HOOK(name, type, constant)                                                                 \
  void __sanitizer_cov_trace_##name(type a, type b) {                                              \
    if (__builtin_expect(fk_logs_operands, false)) {                                               \
      fk_log_numbers(CALLER, a, b, sizeof(type), constant);                                        \
    }                                                                                              \
  }
HOOK(cmp1, uint8_t, false)
HOOK(cmp2, uint16_t, false)
HOOK(cmp4, uint32_t, false)
HOOK(cmp8, uint64_t, false)
HOOK(const_cmp1, uint8_t, true)
HOOK(const_cmp2, uint16_t, true)
HOOK(const_cmp4, uint32_t, true)
HOOK(const_cmp8, uint64_t, true)

/* `cases` has their number, their width in bits, and then their values. */
void __sanitizer_cov_trace_switch(uint64_t value, const uint64_t *cases) {
  for (uint64_t i = 0; __builtin_expect(fk_logs_operands, false) && i < cases[0]; i++) {
    fk_log_numbers(CALLER, cases[2 + i], value, (size_t)(cases[1] + 7) / 8, true);
  }
}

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

#define LOG(a_size, b_size)                                                                        \
  (fk_logs_operands ? fk_log_texts(CALLER, a, a_size, b, b_size) : (void)0)
#define LOG_STRINGS(most)                                                                          \
  LOG(strnlen(a, FK_MIN(most, (size_t)FK_LOGGED_TEXT)),                                            \
      strnlen(b, FK_MIN(most, (size_t)FK_LOGGED_TEXT)))

INTERCEPT(int, memcmp, (const void *a, const void *b, size_t size), (a, b, size), LOG(size, size))
INTERCEPT(int, bcmp, (const void *a, const void *b, size_t size), (a, b, size), LOG(size, size))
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

static int run_fast(int argc, char **argv) {
  return fk_havoc_main(argc, argv, true);
}

int main(int argc, char **argv) {
  fk_modules_start();
  return fk_harness_main(argc, argv, argc > 1 ? run_fast : NULL);
}
