/* One engine process, under our watchdog. */
#ifndef FUZZKEEP_ENGINES_WORKER_H
#define FUZZKEEP_ENGINES_WORKER_H

#include "engines/engine.h"
#include "run/meter.h"
#include "run/runner.h"

typedef enum fk_worker_state {
  FK_WORKER_RUNNING,
  FK_WORKER_STOPPED, /* at its limit, with nothing wrong */
  FK_WORKER_DIED,
  FK_WORKER_TIMED_OUT,
  FK_WORKER_OUT_OF_MEMORY,
  FK_WORKER_STALLED,  /* the engine itself stopped making progress */
  FK_WORKER_ABANDONED /* we no longer wanted it */
} fk_worker_state;

/* All zero is "no worker". */
typedef struct fk_worker {
  const fk_engine *engine;
  const fk_target *target;
  fk_process process;
  fk_worker_page *page;
  fk_meter meter; /* the time is that of the current execution */
  uint64_t metered_execution;
  fk_engine_log log;
  char *log_file;
  size_t logged;
  fk_worker_state state;
  fk_trial trial; /* its output; and once it has ended, how */
} fk_worker;

bool fk_worker_start(fk_worker *worker, const fk_engine *engine, const fk_plan *plan,
                     fk_error *error);

/* Reads its output and applies the limits, without waiting. Call once in FK_METER_TICK_MS. When
 * this leaves `state` other than running, the process is gone and the page can still be read. */
void fk_worker_poll(fk_worker *worker);

/* Asks it to end before its next input. */
void fk_worker_request_stop(fk_worker *worker);
/* Ends it now, unless it has already ended. */
void fk_worker_abandon(fk_worker *worker);
void fk_worker_suspend(fk_worker *worker, bool suspended);

/* The input that it began last. */
void fk_worker_input(const fk_worker *worker, fk_bytes *input);
/* Whether it has finished an input that the engine made. */
bool fk_worker_mutated(const fk_worker *worker);

void fk_worker_free(fk_worker *worker);

#endif
