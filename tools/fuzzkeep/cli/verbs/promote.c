#include "cli/cli.h"
#include "workflows/corpus/action.h"

static const fk_option options[] = {
    {"dry-run", NULL, NULL, "only say what would be added"}, FK_JOBS_OPTION, {0}};

static int run(const fk_invocation *invocation) {
  fk_corpus_options wanted = {.dry_run = fk_option_value(invocation, "dry-run") != NULL};
  return fk_run_corpus_action(&invocation->settings, &invocation->operands, fk_promote, &wanted);
}

const fk_verb fk_verb_promote = {.name = "promote",
                                 .position = 56,
                                 .operands = "[name or glob...]",
                                 .summary =
                                     "Copy generated inputs that add coverage into the corpus",
                                 .example = "promote pair",
                                 .options = {options, fk_build_options},
                                 .run = run};
