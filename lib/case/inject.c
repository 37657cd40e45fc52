#include "case/case.h"
#include "run/guide.h"
#include "run/signals.h"

typedef struct sweeper {
  fk_case *owner;
  const fk_instrumented *tree;
} sweeper;

static bool is_unexcused(void *context, fk_runner *runner) {
  const sweeper *self = context;
  return !fk_case_is_accepted(self->owner, runner, self->tree) &&
         !fk_case_knows(self->owner, runner, self->tree);
}

static void init_sweeping(sweeper *self, fk_runner *runner, const fk_target *harness) {
  fk_case_init_runner(self->owner, runner, harness, self->tree);
  fk_set_sweep(runner, self->owner->inject, is_unexcused, self);
}

fk_case_result fk_case_sweep(fk_case *self, fk_target *harness, const fk_instrumented *tree) {
  sweeper judge = {self, tree};
  FK_RUNNER(runner);
  init_sweeping(&judge, &runner, harness);
  if (fk_run_input(&runner, &self->input, FK_FRESH) == FK_INPUT_PASSED) {
    if (runner.sweep.gap != NULL) {
      fk_strings_printf(&self->excuses, "SKIP %s: it is not shown to be fixed, because %s",
                        self->test, runner.sweep.gap);
    }
    fk_case_say("It passes in %llu runs, each with another call made to fail.",
                (unsigned long long)runner.sweep.runs - 1);
    return FK_CASE_PASSED;
  }
  fk_case_explain(self, harness, &runner.outcome);
  if (self->accepted.count > 0) {
    fk_case_say("  That is another failure than the accepted one. To save it, run: fuzzkeep run %s",
                self->target.name);
  }
  return FK_CASE_FAILED;
}

/* With `runs` of the case's left. */
static bool follow(sweeper *self, const fk_target *harness, fk_guide *guide, uint64_t runs,
                   uint64_t end_ms) {
  fk_case *seed = self->owner;
  FK_RUNNER(runner);
  init_sweeping(self, &runner, harness);
  if (fk_guide_run(guide, &runner, runs, end_ms) == FK_INPUT_PASSED) {
    return true;
  }
  seed->path = guide->path[0] != '\0' ? guide->path : NULL;
  fk_bytes_set(&seed->input, guide->input.data, guide->input.size);
  fk_case_explain(seed, harness, &runner.outcome);
  fk_case_say("  To save it as a regression, run: fuzzkeep run %s", seed->target.name);
  seed->path = NULL;
  return false;
}

/* The files share half of the runs if there are seeds in code, which need a harness each. */
fk_case_result fk_case_sweep_seeds(fk_case *self, fk_target *harness, const fk_instrumented *tree) {
  sweeper judge = {self, tree};
  size_t labels = self->labels.count;
  uint64_t end_ms = fk_now_ms() + FK_SEED_SWEEP_MS;
  fk_guide all = {0};
  FK_STRINGS(limits);
  fk_guide_add_seeds(&all, &self->target);
  bool passed = follow(&judge, harness, &all, FK_SEED_SWEEP_RUNS / (labels > 0 ? 2U : 1U), end_ms);
  for (size_t i = 0; passed && i < labels; i++) {
    fk_strings *arguments = &harness->engine_args;
    fk_guide one = {0};
    fk_guide_add(&one, "");
    fk_strings_printf(arguments, FK_FLAG_CODE "%s", self->labels.items[i]);
    passed = follow(&judge, harness, &one, FK_SEED_SWEEP_RUNS / 2 / labels + 2, end_ms);
    if (!passed) {
      fk_case_say("FAIL the FK_SEED %s", self->labels.items[i]);
    } else if (!fk_guide_is_done(&one)) {
      fk_strings_printf(&limits, "INJECT did not make each call fail in the FK_SEED %s",
                        self->labels.items[i]);
    }
    all.kinds |= one.kinds;
    all.harmed_calls += one.harmed_calls;
    fk_string_free(&arguments->items[--arguments->count]);
    fk_guide_free(&one);
  }
  fk_guide_limits(&all, self->inject, &limits);
  for (size_t i = 0; passed && i < limits.count; i++) {
    fk_case_say("limit: %s", limits.items[i]);
  }
  fk_case_say("%llu calls were made to fail", (unsigned long long)all.harmed_calls);
  if (all.harmed_calls == 0) {
    fk_strings_printf(&self->excuses, "SKIP %s: no seed reaches a call that can be made to fail",
                      self->test);
  }
  fk_guide_free(&all);
  return passed ? FK_CASE_PASSED : FK_CASE_FAILED;
}
