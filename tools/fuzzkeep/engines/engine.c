#include "engines/engine.h"

enum {
  LONGEST_SEED = 1024 * 1024
};

/* Left alone, an engine goes by the longest input in the cache, which other strategies fill. */
size_t fk_longest_input(const fk_plan *plan) {
  size_t seeds = FK_MAX(FK_MIN(plan->longest_seed, (size_t)LONGEST_SEED), (size_t)FK_USUAL_LENGTH);
  return plan->max_len != 0 ? plan->max_len : FK_MAX(plan->strategy.length, seeds);
}
