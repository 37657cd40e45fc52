/* The step of the gate that proves new regressions.
 *
 * A regression is proven if it fails with the base's own harness, under the sanitizer in its
 * record, and passes on HEAD. It is unproven if it passes there, or the target is absent or does
 * not build or start. One that was only moved, or is in a submodule, is not examined. */
#ifndef FUZZKEEP_WORKFLOWS_GATE_PROOF_H
#define FUZZKEEP_WORKFLOWS_GATE_PROOF_H

#include "workflows/gate/copy.h"

/* Runs each regression that `head` has and `base` lacks in both. */
void fk_prove(const fk_clean_copy *head, const fk_clean_copy *base, bool required, fk_step *step);

#endif
