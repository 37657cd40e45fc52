#include "workflows/triage/replay.h"
#include "output/console.h"
#include "run/signals.h"
#include "store/corpus.h"
#include "support/text.h"
#include "target/inputs.h"
#include "target/sequence.h"
#include "workflows/session/dictionary.h"
#include "workflows/session/property.h"
#include "workflows/session/sanitizers.h"
#include "workflows/triage/pending.h"
#include "workflows/triage/triage.h"

#include <string.h>

/* An input that is a CTest case. */
typedef struct known_input {
  const char *test;
  const char *path; /* NULL for the empty input and for a seed in code */
  fk_bytes bytes;
} known_input;

/* The seeds in files that have passed, by the names of their cases. */
typedef struct seed_log {
  fk_strings tests;
  size_t shared_from; /* the ones from here on have run in the forks that are now in use */
} seed_log;

static bool stage(fk_session_target *target, const fk_bytes *input) {
  fk_error error;
  for (fk_item item = {0}; fk_sequence_next(input, &item);) {
    FK_AUTO char *path = fk_format("%s/%07zu", target->staged, target->staged_count++);
    target->longest_seed = FK_MAX(target->longest_seed, item.input.size);
    if (item.input.size > 0 && fk_is_folder(target->staged) &&
        !fk_append_file(path, &item.input, &error)) {
      return fk_conclude_obstacle(&target->result->conclusion, error.text);
    }
  }
  return true;
}

static fk_input_status replay(fk_session_target *target, const known_input *input, fk_mode mode) {

  fk_input_status status = mode == FK_FRESH ? fk_run_saved(target, input->path, &input->bytes)
                                            : fk_run_in_both_builds(target, &input->bytes, mode);
  if (status == FK_INPUT_FAILED && mode != FK_FRESH &&
      fk_runner_blame_fork(target->last, &input->bytes)) {
    target->runner.fresh_only = target->normal_runner.fresh_only = true;
    status = fk_run_in_both_builds(target, &input->bytes, mode);
  }
  if (status == FK_INPUT_NOT_RUN) {
    fk_conclude_not_run(target, target->last);
  }
  return status;
}

static fk_finding *add_case(fk_session_target *target, fk_finding_state state,
                            const known_input *input, const fk_runner *runner) {
  fk_finding *finding = fk_add_finding(target, state, &runner->outcome.failure, &input->bytes,
                                       &runner->outcome.output);
  finding->sanitizer = fk_sanitizer_names[fk_sanitizer_named(runner->target->sanitizer)];
  finding->file = input->path != NULL ? fk_copy(input->path)
                                      : fk_keep_input(target, &finding->failure, &input->bytes);
  fk_finding_set_test(target, finding, input->test);
  return finding;
}

static void add_red_case(fk_session_target *target, fk_finding_state state,
                         const known_input *input, const fk_runner *runner) {
  fk_finding *finding = add_case(target, state, input, runner);
  if (fk_failure_is(&finding->failure, FK_KIND_STALE) && !fk_is_property(target)) {
    finding->advice = fk_format("To replace it with an input for this harness, run: fuzzkeep "
                                "retire %s --reason wrong-assertion --replace-with <file>",
                                input->test);
  } else if (fk_failure_is(&finding->failure, FK_KIND_STALE)) {
    finding->advice =
        fk_format("To carry its recorded values over, run: fuzzkeep migrate %s", target->name);
  }
  fk_announce_finding(target, finding);
}

static bool is_red(const fk_target_result *result, const char *path) {
  for (size_t i = 0; i < result->finding_count; i++) {
    if (result->findings[i].file != NULL && fk_equal(result->findings[i].file, path)) {
      return true;
    }
  }
  return false;
}

/* Makes a finding of a regression whose content is not what its name says. */
static bool is_damaged(fk_session_target *target, const known_input *input) {
  const char *named = fk_named_hash(input->path);
  fk_sha1 sha1;
  if (named == NULL ||
      !fk_sha1_of_bytes(target->session->project.cmake, &input->bytes, &sha1, FK_IGNORED) ||
      fk_starts_with(named, sha1.hex)) {
    return false;
  }
  FK_RUNNER(none);
  fk_runner_init(&none, &target->normal);
  fk_failure_set(
      &none.outcome.failure, "damaged", "",
      "its content no longer matches the hash in its name. Restore it from version control; if "
      "it is in Git LFS, run: git lfs pull",
      &(fk_stack){0});
  add_red_case(target, FK_FINDING_KNOWN, input, &none);
  return true;
}

static void take_failing_regression(fk_session_target *target, const known_input *input) {
  json_auto_t *record = fk_record_load(target->normal.corpus, input->path, FK_IGNORED);
  const fk_failure *failure = &target->last->outcome.failure;
  if (fk_record_accepts(record, failure)) {
    add_case(target, FK_FINDING_ACCEPTED, input, target->last)->reason =
        fk_copy(fk_accepted_reason(record));
    target->result->excused++;
    if (failure->stack.functions.count == 0) {
      fk_note_limit(target, "an accepted %s has no stack, so another could not be told from it",
                    failure->kind);
    }
  } else {
    add_red_case(target, FK_FINDING_KNOWN, input, target->last);
    if (fk_accepted_reason(record) != NULL) {
      fk_say("  It fails in another way than the one that was accepted.");
    }
  }
  target->result->findings[target->result->finding_count - 1].repeats =
      (unsigned)fk_json_get_count(record, "repeats");
}

/* An acceptance that outlives its bug would excuse the bug's return. */
static void take_passing_regression(fk_session_target *target, const known_input *input) {
  if (fk_note_regression(target, FK_FINDING_FIXED, input->test)->reason != NULL) {
    FK_BYTES(word);
    fk_text_shell_word(&word, input->test);
    FK_AUTO char *text =
        fk_format("%s is fixed, but still accepted; run: fuzzkeep accept %s --undo",
                  fk_base_name(input->path), word.data);
    fk_conclude(&target->result->conclusion, FK_FAIL, "%s", text);
    fk_say("%s: %s", target->name, text);
  }
}

/* It runs once, under its own sanitizer. To the others, one that passes is a seed. */
static bool check_regression(fk_session_target *target, const known_input *input) {
  if (target != target->first) {
    return is_red(target->result, input->path) || stage(target, &input->bytes);
  }
  target->result->checked++;
  if (is_damaged(target, input)) {
    return true;
  }
  fk_input_status status = replay(target, input, FK_FRESH);
  if (status == FK_INPUT_FAILED) {
    take_failing_regression(target, input);
  } else if (status == FK_INPUT_PASSED) {
    take_passing_regression(target, input);
  }
  return status == FK_INPUT_PASSED ? stage(target, &input->bytes) : status == FK_INPUT_FAILED;
}

static void add_shared_seeds(const fk_session_target *target, const seed_log *log,
                             fk_bytes *history) {
  FK_BYTES(input);
  for (size_t i = log->shared_from; i < log->tests.count; i++) {
    FK_AUTO char *path = fk_target_input_path(&target->normal, log->tests.items[i]);
    bool read = fk_input_read(path, &input, FK_IGNORED);
    for (fk_item item = {0}; read && fk_sequence_next(&input, &item);) {
      fk_sequence_add(history, &item.input, item.times);
    }
  }
}

/* `log` is NULL if the seed ran in a process of its own. */
static bool take_failing_seed(fk_session_target *target, const known_input *input, seed_log *log) {
  /* If its own case is red there is nothing to save. Otherwise ctest would stay green. */
  FK_RUNNER(alone);
  FK_BYTES(history);
  fk_finding *finding = NULL;
  fk_runner_init_symbolized(&alone, &target->normal, &target->session->symbolizer);
  if (log != NULL) {
    add_shared_seeds(target, log, &history);
    log->shared_from = log->tests.count;
    fk_runner_stop(&target->runner);
    fk_runner_stop(&target->normal_runner);
  }
  finding = fk_known_finding(target, &target->last->outcome.failure);
  FK_AUTO char *file = finding == NULL ? NULL
                       : input->path != NULL
                           ? fk_copy(input->path)
                           : fk_keep_input(target, &finding->failure, &input->bytes);
  if (file != NULL) {
    fk_strings_add_once(&finding->more_inputs, file);
  }
  if (finding != NULL && finding->state == FK_FINDING_ACCEPTED) {
    finding->hits++;
    target->result->excused += target == target->first;
    return true;
  }
  if (!target->in_place && fk_run_input(&alone, &input->bytes, FK_FRESH) != FK_INPUT_PASSED &&
      fk_interrupts() == 0) {
    add_red_case(target, FK_FINDING_SEED, input, target->last);
    return fk_may_go_on(target);
  }
  fk_say("%s: the seed %s fails %s", target->name,
         input->path != NULL ? fk_shown_path(input->path) : strchr(input->test, '@'),
         target->last == &target->runner ? "under sanitizers" : "after other seeds");
  bool has_history = history.size > 0 && fk_sequence_add(&history, &input->bytes, 1);
  if (fk_triage_last(target, target->last, &input->bytes, has_history ? &history : NULL, "seed",
                     &finding) == FK_TRIAGE_NEW) {
    FK_AUTO char *advice = finding->advice;
    finding->advice = fk_format("%s%sIt comes from the seed %s.", advice != NULL ? advice : "",
                                advice != NULL ? " " : "", input->test);
  }
  return fk_may_go_on(target);
}

/* Seeds in files share a process, as in @batch, and have a `log`. */
static bool check_seed(fk_session_target *target, const known_input *input, seed_log *log) {
  target->result->checked += target == target->first;
  fk_input_status status = replay(target, input, log != NULL ? FK_SHARED : FK_FORKED);
  if (status == FK_INPUT_PASSED && log != NULL) {
    fk_strings_add(&log->tests, input->test);
  }
  return status == FK_INPUT_FAILED ? take_failing_seed(target, input, log)
                                   : status == FK_INPUT_PASSED && stage(target, &input->bytes);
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
      going = fk_may_go_on(target);
    } else {
      going = check_seed(target, &input, NULL);
    }
    fk_bytes_free(&input.bytes);
  }
  return going;
}

/* Checks the seeds, or without a `log` the regressions. */
static bool check_cases(fk_session_target *target, seed_log *log, uint64_t allowance_ms) {
  bool regressions = log == NULL;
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
      going = regressions ? check_regression(target, &input) : check_seed(target, &input, log);
    }
    spent_ms += findings == target->result->finding_count ? fk_now_ms() - began_ms : 0;
    fk_bytes_free(&input.bytes);
  }
  return going;
}

/* Replay ends at a regression's own failure, but with other calls made to fail it may have more. */
static bool look_behind_regressions(fk_session_target *target) {
  fk_session_target *injected = target->injected;
  FK_BYTES(input);
  for (size_t i = 0, count = target->result->finding_count; injected != NULL && i < count; i++) {
    fk_finding *finding = &target->result->findings[i];
    fk_input_status status =
        finding->failure.injection.kind != 0 ? FK_INPUT_FAILED : FK_INPUT_PASSED;
    fk_bytes_set(&input, finding->input.data, finding->input.size);
    fk_set_sweep(&injected->runner, finding->failure.injection.kind, fk_is_new_failure, injected);
    while (status == FK_INPUT_FAILED && fk_may_go_on(target)) {
      status = fk_run_input(&injected->runner, &input, FK_FORKED);
      if (status == FK_INPUT_FAILED && fk_triage_last(injected, &injected->runner, &input, NULL,
                                                      "seed", &finding) != FK_TRIAGE_NEW) {
        break;
      }
    }
    if (status == FK_INPUT_NOT_RUN) {
      return fk_conclude_not_run(target, &injected->runner);
    }
  }
  return true;
}

bool fk_check_regressions(fk_session_target *target) {
  /* The fork server tells how this harness must be run, so it starts first. */
  fk_symbolizer_warm_up(&target->session->symbolizer, target->instrumented.image);
  if (!fk_runner_serve(&target->runner) &&
      target->runner.outcome.failure.stack.functions.count == 0) {
    return fk_conclude_not_run(target, &target->runner);
  }
  return check_cases(target, NULL, UINT64_MAX);
}

/* Runs each seed that has passed once more, in a process of its own. */
static bool check_alone(fk_session_target *target, const seed_log *log, fk_mode mode,
                        uint64_t allowance_ms) {
  uint64_t began_ms = fk_now_ms();
  bool going = true;
  for (size_t i = 0; going && i < log->tests.count; i++) {
    FK_AUTO char *path = fk_target_input_path(&target->normal, log->tests.items[i]);
    known_input input = {log->tests.items[i], path, {0}};
    if (fk_now_ms() - began_ms > allowance_ms) {
      fk_note_limit(target,
                    "only %zu of %zu seeds were also run as the first input of a process; a larger "
                    "budget runs more",
                    i, log->tests.count);
      break;
    }
    fk_show_progress("%s: checking seed %zu of %zu alone", target->name, i + 1, log->tests.count);
    fk_input_status status = fk_input_read(path, &input.bytes, FK_IGNORED)
                                 ? replay(target, &input, mode)
                                 : FK_INPUT_PASSED;
    going = status == FK_INPUT_FAILED ? take_failing_seed(target, &input, NULL)
                                      : status == FK_INPUT_PASSED;
    fk_bytes_free(&input.bytes);
  }
  return going;
}

/* A destructor fails, and only a process for each seed can tell whether one alone is to blame. */
static bool take_failing_exit(fk_session_target *target, fk_runner *runner, const seed_log *log,
                              uint64_t allowance_ms) {
  FK_AUTO char *empty_test = fk_format("%s/@empty", target->name);
  known_input empty = {empty_test, NULL, {0}};
  FK_BYTES(history);
  FK_BYTES(last);
  fk_finding *finding = NULL;
  fk_outcome outcome = runner->outcome;
  size_t findings = target->result->finding_count;
  runner->outcome = (fk_outcome){0};
  bool going = replay(target, &empty, FK_FRESH) == FK_INPUT_FAILED
                   ? take_failing_seed(target, &empty, NULL)
                   : check_alone(target, log, FK_FRESH, allowance_ms);
  fk_outcome_free(&runner->outcome);
  runner->outcome = outcome;
  if (going && outcome.status == FK_INPUT_NOT_RUN) {
    return fk_conclude_not_run(target, runner);
  }
  if (going && target->result->finding_count == findings) {
    add_shared_seeds(target, log, &history);
    fk_item item = fk_sequence_last(&history);
    fk_bytes_set(&last, item.input.data, item.input.size);
    fk_triage_last(target, runner, &last, history.size > 0 ? &history : NULL, "seed", &finding);
  }
  return going && fk_may_go_on(target);
}

/* They count as ENGINE_ARGS. Leaks are for ctest to check too, which cannot hear of that flag. */
static void adopt_added_flags(fk_session_target *target) {
  const fk_strings *flags = &target->runner.added_flags;
  for (size_t i = 0; i < flags->count; i++) {
    if (!fk_starts_with(flags->items[i], "-detect_leaks=")) {
      fk_strings_add(&target->normal.engine_args, flags->items[i]);
    }
  }
}

static bool check_seeds(fk_session_target *target, seed_log *log, uint64_t allowance_ms) {
  FK_AUTO char *empty_test = fk_format("%s/@empty", target->name);
  known_input empty = {empty_test, NULL, {0}};
  if (!check_seed(target, &empty, NULL) || !check_code_seeds(target) ||
      !check_cases(target, log, allowance_ms)) {
    return false;
  }
  adopt_added_flags(target);
  if (!fk_write_dictionary(target)) {
    return false;
  }
  fk_runner *runners[] = {&target->runner, &target->normal_runner};
  for (size_t i = 0; i < FK_COUNT(runners); i++) {
    if (!fk_runner_exit(runners[i])) {
      return take_failing_exit(target, runners[i], log, allowance_ms);
    }
  }
  /* The first has run alone already. */
  return log->tests.count < 2 || target->runner.fresh_only ||
         check_alone(target, log, FK_FORKED, allowance_ms / 2);
}

bool fk_check_inputs(fk_session_target *target, uint64_t allowance_ms) {
  seed_log log = {0};
  bool going = fk_check_regressions(target) && look_behind_regressions(target) &&
               fk_check_pending(target) && check_seeds(target, &log, allowance_ms);
  fk_weakening_options(&target->normal, &target->runner.in_source, &target->result->checks_off);
  fk_strings_free(&log.tests);
  return going;
}
