#include "cli/cli.h"
#include "os/reaper.h"
#include "output/console.h"
#include "run/signals.h"
#include "version.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FK_VERB(name) extern const fk_verb fk_verb_##name;
#include "verbs.inc"
#undef FK_VERB

static const fk_verb *verbs[] = {
#define FK_VERB(name) &fk_verb_##name,
#include "verbs.inc"
#undef FK_VERB
};

void fk_list_verbs(fk_strings *names) {
  for (size_t i = 0; i < FK_COUNT(verbs); i++) {
    fk_strings_add(names, verbs[i]->name);
  }
}

const fk_verb *fk_find_verb(const char *name) {
  for (size_t i = 0; i < FK_COUNT(verbs); i++) {
    if (fk_equal(verbs[i]->name, name)) {
      return verbs[i];
    }
  }
  return NULL;
}

/* Reads the options that may come before the verb, and returns the index of what follows them. */
static int read_leading_options(fk_invocation *invocation, int argc, char **argv) {
  int at = 1;
  for (; at < argc; at++) {
    bool has_value = at + 1 < argc;
    if (has_value && (fk_equal(argv[at], "-B") || fk_equal(argv[at], "--build"))) {
      fk_strings_printf(&invocation->options, "build=%s", argv[++at]);
    } else if (has_value && fk_equal(argv[at], "--config")) {
      fk_strings_printf(&invocation->options, "config=%s", argv[++at]);
    } else if (fk_starts_with(argv[at], "-B")) {
      fk_strings_printf(&invocation->options, "build=%s", argv[at] + 2);
    } else if (fk_starts_with(argv[at], "--build=") || fk_starts_with(argv[at], "--config=")) {
      fk_strings_add(&invocation->options, argv[at] + 2);
    } else {
      break;
    }
  }
  return at;
}

static bool gives_verdict(const fk_verb *verb) {
  for (size_t i = 0; i < FK_MAX_OPTION_TABLES; i++) {
    if (verb->options[i] == fk_report_options) {
      return true;
    }
  }
  return false;
}

/* An earlier run's PASS must not stay in the reports. */
static int refuse_run(const fk_invocation *invocation, const char *text) {
  fk_session session;
  fk_session_begin(&session, invocation->verb->name, &invocation->settings);
  fk_session_misused(&session, text);
  return fk_session_end(&session);
}

static int run_verb(fk_invocation *invocation, int argc, char **argv) {
  const fk_verb *verb = invocation->verb;
  fk_error error;
  if (!fk_parse_options(invocation, argc, argv, &error)) {
    return fk_misuse(invocation, error.text);
  }
  if (fk_option_value(invocation, "help") != NULL) {
    fk_print_verb_help(verb);
    return 0;
  }
  size_t required = 0;
  for (const char *at = verb->operands; (at = strchr(at, '<')) != NULL; at++) {
    required++;
  }
  size_t given = invocation->operands.count;
  if (given < required || (given > required && !fk_contains(verb->operands, "..."))) {
    fk_fail(&error, "usage: fuzzkeep %s [options] %s", verb->name, verb->operands);
    return fk_misuse(invocation, error.text);
  }
  if (!fk_read_settings(invocation, &error)) {
    return gives_verdict(verb) ? refuse_run(invocation, error.text)
                               : fk_misuse(invocation, error.text);
  }
  if (!fk_reaper_start(&error)) {
    fk_complain("%s", error.text);
    return fk_verdict_exit_code(FK_BLOCKED);
  }
  fk_signals_install();
  int exit_code = verb->run(invocation);
  fk_reaper_stop();
  return exit_code;
}

static int dispatch(fk_invocation *invocation, int argc, char **argv) {
  int at = read_leading_options(invocation, argc, argv);
  const char *word = at < argc ? argv[at] : "";
  invocation->verb = fk_find_verb(word);
  if (invocation->verb != NULL) {
    return run_verb(invocation, argc - at, argv + at);
  }
  if (fk_equal(word, "--version")) {
    puts("fuzzkeep " FK_VERSION);
  } else if (fk_equal(word, "help") && at + 1 < argc && fk_find_verb(argv[at + 1]) != NULL) {
    fk_print_verb_help(fk_find_verb(argv[at + 1]));
  } else if (fk_equal(word, "--help") || fk_equal(word, "-h") || fk_equal(word, "help")) {
    fk_print_help(verbs, FK_COUNT(verbs));
  } else {
    fk_complain(at < argc ? "'%s' is not a verb; to see them, run: fuzzkeep --help"
                          : "%sa verb is missing; to see them, run: fuzzkeep --help",
                word);
    return FK_EXIT_USAGE;
  }
  return 0;
}

int main(int argc, char **argv) {
  fk_invocation invocation = {0};
  setenv("FUZZKEEP_PROGRAM_VERSION", FK_VERSION, 1); /* for cmake/scripts/InstrumentedBuild.cmake */
  int exit_code = dispatch(&invocation, argc, argv);
  fk_strings_free(&invocation.operands);
  fk_strings_free(&invocation.options);
  return exit_code;
}
