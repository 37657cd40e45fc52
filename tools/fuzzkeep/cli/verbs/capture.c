#include "cli/cli.h"
#include "workflows/corpus/action.h"

static const fk_option options[] = {
    {"function", "NAME", NULL, "record only this one of the functions that the harness feeds"},
    {"dry-run", NULL, NULL, "only say what would be added"},
    {0}};

static int run(const fk_invocation *invocation) {
  fk_corpus_options wanted = {.dry_run = fk_option_value(invocation, "dry-run") != NULL,
                              .function = fk_option_value(invocation, "function")};
  return fk_run_corpus_action(&invocation->settings, &invocation->operands, fk_capture_tests,
                              &wanted);
}

const fk_verb fk_verb_capture = {.name = "capture",
                                 .position = 52,
                                 .operands = "<name>",
                                 .summary = "Add the inputs of your own tests as seeds",
                                 .example = "capture pair",
                                 .options = {options, fk_build_options},
                                 .run = run};
