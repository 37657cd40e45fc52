#include "engines/engine.h"

enum {
  LONGEST_SEED = 1024 * 1024,
  PAST_16_BITS = 72 * 1024 /* much longer, and any quadratic loop would be a timeout */
};

const fk_engine *const fk_engines[FK_ENGINES] = {[FK_HAVOC] = &fk_havoc_engine,
                                                 [FK_FAST_HAVOC] = &fk_fast_havoc_engine,
                                                 [FK_LIBFUZZER] = &fk_libfuzzer,
                                                 [FK_AFLPLUSPLUS] = &fk_aflplusplus};

/* Left alone, libFuzzer would go by the longest input in the cache. */
size_t fk_usual_length(const fk_plan *plan) {
  size_t seeds = FK_MAX(FK_MIN(plan->longest_seed, (size_t)LONGEST_SEED), (size_t)FK_USUAL_LENGTH);
  return FK_MIN(plan->max_len != 0 ? plan->max_len : seeds, (size_t)FK_MAX_INPUT_SIZE);
}

size_t fk_stretched_length(const fk_plan *plan) {
  return FK_MAX(fk_usual_length(plan), plan->max_len != 0 ? 0 : (size_t)PAST_16_BITS);
}

bool fk_is_only_for_libfuzzer(const char *argument) {
  return !fk_starts_with(argument, "--") && !fk_starts_with(argument, "-max_len=") &&
         !fk_starts_with(argument, "-dict=") && !fk_starts_with(argument, "-detect_leaks=");
}
