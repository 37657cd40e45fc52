#include "core/setups.h"

enum {
  SHORTEST_SETUP_TURN_MS = 700,
  LONGEST_SETUP_TURN_MS = 30000,
  TURNS_SO_FAR = 16
};

static const double fixed_shares[FK_SETUPS] = {0.03, 0.22, 0.15, 0.02};
static const double earned_share = 0.6;
/* What each is taken to find in a millisecond when none finds anything. */
static const double least_yields[FK_SETUPS] = {1e-8, 1e-8, 1.5e-8, 0.5e-8};
static const double fading = 0.6;

static bool is_usable(const fk_setups *setups, int setup) {
  return setup == FK_SETUP_ENGINE || setups->added[setup];
}

static double yield_of(const fk_setups *setups, int setup) {
  return is_usable(setups, setup)
             ? least_yields[setup] + setups->found[setup] / (setups->spent_ms[setup] + 1)
             : 0;
}

static double all_yields(const fk_setups *setups) {
  double sum = 0;
  for (int setup = 0; setup < FK_SETUPS; setup++) {
    sum += yield_of(setups, setup);
  }
  return sum;
}

void fk_setups_add(fk_setups *setups, fk_setup setup) {
  setups->served[setup] = setups->served[fk_setups_pick(setups)];
  setups->added[setup] = true;
}

fk_setup fk_setups_pick(const fk_setups *setups) {
  int best = FK_SETUP_ENGINE;
  for (int setup = best + 1; setup < FK_SETUPS; setup++) {
    best = is_usable(setups, setup) && setups->served[setup] <= setups->served[best] ? setup : best;
  }
  return (fk_setup)best;
}

uint64_t fk_setups_turn_ms(const fk_setups *setups) {
  return FK_MIN(FK_MAX(setups->total_ms / TURNS_SO_FAR, (uint64_t)SHORTEST_SETUP_TURN_MS),
                (uint64_t)LONGEST_SETUP_TURN_MS);
}

void fk_setups_charge(fk_setups *setups, fk_setup setup, double milliseconds) {
  double share =
      fixed_shares[setup] + earned_share * yield_of(setups, (int)setup) / all_yields(setups);
  setups->served[setup] += milliseconds / share;
}

void fk_setups_measure(fk_setups *setups, fk_setup setup, uint64_t milliseconds, double found) {
  for (int each = 0; each < FK_SETUPS; each++) { /* edges get harder to find for all */
    setups->found[each] *= each == (int)setup ? fading : 0.9;
  }
  setups->found[setup] += found;
  setups->spent_ms[setup] = setups->spent_ms[setup] * fading + (double)milliseconds;
  setups->total_ms += milliseconds;
}
