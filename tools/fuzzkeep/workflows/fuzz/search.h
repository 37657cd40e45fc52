/* One target's part in a campaign: its workers' plans, and what is made of their ends. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_SEARCH_H
#define FUZZKEEP_WORKFLOWS_FUZZ_SEARCH_H

#include "engines/worker.h"
#include "run/memory_file.h"
#include "workflows/fuzz/avoid.h"

/* Havoc's memory of one build. One worker at a time uses it. */
typedef struct fk_havoc_memory {
  fk_setup setup;
  fk_memory_file file;
  const fk_worker *user; /* or NULL */
} fk_havoc_memory;

typedef struct fk_search {
  fk_session_target *target;
  fk_budget budget;
  double part;               /* of the target's budget; below 1 if other sanitizers search too */
  uint64_t unassigned;       /* executions of the budget that no worker has been given */
  uint64_t least_executions; /* fewer would go into loading the known inputs */
  uint64_t starts;           /* workers so far */
  uint64_t executions;
  uint64_t worker_ms;
  uint64_t gained_at_ms;       /* the worker_ms when a worker last reached a new edge */
  fk_strings focus;            /* the inputs of the target's fk_focus, when it was last asked */
  uint64_t focused_executions; /* in turns that started from those */
  uint64_t focused_ms;
  uint64_t focused_coverage; /* the most that such a turn has had */
  fk_rotation rotation;
  bool sampled; /* its workers are too slow to load all known inputs */
  bool closed;  /* its verdict stands, so it takes no more workers */
  fk_file_habit habit;
  bool draining;  /* its workers began under another habit, so none starts until they have ended */
  size_t longest; /* the greatest length that a worker was allowed */
  bool mutated;
  bool accepted; /* as in fk_worker_page */
  fk_avoidance avoidance;
  json_t *growth;      /* as in store/growth.h, if it is the target's first search */
  uint64_t grew_at_ms; /* of the campaign */

  fk_setups setups; /* the engine is alone unless havoc is added */
  char *havoc_work; /* its folder */
  fk_havoc_memory *memories;
  size_t memory_count;
  size_t extras_tried;
  uint64_t fast_executions;
  uint64_t checked; /* as in fk_worker_page, for all workers that have ended */
  uint64_t cut;
  uint64_t finished;
  uint64_t unkept;
  uint64_t put_off_ms; /* that turns have spent on finishing those */
  bool all_checked;    /* set by fk_search_check_leftovers() */
} fk_search;

/* Checks the known inputs and prepares the engine's files. On false the target has its verdict. */
bool fk_search_open(fk_search *search, fk_session_target *target, fk_budget budget);

/* Whether one worker runs at a time. */
bool fk_search_is_solo(const fk_search *search);

/* Learns the habit that a worker's referee has seen. */
void fk_search_note_habit(fk_search *search, const fk_worker *worker);

/* Starts a worker. On an error the search is closed as BLOCKED. */
bool fk_search_start_worker(fk_search *search, fk_worker *worker, fk_strategy strategy);

/* Frees it. Havoc keeps its memory only if the worker has ended well. */
void fk_search_free_worker(fk_search *search, fk_worker *worker);

/* What the end of a worker meant. */
typedef enum fk_ending {
  FK_ENDING_ORDINARY,
  FK_ENDING_NEW_FAILURE,
  FK_ENDING_KNOWN_FAILURE
} fk_ending;

/* worker_end.c: takes up whatever made a worker end or be held, which may take minutes. Then frees
 * or releases it. `remaining_ms` is what is left of a time budget, or UINT64_MAX. */
fk_ending fk_search_end_worker(fk_search *search, fk_worker *worker, uint64_t remaining_ms);

/* conclude.c. `spent` says whether the budget was used up. */

/* Checks what havoc has left unchecked. Call it for all searches of a target before the next. */
void fk_search_check_leftovers(fk_search *search, bool spent);
/* Runs the cache where it has not run, and gives the verdict unless there is a worse one. */
void fk_search_conclude(fk_search *search, bool spent);

#endif
