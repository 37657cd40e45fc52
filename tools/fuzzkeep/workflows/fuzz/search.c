#include "workflows/fuzz/search.h"
#include "output/console.h"
#include "workflows/fuzz/sample.h"
#include "workflows/session/dictionary.h"
#include "workflows/triage/findings.h"
#include "workflows/triage/replay.h"

#include <inttypes.h>
#include <string.h>

enum {
  SHORTEST_CHECK_MS = 10000,
  LEAST_MUTATIONS = 1000,
  STUCK_MS = 120000,
  TURNS_WITH_FOCUS = 4 /* at least, so that some can be focused */
};

static bool make_folders(const fk_session_target *target) {
  FK_AUTO char *pending = fk_format("%s/pending", target->findings);
  fk_error error;
  return (fk_make_folder(target->staged, &error) && fk_make_folder(pending, &error) &&
          fk_make_folder(target->cache, &error)) ||
         fk_conclude_obstacle(&target->result->conclusion, error.text);
}

bool fk_search_is_solo(const fk_search *search) {
  return search->habit >= FK_SHARES_A_FILE;
}

static bool may_ever_cut(const fk_search *search) {
  return search->first_engine == FK_HAVOC && search->habit == FK_CHANGES_NO_FILE &&
         fk_may_fork(&search->target->runner);
}

bool fk_may_cut(const fk_search *search, const fk_turn *turn) {
  return may_ever_cut(search) && (turn->slow_ms == 0 || turn->only_checks);
}

void fk_search_note_habit(fk_search *search, const fk_worker *worker) {
  const char *file = NULL;
  fk_file_habit habit = fk_referee_habit(worker->referee, &file);
  if (habit <= search->habit) {
    return;
  }
  search->habit = habit;
  search->draining = true;
  if (habit == FK_SHARES_A_FILE) {
    fk_note_limit(search->target,
                  "one worker ran at a time, because each writes %s; to use all cores, name that "
                  "file with mkstemp() or getpid()",
                  fk_shown_path(file));
  } else if (habit == FK_CANNOT_BE_WATCHED && search->target->session->settings.jobs > 1) {
    fk_note_limit(search->target, "one worker ran at a time, because the harness changes files and "
                                  "handles signals such as SIGCHLD or SIGALRM");
  }
}

/* A lone worker needs one only to know whether its inputs may be cut short. */
static fk_referee *new_referee(const fk_search *search) {
  const fk_session_target *target = search->target;
  FK_STRINGS(own);
  fk_strings_add_many(&own, target->cache, target->findings, target->work, NULL);
  for (int engine = 0; engine < FK_ENGINES; engine++) {
    if (fk_is_set(target->searched[engine].program)) {
      fk_strings_printf(&own, "%s/_fuzzkeep/scratch", target->searched[engine].build);
    }
  }
  return (target->session->settings.jobs > 1 && search->habit != FK_CANNOT_BE_WATCHED) ||
                 may_ever_cut(search)
             ? fk_referee_new(search->habit, &own)
             : NULL;
}

bool fk_search_open(fk_search *search, fk_session_target *target, fk_budget budget,
                    fk_share *share) {
  bool timed = budget.unit == FK_BUDGET_MILLISECONDS;
  bool sampled = fk_is_set(target->instrumented.valgrind);
  bool open = make_folders(target) &&
              fk_check_inputs(target, timed ? FK_MAX(budget.amount, (uint64_t)SHORTEST_CHECK_MS)
                                            : UINT64_MAX);
  *search = (fk_search){.target = target,
                        .budget = budget,
                        .share = share,
                        .sampled = sampled,
                        .habit = sampled ? FK_CHANGES_OWN_FILES
                                         : FK_CHANGES_NO_FILE}; /* as Valgrind does */
  fk_runner_stop(&target->runner);
  fk_runner_stop(&target->normal_runner);
  if (open && budget.unit == FK_BUDGET_EXECUTIONS) {
    FK_STRINGS(cached);
    fk_list_folder(target->cache, &cached);
    search->unassigned = budget.amount;
    search->least_executions = LEAST_MUTATIONS + 4 * (cached.count + target->staged_count);
  }
  return open;
}

/* The first worker has the run's seed. The others' follow from it, and are never 0 ("random"). */
static uint32_t worker_seed(const fk_search *search) {
  uint32_t seed = search->target->result->seed;
  uint64_t state = (uint64_t)seed << 32 | (uint32_t)search->starts;
  return search->starts == 0 ? seed : (uint32_t)(fk_random(&state) % UINT32_MAX) + 1;
}

static uint64_t assign_executions(fk_search *search) {
  if (search->budget.unit != FK_BUDGET_EXECUTIONS) {
    return UINT64_MAX;
  }
  uint64_t turns = FK_MAX(search->target->session->settings.jobs,
                          search->target->focus.list != NULL ? TURNS_WITH_FOCUS : 1U);
  uint64_t even_part = (search->budget.amount + turns - 1) / turns;
  uint64_t executions = FK_MAX(even_part, search->least_executions);
  if (search->unassigned < executions + search->least_executions / 2) {
    executions = search->unassigned;
  }
  search->unassigned -= executions;
  return executions;
}

void fk_tell_if_stuck(fk_search *search, uint64_t elapsed_ms) {
  const fk_session_target *target = search->target;
  if (target->result->coverage > search->edges) {
    search->edges = target->result->coverage;
    search->grew_at_ms = elapsed_ms;
  } else if (target == target->first && !search->closed && search->grew_at_ms < elapsed_ms / 2 &&
             elapsed_ms - search->grew_at_ms > STUCK_MS) {
    fk_say("%s: no new coverage for %s; to see what holds it back, run: fuzzkeep explain %s",
           target->name, fk_duration_label((elapsed_ms - search->grew_at_ms) / 1000 * 1000).text,
           target->name);
    search->grew_at_ms = UINT64_MAX; /* once is enough */
  }
}

static void add_up(fk_search *search, const fk_worker *worker) {
  const fk_worker_page *page = worker->runner.page;
  fk_havoc_account *havoc = &search->havoc;
  havoc->fast_executions += worker->turn.engine == FK_FAST_HAVOC ? page->executions : 0;
  havoc->counts.checked += page->counts.checked;
  havoc->counts.cut += page->counts.cut;
  havoc->counts.finished += page->counts.finished;
  havoc->counts.unkept += page->counts.unkept;
  havoc->counts.dropped += page->counts.dropped;
  search->longest = FK_MAX(search->longest, page->longest);
  for (size_t i = 0; i < FK_COUNTED_FINDINGS; i++) {
    fk_target_result *result = search->target->result;
    *(i > 0 && i <= result->finding_count ? &result->findings[i - 1].hits : &result->known_hits) +=
        page->counts.known_hits[i];
  }
  search->target->result->known_ms += page->counts.known_ns / 1000000;
  if (worker->executions != UINT64_MAX) {
    search->unassigned += worker->executions - FK_MIN(page->executions, worker->executions);
  }
}

void fk_search_free_worker(fk_search *search, fk_worker *worker) {
  for (int engine = 0; engine < FK_ENGINES; engine++) {
    fk_memory_take_back(&search->havoc.memories[engine], worker,
                        worker->runner.outcome.status == FK_INPUT_PASSED);
  }
  if (worker->runner.page != NULL) {
    add_up(search, worker);
  }
  fk_worker_free(worker);
}

bool fk_is_guest(const fk_search *search, const fk_turn *turn) {
  return search->first_engine == FK_HAVOC && !fk_is_havoc(turn->engine);
}

bool fk_search_start_worker(fk_search *search, fk_worker *worker, fk_turn turn) {
  fk_session_target *target = search->target;
  if (search->closed) {
    return false;
  }
  FK_AUTO char *dictionary = fk_dictionary_path(target);
  fk_error error;
  if (target->result->log == NULL) {
    target->result->log = fk_format("%s/engine.log", target->work);
  }
  if (search->havoc.work == NULL && fk_is_havoc(turn.engine)) {
    search->havoc.work = fk_format("%s/havoc", target->work);
  }
  FK_AUTO char *artifact = fk_pending_path(target);
  FK_AUTO char *scratch = fk_format("%s/worker-%" PRIu64, target->work, search->starts);
  FK_AUTO char *own_inputs = fk_format("%s/" FK_OWN_INPUTS, scratch);
  FK_STRINGS(sample);
  if (search->sampled) {
    fk_sample_known_inputs(target, search->executions, worker_seed(search), &sample);
  }
  if (fk_is_guest(search, &turn)) {
    FK_AUTO char *edges = fk_format("%s/" FK_EDGES_FOLDER, search->havoc.work);
    fk_glob_folder(edges, "*", &sample);
  }
  const fk_strings *start = search->sampled || fk_is_guest(search, &turn) ? &sample
                            : turn.focused                                ? &search->focused.inputs
                                                                          : NULL;
  fk_plan plan = {.target = &target->searched[turn.engine],
                  .max_len = (size_t)fk_target_max_len(&target->normal),
                  .model = &target->runner,
                  .cache = start != NULL ? own_inputs : target->cache,
                  .staged = target->staged,
                  .dictionary = dictionary,
                  .artifact = artifact,
                  .log = target->result->log,
                  .scratch = scratch,
                  .turn = turn,
                  .longest_seed = target->longest_seed,
                  .seed = worker_seed(search),
                  .executions = turn.only_checks ? UINT64_MAX : assign_executions(search),
                  .may_cut = fk_may_cut(search, &turn),
                  .property = (target->runner.traits & FK_TRAIT_PROPERTY) != 0,
                  .alone = target->session->settings.jobs == 1 || fk_search_is_solo(search),
                  .fake_stack = !fk_is_havoc(turn.engine) && search->starts % 2 == 1,
                  .work = search->havoc.work};
  if (fk_is_havoc(turn.engine) && start == NULL) {
    fk_memory_lend(&search->havoc.memories[turn.engine], worker, &plan);
  }
  search->starts++;
  bool planned = start == NULL || fk_plan_from(&plan, start, &error);
  plan.referee = planned ? new_referee(search) : NULL;
  if (!planned || !fk_worker_start(worker, &plan, &error)) {
    fk_conclude(&target->result->conclusion, FK_BLOCKED, "%s", error.text);
    if (planned) {
      fk_search_free_worker(search, worker);
    }
    search->closed = true;
    return false;
  }
  return true;
}
