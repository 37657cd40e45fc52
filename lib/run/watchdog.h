/* Private to lib/run: the limits that hold in every mode, and the end of a harness. */
#ifndef FUZZKEEP_RUN_WATCHDOG_H
#define FUZZKEEP_RUN_WATCHDOG_H

#include "run/runner.h"

/* Starts the clock for `process`, which is now in `phase`. For 0, only the clock is watched. */
void fk_watchdog_enter(fk_runner *runner, fk_phase phase, pid_t process);

/* Reads the output, measures, and returns the first reason to give the harness up. */
fk_cause fk_watchdog_check(fk_runner *runner);
bool fk_over_memory_limit(const fk_runner *runner, uint64_t megabytes);

/* Ends the process, and sets the outcome's output and wait status. */
void fk_watchdog_kill(fk_runner *runner);
/* Completes the outcome. */
void fk_watchdog_conclude(fk_runner *runner, fk_cause cause);

#endif
