/* Runs single inputs through a harness, and says how they failed. */
#ifndef FUZZKEEP_ENGINES_EXECUTOR_H
#define FUZZKEEP_ENGINES_EXECUTOR_H

#include "engines/symbolizer.h"
#include "os/files.h"
#include "property/draw.h"
#include "run/runner.h"

typedef enum fk_isolation {
  FK_FRESH,  /* a new process, as in ctest: 30 ms */
  FK_FORKED, /* a new fork of the initialized harness: 2 ms */
  FK_SHARED  /* the fork that the last passing FK_SHARED input ran in */
} fk_isolation;

typedef enum fk_execution {
  FK_RAN_WELL,
  FK_RAN_FAILED, /* the code under test failed; see `failure` */
  FK_NOT_RUN     /* interrupted, or the harness could not start; see `trial` */
} fk_execution;

typedef struct fk_executor {
  fk_runner runner;
  fk_symbolizer *symbolizer;
  bool fresh_only; /* forks would not behave as the harness does, so every isolation is FK_FRESH */
  bool fork_is_used;
  fk_trial trial; /* of the last input */
  fk_failure failure;
  const char *path; /* if set, FK_FRESH replays this file, which must hold the input */
  fk_memory_file draw_log;
  fk_trace draws;
} fk_executor;

void fk_executor_init(fk_executor *executor, const fk_target *target, fk_symbolizer *symbolizer);
/* Starts the fork server ahead of its use. On false, `trial` and `failure` say why it did not. */
bool fk_executor_start(fk_executor *executor);
fk_execution fk_execute(fk_executor *executor, const fk_bytes *input, fk_isolation isolation);
void fk_executor_free(fk_executor *executor);

/* Has a property log its draws. Call before the first input. */
void fk_executor_trace(fk_executor *executor);
/* What the last input drew, even if it crashed. Valid until the next call. */
const fk_trace *fk_executor_draws(fk_executor *executor);

/* Sets `failure` from a trial that did not pass. Returns whether a report in its output said what
 * happened, rather than only the way in which the process ended. */
bool fk_classify(fk_symbolizer *symbolizer, const fk_trial *trial, fk_failure *failure);

#endif
