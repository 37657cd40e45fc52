/* Brings what shards have found for one target into its corpus and cache. */
#ifndef FUZZKEEP_WORKFLOWS_SHARD_INTAKE_H
#define FUZZKEEP_WORKFLOWS_SHARD_INTAKE_H

#include "store/shard.h"
#include "workflows/session/session.h"

typedef struct fk_merged_shard {
  fk_shard stored;
  char *name;       /* "shard 2/4", or its folder if it does not say */
  bool same_source; /* as this checkout has */
} fk_merged_shard;

typedef struct fk_merged_shards {
  fk_merged_shard *items;
  size_t count;
} fk_merged_shards;

/* Replays the regressions, and confirms and saves the shards' findings. Returns whether it tried
 * them all. */
bool fk_take_findings(fk_session_target *target, fk_merged_shards *shards);

/* Adds the inputs that have new features to the cache, and sets the target's coverage. One that
 * fails becomes a finding. */
void fk_take_inputs(fk_session_target *target, fk_merged_shards *shards);

#endif
