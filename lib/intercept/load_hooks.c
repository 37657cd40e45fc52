/* What -fsanitize-coverage=trace-loads calls where havoc is not there to take it. The sanitizers of
 * clang 14 have no such defaults, so each program and shared library gets these. */
#define IGNORE(width)                                                                              \
  __attribute__((weak)) void __sanitizer_cov_load##width(const void *address) {                    \
    (void)address;                                                                                 \
  }
IGNORE(1)
IGNORE(2)
IGNORE(4)
IGNORE(8)
IGNORE(16)
