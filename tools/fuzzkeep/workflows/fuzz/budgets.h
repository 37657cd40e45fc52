/* Divides a run's budget among its targets, and a target's among its sanitizers. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_BUDGETS_H
#define FUZZKEEP_WORKFLOWS_FUZZ_BUDGETS_H

#include "workflows/fuzz/search.h"

/* Opens a search under each of the target's sanitizers, and returns their number. Each takes one of
 * the zeroed `shares`. */
size_t fk_open_searches(fk_session_target *target, fk_search *searches, fk_share *shares);

/* Its claim on a time budget, against the other searches. */
uint64_t fk_weight_ms(const fk_search *search);

#endif
