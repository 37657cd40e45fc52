/* Learns which inputs end in a known failure, so that workers can skip them.
 *
 * An engine hits a shallow bug every few hundred executions, and each hit costs a new process. A
 * rule is kept only if every random input that it describes shows the bug, and it describes no
 * seed that passes. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_AVOID_H
#define FUZZKEEP_WORKFLOWS_FUZZ_AVOID_H

#include "workflows/session/session.h"

/* All zero is empty. */
typedef struct fk_avoidance {
  fk_rule rules[FK_MAX_RULES];
  size_t count;
} fk_avoidance;

/* Call after `hit` was counted as a hit of `finding`. Learning takes about a second, so it is done
 * at ever longer intervals, and for no longer than `allowance_ms`. */
void fk_avoid_learn(fk_avoidance *avoidance, fk_session_target *target, const fk_finding *finding,
                    const fk_bytes *hit, uint64_t allowance_ms);

#endif
