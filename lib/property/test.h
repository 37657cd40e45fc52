/* Runs a property once, and serves the draws and checks of fuzzkeep.h. ISO C. */
#ifndef FUZZKEEP_PROPERTY_TEST_H
#define FUZZKEEP_PROPERTY_TEST_H

#include "fuzzkeep/fuzzkeep.h"
#include "property/draw.h"

#include <setjmp.h>

/* Sees every draw, and sets its value or appends to the empty `text`. For a choice, the draw's
 * `data` is all its labels. */
typedef void (*fk_source)(void *context, fk_draw *draw, fk_bytes *text);

typedef struct fk_property {
  const char *name;
  void (*run)(fk_test *t);
  bool catches; /* the exception that FK_ASSUME throws in C++ */
} fk_property;

typedef enum fk_test_result {
  FK_TEST_PASSED,
  FK_TEST_REJECTED,
  FK_TEST_FAILED,
  FK_TEST_MISUSED
} fk_test_result;

/* All zero is ready for use, once it has a source. It keeps its buffers from run to run. */
struct fk_test {
  fk_source source;
  void *source_context;
  /* These may be NULL. Each gets `context`. */
  void (*observe)(void *context, const fk_draw *draw);
  void (*on_failure)(void *context, const fk_test *t); /* called on the failing stack */
  void *context;

  fk_test_result result;
  const char *condition; /* of the FK_CHECK or FK_ASSUME that ended the run */
  fk_bytes place;        /* "file:line" of that FK_CHECK */
  fk_bytes message;      /* its message, or the misuse */

  const fk_property *property;
  size_t depth;
  size_t floor; /* the depth of the innermost list item, which fk_end() must not close */
  fk_bytes text;
  fk_bytes blocks; /* pointers to free */
  jmp_buf exit;
};

fk_test_result fk_test_run(fk_test *t, const fk_property *property);

/* Ends the running property as misused. Outside one, it reports that and ends the process. */
#if defined(__GNUC__)
__attribute__((noreturn))
#endif
void fk_misused(const char *format, ...) FK_PRINTF(1, 2);

#endif
