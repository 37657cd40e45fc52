#include "workflows/corpus/retire.h"
#include "cli/cli.h"

static const fk_option options[] = {
    {"reason", "REASON", NULL, FK_RETIRE_REASONS},
    {"note", "TEXT", NULL, "an explanation, kept in the record"},
    {"replace-with", "FILE", NULL, "an input that becomes a regression in its place"},
    {"dry-run", NULL, NULL, "only say what would be removed"},
    {0}};

static int run(const fk_invocation *invocation) {
  static const char *const reasons[] = {"wrong-assertion", "nondeterministic", "sensitive",
                                        "duplicate", "target-removed"};
  fk_retire_request request = {.test = invocation->operands.items[0],
                               .reason = fk_option_value(invocation, "reason"),
                               .note = fk_option_value(invocation, "note"),
                               .replacement = fk_option_value(invocation, "replace-with"),
                               .dry_run = fk_option_value(invocation, "dry-run") != NULL};
  if (request.reason != NULL && FK_ANY(fk_equal, request.reason, reasons)) {
    return fk_retire_regression(&invocation->settings, &request);
  }
  return fk_misuse(invocation, "retire needs --reason, with " FK_RETIRE_REASONS);
}

const fk_verb fk_verb_retire = {
    .name = "retire",
    .position = 58,
    .operands = "<test>",
    .summary = "Remove a regression, and record why",
    .example = "retire pair/crash-58e6b3a414a1e090dfc6029add0f3555ccba127f --reason duplicate",
    .options = {options, fk_build_options},
    .run = run};
