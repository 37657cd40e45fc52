/* Runs part of a random test where a crash or a hang cannot take the test with it. */
#ifndef FUZZKEEP_PROPERTY_WORKER_H
#define FUZZKEEP_PROPERTY_WORKER_H

#include "property/draw.h"

/* What the work is given, and what it leaves behind however it ends. */
typedef struct fk_progress {
  /* What to do. It is here because the work may run in a process that inherits nothing else. */
  bool checks_each_for_leaks;
  size_t input_size; /* of the input, which lies in the log at first; SIZE_MAX to generate inputs */

  volatile uint64_t tried; /* inputs begun; the time limit starts again with each */
  volatile uint64_t rejected;
  volatile bool finished;
  volatile bool misused;
  fk_error failure;    /* "" unless the work saw one; two runs that fail alike have the same */
  fk_error assumption; /* the last that rejected an input */
  volatile size_t log_size;
} fk_progress;

typedef struct fk_attempt {
  void (*work)(void *context);
  void (*last_words)(void *context); /* without processes, called when the work crashes */
  void *context;
  char **argv;
  bool has_threads; /* which a fork would lose, so the child starts the program again */
  uint64_t timeout_ms;
  uint64_t rss_limit_mb; /* 0: no limit */
  fk_progress *progress;
  char *
      log; /* of the last input's draws, with room for FK_MAX_TRACE_SIZE; shared as `progress` is */
  bool timed_out;
  fk_bytes output;
} fk_attempt;

/* attempt_posix.c runs the work in a child. attempt_iso.c calls it, and enforces no limit. */

/* Sets `progress` and `log`, which last as long as the process. In a program that was started again
 * for an attempt, it does the work and never returns. */
bool fk_attempt_open(fk_attempt *attempt, fk_error *error);
/* Sets `timed_out` and `output`, and `progress->failure` if the work died. Returns false if it
 * could not be started. */
bool fk_attempt_run(fk_attempt *attempt, fk_error *error);
/* Seconds on the clock, from any start. */
double fk_attempt_clock(void);

#endif
