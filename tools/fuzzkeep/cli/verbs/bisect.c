#include "workflows/bisect/bisect.h"
#include "cli/cli.h"

static const fk_option options[] = {
    {"good", "REV", NULL, "a revision without the bug; default: step back until there is one"},
    {0}};

static int run(const fk_invocation *invocation) {
  fk_session session;
  if (fk_session_begin(&session, "bisect", &invocation->settings)) {
    fk_bisect(&session, invocation->operands.items[0], fk_option_value(invocation, "good"));
  }
  return fk_session_end(&session);
}

const fk_verb fk_verb_bisect = {.name = "bisect",
                                .position = 43,
                                .operands = "<test>",
                                .summary = "Find the commit that brought a failure",
                                .example = "bisect pair/58e6b3a4 --good v1.0",
                                .options = {options, fk_report_options, fk_build_options},
                                .run = run};
