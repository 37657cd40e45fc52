#include "havoc/loop.h"
#include "havoc/execute.h"
#include "havoc/files.h"
#include "havoc/picker.h"
#include "havoc/stages.h"
#include "havoc/weights.h"
#include "support/bytes.h"

static void mutate_at_random(fk_mutant *mutant) {
  fk_havoc *havoc = mutant->havoc;
  uint64_t until_ns = havoc->state->searched_ns + fk_unit_ns(havoc);
  for (int i = 0; i < FK_MOST_MUTANTS && havoc->state->searched_ns < until_ns; i++) {
    fk_parts_begin(FK_PARTS);
    fk_lots_begin();
    if ((i % FK_CROSS_OVER_ODDS == 1 && fk_apply_custom_cross_over(mutant)) ||
        fk_apply(mutant, fk_mutate)) {
      fk_lots_reward(havoc, fk_run_mutant(mutant));
    }
  }
}

static void log_base(fk_mutant *mutant) {
  fk_log_begin();
  fk_run_only(mutant->havoc, mutant->base, mutant->base_size);
  mutant->log = fk_log_end();
  fk_choose_checks(mutant, 0);
}

/* Runs it too, for its comparisons and features. Returns how often it had been picked. */
static uint32_t take_up(fk_mutant *mutant, uint32_t number) {
  fk_havoc *havoc = mutant->havoc;
  fk_entry entry = fk_corpus_copy(havoc, havoc->turn->entry = number, mutant->base);
  havoc->corpus->entries[number].picks++;
  mutant->base_size = entry.size;
  mutant->base_spot = fk_part_is_on(FK_PART_NEAR) ? entry.spot : 0;
  mutant->room =
      FK_MIN(FK_MAX(havoc->usual_size, entry.size + entry.size / FK_GROWTH_SHARE), havoc->max_size);
  fk_corpus_layout(havoc, &entry, mutant->base, &mutant->base_layout);
  log_base(mutant);
  fk_weigh_mutators(mutant);
  return entry.picks;
}

static fk_entry *present_entry(const fk_havoc *havoc) {
  return &havoc->corpus->entries[havoc->turn->entry];
}

/* Mutants inherit what is learned, so the first entries need not wait for their share. */
static void learn_fields(fk_mutant *mutant, uint32_t picks) {
  fk_havoc *havoc = mutant->havoc;
  const fk_havoc_state *state = havoc->state;
  fk_entry *entry = present_entry(havoc);
  bool first = !entry->studied && (entry->field_count == 0 || picks > 3) &&
               state->parts[FK_PART_FIELDS].spent_ns <=
                   FK_LEARNING_NS + state->searched_ns / FK_LEARNING_SHARE;
  bool again = fk_is_stuck(havoc) && fk_below(havoc, 8) == 0 &&
               fk_can_afford(havoc, FK_PART_FIELDS, FK_STUCK_LEARNING_SHARE, 0);
  if ((first || again) && fk_may_edit() && fk_part_is_on(FK_PART_FIELDS)) {
    bool was_studied = entry->studied;
    entry->studied = true;
    fk_trace_begin();
    fk_run_only(havoc, mutant->base, mutant->base_size);
    fk_trace_expect();
    fk_learn_checksums(mutant);
    fk_learn_lengths(mutant, was_studied);
    fk_trace_end();
    fk_corpus_set_layout(havoc, havoc->turn->entry, &mutant->base_layout);
  }
}

/* Tables have many values that lead nowhere, so they get much work only while no edges come. */
static bool is_time_for_a_value(const fk_havoc *havoc) {
  return havoc->corpus->value_count > 0 && fk_below(havoc, 2) == 0 &&
         fk_can_afford(havoc, FK_PART_TABLES,
                       fk_is_stuck(havoc) ? FK_STUCK_SWEEPING_SHARE : FK_SWEEPING_SHARE, 0);
}

/* Comparisons that are still unsolved get another try, with values that show their place. */
static bool colorizes(fk_mutant *mutant) {
  fk_havoc *havoc = mutant->havoc;
  bool due = fk_is_stuck(havoc) && fk_may_edit() && fk_below(havoc, 8) == 0 &&
             fk_can_afford(havoc, FK_PART_COLORIZE, FK_COLORIZING_SHARE, 0) &&
             fk_can_afford(havoc, FK_PART_SOLVE, FK_STUCK_SOLVING_SHARE, 0);
  if (due && fk_colorize(mutant)) {
    log_base(mutant);
  }
  return due;
}

static void work_on_one_entry(fk_mutant *mutant) {
  fk_havoc *havoc = mutant->havoc;
  if (havoc->state->edges_seen != havoc->corpus->edge_count) {
    havoc->state->edges_seen = havoc->corpus->edge_count;
    havoc->state->grew_at = havoc->state->executions;
  }
  bool sweeps = is_time_for_a_value(havoc);
  uint32_t picks = take_up(mutant, sweeps ? fk_pick_for_a_value(havoc) : fk_pick(havoc));
  bool solves = (picks & (picks + 1)) == 0 && (present_entry(havoc)->new_edge || picks > 0);
  bool trims = picks == 0 && fk_choose_what_to_keep(mutant);
  if (colorizes(mutant)) {
    solves = true;
  } else {
    learn_fields(mutant, picks);
  }
  uint64_t began_ns = havoc->state->searched_ns;
  if (solves) {
    fk_solve(mutant);
  }
  (sweeps ? fk_sweep : mutate_at_random)(mutant);
  present_entry(havoc)->spent_ns += havoc->state->searched_ns - began_ns;
  fk_stretch(mutant);
  if (trims) {
    fk_trim(mutant);
  }
  if (picks > 0) {
    fk_climb(mutant);
  }
}

static void run_unchecked(fk_havoc *havoc, const uint8_t *data, size_t size) {
  havoc->page->counts.checked++;
  fk_parts_begin(FK_PARTS);
  fk_run_new(havoc, data, size);
}

static void finish(fk_havoc *havoc, const uint8_t *data, size_t size) {
  fk_parts_begin(FK_PARTS);
  if (size <= havoc->max_size) {
    fk_run_new(havoc, data, size);
  } else {
    fk_run_only(havoc, data, size);
  }
  havoc->page->counts.finished++;
}

/* A phase is taken up again after a failure, and skips what it has run. */
static void run_phase(fk_havoc *havoc) {
  fk_havoc_phase phase = havoc->turn->phase;
  if (phase == FK_LOADING_SEEDS) {
    fk_visit_new_files(havoc, havoc->seeds, fk_run_known);
    if (fk_set_add(&havoc->corpus->files, fk_hash("\n", 1))) {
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
  while (havoc->corpus->entry_count == 0) { /* all that it was given fails */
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
      turn->next_sync_ns = now_ns + FK_SYNC_NS + (uint64_t)havoc->corpus->entry_count * 100000;
    }
  }
}
