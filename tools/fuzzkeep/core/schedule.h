/* Gives each free core to a pair of a search and an engine. It is the only scheduler of time.
 *
 * Each search gets time in proportion to its weight, and four times as much while its coverage is
 * still growing. No engine wins on all code, so each has a small fixed part of that time, and the
 * rest follows the new edges that each has lately found in a second. */
#ifndef FUZZKEEP_CORE_SCHEDULE_H
#define FUZZKEEP_CORE_SCHEDULE_H

#include "support/bytes.h"

typedef enum fk_engine_id {
  FK_HAVOC,
  FK_FAST_HAVOC, /* havoc in the fast build */
  FK_LIBFUZZER,
  FK_AFLPLUSPLUS,
  FK_ENGINES
} fk_engine_id;

typedef struct fk_engine_share {
  bool usable;
  size_t workers;
  uint64_t edges; /* the most that one of its turns has had */
  double served;  /* its time, divided by the part that it had then */
  double found;   /* these two fade with each turn */
  double spent_ms;
} fk_engine_share;

/* What one search has had. */
typedef struct fk_share {
  bool active;      /* it can take a worker */
  uint64_t fair_ms; /* its part of all workers' time if nothing moved; this is its weight */
  uint64_t used_ms;
  uint64_t gained_at_ms; /* used_ms when its coverage last grew */
  size_t slow_turns;     /* in a row, that added less than a hundredth to its edges */
  fk_engine_share engines[FK_ENGINES];
} fk_share;

typedef struct fk_pick {
  size_t share; /* the number of shares if none is active */
  fk_engine_id engine;
} fk_pick;

/* What a turn came to. */
typedef struct fk_turn_yield {
  uint64_t ms;
  uint64_t known_ms; /* the part of that which known failures took */
  double found;      /* the part of its edges that it found itself */
} fk_turn_yield;

fk_pick fk_schedule_pick(const fk_share *shares, size_t count);
/* How long a worker runs before the choice is made again. */
uint64_t fk_share_turn_ms(const fk_share *share, fk_engine_id engine);
size_t fk_share_workers(const fk_share *share);

/* Whether the quick gains of the search are over. */
bool fk_share_has_slowed(const fk_share *share);

/* It starts even with the others. */
void fk_share_add_engine(fk_share *share, fk_engine_id engine);
void fk_share_end_turn(fk_share *share, fk_engine_id engine, fk_turn_yield yield);

#endif
