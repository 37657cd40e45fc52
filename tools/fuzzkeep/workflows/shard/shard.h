/* `run --shard`: one machine's part of a run.
 *
 * A piece of work is a target under one sanitizer. The pieces are sorted, those with ASan first,
 * and dealt out in turn, so shards need not talk to each other. */
#ifndef FUZZKEEP_WORKFLOWS_SHARD_SHARD_H
#define FUZZKEEP_WORKFLOWS_SHARD_SHARD_H

#include "store/shard.h"
#include "workflows/session/session.h"

/* Runs shard `number` of `count` in a session that has begun, and ends that. The folder
 * `settings.out` is brought up to date at each finding, and otherwise about once a second. Returns
 * the exit code. */
int fk_run_shard(fk_session *session, const fk_strings *patterns, uint64_t number, uint64_t count);

/* Leaves the findings of one target of a shard for the next run in this build tree. */
bool fk_leave_pending(const fk_project *project, fk_shard *shard, const fk_shard_target *target,
                      fk_error *error);

#endif
