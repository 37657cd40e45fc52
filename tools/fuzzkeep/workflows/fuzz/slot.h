/* A core, and the turn of the worker on it. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_SLOT_H
#define FUZZKEEP_WORKFLOWS_FUZZ_SLOT_H

#include "workflows/fuzz/search.h"

/* What a worker has done, as far as its target's result has it. */
typedef struct fk_counted {
  uint64_t executions;
  uint64_t inputs;
  uint64_t edges;
} fk_counted;

/* Times count from the start of that worker. */
typedef struct fk_slot {
  fk_search *search; /* NULL while there is no worker */
  fk_worker worker;
  bool idle; /* the worker has ended or is held, and that has not been dealt with */
  uint64_t age_ms;
  uint64_t started_at_ms; /* of its first input */
  uint64_t loaded_at_ms;  /* 0 until then */
  uint64_t chosen_at_ms;  /* when the schedule last chose its search and engine */
  uint64_t turn_ms;
  uint64_t known_ms;
  fk_counted counted;
} fk_slot;

/* Starts the search's next worker in a free slot. */
bool fk_slot_start(fk_slot *slot, fk_search *search, fk_engine_id engine);

/* Moves what the worker has done since the last tick into its target's result. Returns whether it
 * began any input. */
bool fk_slot_account(fk_slot *busy, uint64_t tick_ms);
/* Charges its own search, and no other, with time that went to a known failure. */
void fk_slot_charge_known(fk_slot *busy, uint64_t known_ms);

/* Whether the schedule is to choose again. A worker that is still loading gets `loading_ms`. */
bool fk_slot_is_due(const fk_slot *busy, uint64_t loading_ms);

/* Tells havoc whether it may cut inputs short, and cuts short one that keeps another engine past
 * its turn. */
void fk_slot_cut_slow_input(fk_slot *busy);

/* Frees the slot, whose worker has ended. */
void fk_slot_end(fk_slot *ended);

#endif
