/* Puts checksums right in a mutant, so that it gets past them in the unchanged program.
 *
 * A comparison is watched if the picked entry only ever makes it equal, and holds the operand. When
 * a mutant makes it unequal, the operand that the mutant holds is replaced with the other, and the
 * mutant runs again. A site is trusted or given up by whether that leads further. */
#ifndef FUZZKEEP_HAVOC_REPAIR_H
#define FUZZKEEP_HAVOC_REPAIR_H

#include "havoc/mutant.h"

/* Call when the mutant has a new log. `also` is one more site to watch, or 0. */
void fk_choose_checks(fk_mutant *mutant, uint64_t also);

/* A site is trusted from FK_TRUSTED upwards, and given up at -FK_TRUSTED. */
const int8_t *fk_trust_in(const fk_havoc *havoc, uint64_t site);
void fk_add_trust(fk_havoc *havoc, uint64_t site, int amount);

/* Runs the mutant, and again after each repair. Returns whether any run had a new feature. */
bool fk_run_mutant(fk_mutant *mutant);

#endif
