/* Drafts for one library, which are compiled as one file. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_BATCH_H
#define FUZZKEEP_WORKFLOWS_NEW_BATCH_H

#include "workflows/new/candidates.h"

typedef struct fk_batch_item {
  fk_library *library;
  fk_draft draft;
  fk_trial trial;
} fk_batch_item;

/* Refuses those that do not build or are dangerous. The rig can then run the others. */
void fk_build_batch(fk_rig *rig, fk_batch_item *const *items, size_t count);

#endif
