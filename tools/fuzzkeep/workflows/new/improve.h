/* Finds a good outline for each of the most promising functions, by trying drafts in rounds. Each
 * round has fewer candidates than the last, and all rounds together have a limit of time. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_IMPROVE_H
#define FUZZKEEP_WORKFLOWS_NEW_IMPROVE_H

#include "workflows/new/candidates.h"

/* Tries those of the candidates that have a promise. With `confirm`, the best has had a thorough
 * trial at the end. */
void fk_improve(fk_candidates *candidates, bool confirm);

#endif
