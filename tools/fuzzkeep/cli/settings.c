/* The options that several verbs share, and the settings that they make. */
#include "cli/cli.h"
#include "os/machine.h"
#include "run/environment.h"

#include <string.h>
#include <strings.h>

enum {
  MOST_JOBS = 256,
  DEFAULT_MINIMIZE_MS = 60000,
  DEFAULT_BUILD_MS = 3600000
};

const fk_option fk_common_options[] = {
    {"build", "DIR", NULL, "the build tree (also -B); default: the current folder"},
    {"config", "NAME", NULL, "its configuration, under a multi-configuration generator"},
    {"help", NULL, NULL, "show this help (also -h)"},
    {0}};

const fk_option fk_report_options[] = {
    {"json", "FILE", NULL, "write the result as JSON"},
    {"junit", "FILE", NULL, "write it as JUnit XML"},
    {"markdown", "FILE", NULL, "write it as Markdown"},
    {"sarif", "FILE", NULL, "write its findings as SARIF, for a pull request"},
    {0}};

const fk_option fk_build_options[] = {
    {"build-time", "TIME", "FUZZ_BUILD_TIME", "the limit for one build; default: 1h"},
    {"built", NULL, NULL, "the normal build is up to date; for use inside a build"},
    {0}};

const fk_option fk_minimize_options[] = {
    {"minimize-time", "BUDGET", "FUZZ_MINIMIZE_TIME", "for each failure; 0 for none; default: 60s"},
    {0}};

const fk_option fk_fuzz_options[] = {
    {"time", "BUDGET", "FUZZ_TIME", "for all targets together: 30s, 1m30s, 10000x or forever"},
    FK_JOBS_OPTION,
    {"seed", "N", "FUZZ_SEED", "1 to 4294967295, or random (the default)"},
    {"keep-going", NULL, "FUZZ_KEEP_GOING", "fuzz on past failures, saving each distinct bug"},
    {0}};

const fk_option fk_sanitizer_option[] = {{"sanitizers", "LIST", "FUZZ_SANITIZERS",
                                          "address, memory, thread; default: each target's own"},
                                         {0}};

const fk_option fk_inject_option[] = {
    {"inject", "LIST", "FUZZ_INJECT",
     "make calls fail: allocation, io, or none; default: each target's own"},
    {0}};

/* Names the option and its variable, since the value may have come from either. */
static bool refuse(const fk_invocation *invocation, const fk_option *option, const char *wanted,
                   fk_error *error) {
  return fk_fail(error, "--%s or %s is '%s'; write %s", option->name, option->variable,
                 fk_option_value(invocation, option->name), wanted);
}

static bool read_budget(const fk_invocation *invocation, const fk_option *option,
                        fk_budget *budget) {
  const char *text = fk_option_value(invocation, option->name);
  return text == NULL || fk_budget_parse(text, budget);
}

static bool read_budgets(fk_invocation *invocation, fk_error *error) {
  fk_settings *settings = &invocation->settings;
  fk_budget build_time = {FK_BUDGET_MILLISECONDS, DEFAULT_BUILD_MS};
  settings->minimize_time = (fk_budget){FK_BUDGET_MILLISECONDS, DEFAULT_MINIMIZE_MS};
  if (!read_budget(invocation, &fk_fuzz_options[0], &settings->time) ||
      (settings->time.amount == 0 && settings->time.unit != FK_BUDGET_UNSET &&
       settings->time.unit != FK_BUDGET_FOREVER)) {
    return refuse(invocation, &fk_fuzz_options[0], "500ms, 30s, 1m30s, 10000x or forever", error);
  }
  if (!read_budget(invocation, &fk_minimize_options[0], &settings->minimize_time)) {
    return refuse(invocation, &fk_minimize_options[0], "0, 30s, 1m30s, 1000x or forever", error);
  }
  if (!read_budget(invocation, &fk_build_options[0], &build_time) ||
      build_time.unit != FK_BUDGET_MILLISECONDS || build_time.amount == 0) {
    return refuse(invocation, &fk_build_options[0], "a time such as 10m or 2h", error);
  }
  settings->build_time_ms = build_time.amount;
  return true;
}

static bool read_switch(const char *text, bool *on) {
  static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
  for (size_t i = 0; i < FK_COUNT(words); i++) {
    if (strcasecmp(text != NULL ? text : "0", words[i]) == 0) {
      *on = i % 2 == 1;
      return true;
    }
  }
  return false;
}

static bool read_workers(fk_invocation *invocation, fk_error *error) {
  const char *jobs_text = fk_option_value(invocation, "jobs");

  uint64_t jobs = FK_MIN(fk_affordable_workers(), (size_t)MOST_JOBS);

  if (jobs_text != NULL && !fk_number_parse(jobs_text, 1, MOST_JOBS, &jobs)) {
    return refuse(invocation, &fk_fuzz_options[1], "a number from 1 to 256", error);
  }
  if (!fk_seed_parse(fk_option_value(invocation, "seed"), &invocation->settings.seed)) {
    return refuse(invocation, &fk_fuzz_options[2], "a number from 1 to 4294967295, or random",
                  error);
  }
  invocation->settings.jobs = (size_t)jobs;

  return read_switch(fk_option_value(invocation, "keep-going"), &invocation->settings.keep_going) ||
         refuse(invocation, &fk_fuzz_options[3], "1 or 0", error);
}

static bool read_sanitizers(fk_invocation *invocation, fk_error *error) {
  const char *text = fk_option_value(invocation, "sanitizers");
  FK_AUTO char *copy = fk_copy(text != NULL ? text : "");
  bool ok = true;
  for (char *rest = copy, *word = NULL; (word = strsep(&rest, ",; ")) != NULL;) {
    size_t i = 0;
    while (i < FK_SANITIZERS && strcasecmp(word, fk_sanitizer_names[i]) != 0) {
      i++;
    }
    invocation->settings.sanitizers |= i < FK_SANITIZERS ? 1U << i : 0;
    ok = ok && (i < FK_SANITIZERS || word[0] == '\0');
  }
  return text == NULL || (ok && invocation->settings.sanitizers != 0) ||
         refuse(invocation, fk_sanitizer_option, "one or more of address,memory,thread", error);
}

static bool read_inject(fk_invocation *invocation, fk_error *error) {
  const char *text = fk_option_value(invocation, "inject");
  FK_AUTO char *copy = fk_copy(text != NULL ? text : "");
  unsigned kinds = 0;
  bool ok = true;
  for (char *rest = copy, *word = NULL; (word = strsep(&rest, ",; ")) != NULL;) {
    unsigned kind = strcasecmp(word, fk_inject_name(FK_INJECT_ALLOCATION)) == 0
                        ? FK_INJECT_ALLOCATION
                    : strcasecmp(word, fk_inject_name(FK_INJECT_IO)) == 0 ? FK_INJECT_IO
                                                                          : 0;
    kinds |= kind;
    ok = ok && (kind != 0 || word[0] == '\0');
  }
  invocation->settings.inject = text != NULL ? fk_inject_name(kinds) : NULL;
  return text == NULL || (ok && kinds != 0) || strcasecmp(text, "none") == 0 ||
         refuse(invocation, fk_inject_option, "allocation, io, both with a comma, or none", error);
}

bool fk_read_settings(fk_invocation *invocation, fk_error *error) {
  const char *build = fk_option_value(invocation, "build");
  invocation->settings = (fk_settings){.build = build != NULL ? build : ".",
                                       .config = fk_option_value(invocation, "config"),
                                       .built = fk_option_value(invocation, "built") != NULL,
                                       .out = fk_option_value(invocation, "out"),
                                       .json = fk_option_value(invocation, "json"),
                                       .junit = fk_option_value(invocation, "junit"),
                                       .sarif = fk_option_value(invocation, "sarif"),
                                       .markdown = fk_option_value(invocation, "markdown")};
  return read_budgets(invocation, error) && read_workers(invocation, error) &&
         read_sanitizers(invocation, error) && read_inject(invocation, error);
}
