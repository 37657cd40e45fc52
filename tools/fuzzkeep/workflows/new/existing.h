/* The harnesses that the repository has and no target uses. What each needs is found by compiling
 * and linking it. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_EXISTING_H
#define FUZZKEEP_WORKFLOWS_NEW_EXISTING_H

#include "workflows/new/candidates.h"

/* Adds a candidate for each, and tries those that build. */
void fk_try_existing(fk_candidates *candidates);

/* The file that is likeliest to be the dictionary of a harness of that name, or NULL. */
const char *fk_find_dictionary(const fk_repository *repository, const char *harness);

#endif
