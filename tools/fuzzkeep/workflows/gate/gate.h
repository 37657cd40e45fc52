/* Checks a commit, trusting neither the working tree nor its build. docs/gate.md has the steps. */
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
