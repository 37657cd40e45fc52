/* What assert() calls in a harness that is built with NDEBUG; see assert/assert.h. ISO C. */
#include <stdio.h>
#include <stdlib.h>

void fk_private_assertion(const char *text, const char *file, int line, const char *function);

void fk_private_assertion(const char *text, const char *file, int line, const char *function) {
  fprintf(stderr, "%s:%d: %s: Assertion `%s' failed.\n", file, line, function, text);
  fflush(stderr);
  abort();
}
