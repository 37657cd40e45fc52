#include "case/case.h"
#include "run/signals.h"
#include "target/inputs.h"

enum {
  EXPLAINED_FAILURES = 5, /* the rest get a line each, so that CTest cuts none of them off */
  FIRST_CALLS_MS = 300000
};

typedef struct batch {
  fk_case *owner;
  const fk_instrumented *tree;
  fk_runner runner;
  fk_strings seeds; /* paths; "" once it has failed */
  fk_strings failures;
} batch;

/* Returns whether the failure is only the fork's. */
static bool examine_alone(batch *self, const char *path, fk_mode mode) {
  fk_error *description = &self->runner.outcome.description;
  FK_RUNNER(alone);
  fk_runner_init_like(&alone, self->runner.target, &self->runner);
  alone.stacks.symbolize = false;
  if (self->runner.fresh_only || self->runner.outcome.phase == FK_PHASE_START ||
      fk_run_file(&alone, path) != FK_INPUT_PASSED) {
    return false;
  }
  if (mode == FK_SHARED) {
    fk_fail(description, "%s, but only after earlier seeds: the harness keeps state",
            description->text);
  }
  return fk_runner_blame_fork(&self->runner, &self->owner->input);
}

/* Returns whether there is any use in going on. */
static bool run_seed(batch *self, char *path, fk_mode mode) {
  const fk_outcome *outcome = &self->runner.outcome;
  fk_case *seed = self->owner;
  fk_error error;
  seed->path = self->runner.path = path;
  if (!fk_input_read(path, &seed->input, &error)) {
    fk_strings_add(&self->failures, error.text);
    path[0] = '\0';
    return true;
  }
  if (fk_run_input(&self->runner, &seed->input, mode) == FK_INPUT_PASSED ||
      examine_alone(self, path, mode)) {
    return true;
  }
  if (outcome->phase != FK_PHASE_START && fk_case_excuse(seed, &self->runner, self->tree)) {
    path[0] = '\0';
    return true;
  }
  if (self->failures.count < EXPLAINED_FAILURES) {
    fk_case_explain(seed, self->runner.target, outcome);
  }
  fk_strings_printf(&self->failures, "%s: %s", path, outcome->description.text);
  path[0] = '\0';
  return outcome->phase != FK_PHASE_START && outcome->cause != FK_CAUSE_INTERRUPT;
}

/* Returns whether it came to the last seed. */
static bool run_seeds(batch *self, fk_mode mode) {
  uint64_t began_ms = fk_now_ms();
  for (size_t i = 0; i < self->seeds.count; i++) {
    if (mode == FK_FORKED && fk_now_ms() - began_ms > FIRST_CALLS_MS) {
      fk_case_say("limit: only %zu seeds have also run as the first input of a process, which took "
                  "5 minutes",
                  i);
      break;
    }
    if (self->seeds.items[i][0] != '\0' && !run_seed(self, self->seeds.items[i], mode)) {
      return false;
    }
  }
  return true;
}

static bool run_exit(batch *self) {
  if (self->failures.count > 0 || fk_runner_exit(&self->runner)) {
    return true;
  }
  fk_case_show_output(&self->runner.outcome);

  self->runner.fresh_only = true; /* to find out which seeds are to blame */
  bool complete = run_seeds(self, FK_FRESH);
  if (self->failures.count == 0) {
    fk_strings_add(&self->failures, "the process failed as it exited, after all seeds together");
  }
  return complete;
}

static bool run_on_fake_stack(batch *self) {
  fk_runner_use_fake_stack(&self->runner, true);
  return (self->runner.traits & FK_TRAIT_ASAN) == 0 || run_seeds(self, FK_SHARED);
}

fk_case_result fk_case_batch(fk_case *self, const fk_target *harness, const fk_instrumented *tree) {
  batch run = {.owner = self, .tree = tree};
  FK_STRINGS(tests);
  fk_case_init_runner(self, &run.runner, harness, tree);
  fk_input_tests(&self->target, &tests);
  for (size_t i = 0; i < tests.count; i++) {
    FK_AUTO char *path = fk_target_input_path(&self->target, tests.items[i]);
    if (fk_regression_prefix(path) == NULL) {
      fk_strings_add(&run.seeds, path);
    }
  }
  bool complete =
      run_seeds(&run, FK_SHARED) && run_exit(&run) &&
      (run.runner.fresh_only || (run_seeds(&run, FK_FORKED) && run_on_fake_stack(&run)));
  for (size_t i = 0; i < run.failures.count; i++) {
    fk_case_say("FAIL %s", run.failures.items[i]);
  }
  fk_case_say("%zu of %zu seeds failed%s", run.failures.count, run.seeds.count,
              complete ? "" : "; the rest were not run");
  fk_case_result result = run.failures.count == 0 ? FK_CASE_PASSED : FK_CASE_FAILED;
  self->path = NULL;
  fk_bytes_free(&self->input);
  fk_strings_free(&run.seeds);
  fk_strings_free(&run.failures);
  fk_runner_free(&run.runner);
  return result;
}
