/* Runs a property once, and serves the draws and checks of fuzzkeep.h. ISO C. */
#ifndef FUZZKEEP_PROPERTY_TEST_H
#define FUZZKEEP_PROPERTY_TEST_H

#include "draws/draw.h"
#include "fuzzkeep/fuzzkeep.h"

#include <setjmp.h>

/* Sees every draw, and sets its value or appends to the empty `text`. */
typedef void (*fk_source)(void *context, fk_draw *draw, fk_bytes *text);

typedef struct fk_property {
  const char *name;
  void (*run)(fk_test *t);
  fk_private_language language;
  /* For test frameworks, as in harness/framework.h. These may be NULL. */
  void (*mute)(bool muted); /* around the unwinding of a rejection */
  bool (*call_skippable)(void (*call)(void *context), void *context);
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
  void (*on_result)(void *context, const char *name, fk_private_describer describe,
                    const void *value); /* of each fk::draw() that is no part of another */
  void *context;
  void (*on_discard)(void *source_context, const char *why); /* may be NULL */
  bool shows; /* the observer wants to know how C++ prints the values */

  fk_test_result result;
  const char *condition; /* of the FK_CHECK or FK_ASSUME that ended the run */
  bool skipped;          /* it is rejected by a test framework, and has no condition */
  fk_bytes place;        /* "file:line" of that FK_CHECK */
  fk_bytes message;      /* its message, or the misuse */

  const fk_property *property;
  size_t count; /* of the draws that are not discarded */
  size_t held;  /* C++ values that are being drawn, and may be whole before they can be printed */
  size_t depth;
  uint8_t open[FK_MAX_DEPTH]; /* the kind of each draw that is not closed yet */
  fk_bytes text;
  fk_bytes blocks; /* pointers to free */
  jmp_buf exit;
};

fk_test_result fk_test_run(fk_test *t, const fk_property *property);
/* What rejected the last input, such as "FK_ASSUME(x > 0)". It lasts until the next call. */
const char *fk_test_rejecter(const fk_test *t);

/* For the calls of fuzzkeep.h. The first is a misuse unless `t` is running. */
void fk_test_require(const fk_test *t, const char *call, const char *name);
/* Checks the name and the bounds of a draw. */
void fk_test_check(const fk_test *t, const char *call, const fk_draw *draw);
/* Has the source make the draw, and returns its value. Its `data` lasts until the next one. */
uint64_t fk_test_draw(fk_test *t, fk_draw *draw);
/* A copy that is freed when the property ends. */
void *fk_test_copy(fk_test *t, const void *data, size_t size);

static inline fk_draw fk_new_draw(fk_draw_kind kind, const char *name, uint64_t min, uint64_t max) {
  fk_draw draw = {(uint32_t)kind, 0, min, max, 0, name, "", NULL, 0, NULL};
  return draw;
}

/* For labels that are separated by '|'. The first also checks them. */
size_t fk_count_labels(const char *call, const char *name, const char *labels);
void fk_add_label(const void *labels, size_t index, fk_bytes *out);

/* Ends the running property as misused. Outside one, it reports that and ends the process. */
#if defined(__GNUC__)
__attribute__((noreturn))
#endif
void fk_misused(const char *format, ...) FK_PRINTF(1, 2);

#endif
