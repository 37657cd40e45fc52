#include "case/case.h"
#include "run/environment.h"
#include "target/inputs.h"

static fk_case_result run(fk_case *self, fk_target *harness, const char *symbolizer) {
  FK_RUNNER(runner);
  fk_runner_init(&runner, harness);
  runner.stacks.symbolizer = symbolizer;
  runner.stacks.symbolize = !self->quiet;
  runner.stack_kb = self->stack_kb;
  runner.repeats = harness != &self->target ? self->repeats : 1;
  bool passed = fk_run_file(&runner, self->path) == FK_INPUT_PASSED;
  if (passed) {
    fk_case_show_output(&runner.outcome);
  } else {
    fk_case_explain(self, harness, &runner.outcome);
  }
  return passed ? FK_CASE_PASSED : FK_CASE_FAILED;
}

static fk_case_result unproven(const fk_case *self, const char *why, const fk_strings *detail) {
  bool required = fk_equal(self->target.sanitized_replay, "ON") ||
                  (fk_in_ci() && !fk_equal(self->target.sanitized_replay, "OFF"));
  for (size_t i = 0; i < detail->count; i++) {
    fk_case_say("| %s", detail->items[i]);
  }
  fk_case_say("%s %s: %s without an instrumented build, and there is none: %s",
              required ? "FAIL" : "SKIP", self->test,
              self->path != NULL ? "it passes in the normal build, but that proves little"
                                 : "the seeds cannot run under sanitizers",
              why);
  if (required) {
    fk_case_say("The cause is the environment, not the code. To accept plain replay alone, "
                "configure with -DFUZZKEEP_SANITIZED_REPLAY=OFF.");
  }
  return required ? FK_CASE_FAILED : FK_CASE_SKIPPED;
}

typedef fk_case_result case_runner(fk_case *self, fk_target *harness, const char *symbolizer);

/* Whether the tree checks less than the one that found the regression. */
static bool may_have_missed(const fk_case *self, const fk_instrumented *tree, fk_error *why) {
  if (self->needs_clang && fk_equal(tree->flavor, "sanitizers") &&
      !fk_starts_with(tree->compiler, "Clang")) {
    fk_fail(why, "this regression is undefined behaviour that %s's sanitizer may miss, and %s",
            tree->compiler, tree->problem);
    return true;
  }
  if (self->needs_msan && fk_is_set(tree->valgrind)) {
    fk_fail(why,
            "MSan found this regression, and does not see what %s writes. Valgrind passes it, but "
            "may miss it. "
            "If you know that it is fixed, remove \"needs_msan\" from its record",
            tree->unseen);
    return true;
  }
  return false;
}

static fk_case_result run_in_tree(fk_case *self, const char *ready, case_runner *run_in) {
  FK_INSTRUMENTED(tree);
  FK_TARGET(harness);
  fk_error why;
  if (!fk_manifest_load(ready, fk_instrumented_fields, &tree, &why)) {
    fk_fail(&why,
            fk_equal(self->target.sanitized_replay, "OFF")
                ? "FUZZKEEP_SANITIZED_REPLAY is OFF for %s"
                : "the fixture %s/@build did not run",
            self->target.name);
  } else if (tree.build[0] == '\0') {
    fk_fail(&why, "%s", tree.problem);
  } else if (fk_target_load_instrumented(&self->target, &tree, &harness, &why)) {
    fk_case_result result = run_in(self, &harness, tree.symbolizer);
    if (result != FK_CASE_PASSED || !may_have_missed(self, &tree, &why)) {
      return result;
    }
  }
  return unproven(self, why.text, &tree.detail);
}

static fk_case_result run_instrumented(fk_case *self, case_runner *run_in) {
  fk_case_result worst = FK_CASE_PASSED;
  for (size_t i = 0; i < self->ready.count; i++) {
    fk_case_result result = run_in_tree(self, self->ready.items[i], run_in);
    worst = worst == FK_CASE_FAILED || result == FK_CASE_PASSED ? worst : result;
  }
  return worst;
}

fk_case_result fk_case_replay(fk_case *self) {
  fk_error error;
  if (self->path != NULL && !fk_input_read(self->path, &self->input, &error)) {
    fk_case_say("FAIL %s: %s", self->test, error.text);
    return FK_CASE_FAILED;
  }
  fk_case_result result = run(self, &self->target, "");
  return result == FK_CASE_PASSED ? run_instrumented(self, run) : result;
}

static fk_case_result run_all_seeds(fk_case *self, fk_target *harness, const char *symbolizer) {
  bool failed = run(self, harness, symbolizer) != FK_CASE_PASSED;
  if (failed) {
    fk_case_say("FAIL the empty input");
  }
  for (size_t i = 0; i < self->labels.count; i++) {
    fk_strings *arguments = &harness->engine_args;
    fk_strings_printf(arguments, FK_FLAG_CODE "%s", self->labels.items[i]);
    if (run(self, harness, symbolizer) != FK_CASE_PASSED) {
      fk_case_say("FAIL the FK_SEED %s", self->labels.items[i]);
      failed = true;
    }
    fk_string_free(&arguments->items[--arguments->count]);
  }
  return fk_case_batch(self, harness, symbolizer) != FK_CASE_PASSED || failed ? FK_CASE_FAILED
                                                                              : FK_CASE_PASSED;
}

fk_case_result fk_case_sanitized(fk_case *self) {
  return self->ready.count > 0 ? run_instrumented(self, run_all_seeds)
                               : run_all_seeds(self, &self->target, "");
}
