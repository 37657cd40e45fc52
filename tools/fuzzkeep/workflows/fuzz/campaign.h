/* Spends a budget on fuzzing the session's targets. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_CAMPAIGN_H
#define FUZZKEEP_WORKFLOWS_FUZZ_CAMPAIGN_H

#include "workflows/session/session.h"

/* Checks the known inputs of each target that is ready, fuzzes it, and gives it its verdict.
 *
 * Budgets of executions are spent first, each on its own target. Budgets of time are pooled. The
 * clock stands still while a new failure is minimized, and the other workers with it. */
void fk_campaign(fk_session *session);

#endif
