#include "workflows/coverage/coverage.h"
#include "cli/cli.h"
#include "workflows/session/select.h"

static const fk_option options[] = {
    {"min-coverage", "PERCENT", NULL, "fail if fewer of the lines are reached"},
    {"with-cache", NULL, NULL, "count the generated inputs too"},
    {"exclude", "REGEX", NULL, "leave out the source files whose path matches"},
    {"html", "DIR", NULL, "where the HTML report goes; default: the build tree"},
    {"lcov", "FILE", NULL, "where the lcov file goes; default: the build tree"},
    {0}};

static int run(const fk_invocation *invocation) {
  fk_coverage_request request = {.with_cache = fk_option_value(invocation, "with-cache") != NULL,
                                 .html = fk_option_value(invocation, "html"),
                                 .lcov = fk_option_value(invocation, "lcov")};
  fk_session session;
  fk_error error;
  if (!fk_coverage_request_read(&request, fk_option_value(invocation, "min-coverage"),
                                fk_option_value(invocation, "exclude"), &error)) {
    return fk_misuse(invocation, error.text);
  }
  if (fk_session_begin(&session, "coverage", &invocation->settings) &&
      fk_session_select(&session, &invocation->operands)) {
    fk_coverage(&session, &request);
  }
  return fk_session_end(&session);
}

const fk_verb fk_verb_coverage = {
    .name = "coverage",
    .position = 55,
    .operands = "[name or glob...]",
    .summary = "Show which of your code the corpus reaches",
    .example = "coverage --min-coverage 80 pair",
    .options = {options, fk_inject_option, fk_report_options, fk_build_options},
    .run = run};
