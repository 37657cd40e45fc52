/* The frame around every verb that ends in a verdict: the build tree, the run's folder and status,
 * the targets that it works on, and the reports. */
#ifndef FUZZKEEP_WORKFLOWS_SESSION_SESSION_H
#define FUZZKEEP_WORKFLOWS_SESSION_SESSION_H

#include "core/budget.h"
#include "core/result.h"
#include "engines/engine.h"
#include "engines/symbolizer.h"
#include "os/command.h"
#include "store/json.h"
#include "store/runs.h"

typedef struct fk_settings {
  const char *build;
  const char *config; /* NULL for the tree's first */
  bool built;         /* a build tool is running us, and has brought the normal build up to date */
  const char *json;   /* each report is NULL if it is not wanted */
  const char *junit;
  const char *markdown;
  const char *sarif;
  const char *out; /* the folder of a shard, or NULL */
  fk_budget time;  /* unset for the targets' own */
  fk_budget minimize_time;
  uint64_t build_time_ms;
  size_t jobs;
  uint32_t seed;
  bool keep_going;
  bool only_new_fails; /* whether a finding fails the run waits until it has been tried on the base
                        */
  unsigned sanitizers; /* a bit for each fk_sanitizer; 0 for the targets' own */
  const char *inject;  /* as fk_inject_name() has it; NULL for the targets' own */
} fk_settings;

typedef struct fk_session fk_session;

/* Knows the inputs that deserve more time than others. All zero knows none. */
typedef struct fk_focus {
  /* Appends their paths. It may spend `allowance_ms` on inputs that it has not seen. */
  void (*list)(void *context, uint64_t allowance_ms, fk_strings *paths);
  void *context;
} fk_focus;

typedef enum fk_moment {
  FK_AT_PROGRESS,  /* very often */
  FK_AT_A_FINDING, /* an input has begun to wait for triage, or has left it */
  FK_AT_THE_END    /* all has its verdict, and the reports come next */
} fk_moment;

/* All zero hears nothing. */
typedef struct fk_listener {
  void (*hear)(void *context, fk_moment moment);
  void *context;
} fk_listener;

/* A target that the session works on, under one sanitizer. The session's own list has each under
 * its first; see sanitizers.h for the others, which share its result, cache and findings. */
typedef struct fk_session_target {
  fk_session *session;
  const char *name;
  fk_target_result *result;
  fk_sanitizer sanitizer;
  struct fk_session_target *first;
  struct fk_session_target *under[FK_SANITIZERS]; /* in the first; NULL until it is needed */
  struct fk_session_target *injected;             /* likewise */
  bool injects;                                   /* it is that one, which has ASan */
  json_t *accepted;                               /* there, the records that accept a failure */
  fk_target normal;                               /* in the normal build */
  char *work;                                     /* its folder in the run's */
  char *findings; /* its folder of failing inputs in the build tree, which outlives the run */
  char *cache;
  char *staged; /* in `work`: copies of the inputs that pass, for an engine */

  /* Set by fk_session_build(). */
  bool ready;
  char *tree_manifest;
  fk_instrumented tree;
  fk_target instrumented;
  fk_runner runner;        /* of the instrumented harness */
  fk_runner normal_runner; /* of the normal one, unless `in_place` */
  fk_runner *last;         /* the one of these that fk_run_in_both_builds() used last */
  bool in_place;           /* the normal build is the instrumented one */

  fk_target searched[FK_ENGINES]; /* the harness of each engine; see engine_build.h */

  fk_focus focus;

  size_t staged_count; /* set by fk_check_inputs() */
  size_t longest_seed;
} fk_session_target;

struct fk_session {
  fk_settings settings;

  fk_project project;
  fk_run run;
  fk_result result;
  fk_symbolizer symbolizer;
  fk_session_target *targets;
  size_t target_count;
  json_t *assigned; /* see fk_assign_sanitizer() */
  fk_listener listener;
  char *history_id; /* owned; unless NULL, the result goes into the history as this run */
  bool misused;     /* the user has been told what to type, and the exit code is FK_EXIT_USAGE */
};

/* Each step returns whether to go on. Whatever they return, finish with fk_session_end(). */

/* Loads the project. Until the end, the reports say that the run has not finished. A verb that
 * gives no verdict passes NULL and finishes with fk_session_close(): it is then not a run, to
 * `status`. */
bool fk_session_begin(fk_session *session, const char *verb, const fk_settings *settings);

/* Writes the reports, prints the summary, frees the session, and returns the exit code. */
int fk_session_end(fk_session *session);
/* Frees the session, and returns the exit code. */
int fk_session_close(fk_session *session, bool done);

/* Frees its targets and their results. */
void fk_session_drop_targets(fk_session *session);

/* Runs an input in the instrumented build and, if it passes, in the normal one. */
fk_input_status fk_run_in_both_builds(fk_session_target *target, const fk_bytes *input,
                                      fk_mode mode);

/* How the user calls the program for this tree. The caller frees it. */
char *fk_program_command(const fk_project *project);

/* Complains about the user's arguments. Returns false. */
bool fk_session_misused(fk_session *session, const char *text);
void fk_session_tell(fk_session *session, fk_moment moment);
/* Notes progress for `fuzzkeep status`. */
void fk_session_progress(fk_session *session, const char *phase, uint64_t patience_ms);
/* Concludes that a child did not do its job: BLOCKED, or INCONCLUSIVE after an interrupt. Returns
 * false. */
bool fk_conclude_obstacle(fk_conclusion *conclusion, const char *reason);
/* Concludes that `runner` could not run its last input, and shows why. Returns false. */
bool fk_conclude_not_run(fk_session_target *target, const fk_runner *runner);
/* Notes something that the verdict does not cover. The summary has it beside the verdict. */
void fk_note_limit(fk_session_target *target, const char *format, ...) FK_PRINTF(2, 3);
void fk_warn(fk_session_target *target, const char *format, ...) FK_PRINTF(2, 3);

#endif
