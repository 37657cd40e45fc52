#include "workflows/gate/gate.h"
#include "cli/cli.h"

#include <string.h>

enum {
  DEFAULT_REVIEW_MS = 600000
};

static const fk_option options[] = {
    {"base", "REV", NULL, "prove new regressions, and look for deletions, since this revision"},
    {"require-proof", NULL, NULL, "fail unless each new regression fails on the base"},
    {"min-coverage", "PERCENT", NULL, "fail if the corpus reaches fewer of the lines"},
    {"exclude", "REGEX", NULL, "leave source files whose path matches out of the coverage"},
    {"review", "COMMAND", NULL, "run a reviewer; if it gives no verdict, the next --review is run"},
    {"review-time", "TIME", NULL, "the limit for one reviewer; default: 10m"},
    {0}};

static bool read_request(const fk_invocation *invocation, fk_gate_request *request,
                         fk_error *error) {
  const char *least = fk_option_value(invocation, "min-coverage");
  const char *time = fk_option_value(invocation, "review-time");
  fk_budget limit = {FK_BUDGET_MILLISECONDS, DEFAULT_REVIEW_MS};
  if (time != NULL && (!fk_budget_parse(time, &limit) || limit.unit != FK_BUDGET_MILLISECONDS ||
                       limit.amount == 0)) {
    return fk_fail(error, "--review-time is '%s'; write a time such as 90s or 10m", time);
  }
  request->base = fk_option_value(invocation, "base");
  request->require_proof = fk_option_value(invocation, "require-proof") != NULL;
  request->measure_coverage = least != NULL;
  request->review_ms = limit.amount;
  for (size_t i = 0; i < invocation->options.count; i++) {
    if (fk_starts_with(invocation->options.items[i], "review=")) {
      fk_strings_add(&request->reviewers, invocation->options.items[i] + strlen("review="));
    }
  }
  if (request->require_proof && request->base == NULL) {
    return fk_fail(error, "--require-proof needs --base, to know which regressions are new");
  }
  return fk_coverage_request_read(&request->coverage, least, fk_option_value(invocation, "exclude"),
                                  error);
}

static int run(const fk_invocation *invocation) {
  fk_gate_request request = {0};
  fk_session session;
  fk_error error;
  bool understood = read_request(invocation, &request, &error);
  if (understood && fk_session_begin(&session, "gate", &invocation->settings)) {
    fk_gate(&session, &request);
  }
  fk_strings_free(&request.reviewers);
  return understood ? fk_session_end(&session) : fk_misuse(invocation, error.text);
}

const fk_verb fk_verb_gate = {
    .name = "gate",
    .position = 64,
    .operands = "",
    .summary = "Build, check, replay and fuzz a clean checkout of HEAD (10s a target)",
    .example = "gate --base origin/main --require-proof",
    .options = {options, fk_fuzz_options, fk_sanitizer_option, fk_inject_option,
                fk_minimize_options, fk_report_options, fk_build_options},
    .run = run};
