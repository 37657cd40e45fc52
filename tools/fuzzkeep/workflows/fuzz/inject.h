/* The part of a target's search that makes calls fail, in the seeds and in what the engines find.
 *
 * It takes turns beside the engines, in which no call is made to fail. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_INJECT_H
#define FUZZKEEP_WORKFLOWS_FUZZ_INJECT_H

#include "workflows/fuzz/search.h"

/* Sweeps the seeds as the case @inject does, for a part of the budget, if the target's first search
 * is to inject. On false the target has its verdict. */
bool fk_open_injection(fk_search *search);
/* How long a turn it is owed; 0 for none. */
uint64_t fk_injection_turn_ms(const fk_search *search);
/* Returns the time that it took, without that of new failures. */
uint64_t fk_inject(fk_search *search, uint64_t turn_ms);
/* Gives it a last turn unless `last_ms` is 0, and reports what it has done. */
void fk_close_injection(fk_search *search, uint64_t last_ms);

#endif
