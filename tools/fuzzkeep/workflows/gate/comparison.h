/* What the parts of the gate's step `proof` share. */
#ifndef FUZZKEEP_WORKFLOWS_GATE_COMPARISON_H
#define FUZZKEEP_WORKFLOWS_GATE_COMPARISON_H

#include "workflows/gate/base.h"

typedef struct fk_commits {
  const fk_clean_copy *head;
  fk_base_build base;
  fk_step *step;
} fk_commits;

/* Each needs a target of HEAD whose regressions have been replayed. */

/* acceptances.c: lists what the change accepts, and fails for a failure that the base lacks. */
void fk_check_acceptances(fk_commits *commits, fk_session_target *target);

/* disarming.c: whether the change edits the harness, or gives the target another. */
bool fk_harness_differs(const fk_commits *commits, const fk_session_target *target);
/* Fails if HEAD's harness alone makes a regression pass that fails on the base. */
void fk_check_disarming(fk_commits *commits, fk_session_target *target);

#endif
