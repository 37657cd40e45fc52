/* One target's part in a campaign: its workers' plans, and what is made of their ends. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_SEARCH_H
#define FUZZKEEP_WORKFLOWS_FUZZ_SEARCH_H

#include "engines/worker.h"
#include "workflows/fuzz/memory.h"
#include "workflows/session/session.h"

/* What a search's havoc workers share, and what those that have ended have done. */
typedef struct fk_havoc_account {
  char *work; /* their folder; NULL if havoc does not run */
  fk_havoc_memory memories[FK_ENGINES];
  uint64_t put_off_ms; /* that turns have spent on inputs which were cut short */
  uint64_t fast_executions;
  fk_havoc_counts counts; /* summed, but for the known failures */
} fk_havoc_account;

/* The turns that start from the inputs of the target's fk_focus. */
typedef struct fk_focused {
  fk_strings inputs; /* when it was last asked */
  uint64_t executions;
  uint64_t ms;
  uint64_t coverage; /* the most that one has had */
} fk_focused;

typedef struct fk_injector fk_injector;

typedef struct fk_search {
  fk_session_target *target;
  fk_budget budget;
  double part;               /* of the target's budget; below 1 if other sanitizers search too */
  uint64_t unassigned;       /* executions of the budget that no worker has been given */
  uint64_t least_executions; /* fewer would go into loading the known inputs */
  fk_share *share;           /* in the campaign's schedule */
  fk_engine_id first_engine; /* which it cannot do without */
  unsigned tried_engines;    /* a bit for each other one */

  uint64_t starts; /* workers so far */
  uint64_t executions;
  size_t longest; /* of the inputs that they ran */
  bool mutated;
  bool passed;                 /* as in fk_worker_page, with sanitizers */
  bool sampled;                /* its workers are too slow to load all known inputs */
  bool closed;                 /* its verdict stands, so it takes no more workers */
  bool overdrawn;              /* known hangs have used up its share of the time */
  const fk_failure *in_triage; /* or NULL */
  bool all_checked;            /* set by fk_search_check_leftovers() */
  fk_file_habit habit;
  bool draining; /* its workers began under another habit, so none starts until they have ended */

  fk_havoc_account havoc;
  fk_focused focused;
  fk_injector *injector; /* see inject.h; NULL if it makes no call fail */
  uint64_t edges;        /* that the target had */
  uint64_t grew_at_ms;   /* at this time of the campaign */
} fk_search;

/* Checks the known inputs and prepares the engine's files. On false the target has its verdict. */
bool fk_search_open(fk_search *search, fk_session_target *target, fk_budget budget,
                    fk_share *share);

/* Whether one worker runs at a time. */
bool fk_search_is_solo(const fk_search *search);

/* Whether slow inputs may be cut short in that turn; see slow.h. */
bool fk_may_cut(const fk_search *search, const fk_turn *turn);

/* Learns the habit that a worker's referee has seen. */
void fk_search_note_habit(fk_search *search, const fk_worker *worker);

/* Whether another engine has this turn of havoc's search. It starts from one input for each edge,
 * so its time to load and its memory do not grow with the cache. */
bool fk_is_guest(const fk_search *search, const fk_turn *turn);

/* Starts a worker. On an error the search is closed as BLOCKED. */
bool fk_search_start_worker(fk_search *search, fk_worker *worker, fk_turn turn);

/* Call at each tick. It tells the user when coverage has long stood still. */
void fk_tell_if_stuck(fk_search *search, uint64_t elapsed_ms);

/* Adds up what it has done, and frees it. Havoc keeps its memory only if it has ended well. */
void fk_search_free_worker(fk_search *search, fk_worker *worker);

/* What the end of a worker meant. */
typedef enum fk_ending {
  FK_ENDING_ORDINARY,
  FK_ENDING_NEW_FAILURE,
  FK_ENDING_KNOWN_FAILURE
} fk_ending;

/* worker_end.c */

/* Whether what made a worker end or be held may be a new failure, whose triage may take minutes. */
bool fk_needs_triage(const fk_search *search, const fk_worker *worker);
/* Takes that up. A worker that can go on is released, and any other is left to be freed. */
fk_ending fk_search_end_worker(fk_search *search, fk_worker *worker);

/* conclude.c. `spent` says whether the budget was used up. */

/* Checks what havoc has left unchecked. Call it for all searches of a target before the next. */
void fk_search_check_leftovers(fk_search *search, bool spent);
/* Runs the cache where it has not run, and gives the verdict unless there is a worse one. */
void fk_search_conclude(fk_search *search, bool spent);

#endif
