/* Measures how much of a target's code its inputs reach. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_REACH_H
#define FUZZKEEP_WORKFLOWS_FUZZ_REACH_H

#include "workflows/session/session.h"

/* Runs the known inputs and the cache for at most `allowance_ms`, and sets the target's `reach`.
 * A failure there is a finding. Warns if they hardly get into the code that the harness is there to
 * test. */
void fk_measure_reach(fk_session_target *target, uint64_t allowance_ms);

#endif
