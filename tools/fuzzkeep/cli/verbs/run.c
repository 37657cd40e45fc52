#include "cli/cli.h"
#include "workflows/change/change.h"
#include "workflows/fuzz/campaign.h"
#include "workflows/session/select.h"

static const fk_option options[] = {
    {"base", "REV", NULL, "fuzz only what the change since this revision can affect"}, {0}};

static int run(const fk_invocation *invocation) {
  const char *base = fk_option_value(invocation, "base");
  fk_session session;
  bool begun = fk_session_begin(&session, "run", &invocation->settings);
  if (begun && base != NULL) {
    fk_fuzz_change(&session, &invocation->operands, base);
  } else if (begun && fk_session_select(&session, &invocation->operands)) {
    fk_session_build(&session);
    fk_campaign(&session);
  }
  return fk_session_end(&session);
}

const fk_verb fk_verb_run = {.name = "run",
                             .position = 10,
                             .operands = "[name or glob...]",
                             .summary = "Fuzz targets, and save each failure as a regression",
                             .example = "run --time 10m 'zlib_*'",
                             .options = {fk_fuzz_options, options, fk_sanitizer_option,
                                         fk_minimize_options, fk_report_options, fk_build_options},
                             .run = run};
