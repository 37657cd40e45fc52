#include "workflows/shard/merge.h"
#include "cli/cli.h"

static const fk_option options[] = {FK_JOBS_OPTION, {0}};

static int run(const fk_invocation *invocation) {
  fk_session session;
  if (fk_session_begin(&session, "merge", &invocation->settings)) {
    fk_merge_shards(&session, &invocation->operands);
  }
  return fk_session_end(&session);
}

const fk_verb fk_verb_merge = {
    .name = "merge",
    .position = 12,
    .operands = "<dir>...",
    .summary = "Bring the folders of `run --shard` together, and give one verdict",
    .example = "merge shards/*",
    .options = {options, fk_minimize_options, fk_report_options, fk_build_options},
    .run = run};
