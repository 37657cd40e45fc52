/* Answers, for many variations of a failing input, "is this still that bug?". */
#ifndef FUZZKEEP_WORKFLOWS_TRIAGE_MINIMIZER_H
#define FUZZKEEP_WORKFLOWS_TRIAGE_MINIMIZER_H

#include "shrink/draws.h"
#include "workflows/session/property.h"

/* Must not move once it is open. */
typedef struct fk_minimizer {
  fk_session *session;
  fk_target target;
  fk_runner runner;
  fk_draw_log draws; /* of a property */
  const fk_failure *bug;
  fk_budget budget;
  uint64_t started_ms;
  uint64_t tries;
} fk_minimizer;

/* Prepares to run candidates as `model` does. Returns false if `input` does not show `bug` then.
 *
 * A minimal input would sit on the very edge of a limit and pass on the next machine, so memory and
 * stack are a quarter more generous here. Hangs are cut short, so the caller must confirm one. */
bool fk_minimizer_open(fk_minimizer *minimizer, fk_session *session, const fk_runner *model,
                       const fk_failure *bug, const fk_bytes *input, fk_budget budget);

/* An fk_shrink_predicate. Says to stop at the budget's end and after an interrupt. */
fk_shrink_answer fk_minimizer_ask(void *context, const fk_bytes *candidate);

/* Call right after opening. Shrinks the input with `ask`, which gets the minimizer and calls
 * fk_minimizer_ask(); a property's input by its draws. Returns false if that was cut short. */
bool fk_minimize(fk_minimizer *minimizer, fk_bytes *input, fk_shrink_predicate ask);

void fk_minimizer_close(fk_minimizer *minimizer);

#endif
