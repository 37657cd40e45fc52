#include "cli/cli.h"
#include "workflows/fuzz/campaign.h"
#include "workflows/session/select.h"

static int run(const fk_invocation *invocation) {
  fk_session session;
  if (fk_session_begin(&session, "run", &invocation->settings) &&
      fk_session_select(&session, &invocation->operands)) {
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
                             .options = {fk_fuzz_options, fk_sanitizer_option, fk_minimize_options,
                                         fk_report_options, fk_build_options},
                             .run = run};
