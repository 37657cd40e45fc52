#include "case/case.h"
#include "target/inputs.h"

enum {
  EXPLAINED_FAILURES = 5 /* the rest get a line each, so that CTest cuts none of them off */
};

typedef struct batch {
  fk_case *owner;
  fk_runner runner;
  fk_strings failures;
  size_t seeds;
} batch;

static void note_if_innocent(batch *self, const char *path) {
  fk_error *description = &self->runner.outcome.description;
  FK_RUNNER(alone);
  fk_runner_init(&alone, self->runner.target);
  if (!self->runner.fresh_only && self->runner.outcome.phase != FK_PHASE_START &&
      fk_run_file(&alone, path) == FK_INPUT_PASSED) {
    fk_fail(description, "%s, but only after earlier seeds: the harness keeps state",
            description->text);
  }
}

/* Returns whether there is any use in going on. */
static bool run_seed(batch *self, const char *path) {
  const fk_outcome *outcome = &self->runner.outcome;
  fk_case *seed = self->owner;
  fk_error error;
  seed->path = self->runner.path = path;
  if (!fk_input_read(path, &seed->input, &error)) {
    fk_strings_add(&self->failures, error.text);
    return true;
  }
  if (fk_run_input(&self->runner, &seed->input, FK_SHARED) == FK_INPUT_PASSED) {
    return true;
  }
  note_if_innocent(self, path);
  if (self->failures.count < EXPLAINED_FAILURES) {
    fk_case_explain(seed, &seed->target, outcome);
  }
  fk_strings_printf(&self->failures, "%s: %s", path, outcome->description.text);
  return outcome->phase != FK_PHASE_START && outcome->cause != FK_CAUSE_INTERRUPT;
}

/* Returns whether it came to the last seed. */
static bool run_seeds(batch *self) {
  const fk_target *target = &self->owner->target;
  FK_STRINGS(tests);
  bool going = true;
  self->seeds = 0;
  fk_input_tests(target, &tests);
  for (size_t i = 0; going && i < tests.count; i++) {
    FK_AUTO char *path = fk_target_input_path(target, tests.items[i]);
    if (fk_regression_prefix(path) == NULL) {
      self->seeds++;
      going = run_seed(self, path);
    }
  }
  return going;
}

fk_case_result fk_case_batch(fk_case *self) {
  batch run = {.owner = self};
  fk_runner_init(&run.runner, &self->target);
  bool complete = run_seeds(&run);
  if (complete && run.failures.count == 0 && !fk_runner_exit(&run.runner)) {
    fk_case_show_output(&run.runner.outcome);
    run.runner.fresh_only = true; /* to find out which seeds are to blame */
    complete = run_seeds(&run);
    if (run.failures.count == 0) {
      fk_strings_add(&run.failures, "the process failed as it exited, after all seeds together");
    }
  }
  for (size_t i = 0; i < run.failures.count; i++) {
    fk_case_say("FAIL %s", run.failures.items[i]);
  }
  fk_case_say("%zu of %zu seeds failed%s", run.failures.count, run.seeds,
              complete ? "" : "; the rest were not run");
  fk_case_result result = run.failures.count == 0 ? FK_CASE_PASSED : FK_CASE_FAILED;
  fk_strings_free(&run.failures);

  fk_runner_free(&run.runner);
  return result;
}
