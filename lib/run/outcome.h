/* What came of running an input, in whichever mode. */
#ifndef FUZZKEEP_RUN_OUTCOME_H
#define FUZZKEEP_RUN_OUTCOME_H

#include "run/capture.h"
#include "run/failure.h"

typedef enum fk_input_status {
  FK_INPUT_NOT_RUN, /* interrupted, or the harness could not start; see `description` */
  FK_INPUT_PASSED,  /* the harness said that it returned, and then ended well */
  FK_INPUT_FAILED   /* the code under test failed; see `failure` */
} fk_input_status;

/* Why a harness was given up. */
typedef enum fk_cause {
  FK_CAUSE_NONE,
  FK_CAUSE_DIED,
  FK_CAUSE_TIME,
  FK_CAUSE_MEMORY,
  FK_CAUSE_INTERRUPT
} fk_cause;

/* Where a harness is. */
typedef enum fk_phase {
  FK_PHASE_START,
  FK_PHASE_INPUT,
  FK_PHASE_BETWEEN, /* two inputs of a worker */
  FK_PHASE_EXIT
} fk_phase;

/* All zero is empty. */
typedef struct fk_outcome {
  fk_input_status status;
  fk_cause cause;
  fk_phase phase;
  uint64_t peak_mb; /* of memory, once an input has returned */
  int wait_status;  /* if the process ended */
  fk_capture output;
  fk_error description; /* what happened, as a phrase; not set for a pass */
  fk_failure failure;
  bool fake_stack; /* as in the runner when it failed */
  bool reported;   /* a report in the output gave `failure`, not only the way the process ended */
} fk_outcome;

/* What to say of a failure that a fresh process shows only on the fake stack, or NULL. */
const char *fk_fake_stack_advice(bool fake_stack, const fk_failure *failure);

/* How the innermost function of a stack came to its end. */
typedef enum fk_stack_end {
  FK_END_PLACE,     /* something went wrong at that place */
  FK_END_OVERFLOW,  /* the stack ran out, at no particular place */
  FK_END_FAULT,     /* a bad address, which may be a way to stop on purpose */
  FK_END_ASSERTION, /* the code chose to stop, and its text says why */
  FK_END_STOP       /* the code chose to stop, perhaps in one of its callers */
} fk_stack_end;

/* Turns raw frames into the user's functions. */
typedef struct fk_frame_namer {
  void (*name)(void *context, const fk_strings *raw, fk_stack_end end, fk_stack *stack);
  void *context;
  bool printed; /* in place of those two: the runtime prints the names; see fk_stacks */
} fk_frame_namer;

/* Sets `status`, `failure` and `reported` from the other members. If `namer` is all zero, the
 * failure has no stack. */
void fk_outcome_classify(fk_outcome *outcome, const fk_frame_namer *namer);
/* Says what does not work, if the failure is not one of the code under test. Otherwise NULL. */
const char *fk_broken_tool(const fk_failure *failure);

void fk_outcome_free(fk_outcome *outcome);

#endif
