/* What -fsanitize-coverage=trace-loads calls where havoc is not there to take it. The sanitizers of
 * clang 14 have no such defaults, so each program and shared library gets these. A library with a
 * version script or -Bsymbolic calls its own even under havoc. */
#include <stddef.h>

/* As in havoc/tables.h. A user may compile this file by itself. */
__attribute__((weak)) void fk_note_load(const void *address, size_t width, const void *caller);

#define FORWARD(width)                                                                             \
  __attribute__((weak)) void __sanitizer_cov_load##width(const void *address) {                    \
    if (fk_note_load != NULL && (width) <= 8) {                                                    \
      fk_note_load(address, width, __builtin_return_address(0));                                   \
    }                                                                                              \
  }
FORWARD(1)
FORWARD(2)
FORWARD(4)
FORWARD(8)
FORWARD(16)
