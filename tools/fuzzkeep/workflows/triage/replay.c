#include "workflows/triage/replay.h"
#include "output/console.h"
#include "run/signals.h"
#include "target/inputs.h"
#include "workflows/session/dictionary.h"
#include "workflows/session/property.h"
#include "workflows/triage/triage.h"

#include <string.h>
#include <unistd.h>

enum {
  SHOWN_OUTPUT = 2000
};

/* An input that is a CTest case. */
typedef struct known_input {
  const char *test;
  const char *path; /* NULL for the empty input and for a seed in code */
  fk_bytes bytes;
} known_input;

bool fk_conclude_not_run(fk_session_target *target, const fk_runner *runner) {
  fk_error reason;
  if (fk_interrupts() == 0) {
    fk_say_quoted(&runner->outcome.output.kept, SHOWN_OUTPUT);
  }
  fk_fail(&reason, "in the %s build, %s",
          runner == &target->normal_runner ? "normal" : "instrumented",
          runner->outcome.description.text);
  return fk_conclude_obstacle(&target->result->conclusion, reason.text);
}

static bool stage(fk_session_target *target, const fk_bytes *input) {
  const char *folder = target->staged;
  FK_AUTO char *path = fk_format("%s/%07zu", folder, target->staged_count++);
  fk_error error;
  target->longest_seed = FK_MAX(target->longest_seed, input->size);
  if (input->size > 0 && fk_is_folder(folder) && !fk_append_file(path, input, &error)) {
    return fk_conclude_obstacle(&target->result->conclusion, error.text);
  }
  return true;
}

static fk_input_status replay(fk_session_target *target, const known_input *input, fk_mode mode) {
  target->result->checked++;
  fk_input_status status = mode == FK_FRESH ? fk_run_saved(target, input->path, &input->bytes)
                                            : fk_run_in_both_builds(target, &input->bytes, mode);
  if (status == FK_INPUT_NOT_RUN) {
    fk_conclude_not_run(target, target->last);
  }
  return status;
}

static void add_red_case(fk_session_target *target, fk_finding_state state,
                         const known_input *input, const fk_runner *runner) {
  fk_finding *finding = fk_add_finding(target, state, &runner->outcome.failure, &input->bytes,
                                       &runner->outcome.output);
  finding->file = input->path != NULL ? fk_copy(input->path)
                                      : fk_keep_input(target, &finding->failure, &input->bytes);
  fk_finding_set_test(target, finding, input->test);
  if (fk_failure_is(&finding->failure, FK_KIND_STALE)) {
    finding->advice =
        fk_format("To carry its recorded values over, run: fuzzkeep migrate %s", target->name);
  }
  fk_announce_finding(target, finding);
}

static bool check_regression(fk_session_target *target, const known_input *input) {
  fk_input_status status = replay(target, input, FK_FRESH);
  if (status == FK_INPUT_FAILED) {
    add_red_case(target, FK_FINDING_KNOWN, input, target->last);
  }
  return status == FK_INPUT_PASSED ? stage(target, &input->bytes) : status == FK_INPUT_FAILED;
}

static bool may_go_on(const fk_session_target *target) {
  return target->result->finding_count == 0 || target->session->settings.keep_going;
}

static bool check_seed(fk_session_target *target, const known_input *input) {
  fk_finding *finding = NULL;
  fk_input_status status = replay(target, input, FK_SHARED);
  if (status != FK_INPUT_FAILED) {
    return status == FK_INPUT_PASSED && stage(target, &input->bytes);
  }
  /* If its own case is red there is nothing to save. Otherwise ctest would stay green. */
  FK_RUNNER(alone);
  fk_runner_init_symbolized(&alone, &target->normal, &target->session->symbolizer);
  if (!target->in_place && fk_run_input(&alone, &input->bytes, FK_FRESH) != FK_INPUT_PASSED &&
      fk_interrupts() == 0) {
    add_red_case(target, FK_FINDING_SEED, input, target->last);
  } else {
    fk_say("%s: the seed %s fails under sanitizers", target->name,
           input->path != NULL ? fk_shown_path(input->path) : strchr(input->test, '@'));
    if (fk_triage_last(target, target->last, &input->bytes, "seed", &finding) == FK_TRIAGE_NEW) {
      FK_AUTO char *advice = finding->advice;
      finding->advice = fk_format("%s%sIt comes from the seed %s.", advice != NULL ? advice : "",
                                  advice != NULL ? " " : "", input->test);
    }
  }
  return may_go_on(target);
}

static bool check_code_seeds(fk_session_target *target) {
  FK_STRINGS(labels);
  bool going = true;
  fk_code_seeds(target, &labels);
  for (size_t i = 0; going && i < labels.count; i++) {
    FK_AUTO char *test = fk_format("%s/@code/%s", target->name, labels.items[i]);
    known_input input = {test, NULL, {0}};
    FK_RUNNER(runner);
    fk_input_status status = fk_run_code_seed(target, labels.items[i], &runner, &input.bytes);
    if (status == FK_INPUT_NOT_RUN) {
      going = fk_conclude_obstacle(&target->result->conclusion, runner.outcome.description.text);
    } else if (fk_failure_is(&runner.outcome.failure,
                             FK_KIND_MISUSE)) { /* it does not fit the draws */
      add_red_case(target, FK_FINDING_SEED, &input, &runner);
      going = may_go_on(target);
    } else {
      going = check_seed(target, &input);
    }
    fk_bytes_free(&input.bytes);
  }
  return going;
}

static bool check_cases(fk_session_target *target, bool regressions, uint64_t allowance_ms) {
  FK_STRINGS(tests);
  fk_conclusion *conclusion = &target->result->conclusion;
  uint64_t spent_ms = 0;
  bool going = true;
  fk_input_tests(&target->normal, &tests);
  for (size_t i = 0; going && i < tests.count; i++) {
    FK_AUTO char *path = fk_target_input_path(&target->normal, tests.items[i]);
    known_input input = {tests.items[i], path, {0}};
    size_t findings = target->result->finding_count;
    uint64_t began_ms = fk_now_ms();
    fk_error error;
    if ((fk_regression_prefix(path) != NULL) != regressions) {
      continue;
    }
    fk_show_progress("%s: checking input %zu of %zu", target->name, i + 1, tests.count);
    going = false;
    if (spent_ms > allowance_ms) {
      fk_conclude(conclusion, FK_INCONCLUSIVE,
                  "our watchdog ended the run: replaying the seeds took more than %s, so no "
                  "mutation ran; raise the budget, or remove slow seeds",
                  fk_duration_label(allowance_ms).text);
    } else if (!fk_input_read(path, &input.bytes, &error)) {
      fk_conclude(conclusion, FK_BLOCKED, "%s", error.text);
    } else {
      going = regressions ? check_regression(target, &input) : check_seed(target, &input);
    }
    spent_ms += findings == target->result->finding_count ? fk_now_ms() - began_ms : 0;
    fk_bytes_free(&input.bytes);
  }
  return going;
}

bool fk_check_regressions(fk_session_target *target) {
  /* The fork server tells how this harness must be run, so it starts first. */
  fk_symbolizer_warm_up(&target->session->symbolizer, target->instrumented.image);
  if (!fk_runner_serve(&target->runner) &&
      target->runner.outcome.failure.stack.functions.count == 0) {
    return fk_conclude_not_run(target, &target->runner);
  }
  return check_cases(target, true, UINT64_MAX);
}

static bool check_abandoned(fk_session_target *target) {
  FK_STRINGS(paths);
  FK_BYTES(input);
  fk_error error;
  fk_abandoned_inputs(target, &paths);
  for (size_t i = 0; i < paths.count && fk_interrupts() == 0; i++) {
    fk_finding *finding = NULL;
    fk_input_status status = fk_input_read(paths.items[i], &input, &error)
                                 ? fk_run_input(&target->runner, &input, FK_FRESH)
                                 : FK_INPUT_NOT_RUN;
    if (status == FK_INPUT_FAILED) {
      fk_say("%s: saving a failure that an earlier run left unsaved", target->name);
      fk_triage_last(target, &target->runner, &input, "fuzzing", &finding);
    } else if (status == FK_INPUT_PASSED) {
      FK_AUTO char *kept = fk_keep_input(target, &target->runner.outcome.failure, &input);
      fk_warn(target, "an earlier run left a failing input that now passes alone: %s",
              kept != NULL ? kept : paths.items[i]);
    }
    if (status != FK_INPUT_NOT_RUN) {
      unlink(paths.items[i]);
    }
  }
  return may_go_on(target);
}

static bool check_seeds(fk_session_target *target, uint64_t allowance_ms) {
  FK_AUTO char *empty_test = fk_format("%s/@empty", target->name);
  known_input empty = {empty_test, NULL, {0}};
  return check_seed(target, &empty) && check_code_seeds(target) &&
         check_cases(target, false, allowance_ms);
}

bool fk_check_inputs(fk_session_target *target, uint64_t allowance_ms) {

  if (!fk_check_regressions(target) || !check_abandoned(target) ||
      !check_seeds(target, allowance_ms)) {
    return false;
  }
  if (!fk_write_dictionary(target)) {
    return false;
  }
  if (fk_runner_exit(&target->runner) && fk_runner_exit(&target->normal_runner)) {
    return true;
  }
  /* Some seed makes a destructor fail, and only a process for each can tell which. */
  target->runner.fresh_only = target->normal_runner.fresh_only = true;
  return check_seeds(target, allowance_ms);
}
