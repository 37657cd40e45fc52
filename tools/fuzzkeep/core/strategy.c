#include "core/strategy.h"

#include <stdlib.h>

enum {
  PAST_16_BITS = 72 * 1024,          /* much longer, and any quadratic loop would be a timeout */
  LONGEST_ROUND = 7,                 /* later ones are no longer than this one */
  COMPARISONS_FOR_AN_INPUT = 100000, /* on average: a few for each byte of a long one */
  EXTRA_PRICE = 7                    /* in time of the plain search */
};

static const fk_strategy first_round[] = {{.name = "plain",
                                           .comparisons = FK_COMPARISONS_GUIDING,
                                           .patience_ms = 300,
                                           .executions = 300000},
                                          {.name = "value profile",
                                           .value_profile = true,
                                           .comparisons = FK_COMPARISONS_UNSOLVED,
                                           .patience_ms = 150,
                                           .executions = 60000},
                                          {.name = "long inputs",
                                           .length = 16384,
                                           .comparisons = FK_COMPARISONS_USEFUL,
                                           .patience_ms = 150,
                                           .executions = 10000}};

static fk_strategy strategy_for_turn(const fk_rotation *rotation, uint64_t turn) {
  uint64_t round = turn / FK_COUNT(first_round);
  fk_strategy strategy = first_round[turn % FK_COUNT(first_round)];
  strategy.patience_ms <<= FK_MIN(round, (uint64_t)LONGEST_ROUND);
  strategy.executions <<= FK_MIN(round, (uint64_t)LONGEST_ROUND);
  if (strategy.length != 0 && round % 2 == 1) {
    strategy.length = PAST_16_BITS;
  }
  /* One place in a helper function may hold many comparisons, of which only the first is solved. */
  if (strategy.value_profile && round % 3 == 2) {
    strategy.comparisons = FK_COMPARISONS_ALL;
  }
  strategy.substitutes = !rotation->ignores_operands;
  if (rotation->value_profile != NULL) {
    bool on = strtol(rotation->value_profile, NULL, 10) != 0;
    strategy.comparisons = on ? FK_COMPARISONS_ALL : FK_COMPARISONS_USEFUL;
  }
  return strategy;
}

fk_rotation fk_rotation_new(const fk_strings *engine_args, bool timed) {
  const char *use_cmp = fk_strings_value(engine_args, "-use_cmp=");
  return (fk_rotation){.timed = timed,
                       .ignores_operands = use_cmp != NULL && strtol(use_cmp, NULL, 10) == 0,
                       .stays_short = fk_strings_value(engine_args, "-len_control=") != NULL,
                       .value_profile = fk_strings_value(engine_args, "-use_value_profile=")};
}

bool fk_is_extra_strategy(const fk_strategy *strategy) {
  return strategy->value_profile || strategy->length != 0;
}

uint64_t fk_comparison_limit(const fk_strategy *strategy, uint64_t executions) {
  bool limited = strategy->length != 0 && executions < UINT64_MAX / COMPARISONS_FOR_AN_INPUT;
  return limited ? executions * COMPARISONS_FOR_AN_INPUT : UINT64_MAX;
}

static uint64_t next_turn(const fk_rotation *rotation) {
  for (uint64_t turn = rotation->turn;; turn++) {
    fk_strategy strategy = strategy_for_turn(rotation, turn);
    if (!(strategy.length != 0 && rotation->stays_short) &&
        !(strategy.value_profile && rotation->value_profile != NULL)) {
      return turn;
    }
  }
}

static int64_t price(uint64_t extra_ms) {
  return (int64_t)extra_ms * EXTRA_PRICE;
}

/* The first round is on credit, since a bug that an extra strategy finds at all it often finds at
 * once. */
static bool may_take(const fk_rotation *rotation, uint64_t turn) {
  fk_strategy strategy = strategy_for_turn(rotation, turn);
  return !fk_is_extra_strategy(&strategy) || !rotation->timed || turn < FK_COUNT(first_round) ||
         rotation->credit_ms >= price(strategy.patience_ms);
}

bool fk_rotation_yield(fk_rotation *rotation) {
  uint64_t turn = next_turn(rotation);
  if (turn % FK_COUNT(first_round) == 0) {
    rotation->turn = turn + 1; /* it takes the plain turn itself */
    return false;
  }
  return may_take(rotation, turn);
}

bool fk_is_first_round(const fk_rotation *rotation) {
  return next_turn(rotation) < FK_COUNT(first_round);
}

fk_strategy fk_rotation_take(fk_rotation *rotation) {
  uint64_t turn = next_turn(rotation);
  if (!may_take(rotation, turn)) {
    return strategy_for_turn(rotation, turn - turn % FK_COUNT(first_round));
  }
  rotation->turn = turn + 1;
  return strategy_for_turn(rotation, turn);
}

void fk_rotation_begin(fk_rotation *rotation, const fk_strategy *strategy) {
  rotation->credit_ms -= fk_is_extra_strategy(strategy) ? price(strategy->patience_ms) : 0;
}

void fk_rotation_tick(fk_rotation *rotation, const fk_strategy *strategy, uint64_t tick_ms) {
  rotation->credit_ms += fk_is_extra_strategy(strategy) ? 0 : (int64_t)tick_ms;
}

void fk_rotation_end(fk_rotation *rotation, const fk_strategy *strategy, uint64_t fruitless_ms) {
  if (fk_is_extra_strategy(strategy)) {
    rotation->credit_ms += price(strategy->patience_ms) - price(fruitless_ms);
  }
}
