#include "workflows/fuzz/inject.h"
#include "output/console.h"
#include "run/guide.h"
#include "run/signals.h"
#include "workflows/session/sanitizers.h"
#include "workflows/triage/replay.h"
#include "workflows/triage/triage.h"

#include <stdlib.h>

enum {
  SHARE = 5, /* the engines get so many times its time */
  LEAST_SEEDS_MS = 3000,
  SHORTEST_TURN_MS = 1000,
  LONGEST_TURN_MS = 5000, /* for which other failures wait */
  PROGRESS_MS = 500
};

struct fk_injector {
  fk_session_target *target;
  fk_guide guide;
  uint64_t used_ms;
  bool caught_up; /* with the cache, when it had `new_inputs` */
  uint64_t new_inputs;
};

/* Returns the time that it took, without that of new failures. */
static uint64_t sweep(fk_search *search, uint64_t runs, uint64_t allowance_ms, const char *origin) {
  fk_injector *self = search->injector;
  fk_session_target *target = self->target;
  fk_runner *runner = &target->runner;
  uint64_t spent_ms = 0;
  runner->interrupts = fk_interrupts(); /* one may have ended the search */
  while (runs > 0 && spent_ms < allowance_ms && !fk_guide_is_done(&self->guide) &&
         !search->closed) {
    uint64_t began_ms = fk_now_ms();
    uint64_t before = runner->sweep.runs;
    fk_finding *finding = NULL;
    fk_show_progress("%s: %s calls made to fail", target->name,
                     fk_count_label(self->guide.harmed_calls).text);
    fk_session_progress(target->session, "injecting", 8 * fk_startup_allowance_ms(runner->target));
    fk_input_status status = fk_guide_run(&self->guide, runner, before + runs,
                                          began_ms + FK_MIN(allowance_ms - spent_ms, PROGRESS_MS));
    spent_ms += fk_now_ms() - began_ms;
    runs -= FK_MIN(runs, runner->sweep.runs - before);
    target->result->injected.runs += runner->sweep.runs - before;
    if (status == FK_INPUT_NOT_RUN) {
      search->closed = true;
      fk_conclude_not_run(target, runner);
    } else if (status == FK_INPUT_FAILED) {
      int interrupts = runner->interrupts;
      fk_triage_last(target, runner, &self->guide.input, NULL, origin, &finding);
      runner->interrupts = interrupts;
      search->closed = !fk_may_go_on(target);
    }
  }
  return spent_ms;
}

bool fk_open_injection(fk_search *search) {
  unsigned kinds = fk_injected_kinds(search->target);
  if (kinds == 0 || search->target != search->target->first) {
    return true;
  }
  fk_session_target *target = fk_under_injection(search->target);
  if (!target->ready) {
    return false;
  }
  fk_injector *self = search->injector = fk_alloc(sizeof *self);
  self->target = target;
  fk_set_sweep(&target->runner, kinds, fk_is_new_failure, target);
  fk_guide_add_seeds(&self->guide, &target->normal);
  uint64_t allowance_ms = search->budget.unit == FK_BUDGET_MILLISECONDS
                              ? FK_MAX(search->budget.amount / 10, (uint64_t)LEAST_SEEDS_MS)
                              : UINT64_MAX;
  self->used_ms =
      sweep(search, FK_SEED_SWEEP_RUNS, FK_MIN(allowance_ms, (uint64_t)FK_SEED_SWEEP_MS), "seed");
  return !search->closed;
}

uint64_t fk_injection_turn_ms(const fk_search *search) {
  const fk_injector *self = search->injector;
  if (self == NULL || search->closed || search->budget.unit == FK_BUDGET_EXECUTIONS ||
      (self->caught_up && self->new_inputs == search->target->result->new_inputs)) {
    return 0;
  }
  uint64_t due_ms = search->target->result->worker_ms / SHARE;
  return due_ms < self->used_ms + SHORTEST_TURN_MS
             ? 0
             : FK_MIN(due_ms - self->used_ms, (uint64_t)LONGEST_TURN_MS);
}

/* The staged inputs are the seeds again, with those in code and the regressions that pass. */
static void add_inputs(fk_search *search) {
  FK_STRINGS(paths);
  fk_glob_folder(search->target->cache, "*", &paths);
  fk_glob_folder(search->target->staged, "*", &paths);
  for (size_t i = 0; i < paths.count; i++) {
    fk_guide_add(&search->injector->guide, paths.items[i]);
  }
}

uint64_t fk_inject(fk_search *search, uint64_t turn_ms) {
  fk_injector *self = search->injector;
  uint64_t began_ms = fk_now_ms();
  self->new_inputs = search->target->result->new_inputs;
  add_inputs(search);
  uint64_t spent_ms = fk_now_ms() - began_ms;
  spent_ms += sweep(search, UINT32_MAX, turn_ms, "fuzzing");
  self->used_ms += spent_ms;
  self->caught_up = fk_guide_is_done(&self->guide);
  return spent_ms;
}

void fk_close_injection(fk_search *search, uint64_t last_ms) {
  fk_injector *self = search->injector;
  if (self == NULL) {
    return;
  }
  fk_runner *runner = &self->target->runner;
  fk_injected_result *result = &search->target->result->injected;
  FK_STRINGS(limits);
  if (last_ms > 0) {
    add_inputs(search);
    sweep(search, search->budget.unit == FK_BUDGET_EXECUTIONS ? FK_SEED_SWEEP_RUNS : UINT32_MAX,
          last_ms, "fuzzing");
  }
  result->kinds = fk_inject_name(runner->sweep.kinds);
  result->calls = self->guide.harmed_calls;
  result->contexts = self->guide.harmed_contexts;
  result->all_contexts = self->guide.contexts;
  result->edges = runner->sweep.page != NULL ? runner->sweep.page->error_edges : 0;
  fk_guide_limits(&self->guide, runner->sweep.kinds, &limits);
  for (size_t i = 0; i < limits.count && !search->closed; i++) {
    fk_note_limit(search->target, "%s", limits.items[i]);
  }
  fk_runner_stop(runner);
  fk_set_sweep(runner, 0, NULL, NULL);
  fk_guide_free(&self->guide);
  free(self);
  search->injector = NULL;
}
