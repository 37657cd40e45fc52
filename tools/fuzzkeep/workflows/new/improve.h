/* Finds a good outline for each of the most promising functions, by trying drafts in rounds. Each
 * round has fewer candidates than the last, and all rounds together have a limit of time. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_IMPROVE_H
#define FUZZKEEP_WORKFLOWS_NEW_IMPROVE_H

#include "workflows/new/candidates.h"

typedef enum fk_purpose {
  FK_TO_LIST,
  FK_TO_WRITE, /* so the best has had a thorough trial at the end */
  FK_TO_CHOOSE /* and it is not far from the library's main work */
} fk_purpose;

/* Tries those of the candidates that have a promise. */
void fk_improve(fk_candidates *candidates, fk_purpose purpose);

#endif
