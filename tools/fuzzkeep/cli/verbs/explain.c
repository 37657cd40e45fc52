#include "cli/cli.h"
#include "workflows/coverage/coverage.h"
#include "workflows/session/select.h"

static const fk_option options[] = {
    {"exclude", "REGEX", NULL, "leave out the source files whose path matches"},
    {"html", "DIR", NULL, "where the HTML report goes; default: the build tree"},
    {0}};

static int run(const fk_invocation *invocation) {
  fk_coverage_request request = {
      .with_cache = true, .explains = true, .html = fk_option_value(invocation, "html")};
  fk_session session;
  fk_error error;
  if (!fk_coverage_request_read(&request, NULL, fk_option_value(invocation, "exclude"), &error)) {
    return fk_misuse(invocation, error.text);
  }
  if (fk_session_begin(&session, "explain", &invocation->settings) &&
      fk_session_select(&session, &invocation->operands)) {
    fk_coverage(&session, &request);
  }
  return fk_session_end(&session);
}

const fk_verb fk_verb_explain = {
    .name = "explain",
    .position = 54,
    .operands = "[name or glob...]",
    .summary = "Show the branches that keep the inputs from more of your code",
    .example = "explain pair",
    .options = {options, fk_inject_option, fk_report_options, fk_build_options},
    .run = run};
