/* The ways of searching that a target's workers take in turn.
 *
 * An engine's defaults miss whole kinds of bug that one other setting finds in seconds, and each
 * such setting slows the search for the rest. So the plain search has most of the time, and an
 * extra strategy gets more than its share only while it reaches new code. */
#ifndef FUZZKEEP_CORE_STRATEGY_H
#define FUZZKEEP_CORE_STRATEGY_H

#include "core/setups.h"
#include "run/protocol.h"
#include "support/bytes.h"

enum {
  FK_USUAL_LENGTH = 4096 /* libFuzzer's own limit on the length of an input */
};

typedef struct fk_strategy {
  const char *name;
  fk_setup setup;
  bool value_profile; /* getting closer in any comparison counts as progress */
  size_t length;      /* if not 0, inputs may be this long from the start */
  bool focused;       /* it starts from only the inputs that deserve more time */
  bool substitutes;   /* compared values are put into the input */
  fk_comparisons comparisons;
  uint64_t patience_ms; /* move on after this long without a new input */
  uint64_t check_ms;    /* for havoc: see fk_worker_page */
  uint64_t slow_ms;
  bool finishes_places;
  uint64_t executions; /* or, when the budget is executions, after this many */
} fk_strategy;

/* Where one target is in the rounds of strategies. Later rounds last longer. */
typedef struct fk_rotation {
  uint64_t turn;
  bool timed;                /* if not, each turn has its executions and the clock plays no part */
  bool stays_short;          /* long inputs are left out */
  bool ignores_operands;     /* the user wants no compared values in inputs */
  const char *value_profile; /* the user's setting, if any; then its turns are left out */
  int64_t credit_ms;         /* plain time that no extra strategy has used up */
} fk_rotation;

/* `engine_args`, which win over any strategy, must outlast the rotation. */
fk_rotation fk_rotation_new(const fk_strings *engine_args, bool timed);

bool fk_is_extra_strategy(const fk_strategy *strategy);

/* Long inputs can take a thousand times as long as others, and no clock may end a turn that is to
 * repeat. So this many comparisons end it. `executions` is UINT64_MAX under a time budget. */
uint64_t fk_comparison_limit(const fk_strategy *strategy, uint64_t executions);

/* Whether a plain worker that has stopped finding inputs is to make way for an extra strategy. */
bool fk_rotation_yield(fk_rotation *rotation);
/* Whether some strategy has not had a turn yet. */
bool fk_is_first_round(const fk_rotation *rotation);

/* The strategy for a new worker. */
fk_strategy fk_rotation_take(fk_rotation *rotation);

/* Accounts for a worker's time: call these when it starts, as it runs, and when it has ended,
 * `fruitless_ms` after it last reached new code or else after its start. */
void fk_rotation_begin(fk_rotation *rotation, const fk_strategy *strategy);
void fk_rotation_tick(fk_rotation *rotation, const fk_strategy *strategy, uint64_t tick_ms);
void fk_rotation_end(fk_rotation *rotation, const fk_strategy *strategy, uint64_t fruitless_ms);

#endif
