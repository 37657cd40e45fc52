#include "run/watchdog.h"
#include "run/signals.h"

void fk_watchdog_enter(fk_runner *runner, fk_phase phase, pid_t process) {
  runner->outcome.phase = phase;
  fk_meter_start(&runner->meter, process);
}

bool fk_over_memory_limit(const fk_runner *runner, uint64_t megabytes) {
  return runner->target->rss_limit_mb != 0 && megabytes > runner->target->rss_limit_mb;
}

/* A worker does not wait to be watched, so its clock starts again whenever its page has moved on.
 * Limits apply to the process that runs the inputs. */
static void follow_page(fk_runner *runner) {
  const fk_worker_page *page = runner->page;
  pid_t process = page->process;
  bool in_input = page->in_input != 0;
  uint64_t step = page->executions * 2 + !in_input;
  runner->outcome.phase = in_input             ? FK_PHASE_INPUT
                          : page->stopped != 0 ? FK_PHASE_EXIT
                          : step > 1           ? FK_PHASE_BETWEEN
                                               : FK_PHASE_START;
  if (process != 0 && process != runner->meter.process) {
    runner->meter.process = process;
    runner->meter.cpu_ms = UINT64_MAX;
  }
  if (step != runner->metered_step) {
    runner->metered_step = step;
    runner->meter.spent_ms = runner->meter.busy_ms = 0;
  }
}

static uint64_t time_limit_ms(const fk_runner *runner) {
  fk_phase phase = runner->outcome.phase;
  return phase == FK_PHASE_INPUT ? runner->timeout_ms
                                 : fk_startup_allowance_ms(runner->target) *
                                       (phase == FK_PHASE_START ? runner->startup_factor : 1);
}

fk_cause fk_watchdog_check(fk_runner *runner) {
  bool gone =
      fk_process_ended(&runner->process) || (runner->page != NULL && runner->page->ended != 0);
  fk_process_drain(&runner->process, &runner->outcome.output);
  if (!gone) {
    fk_meter_update(&runner->meter);
  }
  if (runner->page != NULL) {
    follow_page(runner);
  }
  return gone                                                 ? FK_CAUSE_DIED
         : fk_interrupts() > runner->interrupts               ? FK_CAUSE_INTERRUPT
         : fk_over_memory_limit(runner, runner->meter.rss_mb) ? FK_CAUSE_MEMORY
         : runner->meter.spent_ms > time_limit_ms(runner)     ? FK_CAUSE_TIME
                                                              : FK_CAUSE_NONE;
}

void fk_watchdog_kill(fk_runner *runner) {
  runner->outcome.wait_status = fk_process_finish(&runner->process, &runner->outcome.output);
  fk_runner_stop(runner);
}

static void describe(const fk_runner *runner, fk_outcome *outcome) {
  static const char *const when[] = {
      [FK_PHASE_START] = ("before any input ran (in the runtime, a static constructor, "
                          "LLVMFuzzerInitialize, or a main() of its own)"),
      [FK_PHASE_INPUT] = "instead of returning",
      [FK_PHASE_BETWEEN] = "between two inputs",
      [FK_PHASE_EXIT] = "after the input had returned"};
  FK_AUTO char *ending = fk_describe_status(outcome->wait_status);
  fk_error *text = &outcome->description;
  bool in_input = outcome->phase == FK_PHASE_INPUT;
  if (outcome->cause == FK_CAUSE_INTERRUPT) {
    fk_fail(text, "the run was interrupted");
  } else if (outcome->cause == FK_CAUSE_TIME && in_input) {
    fk_fail(text, "the input ran longer than TIMEOUT (%g s)", (double)runner->timeout_ms / 1000);
  } else if (outcome->cause == FK_CAUSE_TIME) {
    fk_fail(text, "the harness hung %s", when[outcome->phase]);
  } else if (outcome->cause == FK_CAUSE_MEMORY) {
    fk_fail(text, "the %s used more memory than RSS_LIMIT_MB (%lu)%s%s",
            in_input ? "input" : "harness", (unsigned long)runner->target->rss_limit_mb,
            in_input ? "" : " ", in_input ? "" : when[outcome->phase]);
  } else {
    fk_fail(text, "the harness ended with %s %s", ending, when[outcome->phase]);
  }
}

void fk_watchdog_conclude(fk_runner *runner, fk_cause cause) {
  runner->outcome.cause = cause;
  runner->outcome.fake_stack = runner->fake_stack;
  if (cause != FK_CAUSE_NONE && runner->outcome.description.text[0] == '\0') {
    describe(runner, &runner->outcome);
  }
  fk_outcome_classify(&runner->outcome, &runner->namer);
  if (runner->outcome.status == FK_INPUT_NOT_RUN && cause == FK_CAUSE_DIED &&
      fk_is_set(runner->target->sanitizer) && !fk_is_set(runner->target->valgrind)) {
    fk_fail(&runner->outcome.description,
            "%s. If the sanitizer `%s` cannot start here: " FK_START_REMEDY,
            runner->outcome.description.text, runner->target->sanitizer);
  }
}
