#include "workflows/fuzz/slot.h"
#include "workflows/fuzz/slow.h"

enum {
  SLOW_INPUT_MS = 200,
  START_FACTOR = 8,  /* a turn lasts so many times what the harness takes to start, */
  LOADING_FACTOR = 3 /* and what an engine without a memory takes to load the cache */
};

/* Half of a search goes to such turns. */
static bool focus_is_due(fk_search *search, uint64_t turn_ms) {
  const fk_focus *source = &search->target->focus;
  fk_focused *focused = &search->focused;
  bool timed = search->budget.unit != FK_BUDGET_EXECUTIONS;
  if (source->list == NULL || search->sampled || search->starts == 0 ||
      (timed ? focused->ms > search->share->used_ms / 2
             : focused->executions >= search->executions / 2)) {
    return false;
  }
  fk_strings_free(&focused->inputs);
  source->list(source->context, timed ? turn_ms / 4 : UINT64_MAX, &focused->inputs);
  return focused->inputs.count > 0;
}

static fk_turn plan_turn(fk_search *search, fk_engine_id engine, uint64_t turn_ms) {
  if (focus_is_due(search, turn_ms)) {
    return (fk_turn){.engine = search->first_engine, .focused = true};
  }
  if (fk_put_off_is_due(search)) {
    return (fk_turn){.engine = FK_HAVOC, .slow_ms = turn_ms};
  }
  return (fk_turn){.engine = search->mutated ? engine : search->first_engine,
                   .check_ms = turn_ms / 2};
}

bool fk_slot_start(fk_slot *slot, fk_search *search, fk_engine_id engine) {
  fk_turn turn = plan_turn(search, engine, fk_share_turn_ms(search->share, FK_HAVOC));
  *slot = (fk_slot){.turn_ms = fk_share_turn_ms(search->share, turn.engine)};
  if (!fk_search_start_worker(search, &slot->worker, turn)) {
    return false;
  }
  /* A new process earns nothing by finding again what an earlier one had. */
  slot->worker.log.coverage = turn.focused ? 0 : search->share->engines[turn.engine].edges;
  slot->search = search;
  search->share->engines[turn.engine].workers++;
  return true;
}

static void account_time(fk_slot *busy, uint64_t ms) {
  fk_search *search = busy->search;
  const fk_turn *turn = &busy->worker.turn;
  bool begun = busy->worker.runner.page->executions > 0 || search->share->used_ms > 0;
  busy->age_ms += ms;
  search->target->result->worker_ms += ms;
  fk_engine_result_of(search->target->result, busy->worker.engine->name)->ms += ms;
  search->share->used_ms += begun ? ms : 0;
  search->havoc.put_off_ms += turn->slow_ms != 0 ? ms : 0;
  search->focused.ms += turn->focused ? ms : 0;
}

/* The target's coverage is that of its first sanitized build. Other builds have other edges. */
static void account_edges(fk_slot *busy) {
  fk_search *search = busy->search;
  fk_target_result *result = search->target->result;
  const fk_engine_log *log = &busy->worker.log;
  bool other_build = busy->worker.engine != fk_engines[search->first_engine] &&
                     busy->worker.engine->flavor != NULL;
  other_build = other_build || search->target != search->target->first;
  bool grew = other_build ? log->new_edges > busy->counted.edges : log->coverage > result->coverage;
  if (grew) {
    result->coverage = other_build ? result->coverage : log->coverage;
    result->grew_at = other_build || log->new_inputs > 0 ? result->executions : result->grew_at;
    search->share->gained_at_ms = search->share->used_ms;
  }
}

bool fk_slot_account(fk_slot *busy, uint64_t tick_ms) {
  const fk_worker *worker = &busy->worker;
  fk_search *search = busy->search;
  fk_target_result *result = search->target->result;
  fk_counted now = {worker->runner.page->executions, worker->log.new_inputs, worker->log.new_edges};
  uint64_t executions = now.executions - busy->counted.executions;
  account_time(busy, tick_ms);
  busy->started_at_ms = busy->counted.executions == 0 ? busy->age_ms : busy->started_at_ms;
  busy->loaded_at_ms =
      worker->log.loaded && busy->loaded_at_ms == 0 ? busy->age_ms + 1 : busy->loaded_at_ms;
  result->executions += executions;
  search->executions += executions;
  search->focused.executions += worker->turn.focused ? executions : 0;
  result->new_inputs +=
      search->sampled || worker->turn.focused || fk_is_guest(search, &worker->turn)
          ? 0
          : now.inputs - busy->counted.inputs;
  fk_engine_result *engine = fk_engine_result_of(result, worker->engine->name);
  engine->executions += executions;
  engine->new_edges += worker->turn.focused ? 0 : now.edges - busy->counted.edges;
  account_edges(busy);
  busy->counted = now;
  search->mutated = search->mutated || fk_worker_mutated(worker);
  return executions > 0;
}

void fk_slot_charge_known(fk_slot *busy, uint64_t known_ms) {
  account_time(busy, known_ms);
  busy->known_ms += known_ms;
}

bool fk_slot_is_due(const fk_slot *busy, uint64_t loading_ms) {
  const fk_turn *turn = &busy->worker.turn;
  uint64_t due_ms = FK_MAX(busy->chosen_at_ms + busy->turn_ms, START_FACTOR * busy->started_at_ms);
  if (!fk_worker_mutated(&busy->worker) && (busy->loaded_at_ms == 0 || !busy->search->mutated)) {
    return busy->age_ms >
           FK_MAX(due_ms, busy->chosen_at_ms + (turn->engine == busy->search->first_engine
                                                    ? loading_ms
                                                    : LOADING_FACTOR * busy->turn_ms));
  }
  uint64_t searched_ms = turn->slow_ms != 0          ? 0
                         : fk_is_havoc(turn->engine) ? busy->loaded_at_ms + busy->turn_ms / 4
                                                     : busy->loaded_at_ms * LOADING_FACTOR;
  return busy->age_ms > FK_MAX(due_ms, searched_ms);
}

void fk_slot_cut_slow_input(fk_slot *busy) {
  const fk_runner *runner = &busy->worker.runner;
  runner->page->orders.may_cut = fk_may_cut(busy->search, &busy->worker.turn);
  if (runner->page->orders.may_cut != 0 && !fk_is_havoc(busy->worker.turn.engine) &&
      busy->age_ms >= busy->turn_ms && runner->page->in_input != 0 &&
      runner->meter.busy_ms >= SLOW_INPUT_MS) {
    fk_cut_short(busy->search, &busy->worker);
  }
}

void fk_slot_end(fk_slot *ended) {
  const fk_worker *worker = &ended->worker;
  fk_share *share = ended->search->share;
  fk_turn_yield yield = {
      .ms = ended->age_ms,
      .known_ms = ended->known_ms + worker->runner.page->counts.known_ns / 1000000,
      .found = (double)worker->log.new_edges / (double)FK_MAX(worker->log.coverage, 1)};
  /* Or an engine that ends at each failure would get turn after turn. */
  yield.ms = ended->known_ms > 0 ? FK_MAX(yield.ms, ended->turn_ms) : yield.ms;
  fk_engine_share *its = &share->engines[worker->turn.engine];
  its->workers--;
  its->edges = FK_MAX(its->edges, worker->log.coverage);
  if (!worker->turn.focused && worker->turn.slow_ms == 0) {
    fk_share_end_turn(share, worker->turn.engine, yield);
  }
  fk_search_free_worker(ended->search, &ended->worker);
  ended->search = NULL;
}
