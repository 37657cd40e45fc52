/* The environment in which a harness runs, the same for replay and for an engine. */
#ifndef FUZZKEEP_RUN_ENVIRONMENT_H
#define FUZZKEEP_RUN_ENVIRONMENT_H

#include "run/runner.h"

/* Appends NAME=value entries: the target's ENVIRONMENT, then the options of each sanitizer. */
void fk_harness_environment(const fk_runner *runner, unsigned quarantine_mb, fk_strings *entries);
/* Appends the harness executable, `mode`, and those ENGINE_ARGS that are the harness's own. */
void fk_harness_command(const fk_target *target, const char *mode, fk_strings *arguments);

/* Reads a seed: 1 to 4294967295, or "random" or NULL for one by chance. */
bool fk_seed_parse(const char *text, uint32_t *seed);

/* Whether the environment has CI set to something other than "", "0" or "false". */
bool fk_in_ci(void);

/* Appends the words that start the harness, before its arguments. */
void fk_harness_program(const fk_target *target, fk_strings *arguments);

#endif
