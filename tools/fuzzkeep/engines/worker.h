/* One engine process, and its log. */
#ifndef FUZZKEEP_ENGINES_WORKER_H
#define FUZZKEEP_ENGINES_WORKER_H

#include "engines/engine.h"

/* All zero is "no worker". Must not move once it has started. */
typedef struct fk_worker {
  const fk_engine *engine;
  fk_turn turn;
  fk_runner runner;
  uint64_t executions; /* that it may spend */
  fk_referee *referee;
  char *artifact;
  char *scratch;
  fk_engine_log log;
  char *log_file;
  size_t logged;
} fk_worker;

/* Whether havoc runs that harness in a fork, and so survives a failure. */
bool fk_may_fork(const fk_runner *model);

/* Free the worker even after an error. */
bool fk_worker_start(fk_worker *worker, const fk_plan *plan, fk_error *error);

/* As fk_runner_poll(). A worker that its referee holds is ended. */
bool fk_worker_poll(fk_worker *worker);

/* Lets a worker that is held go on. */
void fk_worker_release(fk_worker *worker);

/* Asks it to end before its next input. */
void fk_worker_request_stop(fk_worker *worker);
/* Completes the log of a worker that has ended or is held. */
void fk_worker_log_end(const fk_worker *worker);

/* The input that it began last. */
void fk_worker_input(const fk_worker *worker, fk_bytes *input);
/* The last few megabytes of the inputs that it began, as a sequence. */
void fk_worker_history(const fk_worker *worker, fk_bytes *sequence);
/* Whether it has finished an input that the engine made. */
bool fk_worker_mutated(const fk_worker *worker);

/* Also removes the plan's artifact and scratch folder. */
void fk_worker_free(fk_worker *worker);

#endif
