/* One CTest case, as the launcher fuzzkeep-case runs it. The launcher holds no code under test, so
 * nothing that a harness does can choose its exit code. */
#ifndef FUZZKEEP_CASE_CASE_H
#define FUZZKEEP_CASE_CASE_H

#include "run/runner.h"

typedef enum fk_case_result {
  FK_CASE_PASSED = 0,
  FK_CASE_FAILED = 1,
  FK_CASE_SKIPPED = 125 /* SKIP_RETURN_CODE in Discover.cmake */
} fk_case_result;

typedef struct fk_case {
  fk_target target;
  const char *test;
  const char *path;    /* NULL for the empty input */
  fk_strings ready;    /* the fk_instrumented manifests that its fixtures write */
  unsigned repeats;    /* as in fk_runner, under sanitizers */
  uint64_t stack_kb;   /* as in fk_runner */
  bool needs_msan;     /* it is an uninitialized read that Valgrind may not see */
  bool needs_clang;    /* it is undefined behaviour that gcc's sanitizer may not see */
  bool quiet;          /* nobody reads the report, so stacks are not symbolized */
  fk_strings labels;   /* of the seeds in code, for @sanitized */
  fk_strings accepted; /* a manifest for each accepted failure that may excuse it */
  fk_strings excuses;  /* a line for each of those that has */
  unsigned inject;     /* the kinds of call that are made to fail under sanitizers */
  fk_strings known;    /* as `accepted`, but of failures that are other regressions' to tell of */
  fk_bytes input;
} fk_case;

/* replay.c: reads the input and replays it, plainly and then instrumented. */
fk_case_result fk_case_replay(fk_case *self);

/* The same file: sets up a runner of the case. `tree` is that of `harness`, or NULL for the normal
 * build. */
void fk_case_init_runner(const fk_case *self, fk_runner *runner, const fk_target *harness,
                         const fk_instrumented *tree);
/* The same file: whether `self->path`, which has just failed in `tree`, has an accepted failure.
 * The normal build shows no stack, so it is tried under sanitizers. */
bool fk_case_excuse(fk_case *self, const fk_runner *runner, const fk_instrumented *tree);
/* accepted.c: whether the runner's outcome itself is one. Then the case will be skipped. */
bool fk_case_is_accepted(fk_case *self, const fk_runner *runner, const fk_instrumented *tree);

/* The same file: whether it is one of those that are `known`. */
bool fk_case_knows(const fk_case *self, const fk_runner *runner, const fk_instrumented *tree);

/* replay.c: these two run all seeds in the instrumented build. */
fk_case_result fk_case_sanitized(fk_case *self);
fk_case_result fk_case_inject(fk_case *self);
/* inject.c: these two make the calls of the input, or of all seeds, fail. */
fk_case_result fk_case_sweep(fk_case *self, fk_target *harness, const fk_instrumented *tree);
fk_case_result fk_case_sweep_seeds(fk_case *self, fk_target *harness, const fk_instrumented *tree);
/* batch.c: runs all seeds in `harness`, each as the first input of a fork and all in one. */
fk_case_result fk_case_batch(fk_case *self, const fk_target *harness, const fk_instrumented *tree);
/* random.c: runs a property on generated inputs. */
fk_case_result fk_case_random(fk_case *self);

typedef fk_case_result fk_case_run(fk_case *self);

/* collision.c: calls `run` so that no other case gets in its way. The output may have been printed.
 */
fk_case_result fk_case_without_collision(fk_case *self, fk_case_run *run);

/* explain.c */

/* What the case is to print when it ends. All of these add to it. */
extern fk_bytes fk_case_output;
/* Whether fk_case_explain() has been given a failure of the code under test. */
extern bool fk_case_saw_failure;
/* Prints a line, as harmless text. */
void fk_case_say(const char *format, ...) FK_PRINTF(1, 2);
/* Prints what the harness printed. */
void fk_case_show_output(const fk_outcome *outcome);
/* Prints a failure of `harness`, with the input and the commands that repeat it. */
void fk_case_explain(const fk_case *self, const fk_target *harness, const fk_outcome *outcome);

#endif
