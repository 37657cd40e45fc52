/* Stands between the comparison hooks of instrumented code and libFuzzer, by --wrap. Shared
 * libraries call libFuzzer directly, and so does everything until fk_comparisons_choose(). */
#ifndef FUZZKEEP_HARNESS_COMPARISONS_H
#define FUZZKEEP_HARNESS_COMPARISONS_H

#include "run/protocol.h"

#include <stdbool.h>

/* The sides of a comparison that was not equal. */
typedef struct fk_operands {
  uint64_t seen;
  uint64_t wanted; /* the constant, if there was one */
} fk_operands;

void fk_comparisons_choose(fk_comparisons chosen);

/* How many there have been: a measure of work that, unlike time, is the same in every run. */
uint64_t fk_comparisons_count(void);

/* Picks one of the latest, unless there are none. The input that libFuzzer mutates is most often
 * the one that it has just run, and the last comparisons are what turned that input away. */
bool fk_comparisons_recall(uint64_t *random, fk_operands *operands);

/* Call after each input. If it came closer than any before it to making a comparison equal,
 * libFuzzer is shown a new feature, and so keeps it. */
void fk_comparisons_reward(void);

#endif
