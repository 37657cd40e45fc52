#include "cli/cli.h"
#include "workflows/change/change.h"
#include "workflows/fuzz/campaign.h"
#include "workflows/session/select.h"
#include "workflows/shard/shard.h"

#include <strings.h>

static const fk_option options[] = {
    {"base", "REV", NULL, "fuzz only what the change since this revision can affect"},
    {"fail-on", "any|new", NULL,
     "with --base, new fails only for what the base lacks; default: any"},
    {"shard", "I/N", NULL, "do the I-th of N machines' parts, counted from 1"},
    {"out", "DIR", NULL, "with --shard, the folder for `fuzzkeep merge`"},
    {0}};

static bool read_shard(const char *text, uint64_t *number, uint64_t *count) {
  FK_AUTO char *first = fk_copy_n(text, strcspn(text, "/"));
  const char *rest = text + strlen(first);
  return rest[0] == '/' && fk_number_parse(rest + 1, 1, FK_MOST_SHARDS, count) &&
         fk_number_parse(first, 1, *count, number);
}

static int run(const fk_invocation *invocation) {
  const char *base = fk_option_value(invocation, "base");
  const char *fail_on = fk_option_value(invocation, "fail-on");
  const char *shard = fk_option_value(invocation, "shard");
  uint64_t number = 0;
  uint64_t count = 0;
  fk_settings settings = invocation->settings;
  fk_session session;
  settings.only_new_fails = fail_on != NULL && strcasecmp(fail_on, "new") == 0;
  bool begun = fk_session_begin(&session, "run", &settings);
  if (fail_on != NULL && !settings.only_new_fails && strcasecmp(fail_on, "any") != 0) {
    begun = fk_session_misused(&session, "--fail-on takes any or new");
  } else if (settings.only_new_fails && base == NULL) {
    begun = fk_session_misused(&session, "--fail-on new needs --base, to tell what is new");
  } else if (shard != NULL && !read_shard(shard, &number, &count)) {
    begun = fk_session_misused(
        &session, "--shard takes I/N, such as 2/4: N is at most 1000, and I is from 1 to N");
  } else if ((shard != NULL) != fk_is_set(settings.out) || (shard != NULL && base != NULL)) {
    begun = fk_session_misused(&session,
                               "--shard and --out need each other, and do not go with --base");
  }
  session.settings.keep_going = settings.keep_going || settings.only_new_fails;
  if (begun && shard != NULL) {
    return fk_run_shard(&session, &invocation->operands, number, count);
  }
  session.history_id = begun ? fk_copy(session.run.id) : NULL;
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
