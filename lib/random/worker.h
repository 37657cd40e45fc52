/* Runs part of a random test where a crash or a hang cannot take the test with it. */
#ifndef FUZZKEEP_RANDOM_WORKER_H
#define FUZZKEEP_RANDOM_WORKER_H

#include "draws/draw.h"
#include "run/failure.h"
#include "run/protocol.h"

/* What the work is given, and what it leaves behind however it ends. */
typedef struct fk_progress {
  /* What to do. It is here because the work may run in a process that inherits nothing else. */
  bool checks_each_for_leaks;
  size_t input_size; /* of the input, which lies in the log at first; SIZE_MAX to generate inputs */

  volatile bool misused;
  fk_error headline;   /* of the failure; "" if there is none */
  fk_error assumption; /* the last that rejected an input */
  volatile size_t log_size;
} fk_progress;

typedef struct fk_property_worker {
  void (*work)(void *context);
  void (*last_words)(void *context); /* without processes, called when the work crashes */
  void *context;
  char **argv;
  bool has_threads; /* which a fork would lose, so the child starts the program again */
  fk_target limits;
  bool cuts_hangs_short;

  fk_worker_page *page; /* the work counts its inputs here, and sets `stopped` after the last */
  fk_progress *progress;
  char *log;          /* of the last input's draws, with room for FK_MAX_TRACE_SIZE */
  fk_failure failure; /* set if the headline alone would not tell the failure from others */
  fk_bytes output;
} fk_property_worker;

/* worker_posix.c runs the work in a child. worker_iso.c calls it, and enforces no limit. */

/* Sets `page`, `progress` and `log`, which last as long as the process. In a program that was
 * started again as a worker, it does the work and never returns. */
bool fk_property_worker_open(fk_property_worker *worker, fk_error *error);
/* Sets `output`, and if the work died the headline. Returns false if it could not be started. */
bool fk_property_worker_run(fk_property_worker *worker, fk_error *error);
/* Milliseconds on the clock, from any start. */
uint64_t fk_property_clock_ms(void);

#endif
