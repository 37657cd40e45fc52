#include "cli/cli.h"
#include "workflows/change/change.h"
#include "workflows/fuzz/campaign.h"
#include "workflows/session/select.h"

#include <strings.h>

static const fk_option options[] = {
    {"base", "REV", NULL, "fuzz only what the change since this revision can affect"},
    {"fail-on", "any|new", NULL,
     "with --base, new fails only for what the base lacks; default: any"},
    {0}};

static int run(const fk_invocation *invocation) {
  const char *base = fk_option_value(invocation, "base");
  const char *fail_on = fk_option_value(invocation, "fail-on");
  fk_settings settings = invocation->settings;
  fk_session session;
  settings.only_new_fails = fail_on != NULL && strcasecmp(fail_on, "new") == 0;
  bool begun = fk_session_begin(&session, "run", &settings);
  if (fail_on != NULL && !settings.only_new_fails && strcasecmp(fail_on, "any") != 0) {
    begun = fk_session_misused(&session, "--fail-on takes any or new");
  } else if (settings.only_new_fails && base == NULL) {
    begun = fk_session_misused(&session, "--fail-on new needs --base, to tell what is new");
  }
  session.settings.keep_going = settings.keep_going || settings.only_new_fails;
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
                                         fk_inject_option, fk_minimize_options, fk_report_options,
                                         fk_build_options},
                             .run = run};
