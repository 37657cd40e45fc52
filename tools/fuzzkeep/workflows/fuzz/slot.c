#include "workflows/fuzz/slot.h"
#include "run/signals.h"
#include "workflows/fuzz/slow.h"

enum {
  EDGE_PATIENCE_FACTOR = 4,    /* new inputs that reach no new edge buy only so much time */
  LOADING_PATIENCE_FACTOR = 3, /* of the time that starting a worker took */
  FIRST_ROUND_TURN_MS = 500,
  LONGEST_FIRST_TURN_MS = 2000, /* after a longer one, the other strategies wait for later turns */
  FOCUSED_TURN_MS = 1500,
  SLOW_INPUT_MS = 200,
  SLEEP_MS = 40,            /* less may be an error of the meter */
  KNOWN_FAILURE_FACTOR = 4, /* a turn that is all lost costs so many more */
  START_FACTOR = 8,         /* a turn lasts so many times what the harness takes to start */
  AFL_TURN_FACTOR = 3       /* it forgets all but its inputs when a turn ends */
};

/* The engine's strategies go first, since a bug that one of them finds it often finds at once. */
static void plan_shared_turn(fk_slot *slot, fk_search *search) {
  static const char *const names[FK_SETUPS] = {NULL, "havoc", "fast havoc", "AFL++"};
  fk_setups *setups = &search->setups;
  if (fk_put_off_is_due(search)) {
    slot->turn_ms = fk_setups_turn_ms(setups);
    slot->strategy =
        (fk_strategy){.name = "put off", .setup = FK_SETUP_HAVOC, .slow_ms = slot->turn_ms};
    return;
  }
  slot->measures = !fk_is_first_round(&search->rotation);
  fk_setup setup = slot->measures ? fk_setups_pick(setups) : FK_SETUP_ENGINE;
  slot->turn_ms = slot->measures ? fk_setups_turn_ms(setups) : FIRST_ROUND_TURN_MS;
  slot->turn_ms *= setup == FK_SETUP_AFL ? AFL_TURN_FACTOR : 1;
  slot->strategy =
      setup == FK_SETUP_ENGINE
          ? fk_rotation_take(&search->rotation)
          : (fk_strategy){.name = names[setup], .setup = setup, .check_ms = slot->turn_ms / 2};
  fk_setups_charge(setups, setup, (double)slot->turn_ms / (slot->measures ? 1 : 4));
}

/* Half of a search goes to such turns. */
static bool plan_focused_turn(fk_slot *slot, fk_search *search) {
  const fk_session_target *target = search->target;
  bool timed = search->budget.unit != FK_BUDGET_EXECUTIONS;
  if (target->focus.list == NULL || search->sampled || search->starts == 0 ||
      (timed ? search->focused_ms > target->result->worker_ms / 2
             : search->focused_executions >= search->executions / 2)) {
    return false;
  }
  fk_strings_free(&search->focus);
  target->focus.list(target->focus.context, timed ? FOCUSED_TURN_MS / 8 : UINT64_MAX,
                     &search->focus);
  if (search->focus.count == 0) {
    return false;
  }
  slot->turn_ms = timed ? FOCUSED_TURN_MS : 0;
  slot->strategy = (fk_strategy){.name = "focused",
                                 .focused = true,
                                 .comparisons = FK_COMPARISONS_GUIDING,
                                 .substitutes = !search->rotation.ignores_operands,
                                 .patience_ms = FOCUSED_TURN_MS,
                                 .executions = UINT64_MAX};
  return true;
}

bool fk_slot_start(fk_slot *slot, fk_search *search) {
  fk_strategy before = slot->strategy;
  *slot = (fk_slot){.restarting = slot->restarting == search ? search : NULL};
  bool focused = plan_focused_turn(slot, search);
  if (!focused && search->setups.added[FK_SETUP_HAVOC]) {
    plan_shared_turn(slot, search);
  } else if (!focused) {
    /* A known failure says nothing against the strategy that met it, unless it happens often. */
    bool resumes = slot->restarting != NULL && search->starts % 4 != 0 &&
                   before.setup == FK_SETUP_ENGINE && !before.focused;
    slot->strategy = resumes ? before : fk_rotation_take(&search->rotation);
  }
  slot->search = fk_search_start_worker(search, &slot->worker, slot->strategy) ? search : NULL;
  if (slot->search != NULL) {
    fk_slot_cut_slow_input(slot);
  }
  return slot->search != NULL;
}

bool fk_slot_account(fk_slot *busy, fk_share *share, uint64_t tick_ms) {
  const fk_worker *worker = &busy->worker;
  fk_target_result *result = busy->search->target->result;
  uint64_t executions = worker->runner.page->executions;
  uint64_t avoided = worker->runner.page->avoided;
  bool advanced = executions != busy->counted_executions;
  busy->age_ms += tick_ms;
  busy->started_at_ms = busy->counted_executions == 0 ? busy->age_ms : busy->started_at_ms;
  fk_rotation_tick(&busy->search->rotation, &busy->strategy, tick_ms);
  result->worker_ms += tick_ms;
  busy->search->worker_ms += tick_ms;
  busy->search->put_off_ms += busy->strategy.slow_ms != 0 ? tick_ms : 0;
  share->used_ms += executions > 0 || share->used_ms > 0 ? tick_ms : 0;
  result->known_ms +=
      busy->restarting != NULL && busy->turn_ms == 0 && !worker->log.loaded ? tick_ms : 0;
  result->executions += executions - busy->counted_executions;
  busy->search->executions += executions - busy->counted_executions;
  if (busy->strategy.focused) {
    busy->search->focused_executions += executions - busy->counted_executions;
    busy->search->focused_ms += tick_ms;
  }
  result->avoided += avoided - busy->counted_avoided;
  result->new_inputs += busy->search->sampled || busy->strategy.focused
                            ? 0
                            : worker->log.new_inputs - busy->counted_inputs;
  if (worker->log.loaded && busy->loaded_at_ms == 0) {
    busy->loaded_at_ms = busy->new_input_at_ms = busy->age_ms + 1;
  }
  if (worker->log.new_inputs > busy->counted_inputs) {
    busy->new_input_at_ms = busy->age_ms;
  }
  bool other_build =
      fk_has_extra_build(worker->setup) || busy->search->target != busy->search->target->first;
  if (other_build && worker->log.new_edges > busy->counted_edges) {
    busy->counted_edges = worker->log.new_edges; /* which are not those of the sanitized build */
    result->grew_at = result->executions;
    busy->search->gained_at_ms = busy->search->worker_ms;
    share->gained_at_ms = share->used_ms;
  }
  if (!other_build && worker->log.coverage > result->coverage) {
    result->coverage = worker->log.coverage;
    result->grew_at = worker->log.new_inputs > 0 ? result->executions : result->grew_at;
    busy->new_edge_at_ms = busy->age_ms;
    busy->search->gained_at_ms = busy->search->worker_ms;
    share->gained_at_ms = share->used_ms;
  }
  busy->counted_executions = executions;
  busy->counted_avoided = avoided;
  busy->counted_inputs = worker->log.new_inputs;
  busy->search->mutated = busy->search->mutated || fk_worker_mutated(worker);
  return advanced;
}

bool fk_slot_is_spent(const fk_slot *busy) {
  uint64_t patience_ms =
      FK_MAX(busy->strategy.patience_ms, busy->loaded_at_ms * LOADING_PATIENCE_FACTOR);
  uint64_t new_edge_at_ms = FK_MAX(busy->new_edge_at_ms, busy->loaded_at_ms);
  /* Other strategies cut long inputs, so they cannot go on in the code that those have reached. */
  bool explores = busy->strategy.length != 0 && busy->new_edge_at_ms != 0;
  return busy->loaded_at_ms != 0 &&
         ((busy->age_ms > busy->new_input_at_ms + patience_ms && !explores) ||
          busy->age_ms > new_edge_at_ms + patience_ms * EDGE_PATIENCE_FACTOR);
}

bool fk_slot_is_over(const fk_slot *busy) {
  bool engine = busy->strategy.setup == FK_SETUP_ENGINE;
  uint64_t searching_ms = busy->strategy.slow_ms != 0         ? 0
                          : fk_is_havoc(busy->strategy.setup) ? busy->turn_ms / 4
                                                              : busy->loaded_at_ms * 2;
  uint64_t turn_ms = FK_MAX(busy->turn_ms, busy->measures ? START_FACTOR * busy->started_at_ms : 0);
  return busy->loaded_at_ms != 0 &&
         (busy->age_ms > FK_MAX(turn_ms, busy->loaded_at_ms + searching_ms) ||
          (engine && fk_slot_is_spent(busy)));
}

void fk_slot_wait_for_sleeper(fk_slot *busy) {
  fk_worker *worker = &busy->worker;
  while (fk_worker_poll(worker) && worker->runner.page->in_input != 0 &&
         worker->runner.page->held == 0 &&
         worker->runner.meter.spent_ms > worker->runner.meter.busy_ms + SLEEP_MS &&
         fk_interrupts() == 0 && fk_process_facts_of(worker->runner.meter.process).state == 'S') {
    fk_worker_request_stop(worker);
    fk_wait((struct pollfd[1]){{0}}, 0, FK_METER_TICK_MS);
  }
}

void fk_slot_cut_slow_input(fk_slot *busy) {
  const fk_runner *runner = &busy->worker.runner;
  runner->page->may_cut = fk_may_cut(busy->search);
  if (runner->page->may_cut != 0 && !fk_is_havoc(busy->strategy.setup) && busy->turn_ms != 0 &&
      busy->age_ms >= busy->turn_ms && runner->page->in_input != 0 &&
      runner->meter.busy_ms >= SLOW_INPUT_MS) {
    fk_cut_short(busy->search, &busy->worker);
  }
}

void fk_slot_end(fk_slot *ended, const fk_engine_log *log, uint64_t known_ms) {
  fk_search *search = ended->search;
  fk_setup setup = ended->strategy.setup;
  fk_rotation_end(&search->rotation, &ended->strategy, ended->age_ms - ended->new_edge_at_ms);
  if (ended->measures) {
    double lost = (double)known_ms / (double)FK_MAX(ended->age_ms, known_ms + 1);
    uint64_t used_ms =
        ended->restarting != NULL ? FK_MAX(ended->age_ms, ended->turn_ms) : ended->age_ms;
    fk_setups_charge(&search->setups, setup,
                     (double)used_ms + KNOWN_FAILURE_FACTOR * (double)known_ms * lost -
                         (double)ended->turn_ms);
    fk_setups_measure(&search->setups, setup, ended->age_ms,
                      (double)log->new_edges / (double)FK_MAX(log->coverage, 1));
  }
  while (ended->turn_ms != 0 && ended->age_ms > LONGEST_FIRST_TURN_MS &&
         fk_is_first_round(&search->rotation)) {
    fk_rotation_take(&search->rotation);
  }
  ended->search = NULL;
}
