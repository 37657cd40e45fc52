/* Follows a target's coverage over a campaign, whose clock is `elapsed_ms`. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_GROWTH_H
#define FUZZKEEP_WORKFLOWS_FUZZ_GROWTH_H

#include "workflows/fuzz/search.h"

/* Call at each tick. It tells the user when coverage has long been stuck. */
void fk_follow_growth(fk_search *search, uint64_t elapsed_ms);
/* Call at the end. */
void fk_save_growth(fk_search *search, uint64_t elapsed_ms);

#endif
