/* The command line. One table for each verb drives both its parsing and its help. */
#ifndef FUZZKEEP_CLI_CLI_H
#define FUZZKEEP_CLI_CLI_H

#include "workflows/session/session.h"

/* A table of these ends with a NULL name. */
typedef struct fk_option {
  const char *name;     /* without the dashes */
  const char *value;    /* what its value is called; NULL for a switch */
  const char *variable; /* of the environment, read if the option is absent; or NULL */
  const char *help;
} fk_option;

typedef struct fk_invocation fk_invocation;

enum {
  FK_MAX_OPTION_TABLES = 7,
  FK_MAX_OPTIONS = 40
};

/* cli/verbs/<name>.c defines fk_verb_<name>. */
typedef struct fk_verb {
  const char *name;
  int position;         /* in the help, lowest first */
  const char *operands; /* each <one> is required, and "..." allows more */
  const char *summary;
  const char *example;                            /* what follows "fuzzkeep " */
  const fk_option *options[FK_MAX_OPTION_TABLES]; /* fk_common_options are implied */
  int (*run)(const fk_invocation *invocation);    /* returns the exit code */
} fk_verb;

struct fk_invocation {
  const fk_verb *verb;
  fk_strings operands;
  fk_strings options;   /* "name=value" in the order given; a switch has the value "1" */
  fk_settings settings; /* from the shared tables below, with defaults filled in */
};

#define FK_JOBS_OPTION                                                                             \
  { "jobs", "N", "FUZZ_JOBS", "workers; default: one for each core and GiB of memory" }

extern const fk_option fk_common_options[];
extern const fk_option fk_report_options[]; /* for verbs that end in a verdict */
extern const fk_option fk_build_options[];  /* for verbs that build */
extern const fk_option fk_minimize_options[];
extern const fk_option fk_fuzz_options[];
extern const fk_option fk_sanitizer_option[];
extern const fk_option fk_inject_option[];

/* main.c */

/* NULL if there is none of that name. */
const fk_verb *fk_find_verb(const char *name);
void fk_list_verbs(fk_strings *names);

/* options.c */

/* Parses what follows the verb, which is argv[0]. */
bool fk_parse_options(fk_invocation *invocation, int argc, char **argv, fk_error *error);
/* The last value that an option was given, or NULL. */
const char *fk_option_value(const fk_invocation *invocation, const char *name);
/* Fills `all` with the options that the verb takes, and returns how many there are. */
size_t fk_verb_options(const fk_verb *verb, fk_option all[FK_MAX_OPTIONS]);

/* The operands after the first, which stay the invocation's. */
#define FK_LATER_OPERANDS(invocation)                                                              \
  ((fk_strings){(invocation)->operands.items + 1, (invocation)->operands.count - 1, 0})
/* Complains, points to the verb's help, and returns FK_EXIT_USAGE. */
int fk_misuse(const fk_invocation *invocation, const char *text);

/* settings.c */

bool fk_read_settings(fk_invocation *invocation, fk_error *error);

/* help.c */

void fk_print_help(const fk_verb **verbs, size_t count);
void fk_print_verb_help(const fk_verb *verb);

#endif
