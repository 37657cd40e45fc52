#include "core/schedule.h"

enum {
  GAINING_FACTOR = 4,
  SHORTEST_TURN_MS = 700, /* unless the whole share is less; starting a worker takes 100 ms */
  LONGEST_TURN_MS = 30000,
  TURNS_SO_FAR = 16,
  SLOW_TURNS = 2,
  AFL_TURN_FACTOR = 3,      /* it forgets all but its inputs when a turn ends */
  KNOWN_FAILURE_FACTOR = 16 /* a turn that is all lost costs its engine so many more */
};

static const double fixed_parts[FK_ENGINES] = {0.22, 0.15, 0.03, 0.02};
static const double earned_part = 0.6;
/* What each is taken to find in a millisecond when none finds anything. */
static const double least_yields[FK_ENGINES] = {1e-8, 1.5e-8, 0.5e-8, 0.5e-8};
static const double fading = 0.6;

uint64_t fk_share_turn_ms(const fk_share *share, fk_engine_id engine) {
  uint64_t turn = FK_MAX(share->used_ms / TURNS_SO_FAR,
                         FK_MIN(share->fair_ms / 2 + 1, (uint64_t)SHORTEST_TURN_MS));
  return FK_MIN(turn, (uint64_t)LONGEST_TURN_MS) * (engine == FK_AFLPLUSPLUS ? AFL_TURN_FACTOR : 1);
}

size_t fk_share_workers(const fk_share *share) {
  size_t workers = 0;
  for (int engine = 0; engine < FK_ENGINES; engine++) {
    workers += share->engines[engine].workers;
  }
  return workers;
}

static double yield_of(const fk_share *share, int engine) {
  const fk_engine_share *its = &share->engines[engine];
  return its->usable ? least_yields[engine] + its->found / (its->spent_ms + 1) : 0;
}

static double part_of(const fk_share *share, fk_engine_id engine) {
  double yields = 0;
  for (int each = 0; each < FK_ENGINES; each++) {
    yields += yield_of(share, each);
  }
  return fixed_parts[engine] +
         (yields > 0 ? earned_part * yield_of(share, (int)engine) / yields : 0);
}

/* A turn that has begun counts in full. */
static double engine_claim(const fk_share *share, fk_engine_id engine) {
  const fk_engine_share *its = &share->engines[engine];
  return its->served +
         (double)(its->workers * fk_share_turn_ms(share, engine)) / part_of(share, engine);
}

/* FK_ENGINES if none is usable. */
static fk_engine_id neediest_engine(const fk_share *share) {
  fk_engine_id best = FK_ENGINES;
  for (fk_engine_id each = 0; each < FK_ENGINES; each++) {
    if (share->engines[each].usable &&
        (best == FK_ENGINES || engine_claim(share, each) < engine_claim(share, best))) {
      best = each;
    }
  }
  return best;
}

static double claim(const fk_share *share) {
  uint64_t turn_ms = fk_share_turn_ms(share, FK_HAVOC);
  bool gaining = share->used_ms - share->gained_at_ms < FK_MAX(turn_ms / 2, share->used_ms / 4);
  return (double)(share->used_ms + fk_share_workers(share) * turn_ms) /
         (double)FK_MAX(share->fair_ms, 1) / (gaining ? GAINING_FACTOR : 1);
}

fk_pick fk_schedule_pick(const fk_share *shares, size_t count) {
  size_t best = count;
  for (size_t i = 0; i < count; i++) {
    if (shares[i].active && (best == count || claim(&shares[i]) < claim(&shares[best]))) {
      best = i;
    }
  }
  return (fk_pick){best, best < count ? neediest_engine(&shares[best]) : FK_ENGINES};
}

bool fk_share_has_slowed(const fk_share *share) {
  return share->slow_turns >= SLOW_TURNS;
}

void fk_share_add_engine(fk_share *share, fk_engine_id engine) {
  fk_engine_id neediest = neediest_engine(share);
  share->engines[engine].served = neediest != FK_ENGINES ? share->engines[neediest].served : 0;
  share->engines[engine].usable = true;
}

void fk_share_end_turn(fk_share *share, fk_engine_id engine, fk_turn_yield yield) {
  fk_engine_share *its = &share->engines[engine];
  double lost = (double)yield.known_ms / (double)FK_MAX(yield.ms, yield.known_ms + 1);
  for (int each = 0; each < FK_ENGINES; each++) { /* edges get harder to find for all */
    share->engines[each].found *= each == (int)engine ? fading : 0.9;
  }
  share->slow_turns = yield.found < 0.01 ? share->slow_turns + 1 : 0;
  its->found += yield.found;
  its->spent_ms = its->spent_ms * fading + (double)yield.ms;
  /* The charge grows with the cube of the lost part, so a small loss costs almost nothing. */
  its->served += ((double)yield.ms + KNOWN_FAILURE_FACTOR * (double)yield.known_ms * lost * lost) /
                 part_of(share, engine);
}
