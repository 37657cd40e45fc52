#include "case/case.h"
#include "run/environment.h"
#include "run/protocol.h"
#include "support/text.h"
#include "target/inputs.h"

enum {
  SAMPLES_OF_A_LOOP = 16
};

static bool is_regression(const fk_case *self) {
  return fk_regression_prefix(self->test) != NULL && !fk_contains(self->test, "/@code/");
}

static bool is_accepted_regression(const fk_case *self) {
  return is_regression(self) && self->accepted.count > 0;
}

void fk_case_init_runner(const fk_case *self, fk_runner *runner, const fk_target *harness,
                         const fk_instrumented *tree) {
  fk_runner_init(runner, harness);
  runner->stacks.symbolizer = tree != NULL ? tree->symbolizer : "";
  runner->stacks.symbolize = !self->quiet;
  bool compares = self->accepted.count + self->known.count > 0;
  runner->stacks.named = runner->namer.printed = compares || self->inject != 0;
  runner->samples = compares ? SAMPLES_OF_A_LOOP : runner->samples;
  runner->stack_kb = self->stack_kb;
  runner->repeats = tree != NULL ? self->repeats : 1;
}

static void say_command(const fk_case *self, const char *advice, const char *more) {
  FK_AUTO char *program = fk_format("%s/bin/fuzzkeep", self->target.build);
  FK_STRINGS(words);
  FK_BYTES(command);
  fk_strings_add_many(&words, program, "accept", self->test, NULL);
  fk_text_command(&command, &words);
  fk_case_say("  %s: %s %s", advice, command.data, more);
}

/* An input with an accepted failure counts as passed here, and leaves an excuse. */
static fk_case_result run(fk_case *self, fk_target *harness, const fk_instrumented *tree) {
  FK_RUNNER(runner);
  if (tree != NULL && self->inject != 0) {
    return fk_case_sweep(self, harness, tree);
  }
  fk_case_init_runner(self, &runner, harness, tree);
  if (fk_run_file(&runner, self->path) == FK_INPUT_PASSED) {
    fk_case_show_output(&runner.outcome);
  } else if (!fk_case_excuse(self, &runner, tree)) {
    fk_case_explain(self, harness, &runner.outcome);
    if (is_accepted_regression(self) && runner.outcome.status == FK_INPUT_FAILED) {
      say_command(self,
                  "It fails in another way than the one that was accepted. To accept this too",
                  "--reason <text>");
    }
    return FK_CASE_FAILED;
  }
  return FK_CASE_PASSED;
}

static fk_case_result unproven(const fk_case *self, const char *why, const fk_strings *detail) {
  bool required = fk_equal(self->target.sanitized_replay, "ON") ||
                  (fk_in_ci() && !fk_equal(self->target.sanitized_replay, "OFF"));
  for (size_t i = 0; i < detail->count; i++) {
    fk_case_say("| %s", detail->items[i]);
  }
  fk_case_say("%s %s: %s without an instrumented build, and there is none: %s",
              required ? "FAIL" : "SKIP", self->test,
              is_accepted_regression(self) ? "its failure is accepted, which cannot be checked"
              : self->path != NULL         ? "it passes in the normal build, but that proves little"
                                           : "the seeds cannot run under sanitizers",
              why);
  if (required) {
    fk_case_say("The cause is the environment, not the code. To accept plain replay alone, "
                "configure with -DFUZZKEEP_SANITIZED_REPLAY=OFF.");
  }
  return required ? FK_CASE_FAILED : FK_CASE_SKIPPED;
}

typedef fk_case_result case_runner(fk_case *self, fk_target *harness, const fk_instrumented *tree);

/* Whether the tree checks less than the one that found the regression. */
static bool may_have_missed(const fk_case *self, const fk_instrumented *tree, fk_error *why) {
  if (self->needs_clang && fk_ends_with(tree->flavor, "sanitizers") &&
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
    fk_case_result result = run_in(self, &harness, &tree);
    if (result != FK_CASE_PASSED || self->excuses.count > 0 ||
        !may_have_missed(self, &tree, &why)) {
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

static fk_case_result find_excuse(fk_case *self, fk_target *harness, const fk_instrumented *tree) {
  FK_RUNNER(runner);
  const char *label = fk_strings_value(&self->target.engine_args, FK_FLAG_CODE);
  if (label != NULL) {
    fk_strings_printf(&harness->engine_args, FK_FLAG_CODE "%s", label);
  }
  fk_case_init_runner(self, &runner, harness, tree);
  fk_run_file(&runner, self->path);
  return fk_case_is_accepted(self, &runner, tree) ? FK_CASE_PASSED : FK_CASE_FAILED;
}

bool fk_case_excuse(fk_case *self, const fk_runner *runner, const fk_instrumented *tree) {
  size_t said = fk_case_output.size;
  bool excused = fk_case_is_accepted(self, runner, tree);
  for (size_t i = 0; !excused && tree == NULL && self->accepted.count > 0 && i < self->ready.count;
       i++) {
    excused = run_in_tree(self, self->ready.items[i], find_excuse) == FK_CASE_PASSED;
  }
  if (fk_case_output.size > said) {
    fk_bytes_erase(&fk_case_output, said, fk_case_output.size - said);
  }
  return excused;
}

/* Sanitizers come first, since they tell how it fails. */
static fk_case_result replay_accepted(fk_case *self) {
  fk_case_result result = run_instrumented(self, run);
  if (result == FK_CASE_PASSED && self->excuses.count == 0) {
    result = run(self, &self->target, NULL);
  }
  if (result == FK_CASE_PASSED && self->excuses.count == 0) {
    fk_case_say("FAIL %s: it is fixed, but still accepted", self->test);
    say_command(self, "To make it guard the fix", "--undo");
    return FK_CASE_FAILED;
  }
  return result;
}

fk_case_result fk_case_replay(fk_case *self) {
  fk_error error;
  if (self->path != NULL && !fk_input_read(self->path, &self->input, &error)) {
    fk_case_say("FAIL %s: %s", self->test, error.text);
    return FK_CASE_FAILED;
  }
  if (is_accepted_regression(self)) {
    return replay_accepted(self);
  }
  fk_case_result result = run(self, &self->target, NULL);
  return result == FK_CASE_PASSED && is_regression(self) ? run_instrumented(self, run) : result;
}

static fk_case_result run_all_seeds(fk_case *self, fk_target *harness,
                                    const fk_instrumented *tree) {
  bool failed = run(self, harness, tree) != FK_CASE_PASSED;
  if (failed) {
    fk_case_say("FAIL the empty input");
  }
  for (size_t i = 0; i < self->labels.count; i++) {
    fk_strings *arguments = &harness->engine_args;
    fk_strings_printf(arguments, FK_FLAG_CODE "%s", self->labels.items[i]);
    if (run(self, harness, tree) != FK_CASE_PASSED) {
      fk_case_say("FAIL the FK_SEED %s", self->labels.items[i]);
      failed = true;
    }
    fk_string_free(&arguments->items[--arguments->count]);
  }
  return fk_case_batch(self, harness, tree) != FK_CASE_PASSED || failed ? FK_CASE_FAILED
                                                                        : FK_CASE_PASSED;
}

fk_case_result fk_case_inject(fk_case *self) {
  return run_instrumented(self, fk_case_sweep_seeds);
}

fk_case_result fk_case_sanitized(fk_case *self) {
  return self->ready.count > 0 ? run_instrumented(self, run_all_seeds)
                               : run_all_seeds(self, &self->target, NULL);
}
