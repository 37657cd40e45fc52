/* The step of the gate that asks reviewers.
 *
 * The first of these that fits a reviewer's standard output is its verdict:
 * - FAIL, if any line is "VERDICT: FAIL", in any case, spacing, colour or markup.
 * - PASS, if the last line is exactly "VERDICT: PASS" and it exits with 0.
 * - FAIL, if "VERDICT: FAIL" stands within a line.
 * A FAIL counts with any exit code, and after a timeout. */
#ifndef FUZZKEEP_WORKFLOWS_GATE_REVIEW_H
#define FUZZKEEP_WORKFLOWS_GATE_REVIEW_H

#include "workflows/gate/copy.h"

/* Asks the reviewers in turn about the steps before `step`, which is the last. `copy` is
 * checked out anew for each. `base` is a commit, or NULL. */
void fk_review(const fk_clean_copy *copy, const char *base, const fk_strings *reviewers,
               uint64_t timeout_ms, fk_step *step);

#endif
