#include "havoc/execute.h"
#include "harness/harness.h"
#include "harness/modules.h"
#include "harness/sanitizer.h"
#include "harness/worker.h"
#include "havoc/blame.h"
#include "havoc/comparisons.h"
#include "havoc/corpus.h"
#include "havoc/files.h"
#include "havoc/tuning.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

static fk_havoc *current;
static uint32_t told_edges;
/* Threads may spoil these. A worker ends with a leak check in any case. */
static long blocks; /* allocated and not freed */
static uint64_t allocating_ns;

static _Unwind_Reason_Code find_function(struct _Unwind_Context *frame, void *start) {
  const char *address = (const char *)_Unwind_GetIP(frame); // NOLINT(performance-no-int-to-ptr)
  bool found = fk_is_instrumented(address) ||
               (__asan_region_is_poisoned != NULL &&
                _Unwind_GetRegionStart(frame) == (uintptr_t)__asan_region_is_poisoned);
  *(uintptr_t *)start = found ? _Unwind_GetRegionStart(frame) : 0;
  return found ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* The place is the function that was running. An allocation that is over the limit is a place
 * apart, and so is each input that has taken a new edge. ASan takes long over a range of a wild
 * length before it reports. So an input is spared by each signal that finds it there, and by one
 * more, which may find it between that and the first line of the report. */
static void cut_short(int number) {
  static uint64_t was_checking; /* the number of the execution */
  fk_havoc_turn *turn = current->turn;
  uintptr_t function = 0;
  if (turn->running == FK_CUT_SHORT) {
    uint64_t limit = (uint64_t)current->page->orders.rss_limit_mb << 20;
    _Unwind_Backtrace(find_function, &function);
    bool checking = function != 0 && function == (uintptr_t)__asan_region_is_poisoned;
    if (checking || (number != 0 && was_checking == current->page->executions)) {
      was_checking = checking ? current->page->executions : 0;
      turn->running = current->page->executions;
      return;
    }
    turn->place = (uint64_t)function << 1 | (limit != 0 && turn->allocation > limit);
    turn->took_new_edge = fk_corpus_refuse(current, fk_observe()).edge;
    raise(SIGKILL);
  }
}

static void cut_own_input(void) {
  uint64_t running = current->turn->running;
  if (running != 0 && running != FK_CUT_SHORT && !fk_host_is_fork() &&
      atomic_compare_exchange_strong(&current->turn->running, &running, FK_CUT_SHORT)) {
    cut_short(0);
  }
}

bool fk_is_slow(const fk_havoc *havoc, uint64_t cost_ns) {
  uint64_t least_ns = havoc->turn->known ? FK_SLOW_CHECK_NS : FK_SLOW_NS;
  return cost_ns >
         FK_MAX(least_ns, FK_SLOW_FACTOR * havoc->corpus->seed_ns) + havoc->turn->initializing_ns;
}

static uint64_t counted_ns(void) {
  return FK_EXECUTION_NS + allocating_ns + fk_comparisons_made * FK_COMPARISON_NS;
}

/* Where work is counted, this does what the parent otherwise does by the clock. */
static void cut_if_slow(void) {
  if (fk_is_slow(current, counted_ns()) && current->state->credit_ns < (int64_t)counted_ns()) {
    current->turn->cut_ns = counted_ns();
    cut_own_input();
  }
}

void fk_havoc_allocating(size_t size) {
  blocks++;
  allocating_ns += FK_BLOCK_NS + size / FK_ALLOCATED_BYTES_PER_NS;
  if (size <= FK_LARGE_ALLOCATION || current == NULL || !fk_harness_in_input() ||
      fk_host_is_fork()) {
    return;
  }
  fk_havoc_turn *turn = current->turn;
  turn->allocation = size > 2 * current->corpus->seed_allocation ? FK_MAX(turn->allocation, size)
                                                                 : turn->allocation;
  if (turn->allocation != 0 && !turn->known && current->state->credit_ns < 0 &&
      turn->initializing_ns < FK_QUICK_START_NS) {
    cut_own_input();
  }
}

static void note_malloc(const volatile void *block, size_t size) {
  (void)block;
  fk_havoc_allocating(size);
}

static void note_free(const volatile void *block) {
  blocks -= block != NULL;
}

void fk_execute_prepare(fk_havoc *havoc) {
  current = havoc;
  sigaction(SIGURG, &(struct sigaction){.sa_handler = cut_short, .sa_flags = SA_RESTART}, NULL);
  if (!havoc->fast) {
    __sanitizer_install_malloc_and_free_hooks(note_malloc, note_free);
  }
  fk_comparisons_prepare(havoc->page->orders.counts_work != 0 ? cut_if_slow : NULL);
  if (fk_part_is_on(FK_PART_TABLES)) {
    fk_tables_prepare();
  }
  fk_observe();
}

static void check_for_leaks(const fk_havoc *havoc) {
  fk_havoc_state *state = havoc->state;
  if (state->leak_check_ns < FK_FIRST_LEAK_CHECKS_NS + state->searched_ns / FK_LEAK_CHECK_SHARE) {
    uint64_t began_ns = fk_now_ns();
    bool leaked = fk_host_leaked(false);
    uint64_t cost_ns =
        havoc->page->orders.counts_work != 0 ? FK_LEAK_CHECK_NS : fk_now_ns() - began_ns;
    state->leak_check_ns += cost_ns * (leaked ? 2 : 1);
    if (leaked) {
      _exit(EXIT_FAILURE);
    }
  }
}

static void tell(const fk_havoc *havoc, const char *event, fk_corpus_size size) {
  char line[96];
  told_edges = size.edges;
  snprintf(line, sizeof line, "#%llu\t%s cov: %lu corp: %lu\n",
           (unsigned long long)havoc->page->executions, event, (unsigned long)size.edges,
           (unsigned long)size.entries);
  fk_host_print(line);
}

void fk_tell(const fk_havoc *havoc, const char *event) {
  tell(havoc, event, fk_measure_corpus(havoc));
}

/* What other workers have found meanwhile is not this one's. */
static void tell_new(const fk_havoc *havoc, fk_news news) {
  fk_corpus_size size = fk_measure_corpus(havoc);
  if (size.edges - news.edges != told_edges) {
    tell(havoc, "RELOAD", (fk_corpus_size){size.edges - news.edges, size.entries});
  }
  tell(havoc, "NEW   ", size);
}

typedef struct execution {
  uint64_t cost_ns;  /* as the corpus and the picker take it */
  uint64_t spent_ns; /* in full */
  bool rejected;
} execution;

static execution charge(fk_havoc *havoc, uint64_t spent_ns, bool known) {
  fk_havoc_state *state = havoc->state;
  fk_corpus *corpus = havoc->corpus;
  bool exact = havoc->turn->phase == FK_LOADING_SEEDS || havoc->page->orders.counts_work != 0;
  uint64_t cost_ns = exact ? spent_ns : FK_MIN(spent_ns, FK_LONGEST_COST_NS + corpus->seed_ns);
  state->searched_ns += cost_ns;
  state->usual_ns = state->usual_ns - state->usual_ns / 256 +
                    FK_MIN(cost_ns, 4 * state->usual_ns + 4096) / 256 + 1;
  bool counted = havoc->page->orders.counts_work != 0;
  state->credit_ns += counted ? (int64_t)(cost_ns / FK_COSTLY_SHARE) : 0;
  if ((havoc->turn->allocation != 0 && cost_ns > FK_FREE_COST_NS && !known) ||
      (counted && fk_is_slow(havoc, cost_ns))) {
    state->credit_ns -= (int64_t)cost_ns;
  }
  return (execution){cost_ns, spent_ns, false};
}

static bool may_cut(const fk_havoc *havoc) {
  const fk_havoc_state *state = havoc->state;
  const fk_havoc_orders *orders = &havoc->page->orders;
  bool growing = state->executions - state->grew_at <
                 FK_MAX(state->executions / FK_LULL_SHARE, (uint64_t)FK_SHORTEST_LULL);
  return orders->may_cut != 0 && (growing || orders->counts_work == 0) &&
         havoc->turn->phase != FK_LOADING_SEEDS && havoc->turn->phase != FK_FINISHING_SLOW;
}

static execution execute(fk_havoc *havoc, const uint8_t *data, size_t size, bool known) {
  static uint8_t *volatile copy; /* of the exact size */
  fk_havoc_turn *turn = havoc->turn;
  fk_worker_page *page = havoc->page;
  uint64_t rejected = page->rejected;
  fk_worker_stop_at_limit();
  havoc->state->executions++;
  copy = memcpy(fk_resize(NULL, size, 1), data, size);
  blocks = 0;
  allocating_ns = fk_comparisons_made = turn->allocation = 0;
  turn->known = known && !havoc->fast;
  turn->began_ns = fk_now_ns();
  atomic_store_explicit(&turn->running, may_cut(havoc) ? page->executions + 1 : 0,
                        memory_order_release);
  fk_observers_begin();
  fk_worker_execute(copy, size);
  while (atomic_exchange(&turn->running, 0) == FK_CUT_SHORT) {
    turn->running = FK_CUT_SHORT;
    cut_short(0);
  }
  uint64_t spent_ns = page->orders.counts_work == 0 ? fk_now_ns() - turn->began_ns + 1
                                                    : counted_ns() + size * FK_BYTE_NS;
  if (turn->reported) { /* by a child of the harness */
    _exit(EXIT_FAILURE);
  }
  if (blocks > 0 && !havoc->fast) {
    check_for_leaks(havoc);
  }
  free(copy);
  turn->fingerprint = 0;
  execution done = charge(havoc, spent_ns, known);
  fk_blame_passed(havoc, done.cost_ns);
  done.rejected = page->rejected != rejected && havoc->corpus->entry_count > 0;
  return done;
}

static fk_news offer(fk_havoc *havoc, const fk_observed *seen, const uint8_t *data, size_t size,
                     uint64_t cost_ns) {
  fk_news news = fk_corpus_offer(havoc, seen, data, size, cost_ns);
  if (news.edge && !havoc->fast) {
    fk_add_to_edges(havoc, data, size);
  }
  return news;
}

void fk_run_only(fk_havoc *havoc, const uint8_t *data, size_t size) {
  execute(havoc, data, size, false);
  fk_observe();
}

void fk_run_known(fk_havoc *havoc, const uint8_t *data, size_t size) {
  fk_corpus *corpus = havoc->corpus;
  size = FK_MIN(size, havoc->max_size);
  execution done = execute(havoc, data, size, true);
  const fk_observed *seen = fk_observe();
  if (havoc->turn->phase == FK_LOADING_SEEDS && !done.rejected) {
    corpus->seed_ns = FK_MAX(corpus->seed_ns, done.cost_ns);
  }
  if (havoc->turn->phase == FK_LOADING_SEEDS) {
    corpus->seed_allocation = FK_MAX(corpus->seed_allocation, havoc->turn->allocation);
  }
  if (!done.rejected && offer(havoc, seen, data, size, done.cost_ns).edge &&
      havoc->turn->phase == FK_SEARCHING) {
    fk_tell(havoc, "RELOAD");
  }
}

fk_news fk_run_new(fk_havoc *havoc, const uint8_t *data, size_t size) {
  execution done = execute(havoc, data, size, havoc->turn->phase == FK_FINISHING_SLOW);
  const fk_observed *seen = fk_observe();
  fk_news news =
      done.rejected ? fk_corpus_refuse(havoc, seen) : offer(havoc, seen, data, size, done.cost_ns);
  havoc->page->counts.mutants += havoc->turn->phase == FK_SEARCHING;
  fk_parts_count(havoc->state->parts, news.edge, done.spent_ns);
  if (news.feature) {
    fk_add_to_cache(havoc, data, size);
    tell_new(havoc, news);
  } else if (news.edge && havoc->fast) {
    fk_add_rejected(havoc, data, size);
  } else if (news.edge_set) {
    fk_add_unchecked(havoc, data, size);
  }
  return news;
}
