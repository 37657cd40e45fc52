#include "engines/executor.h"
#include "run/protocol.h"
#include "support/read.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  TIMEOUT_SAMPLES = 16
};

void fk_executor_init(fk_executor *executor, const fk_target *target, fk_symbolizer *symbolizer) {
  *executor = (fk_executor){.symbolizer = symbolizer};
  fk_runner_init(&executor->runner, target);
  executor->runner.stacks = (fk_stacks){.raw = true, .symbolizer = symbolizer->path};
  executor->runner.samples = TIMEOUT_SAMPLES;
}

void fk_executor_free(fk_executor *executor) {
  fk_runner_free(&executor->runner);
  fk_trial_free(&executor->trial);
  fk_failure_free(&executor->failure);
  fk_trace_free(&executor->draws);
  if (executor->draw_log.path[0] != '\0') {
    close(executor->draw_log.fd);
  }
}

void fk_executor_trace(fk_executor *executor) {
  executor->draw_log = fk_memory_file_open(&(fk_bytes){0});
  fk_strings_printf(&executor->runner.flags, FK_FLAG_TRACE "%s", executor->draw_log.path);
}

const fk_trace *fk_executor_draws(fk_executor *executor) {
  FK_BYTES(log);
  fk_error error; /* a log that is too long still holds the first draws */
  fk_read_file(executor->draw_log.path, FK_MAX_TRACE_SIZE, &log, &error);
  fk_trace_read(&executor->draws, log.data, log.size);
  return &executor->draws;
}

/* The part of the stack that stayed the same while the input ran holds the loop. */
static void find_loop(fk_symbolizer *symbolizer, const fk_report *report, fk_stack *stack) {
  for (size_t i = 0; i < report->sample_count; i++) {
    fk_stack sample = {0};
    fk_symbolize(symbolizer, &report->samples[i], stack->functions.count == 0 ? stack : &sample);
    if (sample.functions.count > 0) {
      fk_stack_keep_common(stack, &sample);
    }
    fk_stack_free(&sample);
  }
}

static const char *kind_of_ending(const fk_trial *trial) {
  if (trial->outcome == FK_OUTCOME_TIMED_OUT || trial->outcome == FK_OUTCOME_OUT_OF_MEMORY) {
    return trial->outcome == FK_OUTCOME_TIMED_OUT ? FK_KIND_TIMEOUT : FK_KIND_OOM;
  }
  if (trial->outcome == FK_OUTCOME_DIED_AT_EXIT) {
    return "failure-at-exit";
  }
  if (!WIFSIGNALED(trial->status)) {
    return "exit";
  }
  return WTERMSIG(trial->status) == SIGABRT   ? "abort"
         : WTERMSIG(trial->status) == SIGSEGV ? "segv"
                                              : "signal";
}

bool fk_classify(fk_symbolizer *symbolizer, const fk_trial *trial, fk_failure *failure) {
  fk_report report;
  fk_stack stack = {0};
  fk_report_parse(&report, trial->output.kept.data, trial->output.kept.size);
  bool reported = report.kind[0] != '\0';
  const char *kind = reported ? report.kind : kind_of_ending(trial);
  if (reported) {
    fk_symbolize(symbolizer, &report.stack, &stack);
  } else {
    find_loop(symbolizer, &report, &stack);
  }
  if (fk_equal(kind, "abort") && report.abort_kind[0] != '\0') {
    fk_failure_set(failure, report.abort_kind, report.abort_text, report.abort_text, &stack);
  } else {
    fk_failure_set(failure, kind, report.text, reported ? report.message : trial->description.text,
                   &stack);
  }
  fk_report_free(&report);
  return reported;
}

/* Starts the fork server and adapts to what the harness says of itself. */
static bool serve(fk_executor *executor) {
  fk_runner *runner = &executor->runner;
  if (!fk_runner_serve(runner, &executor->trial)) {
    return false;
  }
  executor->fresh_only = (runner->traits & FK_TRAIT_THREADS) != 0;
  if ((runner->traits & FK_TRAIT_SUPPRESSIONS) != 0 && !runner->stacks.symbolize) {
    runner->stacks.symbolize = true;
    fk_runner_stop(runner);
  }
  return true;
}

bool fk_executor_start(fk_executor *executor) {
  bool started = serve(executor);
  if (!started) {
    fk_classify(executor->symbolizer, &executor->trial, &executor->failure);
  }
  return started;
}

static void run(fk_executor *executor, const fk_bytes *input, fk_isolation isolation) {
  if (isolation != FK_FRESH && !executor->fresh_only && !serve(executor)) {
    return;
  }
  if (isolation == FK_FRESH || executor->fresh_only) {
    fk_memory_file file = fk_memory_file_open(input);
    fk_runner_replay(&executor->runner, executor->path != NULL ? executor->path : file.path,
                     &executor->trial);
    close(file.fd);
  } else {
    fk_runner_request(&executor->runner, input, isolation == FK_SHARED ? FK_REQUEST_KEEP : 0,
                      &executor->trial);
  }
}

fk_execution fk_execute(fk_executor *executor, const fk_bytes *input, fk_isolation isolation) {
  if (isolation == FK_FORKED && executor->fork_is_used) {
    fk_runner_stop(&executor->runner);
  }
  run(executor, input, isolation);
  fk_outcome outcome = executor->trial.outcome;
  if (isolation != FK_FRESH) {
    executor->fork_is_used = isolation == FK_SHARED && outcome == FK_OUTCOME_PASSED;
  }
  fk_failure_free(&executor->failure);
  if (outcome == FK_OUTCOME_PASSED || outcome == FK_OUTCOME_INTERRUPTED) {
    return outcome == FK_OUTCOME_PASSED ? FK_RAN_WELL : FK_NOT_RUN;
  }
  fk_classify(executor->symbolizer, &executor->trial, &executor->failure);
  /* A failure before the input is the user's only if it is in their code. */
  bool blameless =
      outcome == FK_OUTCOME_NOT_STARTED && executor->failure.stack.functions.count == 0;
  if (fk_failure_is(&executor->failure, FK_KIND_RUNTIME)) {
    fk_fail(&executor->trial.description, "the sanitizer runtime failed: %s",
            executor->failure.message);
    blameless = true;
  }
  return blameless ? FK_NOT_RUN : FK_RAN_FAILED;
}
