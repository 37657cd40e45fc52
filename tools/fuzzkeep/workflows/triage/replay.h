/* Replays the inputs that a target already has, as comes before fuzzing. */
#ifndef FUZZKEEP_WORKFLOWS_TRIAGE_REPLAY_H
#define FUZZKEEP_WORKFLOWS_TRIAGE_REPLAY_H

#include "workflows/session/session.h"

/* Each returns whether the work may go on; if not, the target has its verdict. What fails becomes
 * a finding. What passes is copied to <work>/staged, if that folder exists. */

/* Replays the regressions. One that fails is no reason to stop here. */
bool fk_check_regressions(fk_session_target *target);

/* Replays the regressions, the empty input, what killed runs have left, and the seeds in code and
 * in files, in both builds. Stops at a failure unless the session keeps going. `allowance_ms` is
 * for the seeds.
 * It writes the dictionary too, while the harness is running. */
bool fk_check_inputs(fk_session_target *target, uint64_t allowance_ms);

#endif
