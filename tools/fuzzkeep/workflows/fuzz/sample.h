/* Workers that start from some of the known inputs, and keep theirs in a folder of their own. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_SAMPLE_H
#define FUZZKEEP_WORKFLOWS_FUZZ_SAMPLE_H

#include "engines/engine.h"
#include "workflows/session/session.h"

/* That folder, in the worker's scratch folder. An engine does not load it with the latter. */
#define FK_OWN_INPUTS ".new"

/* Appends a random sample of the target's staged and cached inputs, for a checker that would spend
 * its whole turn on loading them all. It grows with the `executions` that there has been time for.
 */
void fk_sample_known_inputs(const fk_session_target *target, uint64_t executions, uint64_t seed,
                            fk_strings *paths);

/* Makes the plan start from copies of `paths`. Its `cache` must be that folder. */
bool fk_plan_from(fk_plan *plan, const fk_strings *paths, fk_error *error);

#endif
