#include "case/case.h"
#include "target/inputs.h"

static fk_case_result run(const fk_case *self, const fk_target *harness, const char *symbolizer) {
  fk_runner runner;
  fk_runner_init(&runner, harness);
  runner.stacks.symbolizer = symbolizer;
  runner.stacks.symbolize = !self->quiet;
  bool passed = fk_run_file(&runner, self->path) == FK_INPUT_PASSED;
  if (passed) {
    fk_case_show_output(&runner.outcome);
  } else {
    fk_case_explain(self, harness, &runner.outcome);
  }
  fk_runner_free(&runner);
  return passed ? FK_CASE_PASSED : FK_CASE_FAILED;
}

static fk_case_result unproven(const fk_case *self, const char *why, const fk_strings *detail) {
  bool required = fk_equal(self->target.sanitized_replay, "ON") || fk_in_ci();
  for (size_t i = 0; i < detail->count; i++) {
    fk_case_say("| %s", detail->items[i]);
  }
  fk_case_say("%s %s: it passes in the normal build, but that proves little without an "
              "instrumented build, and there is none: %s",
              required ? "FAIL" : "SKIP", self->test, why);
  if (required) {
    fk_case_say("The cause is the environment, not the code. To accept plain replay alone, "
                "configure with -DFUZZKEEP_SANITIZED_REPLAY=OFF.");
  }
  return required ? FK_CASE_FAILED : FK_CASE_SKIPPED;
}

static fk_case_result run_in(const fk_case *self, const fk_instrumented *tree) {

  fk_target harness = {0};
  fk_error error;
  fk_case_result result = FK_CASE_FAILED;
  if (fk_target_load_instrumented(&self->target, tree->build, &harness, &error)) {
    result = run(self, &harness, tree->symbolizer);
  } else {
    result = unproven(self, error.text, &tree->detail);
  }
  fk_manifest_free(fk_target_fields, &harness);
  if (result == FK_CASE_PASSED && self->needs_clang && fk_equal(tree->flavor, "sanitizers") &&
      !fk_starts_with(tree->compiler, "Clang")) {
    fk_fail(&error, "this regression is undefined behaviour that %s's sanitizer may miss, and %s",
            tree->compiler, tree->problem);
    return unproven(self, error.text, &tree->detail);
  }
  return result;
}

static fk_case_result run_instrumented(const fk_case *self) {
  fk_instrumented tree = {0};
  fk_error error;
  fk_case_result result = FK_CASE_FAILED;
  if (!fk_manifest_load(self->ready, fk_instrumented_fields, &tree, &error)) {
    fk_fail(&error, "the fixture %s/@build did not run", self->target.name);
    result = unproven(self, error.text, &tree.detail);
  } else if (tree.build[0] == '\0') {
    result = unproven(self, tree.problem, &tree.detail);
  } else {
    result = run_in(self, &tree);
  }
  fk_manifest_free(fk_instrumented_fields, &tree);
  return result;
}

fk_case_result fk_case_replay(fk_case *self) {
  fk_error error;
  if (self->path != NULL && !fk_input_read(self->path, &self->input, &error)) {
    fk_case_say("FAIL %s: %s", self->test, error.text);
    return FK_CASE_FAILED;
  }
  fk_case_result result = run(self, &self->target, "");
  return result == FK_CASE_PASSED && self->ready != NULL ? run_instrumented(self) : result;
}
