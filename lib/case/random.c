/* The case @random. The harness searches and shrinks; this picks the seed and says what to type. */
#include "case/case.h"
#include "run/environment.h"
#include "run/protocol.h"
#include "run/signals.h"
#include "support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {

  GIT_ALLOWANCE_MS = 5000
};

static bool choose_seed(uint32_t *seed, fk_error *error) {
  const char *text = getenv("FUZZ_SEED");
  text = text != NULL && text[0] != '\0' ? text : fk_in_ci() ? "1" : NULL;
  return fk_seed_parse(text, seed) ||
         fk_fail(error, "FUZZ_SEED is '%s'; it must be 1 to 4294967295, or random", text);
}

static void say_commit(const fk_target *target) {
  FK_STRINGS(words);
  fk_strings_add_many(&words, "git", "rev-parse", "HEAD", NULL);
  fk_launch launch = {.arguments = &words, .directory = target->source, .drop_errors = true};
  fk_process git = {0};
  fk_capture output = {{NULL, 0, 0}, 0};
  fk_error error;
  uint64_t deadline = fk_now_ms() + GIT_ALLOWANCE_MS;
  if (fk_process_start(&git, &launch, &error)) {
    while (!fk_process_ended(&git) && fk_now_ms() < deadline) {
      struct pollfd none[1];
      fk_wait(none, 0, 20);
    }
    if (fk_process_finish(&git, &output) == 0) {
      const char *commit = fk_bytes_text(&output.kept);
      fk_case_say("revision: %.*s", (int)strcspn(commit, "\n"), commit);
    }
  }
  fk_capture_free(&output);
}

static void say_commands(const fk_case *self, uint32_t seed, const char *saved) {
  FK_AUTO char *program = fk_format("%s/bin/fuzzkeep", self->target.build);
  FK_BYTES(rerun);
  FK_BYTES(keep);
  fk_text_ctest_command(&rerun, self->target.build, self->target.ctest_config, self->test);
  fk_case_say("rerun: FUZZ_SEED=%lu %s", (unsigned long)seed, rerun.data);
  if (access(saved, F_OK) == 0) {
    fk_text_shell_word(&keep, program);
    fk_bytes_printf(&keep, " import %s ", self->target.name);
    fk_text_shell_word(&keep, saved);
    fk_case_say("keep:  %s", keep.data);
  }
}

/* Shrinking runs with bare addresses for speed, so a stack worth reading takes one more run. */
static bool show_symbolized(const fk_case *self, const char *saved) {
  FK_RUNNER(runner);
  fk_runner_init(&runner, &self->target);
  bool died =
      fk_run_file(&runner, saved) == FK_INPUT_FAILED && runner.outcome.cause == FK_CAUSE_DIED;
  if (died) {
    fk_case_show_output(&runner.outcome);
  }
  return died;
}

static void show_report(const fk_case *self, const fk_outcome *outcome, uint32_t seed,
                        const char *saved) {
  static const char mark[] = "\n" FK_MARK_REPORT "\n";
  FK_BYTES(output);

  fk_capture_text(&outcome->output, FK_CAPTURE_TAIL, &output);
  size_t start = output.size;
  while (start > 0 && !fk_starts_with(output.data + start - 1, mark)) {
    start--;
  }
  if (start-- == 0) {
    fk_case_show_output(outcome);
    fk_case_say("FAIL %s: %s", self->test, outcome->description.text);
    fk_case_say("seed=%lu max_count=%lu count=0", (unsigned long)seed,
                (unsigned long)self->target.max_count);
    return;
  }
  bool has_stack = memmem(output.data, start, "    #0 0x", 9) != NULL && access(saved, F_OK) == 0;
  if (!has_stack || !show_symbolized(self, saved)) {
    fk_text_block(&fk_case_output, "| ", output.data, start);
  }
  start += strlen(mark);
  fk_bytes_printf(&fk_case_output, "%s %s: ", outcome->status == FK_INPUT_PASSED ? "PASS" : "FAIL",
                  self->test);
  fk_text_block(&fk_case_output, "", output.data + start, output.size - start);
}

fk_case_result fk_case_random(fk_case *self) {
  const fk_target *target = &self->target;
  uint32_t seed = 0;
  fk_error error;
  if (!choose_seed(&seed, &error)) {
    fk_case_say("FAIL %s: %s", self->test, error.text);
    return FK_CASE_FAILED;
  }
  FK_AUTO char *folder = fk_format("%s/_fuzzkeep/random", target->build);
  FK_AUTO char *saved = fk_format("%s/%s-%lu", folder, target->name, (unsigned long)seed);
  mkdir(folder, 0777);
  unlink(saved);

  FK_RUNNER(runner);

  fk_runner_init(&runner, target);
  runner.stacks = (fk_stacks){.raw = true, .symbolizer = ""};
  runner.timeout_ms = UINT64_MAX; /* the harness times each input itself */
  fk_strings_printf(&runner.flags, FK_FLAG_RANDOM "%lu", (unsigned long)seed);
  fk_strings_printf(&runner.flags, FK_FLAG_MAX_COUNT "%llu", (unsigned long long)target->max_count);
  fk_strings_printf(&runner.flags, FK_FLAG_TIMEOUT_MS "%llu",
                    (unsigned long long)target->timeout_ms);
  fk_strings_printf(&runner.flags, FK_FLAG_RSS_LIMIT_MB "%lu", (unsigned long)target->rss_limit_mb);
  fk_strings_printf(&runner.flags, FK_FLAG_SAVE "%s", saved);
  bool passed = fk_run_file(&runner, NULL) == FK_INPUT_PASSED;
  if (!passed && access(saved, F_OK) == 0) {
    self->path = saved;
    bool excused = fk_case_excuse(self, &(fk_runner){0}, NULL);
    self->path = NULL;
    if (excused) {
      return FK_CASE_PASSED;
    }
  }
  show_report(self, &runner.outcome, seed, saved);
  if (!passed) {
    say_commit(target);
    say_commands(self, seed, saved);
  }

  return passed ? FK_CASE_PASSED : FK_CASE_FAILED;
}
