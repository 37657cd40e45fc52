#include "case/case.h"
#include "run/protocol.h"
#include "target/inputs.h"

#include <string.h>

enum {
  EXPLAINED_FAILURES = 5 /* the rest get a line each, so that CTest cuts none of them off */
};

typedef struct batch {
  fk_case *owner;
  fk_runner runner;
  fk_trial trial;
  fk_strings failures;
  size_t seeds;
  bool alone; /* each seed gets a process of its own */
} batch;

static void record_failure(batch *self, const fk_case *seed) {
  if (self->failures.count < EXPLAINED_FAILURES) {
    fk_case_explain(seed, &self->owner->target, &self->trial);
  }
  fk_strings_printf(&self->failures, "%s: %s", seed->path, self->trial.description.text);
}

static void note_if_innocent(batch *self, const char *path) {
  fk_trial alone;
  memset(&alone, 0, sizeof alone);
  if (self->trial.outcome != FK_OUTCOME_PASSED) {
    fk_runner_replay(&self->runner, path, &alone);
    if (alone.outcome == FK_OUTCOME_PASSED) {
      fk_fail(&self->trial.description, "%s, but only after earlier seeds: the harness keeps state",
              self->trial.description.text);
    }
  }
  fk_trial_free(&alone);
}

/* Returns whether there is any use in going on. */
static bool run_seed(batch *self, const char *path) {
  fk_case *seed = self->owner;
  fk_error error;
  seed->path = path;
  if (!fk_input_read(path, &seed->input, &error)) {
    fk_strings_add(&self->failures, error.text);
    return true;
  }
  if (fk_runner_serve(&self->runner, &self->trial)) {
    if (self->alone || (self->runner.traits & FK_TRAIT_THREADS) != 0) {
      fk_runner_replay(&self->runner, path, &self->trial);
    } else {
      fk_runner_request(&self->runner, &seed->input, FK_REQUEST_KEEP, &self->trial);
      note_if_innocent(self, path);
    }
  }
  if (self->trial.outcome != FK_OUTCOME_PASSED) {
    record_failure(self, seed);
  }
  return self->trial.outcome != FK_OUTCOME_NOT_STARTED &&
         self->trial.outcome != FK_OUTCOME_INTERRUPTED;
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
  batch run;
  memset(&run, 0, sizeof run);
  run.owner = self;
  fk_runner_init(&run.runner, &self->target);
  bool complete = run_seeds(&run);
  if (complete && run.failures.count == 0 && !fk_runner_exit(&run.runner, &run.trial)) {
    fk_case_show_output(&run.trial);
    run.alone = true; /* to find out which seeds are to blame */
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
  fk_trial_free(&run.trial);
  fk_runner_free(&run.runner);
  return result;
}
