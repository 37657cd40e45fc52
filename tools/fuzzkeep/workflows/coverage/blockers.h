/* The branches that keep a target's inputs from more code.
 *
 * Code that two blockers lead to counts for both. A call through a pointer is followed only from
 * the code that takes the function's address. Failed allocations, assertions and checks for a null
 * pointer come last. For the list of unreached functions, one is public if it is neither static,
 * inline nor hidden. */
#ifndef FUZZKEEP_WORKFLOWS_COVERAGE_BLOCKERS_H
#define FUZZKEEP_WORKFLOWS_COVERAGE_BLOCKERS_H

#include "workflows/coverage/map.h"

/* Gives the target its blockers. `max_len` is that of generated inputs. `inputs` is how many ran.
 */
void fk_find_blockers(fk_map *map, uint64_t max_len, size_t inputs, fk_target_result *target);

#endif
