/* Runs what fuzzing has kept in a build that has not seen it. */
#ifndef FUZZKEEP_WORKFLOWS_TRIAGE_CACHE_H
#define FUZZKEEP_WORKFLOWS_TRIAGE_CACHE_H

#include "workflows/session/session.h"

/* Runs the cache, with the inputs of this run first, in one process of `runner`, which is one of
 * the target's, and lets that exit. What fails becomes a finding and leaves the cache. A limit
 * names what `allowance_ms` leaves untried `where`, such as "in your normal build". */
void fk_check_cache(fk_session_target *target, fk_runner *runner, uint64_t allowance_ms,
                    const char *where);

#endif
