/* Checks a commit, trusting neither the working tree nor its build. docs/ci.md has the steps.
 *
 * A step is INCONCLUSIVE if it depends on one that did not pass. The fresh tree always has
 * FUZZKEEP_SANITIZED_REPLAY=ON, and a cache of its own. The checkout is removed at the end, so
 * findings are copied out, by the next gate if this one is killed, and printed paths are for the
 * user's own trees. */
#ifndef FUZZKEEP_WORKFLOWS_GATE_GATE_H
#define FUZZKEEP_WORKFLOWS_GATE_GATE_H

#include "workflows/coverage/coverage.h"

typedef struct fk_gate_request {
  const char *base; /* a revision, or NULL */
  bool require_proof;
  bool measure_coverage;
  fk_coverage_request coverage;
  fk_strings reviewers; /* commands, in the order in which they are asked */
  uint64_t review_ms;
} fk_gate_request;

/* Needs a session that has just begun. Adds a step for each part of the work, and the targets as
 * they were last replayed or fuzzed. */
void fk_gate(fk_session *session, const fk_gate_request *request);

#endif
