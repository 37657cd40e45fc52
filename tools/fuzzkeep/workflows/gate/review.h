/* The step of the gate that asks reviewers. */
#ifndef FUZZKEEP_WORKFLOWS_GATE_REVIEW_H
#define FUZZKEEP_WORKFLOWS_GATE_REVIEW_H

#include "workflows/gate/copy.h"

/* Asks the reviewers in turn about the steps before `step`, which is the last. `copy` is
 * checked out anew for each. `base` is a commit, or NULL. */
void fk_review(const fk_clean_copy *copy, const char *base, const fk_strings *reviewers,
               uint64_t timeout_ms, fk_step *step);

#endif
