/* The frame around every verb that ends in a verdict: the build tree, the run's folder and status,
 * the targets that it works on, and the reports. */
#ifndef FUZZKEEP_WORKFLOWS_SESSION_H
#define FUZZKEEP_WORKFLOWS_SESSION_H

#include "core/budget.h"
#include "core/result.h"
#include "engines/engine.h"
#include "engines/executor.h"
#include "os/command.h"
#include "store/runs.h"

typedef struct fk_settings {
  const char *build;
  const char *config; /* NULL for the tree's first */
  bool built;         /* a build tool is running us, and has brought the normal build up to date */
  const char *json;   /* each report is NULL if it is not wanted */
  const char *junit;
  const char *markdown;
  fk_budget time; /* unset for the targets' own */
  fk_budget minimize_time;
  uint64_t build_time_ms;
  size_t jobs;
  uint32_t seed;
  bool keep_going;
} fk_settings;

typedef struct fk_session fk_session;

/* A target that the session works on. */
typedef struct fk_subject {
  fk_session *session;
  fk_target_result *result;
  fk_target target; /* in the normal build */
  char *work;       /* its folder in the run's */
  char *findings;   /* its folder of failing inputs in the build tree, which outlives the run */
  char *cache;

  /* Set by fk_session_build(). */
  bool ready;
  char *tree_manifest;
  fk_instrumented tree;
  fk_target instrumented;
  fk_executor executor; /* of the instrumented harness */
  fk_executor plain;    /* of the normal one, unless `in_place` */
  bool in_place;        /* the normal build is the instrumented one */

  fk_target for_engine; /* set by fk_subject_build_for_engine() */

  size_t staged_count; /* set by fk_check_inputs() */
  size_t longest_seed;
} fk_subject;

struct fk_session {
  fk_settings settings;
  const fk_engine *engine;
  fk_project project;
  fk_run run;
  fk_result result;
  fk_symbolizer symbolizer;
  fk_subject *subjects;
  size_t subject_count;
  bool misused; /* the user has been told what to type, and the exit code is FK_EXIT_USAGE */
};

/* Each step returns whether to go on. Whatever they return, finish with fk_session_end(). */

/* Loads the project. Until the end, the reports say that the run has not finished. A verb that
 * gives no verdict passes NULL and finishes with fk_session_close(): it is then not a run, to
 * `status`. */
bool fk_session_begin(fk_session *session, const char *verb, const fk_settings *settings);
/* Lets CMake regenerate, and makes a subject of each target that matches; all, if no pattern. */
bool fk_session_select(fk_session *session, const fk_strings *patterns);
/* Writes the reports, prints the summary, frees the session, and returns the exit code. */
int fk_session_end(fk_session *session);
/* Frees the session, and returns the exit code. */
int fk_session_close(fk_session *session, bool done);

/* Runs an input in the instrumented build and, if it passes, in the normal one. Sets `executor` to
 * the one that ran last. */
fk_execution fk_execute_in_both_builds(fk_subject *subject, const fk_bytes *input,
                                       fk_isolation isolation, fk_executor **executor);

/* Complains about the user's arguments. Returns false. */
bool fk_session_misused(fk_session *session, const char *text);
/* Notes progress for `fuzzkeep status`. */
void fk_session_progress(fk_session *session, const char *phase, uint64_t patience_ms);
/* Concludes that a child did not do its job: BLOCKED, or INCONCLUSIVE after an interrupt. */
void fk_conclude_obstacle(fk_judgement *judgement, const char *reason);
void fk_subject_warn(fk_subject *subject, const char *format, ...) FK_PRINTF(2, 3);

/* build.c */

/* Runs a build command under the build's deadline. On failure it prints the end of the output. */
bool fk_session_run_build(fk_session *session, fk_command *command, fk_error *error);
/* Runs cmake/scripts/Companion.cmake for `names`, joined by commas, and loads its `manifest` into
 * the zeroed `tree`. A build that failed is no error here: see tree->build and tree->problem. */
bool fk_session_instrument(fk_session *session, const char *flavors, const char *names,
                           const char *manifest, fk_instrumented *tree, fk_error *error);
/* Whether the tree was built. If not, the error says why, and `show` prints the build's own words.
 */
bool fk_was_built(const fk_instrumented *tree, bool show, fk_error *error);
/* Brings the normal and the instrumented harness of each subject up to date. One that cannot be
 * built is BLOCKED and not `ready`. */
void fk_session_build(fk_session *session);
/* Brings the harness that the session's engine runs up to date, for a subject that is ready. On
 * false the subject has its verdict. */
bool fk_subject_build_for_engine(fk_subject *subject);

#endif
