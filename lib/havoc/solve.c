#include "havoc/stages.h"
#include "support/bytes.h"

#include <string.h>

static bool substitute_target(fk_mutant *mutant) {
  return fk_substitute(mutant, mutant->target) && mutant->size > 0;
}

static uint64_t hash_of_change(const fk_mutant *mutant) {
  size_t end = FK_MIN(mutant->spot, mutant->size);
  size_t size = FK_MIN(end, (size_t)FK_LOGGED_TEXT);
  return fk_hash(mutant->data + end - size, size) + end * 31 + mutant->size;
}

/* The last comparisons are those that turned the input away. */
void fk_solve(fk_mutant *mutant) {
  fk_havoc *havoc = mutant->havoc;
  uint64_t until_ns = havoc->state->searched_ns + FK_SOLVING_UNITS * fk_unit_ns(havoc);
  fk_mutant unchanged = *mutant;
  unchanged.data = mutant->base;
  unchanged.size = mutant->base_size;
  for (size_t i = mutant->log->count; i-- > 0 && havoc->state->searched_ns < until_ns;) {
    uint64_t last = 0;
    mutant->target = &mutant->log->items[i];
    bool worth = fk_study(&unchanged, mutant->target) && fk_part_is_on(FK_PART_SOLVE);
    for (int tries = 0; worth && tries < FK_TRIES_OF_A_COMPARISON; tries++) {
      fk_parts_begin(FK_PART_SOLVE);
      worth = fk_apply(mutant, substitute_target);
      uint64_t hash = worth ? hash_of_change(mutant) : last;
      if (hash != last) {
        fk_run_mutant(mutant);
      }
      last = hash;
    }
  }
}
