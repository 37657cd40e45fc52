/* What each run has reached, as a line of JSON for each target. docs/reference.md has the members.
 *
 * The file lies in the cache's folder, which is what a CI job keeps from night to night. */
#ifndef FUZZKEEP_STORE_HISTORY_H
#define FUZZKEEP_STORE_HISTORY_H

#include "core/result.h"
#include "store/json.h"
#include "store/project.h"

/* Maps each target to an array of its lines, oldest first. A damaged line is left out, and so is
 * one that a later line of the same run replaces. */
json_t *fk_history_load(const fk_project *project);

/* Adds a line for each target that ran any input, and sets its `since_last`. */
bool fk_history_add(const fk_project *project, const char *run, fk_result *result, fk_error *error);

/* How many of the last lines are of a search that reached no more edges than before. */
size_t fk_history_flat_runs(const json_t *lines);

#endif
