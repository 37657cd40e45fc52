/* Tells whether two machines have the same source. */
#ifndef FUZZKEEP_WORKFLOWS_SHARD_SOURCE_H
#define FUZZKEEP_WORKFLOWS_SHARD_SOURCE_H

#include "store/json.h"
#include "store/project.h"

/* An object with `commit`, and a hash of the `changes` to tracked files since then. Outside git
 * there is no commit, and every C, C++ and CMake file counts as changed. A corpus never counts,
 * because a run changes it. */
json_t *fk_describe_source(const fk_project *project);

#endif
