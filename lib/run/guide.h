/* Chooses which calls of which inputs to harm, where there is no time for all.
 *
 * It goes through the inputs in passes. The first harms one call at each site, and in a few new
 * calling contexts of each input. The second harms one in each context. Each later pass allows a
 * context four times as many tries. A try that takes a new edge gives its context all its tries
 * back. An input that is added later catches up first. */
#ifndef FUZZKEEP_RUN_GUIDE_H
#define FUZZKEEP_RUN_GUIDE_H

#include "run/runner.h"

/* What the case @inject may spend on the seeds, and `fuzzkeep run` before it searches. */
enum {
  FK_SEED_SWEEP_RUNS = 2000,
  FK_SEED_SWEEP_MS = 120000
};

typedef struct fk_tally fk_tally;

/* All zero is empty. */
typedef struct fk_guide {
  fk_strings paths; /* "" is the empty input */
  uint8_t *passes;  /* that each has had */
  fk_tally *tallies;
  size_t tally_count;
  size_t tally_room;

  uint64_t contexts; /* that were seen */
  uint64_t harmed_contexts;
  uint64_t harmed_calls;
  unsigned kinds; /* of which a call was seen */
  bool overflowed;
  bool has_threads;

  const char *path; /* of the last input */
  fk_bytes input;
} fk_guide;

/* Adds a file, unless it has that. */
void fk_guide_add(fk_guide *guide, const char *path);
/* Adds the empty input and the target's seed files. */
void fk_guide_add_seeds(fk_guide *guide, const fk_target *target);

/* Goes on until all calls are done, or `runner->sweep.runs` or the clock comes to its end; then it
 * returns a pass. It stops earlier for a failure that the sweep wants. */
fk_input_status fk_guide_run(fk_guide *guide, fk_runner *runner, uint64_t end_runs,
                             uint64_t end_ms);
bool fk_guide_is_done(const fk_guide *guide);
/* Appends a sentence for each thing that it has not tried. */
void fk_guide_limits(const fk_guide *guide, unsigned kinds, fk_strings *limits);

void fk_guide_free(fk_guide *guide);

#endif
