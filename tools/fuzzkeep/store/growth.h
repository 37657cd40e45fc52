/* How the coverage of a target grew in its last run: an array of [milliseconds, edges]. */
#ifndef FUZZKEEP_STORE_GROWTH_H
#define FUZZKEEP_STORE_GROWTH_H

#include "store/json.h"
#include "store/project.h"

/* It only serves a plot, so an error is not reported. */
void fk_growth_save(const fk_project *project, const char *target, json_t *points);
/* NULL if there is none. */
json_t *fk_growth_load(const fk_project *project, const char *target);

#endif
