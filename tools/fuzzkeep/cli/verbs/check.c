#include "workflows/check/check.h"
#include "cli/cli.h"

static const fk_option options[] = {
    {"base", "REV", NULL, "look for deletions since this git revision; default: HEAD"}, {0}};

static int run(const fk_invocation *invocation) {
  fk_session session;
  if (fk_session_begin(&session, "check", &invocation->settings)) {
    fk_check(&session, fk_option_value(invocation, "base"));
  }
  return fk_session_end(&session);
}

const fk_verb fk_verb_check = {
    .name = "check",
    .position = 62,
    .operands = "",
    .summary = "Look for deleted, damaged or ignored regressions, large files and secrets",
    .example = "check --base origin/main",
    .options = {options, fk_report_options, fk_build_options},
    .run = run};
