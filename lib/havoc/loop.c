#include "havoc/loop.h"
#include "havoc/execute.h"
#include "havoc/files.h"
#include "havoc/picker.h"
#include "havoc/stages.h"
#include "support/bytes.h"

#include <string.h>

static void mutate_at_random(fk_mutant *mutant) {
  fk_havoc *havoc = mutant->havoc;
  uint64_t until_ns = havoc->state->searched_ns + fk_unit_ns(havoc);
  for (int i = 0; i < FK_MOST_MUTANTS && havoc->state->searched_ns < until_ns; i++) {
    fk_parts_begin(FK_PARTS);
    if ((i % FK_CROSS_OVER_ODDS == 1 && fk_apply_custom_cross_over(mutant)) ||
        fk_apply(mutant, fk_mutate)) {
      fk_run_new(havoc, mutant->data, mutant->size);
    }
  }
}

static void work_on_one_entry(fk_mutant *mutant) {
  fk_havoc *havoc = mutant->havoc;
  fk_havoc_state *state = havoc->state;
  fk_entry *entry = &state->entries[havoc->turn->entry = fk_pick(havoc)];
  uint64_t began_ns = state->searched_ns;
  uint32_t picks = entry->picks++;
  bool solves = (picks & (picks + 1)) == 0 && (entry->new_edge || picks > 0);
  memcpy(mutant->base, state->arena + entry->start, mutant->base_size = entry->size);
  mutant->room = FK_MAX(havoc->usual_size, mutant->base_size);
  fk_log_begin();
  fk_run_only(havoc, mutant->base, mutant->base_size);
  mutant->log = fk_log_end();
  if (solves) {
    fk_solve(mutant);
  }
  mutate_at_random(mutant);
  state->entries[havoc->turn->entry].spent_ns += state->searched_ns - began_ns;
  fk_stretch(mutant);
  if (picks > 0) {
    fk_climb(mutant);
  }
}

static void run_unchecked(fk_havoc *havoc, const uint8_t *data, size_t size) {
  havoc->page->counts.checked++;
  fk_run_new(havoc, data, size);
}

static void finish(fk_havoc *havoc, const uint8_t *data, size_t size) {
  (size <= havoc->max_size ? fk_run_new : fk_run_only)(havoc, data, size);
  havoc->page->counts.finished++;
}

/* A phase is taken up again after a failure, and skips what it has run. */
static void run_phase(fk_havoc *havoc) {
  fk_havoc_phase phase = havoc->turn->phase;
  if (phase == FK_LOADING_SEEDS) {
    fk_visit_new_files(havoc, havoc->seeds, fk_run_known);
    if (fk_set_add(&havoc->state->files, fk_hash("\n", 1))) {
      fk_run_known(havoc, (const uint8_t *)"\n", 1);
    }
  } else if (phase == FK_LOADING_CACHE) {
    fk_visit_new_files(havoc, havoc->cache, fk_run_known);
  } else if (phase == FK_CHECKING_FAST && !havoc->fast) {
    fk_visit_rejected(havoc, fk_run_known);
    fk_visit_unchecked(havoc, run_unchecked);
  } else if (phase == FK_FINISHING_SLOW && !havoc->fast) {
    fk_visit_put_off(havoc, finish);
  }
}

void fk_havoc_loop(fk_havoc *havoc) {
  static fk_mutant mutant; /* where a leak check finds its blocks */
  /* Or the depth of an input's stack would depend on where the system has put that. */
  _Alignas(256) volatile char aligned = 0;
  fk_havoc_turn *turn = havoc->turn;
  mutant = (fk_mutant){
      .havoc = havoc, .base = fk_alloc(havoc->max_size), .data = fk_alloc(havoc->max_size)};
  (void)aligned;
  fk_execute_prepare(havoc);
  havoc->page->counts.known_ns += turn->lost ? fk_now_ns() - turn->began_ns : 0;
  turn->lost = false;
  for (; turn->phase < FK_SEARCHING; turn->phase_began_ns = fk_now_ns()) {
    run_phase(havoc);
    if (++turn->phase == FK_SEARCHING) {
      fk_tell(havoc, "INITED");
    }
  }
  if (havoc->page->orders.only_checks != 0) {
    havoc->page->limit = 0;
  }
  while (havoc->state->entry_count == 0) { /* all that it was given fails */
    size_t longest = (size_t)1 << FK_MIN(havoc->state->executions / 4, (uint64_t)24);
    size_t size = 1 + fk_below(havoc, FK_MIN(longest, havoc->usual_size));
    for (size_t i = 0; i < size; i++) {
      mutant.data[i] = (uint8_t)fk_below(havoc, 256);
    }
    fk_run_new(havoc, mutant.data, size);
  }
  for (;; work_on_one_entry(&mutant)) {
    uint64_t now_ns =
        havoc->page->orders.counts_work != 0 ? havoc->state->searched_ns : fk_now_ns();
    if (now_ns > turn->next_sync_ns) {
      fk_visit_new_files(havoc, havoc->cache, fk_run_known);
      turn->next_sync_ns = now_ns + FK_SYNC_NS + (uint64_t)havoc->state->entry_count * 100000;
    }
  }
}
