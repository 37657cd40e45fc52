/* A core, and the turn of the worker on it. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_SLOT_H
#define FUZZKEEP_WORKFLOWS_FUZZ_SLOT_H

#include "core/schedule.h"
#include "workflows/fuzz/search.h"

/* Times count from the start of that worker. */
typedef struct fk_slot {
  fk_search *search; /* NULL while there is no worker */
  fk_worker worker;
  fk_strategy strategy; /* kept when the worker has ended */
  uint64_t age_ms;
  uint64_t started_at_ms; /* of its first input */
  uint64_t loaded_at_ms;  /* 0 until then */
  uint64_t new_input_at_ms;
  uint64_t new_edge_at_ms; /* 0 until then */
  uint64_t chosen_at_ms;   /* when the schedule last gave it this target */
  fk_search *restarting;   /* the search whose known failure ended the worker before it */
  uint64_t counted_executions;
  uint64_t counted_avoided;
  uint64_t counted_inputs;
  uint64_t counted_edges;
  uint64_t turn_ms; /* 0 unless the search has several set-ups */
  bool measures;    /* what the turn finds says something about its set-up */
} fk_slot;

/* Starts the search's next worker in a free slot. */
bool fk_slot_start(fk_slot *slot, fk_search *search);

/* Moves what the worker has done since the last tick into its target's result. Returns whether it
 * began any input. */
bool fk_slot_account(fk_slot *busy, fk_share *share, uint64_t tick_ms);

/* Whether its strategy has stopped finding inputs. */
bool fk_slot_is_spent(const fk_slot *busy);
/* Whether a turn of a fixed length is over. */
bool fk_slot_is_over(const fk_slot *busy);

/* Call before its worker is paused. A pause would not stop a sleep, yet could not be charged to it.
 * So a worker that sleeps in an input finishes that first, and ends. */
void fk_slot_wait_for_sleeper(fk_slot *busy);

/* Tells havoc whether it may cut inputs short, and cuts short one that keeps another engine past
 * its turn. */
void fk_slot_cut_slow_input(fk_slot *busy);

/* Call when its worker has been freed, with a copy of the log. `known_ms` went to known failures.
 */
void fk_slot_end(fk_slot *ended, const fk_engine_log *log, uint64_t known_ms);

#endif
