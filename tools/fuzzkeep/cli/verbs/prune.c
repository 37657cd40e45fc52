#include "cli/cli.h"
#include "workflows/corpus/action.h"

static const fk_option options[] = {
    {"cache-files", "N", NULL, "how many generated inputs a target keeps; default: 1000"},
    {"dry-run", NULL, NULL, "only say what would be removed"},
    FK_JOBS_OPTION,
    {0}};

static int run(const fk_invocation *invocation) {
  const char *files = fk_option_value(invocation, "cache-files");
  fk_corpus_options wanted = {.dry_run = fk_option_value(invocation, "dry-run") != NULL,
                              .cache_files = 1000};
  if (files != NULL && !fk_number_parse(files, 0, UINT32_MAX, &wanted.cache_files)) {
    return fk_misuse(invocation, "--cache-files takes a number of files, such as 500");
  }
  return fk_run_corpus_action(&invocation->settings, &invocation->operands, fk_prune, &wanted);
}

const fk_verb fk_verb_prune = {
    .name = "prune",
    .position = 57,
    .operands = "[name or glob...]",
    .summary = "Remove promoted seeds that add no coverage, and bound the cache",
    .example = "prune --dry-run",
    .options = {options, fk_build_options},
    .run = run};
