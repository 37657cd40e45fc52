/* What havoc does with an entry that it has picked. Each stage makes mutants of the mutant's base,
 * and runs them. */
#ifndef FUZZKEEP_HAVOC_STAGES_H
#define FUZZKEEP_HAVOC_STAGES_H

#include "havoc/mutant.h"
#include "havoc/tuning.h"

/* solve.c: puts the other side of each comparison where one side stands in the input. */
void fk_solve(fk_mutant *mutant);

/* climb.c: takes one comparison whose operands are computed from the input, and follows the small
 * changes that bring them closer. It changes the base. */
void fk_climb(fk_mutant *mutant);

/* stretch.c: repeats a part of the input until the whole is far longer than usual. No coverage
 * leads to the lengths and depths at which buffers and counters overflow. */
void fk_stretch(fk_mutant *mutant);

static inline uint64_t fk_unit_ns(const fk_havoc *havoc) {
  return FK_USUAL_MUTANTS * havoc->state->usual_ns;
}

/* Whether a stage that is to have one part in `share` of all work can spend `wanted_ns`. */
static inline bool fk_can_afford(const fk_havoc *havoc, fk_part stage, unsigned share,
                                 uint64_t wanted_ns) {
  const fk_havoc_state *state = havoc->state;
  return state->parts[stage].spent_ns + wanted_ns <= state->searched_ns / share &&
         fk_part_is_on(stage);
}

#endif
