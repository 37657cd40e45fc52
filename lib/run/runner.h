/* Runs inputs through a harness executable under the target's limits.
 *
 * An input passes only if the harness said that it returned and then ended well. */
#ifndef FUZZKEEP_RUN_RUNNER_H
#define FUZZKEEP_RUN_RUNNER_H

#include "run/environment.h"
#include "run/process.h"

typedef enum fk_outcome {
  FK_OUTCOME_PASSED,
  FK_OUTCOME_DIED,         /* the process ended during the input */
  FK_OUTCOME_DIED_AT_EXIT, /* the input returned, and then the process failed or hung */
  FK_OUTCOME_TIMED_OUT,
  FK_OUTCOME_OUT_OF_MEMORY,
  FK_OUTCOME_NOT_STARTED, /* the input was never reached */
  FK_OUTCOME_INTERRUPTED
} fk_outcome;

/* All zero is empty. Running a trial replaces the content. */
typedef struct fk_trial {
  fk_outcome outcome;
  int status; /* the wait status, if the process ended */
  fk_capture output;
  fk_error description; /* what happened, as a phrase; not set for a pass */
} fk_trial;

/* Set up with fk_runner_init(). The first group of members may be changed between trials. */
typedef struct fk_runner {
  const fk_target *target;
  fk_stacks stacks;
  fk_strings flags;    /* more arguments for the harness; owned */
  uint64_t timeout_ms; /* starts as the target's */
  int samples;         /* how many stacks to ask of an input that is over a limit */
  int interrupts;      /* a trial is abandoned once there are more interrupts than this */

  int traits; /* FK_TRAIT_*, known once the harness has started */
  fk_process process;
  int channel;
} fk_runner;

void fk_runner_init(fk_runner *runner, const fk_target *target);
/* Ends the fork server, if it runs. The runner can be used again. */
void fk_runner_stop(fk_runner *runner);
void fk_runner_free(fk_runner *runner);

/* How long a harness may take to initialize, and again to exit: TIMEOUT, and at least 15 s. */
uint64_t fk_startup_allowance_ms(const fk_target *target);

/* Runs the file at the absolute `path`, or the empty input for NULL, in a new process. */
void fk_runner_replay(const fk_runner *runner, const char *path, fk_trial *trial);

/* Starts the fork server unless it runs. On false, `trial` says why it did not start. */
bool fk_runner_serve(fk_runner *runner, fk_trial *trial);
/* Runs an input in the fork server, which is started if need be. `flags` are FK_REQUEST_*. */
void fk_runner_request(fk_runner *runner, const fk_bytes *input, uint32_t flags, fk_trial *trial);

/* Lets the process that the kept inputs ran in exit as a program does, through its destructors, and
 * ends the fork server. Returns whether that went well. */
bool fk_runner_exit(fk_runner *runner, fk_trial *trial);

void fk_trial_free(fk_trial *trial);

#endif
