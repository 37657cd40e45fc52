#include "havoc/loop.h"
#include "harness/harness.h"
#include "harness/modules.h"
#include "harness/sanitizer.h"
#include "harness/worker.h"
#include "havoc/corpus.h"
#include "havoc/files.h"
#include "havoc/mutant.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

enum {
  LONGEST_COST_NS = 30000000, /* the clock also runs while a worker is suspended */
  FREE_COST_NS = 300000,      /* a large block that is hardly touched costs no credit */
  QUICK_START_NS = 10000000,  /* a slower one costs more than a large block does */
  FIRST_LEAK_CHECKS_NS = 200000000,
  LEAK_CHECK_SHARE = 32,
  MOST_MUTANTS = 256, /* of one pick, */
  USUAL_MUTANTS = 64, /* or as many as take the time of so many usual inputs */
  SOLVING_FACTOR = 8, /* times that, for solving its comparisons */
  TRIES_OF_A_COMPARISON = 4,
  SYNC_NS = 1000000000
};

static fk_havoc *current;
static long
    blocks; /* allocated and not freed; threads may spoil it, but a worker ends with a check */

static _Unwind_Reason_Code find_function(struct _Unwind_Context *frame, void *start) {
  const char *address = (const char *)_Unwind_GetIP(frame); // NOLINT(performance-no-int-to-ptr)
  bool found = fk_is_instrumented(address);
  *(uintptr_t *)start = found ? _Unwind_GetRegionStart(frame) : 0;
  return found ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* The place is the function that was running. An allocation that is over the limit is a place
 * apart, and so is each input that has taken a new edge. */
static void cut_short(int number) {
  fk_havoc_turn *turn = current->turn;
  uintptr_t function = 0;
  (void)number;
  if (turn->running == FK_CUT_SHORT) {
    uint64_t limit = (uint64_t)current->page->rss_limit_mb << 20;
    _Unwind_Backtrace(find_function, &function);
    turn->place = (uint64_t)function << 1 | (limit != 0 && turn->allocation > limit);
    turn->took_new_edge = fk_corpus_refuse(current).edge;
    raise(SIGKILL);
  }
}

void fk_havoc_allocating(size_t size) {
  blocks++;
  if (size <= FK_LARGE_ALLOCATION || current == NULL || !fk_harness_in_input() ||
      fk_host_is_fork()) {
    return;
  }
  fk_havoc_turn *turn = current->turn;
  uint64_t running = turn->running;
  turn->allocation = size > 2 * current->state->seed_allocation ? FK_MAX(turn->allocation, size)
                                                                : turn->allocation;
  if (turn->allocation != 0 && running != 0 && !turn->known && current->state->credit_ns < 0 &&
      turn->initializing_ns < QUICK_START_NS &&
      atomic_compare_exchange_strong(&turn->running, &running, FK_CUT_SHORT)) {
    cut_short(0);
  }
}

static void note_malloc(const volatile void *block, size_t size) {
  (void)block;
  fk_havoc_allocating(size);
}

static void note_free(const volatile void *block) {
  blocks -= block != NULL;
}

static void check_for_leaks(fk_havoc_state *state) {
  if (state->leak_check_ns < FIRST_LEAK_CHECKS_NS + state->searched_ns / LEAK_CHECK_SHARE) {
    uint64_t began_ns = fk_now_ns();
    bool leaked = fk_host_leaked(false);
    state->leak_check_ns += (fk_now_ns() - began_ns) * (leaked ? 2 : 1);
    if (leaked) {
      _exit(EXIT_FAILURE);
    }
  }
}

static void tell(const fk_havoc *havoc, const char *event) {
  char line[96];
  snprintf(line, sizeof line, "#%llu\t%s cov: %lu corp: %lu\n",
           (unsigned long long)havoc->page->executions, event,
           (unsigned long)havoc->state->edge_count, (unsigned long)havoc->state->entry_count);
  fk_host_print(line);
}

/* Returns what the input cost, or 0 if the harness rejected it. */
static uint64_t execute(fk_havoc *havoc, const uint8_t *data, size_t size, bool known) {
  static uint8_t *volatile copy; /* of the exact size */
  fk_havoc_turn *turn = havoc->turn;
  fk_havoc_state *state = havoc->state;
  uint64_t rejected = havoc->page->rejected;
  bool may_cut =
      havoc->page->may_cut != 0 && turn->stage != FK_STAGE_SEEDS && turn->stage != FK_STAGE_SLOW;
  fk_worker_stop_at_limit();
  copy = memcpy(fk_resize(NULL, size, 1), data, size);
  blocks = 0;
  turn->allocation = 0;
  turn->known = known && !havoc->fast;
  turn->began_ns = fk_now_ns();
  atomic_store_explicit(&turn->running, may_cut ? havoc->page->executions + 1 : 0,
                        memory_order_release);
  fk_worker_execute(copy, size);
  while (atomic_exchange(&turn->running, 0) == FK_CUT_SHORT) {
    turn->running = FK_CUT_SHORT;
    pause();
  }
  uint64_t cost_ns = fk_now_ns() - turn->began_ns;
  cost_ns = turn->stage == FK_STAGE_SEEDS ? cost_ns + 1
                                          : FK_MIN(cost_ns + 1, LONGEST_COST_NS + state->seed_ns);
  if (turn->reported) { /* by a child of the harness */
    _exit(EXIT_FAILURE);
  }
  if (blocks > 0 && !havoc->fast) {
    check_for_leaks(state);
  }
  free(copy);
  turn->fingerprint = 0;
  state->searched_ns += cost_ns;
  state->usual_ns = state->usual_ns - state->usual_ns / 256 +
                    FK_MIN(cost_ns, 4 * state->usual_ns + 4096) / 256 + 1;
  if (turn->allocation != 0 && cost_ns > FREE_COST_NS && !known) {
    state->credit_ns -= (int64_t)cost_ns;
  }
  return havoc->page->rejected != rejected && state->entry_count > 0 ? 0 : cost_ns;
}

static void run_known(fk_havoc *havoc, const uint8_t *data, size_t size) {
  fk_havoc_state *state = havoc->state;
  size = FK_MIN(size, havoc->max_size);
  uint64_t cost_ns = execute(havoc, data, size, true);
  if (havoc->turn->stage == FK_STAGE_SEEDS) {
    state->seed_ns = FK_MAX(state->seed_ns, cost_ns);
    state->seed_allocation = FK_MAX(state->seed_allocation, havoc->turn->allocation);
  }
  if (cost_ns == 0) {
    fk_corpus_discard();
  } else if (fk_corpus_offer(havoc, data, size, cost_ns).edge &&
             havoc->turn->stage == FK_STAGE_SEARCH) {
    tell(havoc, "RELOAD");
  }
}

static void run_new(fk_havoc *havoc, const uint8_t *data, size_t size) {
  uint64_t cost_ns = execute(havoc, data, size, havoc->turn->stage == FK_STAGE_SLOW);
  fk_news news =
      cost_ns != 0 ? fk_corpus_offer(havoc, data, size, cost_ns) : fk_corpus_refuse(havoc);
  if (news.feature) {
    fk_add_to_cache(havoc, data, size);

    tell(havoc, "NEW   ");
  } else if (news.edge && havoc->fast) {
    fk_add_rejected(havoc, data, size);
  } else if (news.edge_set) {
    fk_add_unchecked(havoc, data, size);
  }
}

static void run_unchecked(fk_havoc *havoc, const uint8_t *data, size_t size) {
  havoc->page->checked++;
  run_new(havoc, data, size);
}

static void finish(fk_havoc *havoc, const uint8_t *data, size_t size) {
  if (size <= havoc->max_size) {
    run_new(havoc, data, size);
  } else { /* libFuzzer has made it */
    execute(havoc, data, size, true);
    fk_corpus_discard();
  }
  havoc->page->finished++;
}

static void begin_anew(fk_mutant *mutant, const fk_entry *entry) {
  mutant->size = entry->size;
  memcpy(mutant->data, mutant->havoc->state->arena + entry->start, entry->size);
}

/* The last comparisons are those that turned the input away. */
static void solve(fk_mutant *mutant, const fk_entry *entry, uint64_t until_ns) {
  fk_havoc *havoc = mutant->havoc;
  for (size_t i = mutant->log->count; i-- > 0 && havoc->state->searched_ns < until_ns;) {
    const fk_comparison *comparison = &mutant->log->items[i];
    uint64_t last = 0;
    bool worth = fk_study(mutant, comparison);
    for (int tries = 0; worth && tries < TRIES_OF_A_COMPARISON && fk_substitute(mutant, comparison);
         tries++) {
      uint64_t hash = fk_hash(mutant->data, mutant->size);
      if (hash != last && mutant->size > 0) {
        run_new(havoc, mutant->data, mutant->size);
      }
      last = hash;
      begin_anew(mutant, entry);
    }
  }
}

static void mutate_one_entry(fk_mutant *mutant) {
  fk_havoc *havoc = mutant->havoc;
  fk_havoc_state *state = havoc->state;
  fk_entry *entry = &state->entries[havoc->turn->entry = fk_corpus_pick(havoc)];
  uint64_t began_ns = state->searched_ns;
  uint64_t share_ns = USUAL_MUTANTS * state->usual_ns;
  bool solves = (entry->picks & (entry->picks + 1)) == 0 && (entry->new_edge || entry->picks > 0);
  entry->picks++;
  begin_anew(mutant, entry);
  fk_operands_begin();
  execute(havoc, mutant->data, mutant->size, false);
  mutant->log = fk_operands_end();
  fk_corpus_discard();
  if (solves) {
    solve(mutant, entry, began_ns + SOLVING_FACTOR * share_ns);
  }
  uint64_t until_ns = state->searched_ns + share_ns;
  for (int i = 0; i < MOST_MUTANTS && state->searched_ns < until_ns; i++) {
    fk_mutate(mutant);
    run_new(havoc, mutant->data, mutant->size);
    begin_anew(mutant, entry);
  }
  entry->spent_ns += state->searched_ns - began_ns;
}

/* A stage is taken up again after a failure, and skips what it has run. */
static void run_stage(fk_havoc *havoc) {
  fk_stage stage = havoc->turn->stage;
  if (stage == FK_STAGE_SEEDS) {
    fk_visit_new_files(havoc, havoc->seeds, run_known);
    if (fk_set_add(&havoc->state->files, fk_hash("\n", 1))) {
      run_known(havoc, (const uint8_t *)"\n", 1);
    }
  } else if (stage == FK_STAGE_CACHE) {
    fk_visit_new_files(havoc, havoc->cache, run_known);
  } else if (stage == FK_STAGE_UNCHECKED && !havoc->fast) {
    fk_visit_rejected(havoc, run_known);
    fk_visit_unchecked(havoc, run_unchecked);
  } else if (stage == FK_STAGE_SLOW && !havoc->fast) {
    fk_visit_put_off(havoc, finish);
  }
}

void fk_havoc_loop(fk_havoc *havoc) {
  static fk_mutant mutant;
  fk_havoc_turn *turn = havoc->turn;
  mutant = (fk_mutant){havoc, NULL, fk_resize(NULL, havoc->max_size, 1), 0};
  current = havoc;
  sigaction(SIGURG, &(struct sigaction){.sa_handler = cut_short, .sa_flags = SA_RESTART}, NULL);
  if (!havoc->fast) {
    __sanitizer_install_malloc_and_free_hooks(note_malloc, note_free);
  }
  fk_corpus_discard();
  havoc->page->known_ns += turn->lost ? fk_now_ns() - turn->began_ns : 0;
  turn->lost = false;
  for (; turn->stage < FK_STAGE_SEARCH; turn->stage_began_ns = fk_now_ns()) {
    run_stage(havoc);
    if (++turn->stage == FK_STAGE_SEARCH) {
      tell(havoc, "INITED");
    }
  }
  while (havoc->state->entry_count == 0) { /* all that it was given fails */
    mutant.data[0] = (uint8_t)fk_below(havoc, 256);
    run_new(havoc, mutant.data, 1);
  }
  for (;; mutate_one_entry(&mutant)) {
    uint64_t now_ns = fk_now_ns();
    if (now_ns > turn->next_sync_ns) {
      fk_visit_new_files(havoc, havoc->cache, run_known);
      turn->next_sync_ns = now_ns + SYNC_NS + (uint64_t)havoc->state->entry_count * 100000;
    }
  }
}
