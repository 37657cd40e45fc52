/* An earlier commit, built on first need, to try inputs on. */
#ifndef FUZZKEEP_WORKFLOWS_GATE_BASE_H
#define FUZZKEEP_WORKFLOWS_GATE_BASE_H

#include "workflows/gate/copy.h"

/* Set `copy`, and the rest to zero. Finish with fk_copy_leave() on `session`. */
typedef struct fk_base_build {
  const fk_clean_copy *copy;
  fk_session session;
  bool tried;
} fk_base_build;

/* Builds a target unless that has been tried, and returns whether it is ready. */
bool fk_prepare_target(fk_session_target *target, fk_error *why);

/* Runs an input as fk_run_as_recorded() does. `what` gets the signature of a failure, or why it was
 * not run. */
fk_input_status fk_run_on_base(fk_base_build *base, const char *name, const json_t *record,
                               const fk_bytes *input, fk_error *what);

#endif
