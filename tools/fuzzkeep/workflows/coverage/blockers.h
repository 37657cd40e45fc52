/* The branches that keep a target's inputs from more code. */
#ifndef FUZZKEEP_WORKFLOWS_COVERAGE_BLOCKERS_H
#define FUZZKEEP_WORKFLOWS_COVERAGE_BLOCKERS_H

#include "workflows/coverage/map.h"

/* Gives the target its blockers. `max_len` is that of generated inputs. */
void fk_find_blockers(fk_map *map, uint64_t max_len, fk_target_result *target);

#endif
