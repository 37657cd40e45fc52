/* The environment in which a harness runs, the same for replay and for an engine. */
#ifndef FUZZKEEP_RUN_ENVIRONMENT_H
#define FUZZKEEP_RUN_ENVIRONMENT_H

#include "target/manifest.h"

typedef struct fk_stacks {
  bool raw;               /* frames as "(module+offset)", for the program to symbolize */
  bool symbolize;         /* let the runtime symbolize, which costs a fifth of a second */
  const char *symbolizer; /* "" leaves the search to the runtime */
} fk_stacks;

/* How much freed memory ASan holds back, to catch a use of it. Less is faster. */
enum {
  FK_QUARANTINE_MB = 64,
  FK_QUICK_QUARANTINE_MB = 8
};

/* Appends NAME=value entries: the target's ENVIRONMENT, then the options of each sanitizer.
 * Inherited options apply unless they could hide a failure. Those in ENVIRONMENT are the project's
 * decision, so they may switch a check off, but not change how a failure is reported. */
void fk_harness_environment(const fk_target *target, const fk_stacks *stacks,
                            unsigned quarantine_mb, fk_strings *entries);

/* Appends the harness executable, `mode`, and those ENGINE_ARGS that are the harness's own. */
void fk_harness_command(const fk_target *target, const char *mode, fk_strings *arguments);

/* Reads a seed: 1 to 4294967295, or "random" or NULL for one by chance. */
bool fk_seed_parse(const char *text, uint32_t *seed);

/* Whether the environment has CI set to something other than "", "0" or "false". */
bool fk_in_ci(void);

#endif
