/* A result as a shard stores it, without the paths of its machine, and the way back. */
#ifndef FUZZKEEP_WORKFLOWS_SHARD_SUMMARY_H
#define FUZZKEEP_WORKFLOWS_SHARD_SUMMARY_H

#include "core/result.h"
#include "store/json.h"
#include "store/project.h"

/* A record, with the finding's `state` and `message`. */
json_t *fk_summarize_finding(const fk_project *project, const fk_finding *finding);
/* Adds the verdict and the targets to `summary`. */
void fk_summarize_result(const fk_project *project, const fk_result *result, json_t *summary);

/* The verdict of a summary or of one of its targets. What is no verdict's word is INCONCLUSIVE. */
fk_verdict fk_summarized_verdict(const json_t *part);
/* Adds the figures and notes of a summary's target to those of other shards. */
void fk_add_summarized_target(fk_target_result *total, const json_t *target);
/* The name of an engine, which lasts; or NULL if there is none of that name. */
const char *fk_known_engine(const char *name);

#endif
