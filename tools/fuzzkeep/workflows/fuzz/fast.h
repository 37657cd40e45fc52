/* The fast build has no sanitizer, so it does not say what went wrong or when. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_FAST_H
#define FUZZKEEP_WORKFLOWS_FUZZ_FAST_H

#include "workflows/triage/triage.h"

/* As fk_triage(), for what has ended a process of the fast build. The failure is that of the first
 * checked build which fails on the input, or on the earlier ones of that process. If none does, it
 * is not reproducible alone. */
fk_triage_result fk_triage_fast(fk_session_target *target, const fk_failing_input *failing,
                                fk_finding **finding);

#endif
