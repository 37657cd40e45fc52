/* What havoc does with an entry that it has picked. Each stage makes mutants of the mutant's base,
 * and runs them. */
#ifndef FUZZKEEP_HAVOC_STAGES_H
#define FUZZKEEP_HAVOC_STAGES_H

#include "havoc/blame.h"
#include "havoc/repair.h"
#include "havoc/tuning.h"

/* solve.c: puts the other side of each comparison where one side stands in the input. */
void fk_solve(fk_mutant *mutant);

/* checksums.c and lengths.c: add to the base's layout. Its trace must be the expected one. */
void fk_learn_checksums(fk_mutant *mutant);
void fk_learn_lengths(fk_mutant *mutant, bool again);

/* colorize.c: changes bytes of the base that lead to the same edges, which it must just have taken.
 * Returns whether there were any. */
bool fk_colorize(fk_mutant *mutant);

/* sweep.c: tries each byte at one place, for a scanner that compares none with what it wants. */
void fk_sweep(fk_mutant *mutant);

/* trim.c: removes from the base what the features for which the corpus keeps it do not need. The
 * first follows an execution of the base, and says whether to call the second. */
bool fk_choose_what_to_keep(const fk_mutant *mutant);
void fk_trim(fk_mutant *mutant);

/* climb.c: takes one comparison whose operands are computed from the input, and follows the small
 * changes that bring them closer. It changes the base. */
void fk_climb(fk_mutant *mutant);

/* stretch.c: repeats a part of the input until the whole is far longer than usual. No coverage
 * leads to the lengths and depths at which buffers and counters overflow. */
void fk_stretch(fk_mutant *mutant);

/* For a stage that makes its mutants without fk_apply(). */
static inline bool fk_run_if_admitted(fk_mutant *mutant) {
  bool admitted = fk_blame_admits(mutant);
  if (admitted) {
    fk_run_mutant(mutant);
  }
  return admitted;
}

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
