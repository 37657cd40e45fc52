/* Runs many files on all workers, to find the few that matter: those that fail, and those that
 * reach something new.
 *
 * Each worker is a fork of the program, and runs a share of the files. The program then runs those
 * that a worker has singled out or left over, so the answer is the same for any number of workers.
 * Once a harness is about to change a file, the workers stop and the program does the rest. */
#ifndef FUZZKEEP_WORKFLOWS_SESSION_SCREEN_H
#define FUZZKEEP_WORKFLOWS_SESSION_SCREEN_H

#include "core/cover.h"
#include "workflows/session/session.h"

typedef struct fk_screened_failure {
  const char *path; /* NULL if the process failed at its exit */
  const fk_bytes *input;
  const fk_bytes *history; /* a sequence of the inputs of that process */
  fk_runner *runner;       /* has the outcome; NULL if only a worker saw the input fail */
} fk_screened_failure;

typedef struct fk_screen {
  fk_session_target *target;
  fk_runner *runner;
  fk_mode mode;
  const char *activity; /* for the line of progress, such as "measuring" */
  void (*take_failure)(void *context, const fk_screened_failure *failure);
  void *context;

  /* Both or neither is NULL. A file that has features which `seen` lacks adds them, and is appended
   * to `novel`. In the end `seen` also has what a file reached only after other inputs of a worker.
   */
  fk_edges *seen;
  fk_strings *novel;

  size_t max_len; /* unless 0, inputs are cut to it, as an engine does */
} fk_screen;

/* Takes the files in their order, and skips one that is gone. Returns whether the work may go on;
 * if not, the target has its verdict. */
bool fk_screen_files(const fk_screen *screen, const fk_strings *paths);

#endif
