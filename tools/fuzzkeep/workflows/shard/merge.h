/* `merge`: one verdict from the folders of shards. */
#ifndef FUZZKEEP_WORKFLOWS_SHARD_MERGE_H
#define FUZZKEEP_WORKFLOWS_SHARD_MERGE_H

#include "workflows/session/session.h"

/* Takes findings and inputs from whatever can be read, and adds a step for each shard. It only
 * reads the folders. */
void fk_merge_shards(fk_session *session, const fk_strings *folders);

#endif
