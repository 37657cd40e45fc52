/* The step of the gate that proves new regressions. */
#ifndef FUZZKEEP_WORKFLOWS_GATE_PROOF_H
#define FUZZKEEP_WORKFLOWS_GATE_PROOF_H

#include "workflows/gate/copy.h"

/* Runs each regression that `head` has and `base` lacks in both. */
void fk_prove(const fk_clean_copy *head, const fk_clean_copy *base, bool required, fk_step *step);

#endif
