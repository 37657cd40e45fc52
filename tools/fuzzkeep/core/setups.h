/* Shares a target's time among the engines and builds that can search it. None wins on all code, so
 * each has a small fixed share, and the rest follows the new edges that each has lately found in a
 * second. */
#ifndef FUZZKEEP_CORE_SETUPS_H
#define FUZZKEEP_CORE_SETUPS_H

#include "support/bytes.h"

typedef enum fk_setup {
  FK_SETUP_ENGINE, /* the one that FUZZKEEP_ENGINE names, with its strategies */
  FK_SETUP_HAVOC,
  FK_SETUP_FAST, /* havoc in the fast build */
  FK_SETUP_AFL,  /* AFL++, beside libFuzzer */
  FK_SETUPS
} fk_setup;

static inline bool fk_is_havoc(fk_setup setup) {
  return setup == FK_SETUP_HAVOC || setup == FK_SETUP_FAST;
}

/* Such a build has other edges than the instrumented one, and a search can do without it. */
static inline bool fk_has_extra_build(fk_setup setup) {
  return setup == FK_SETUP_FAST || setup == FK_SETUP_AFL;
}

/* All zero has none but the first. */
typedef struct fk_setups {
  bool added[FK_SETUPS];
  double served[FK_SETUPS]; /* its time, divided by the share that it had then */
  double found[FK_SETUPS];  /* these two fade with each turn */
  double spent_ms[FK_SETUPS];
  uint64_t total_ms;
} fk_setups;

void fk_setups_add(fk_setups *setups, fk_setup setup);
fk_setup fk_setups_pick(const fk_setups *setups);
uint64_t fk_setups_turn_ms(const fk_setups *setups);

/* Counts time against a set-up. A turn is paid for when it begins, and the difference when it ends.
 */
void fk_setups_charge(fk_setups *setups, fk_setup setup, double milliseconds);
/* `found` is the part of its edges that a turn has found itself. */
void fk_setups_measure(fk_setups *setups, fk_setup setup, uint64_t milliseconds, double found);

#endif
