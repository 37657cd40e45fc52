/* An earlier commit, built on first need, to try inputs on. */
#ifndef FUZZKEEP_WORKFLOWS_GATE_BASE_H
#define FUZZKEEP_WORKFLOWS_GATE_BASE_H

#include "workflows/gate/copy.h"

/* Set `copy`, and the rest to zero. Finish with fk_base_leave(). */
typedef struct fk_base_build {
  const fk_clean_copy *copy;
  bool checked_out; /* the caller has made the checkout, which is no longer quite the base */
  fk_session session;
  bool tried;
  fk_session_target *target;            /* that the last input ran in, */
  fk_failure failure;                   /* and how it failed, with its quote */
  struct fk_transplanted *transplanted; /* the same commit with one of today's harnesses, or NULL */
} fk_base_build;

/* Runs an input as fk_run_as_recorded() does. `what` gets the signature of a failure, or why it was
 * not run. */
fk_input_status fk_run_on_base(fk_base_build *base, const char *name, const json_t *record,
                               const fk_bytes *input, fk_error *what);
void fk_base_leave(fk_base_build *base);

/* Whether the same file of the base has the faulty line of a failure in the working tree `top`. */
bool fk_base_has_faulty_line(const fk_base_build *base, const char *top, const fk_failure *failure);

/* Sets `on_base` of one of the target's findings, which were made in the working tree `top`. `what`
 * gets the evidence. */
void fk_date_finding(fk_base_build *base, const char *top, const fk_session_target *target,
                     fk_finding *finding, fk_error *what);

#endif
