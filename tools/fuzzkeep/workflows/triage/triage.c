#include "workflows/triage/triage.h"
#include "output/console.h"
#include "run/signals.h"
#include "target/sequence.h"
#include "workflows/triage/minimizer.h"
#include "workflows/triage/race.h"
#include "workflows/triage/save.h"
#include "workflows/triage/sequence.h"

#include <stdlib.h>

enum {
  REPEATS = 6,           /* a regression must fail this often in a row, */
  SEQUENCE_REPEATS = 30, /* or this often, since more calls also give chance more tries, */
  REPEAT_MS = 500,       /* or for this long */
  CONFIRM_RACE_MS = 15000,
  LONG_INPUT = 256
};

#define RAREST_RATE 0.002

/* One input on its way through triage. */
typedef struct triage {
  fk_session_target *target;
  const fk_failing_input *failing;
  fk_runner *runner;
  char *pending;
  fk_bytes original; /* the input, or the sequence that it needs */
  fk_bytes best;
  fk_failure failure; /* of `best`, in a fresh process */
  fk_capture output;
  bool cut_short;
  double rate; /* of `best`, if it is a race; otherwise 0 */
} triage;

static void note_progress(const triage *self) {
  fk_session_progress(self->target->session, "confirming",
                      4 * fk_startup_allowance_ms(self->runner->target));
}

static void adopt_last_execution(triage *self, const fk_bytes *input) {
  fk_failure_copy(&self->failure, &self->runner->outcome.failure);
  fk_runner_use_fake_stack(self->runner, self->runner->outcome.fake_stack);
  fk_bytes_set(&self->best, input->data, input->size);
  fk_capture_free(&self->output);
  self->output = self->runner->outcome.output;
  self->runner->outcome.output = (fk_capture){0};
}

/* A hang that is known need not be waited for to its end. */
static fk_finding *recognize_hang(triage *self) {
  fk_runner *runner = self->runner;
  if (!fk_has_found_a_hang(self->target) || !fk_failure_is(self->failing->seen, FK_KIND_TIMEOUT)) {
    return NULL;
  }
  runner->timeout_ms = fk_hang_threshold_ms(runner->target);
  fk_run_input(self->runner, self->failing->input, FK_FRESH);
  runner->timeout_ms = runner->target->timeout_ms;
  return fk_known_finding(self->target, &self->runner->outcome.failure);
}

static fk_input_status repeat(triage *self, const fk_bytes *input) {
  bool slow = fk_failure_is(&self->failure, FK_KIND_TIMEOUT);
  fk_mode mode = FK_FORKED;
  uint64_t deadline = fk_now_ms() + REPEAT_MS;
  int repeats = fk_is_sequence(input) ? SEQUENCE_REPEATS : REPEATS;
  for (int i = 0; !slow && i < repeats && fk_now_ms() < deadline; i++) {
    fk_input_status status = fk_run_input(self->runner, input, mode);
    if (status == FK_INPUT_PASSED && i == 0) { /* some failures show only when the process exits */
      mode = FK_FRESH;
    } else if (status != FK_INPUT_FAILED) {
      return status;
    }
  }
  return FK_INPUT_FAILED;
}

static fk_shrink_answer ask_and_show(void *context, const fk_bytes *candidate) {
  fk_minimizer *minimizer = context;
  fk_shrink_answer answer = fk_minimizer_ask(minimizer, candidate);
  if (answer == FK_SHRINK_ACCEPT) {
    fk_show_progress("%s: minimizing, %s of %s, now %zu bytes", minimizer->target.name,
                     fk_duration_label(fk_now_ms() - minimizer->started_ms).text,
                     fk_budget_label(minimizer->budget).text, candidate->size);
  }
  return answer;
}

static void minimize(triage *self) {
  fk_session *session = self->target->session;
  fk_budget budget = session->settings.minimize_time;
  fk_runner *runner = self->runner;
  if (fk_budget_is_spent(budget, 0, 0) || self->best.size == 0) {
    return;
  }
  FK_BYTES(smaller);
  fk_minimizer minimizer;
  fk_bytes_set(&smaller, self->best.data, self->best.size);
  fk_say("%s: found %s; minimizing %zu bytes", runner->target->name, self->failure.kind,
         smaller.size);
  runner->traits |= self->target->runner.traits & FK_TRAIT_PROPERTY;
  if (fk_minimizer_open(&minimizer, session, self->runner, &self->failure, &smaller, budget)) {
    self->cut_short = !fk_minimize(&minimizer, &smaller, ask_and_show);
  }
  fk_minimizer_close(&minimizer);
  if (fk_bytes_equal(&smaller, &self->best)) {
    return;
  }
  /* The minimizer is quicker than it is exact. A slow input must be well over the limit, or it
   * would pass on a faster machine. */
  note_progress(self);
  runner->repeats = self->rate > 0 ? fk_repeats_at(self->rate) : runner->repeats;
  runner->timeout_ms += fk_failure_is(&self->failure, FK_KIND_TIMEOUT) ? runner->timeout_ms / 2 : 0;
  bool confirmed = fk_run_input(self->runner, &smaller, FK_FRESH) == FK_INPUT_FAILED &&
                   fk_failure_same(&self->runner->outcome.failure, &self->failure);
  runner->timeout_ms = runner->target->timeout_ms;
  if (confirmed) {
    FK_AUTO char *message = self->failure.message; /* it names the real TIMEOUT */
    self->failure.message = NULL;
    adopt_last_execution(self, &smaller);
    if (fk_failure_is(&self->failure, FK_KIND_TIMEOUT)) {
      free(self->failure.message);
      self->failure.message = fk_copy(message);
    }
  }
}

/* A smaller input that races much less often would be a slower and weaker test. */
static void minimize_race(triage *self) {
  fk_session *session = self->target->session;
  self->runner->repeats = fk_tries_at(self->rate);
  minimize(self);
  if (!fk_bytes_equal(&self->best, &self->original)) {
    double rate = fk_measure_rate(session, self->runner, &self->best, &self->failure);
    if (rate < self->rate / 3) {
      fk_bytes_set(&self->best, self->original.data, self->original.size);
    } else {
      self->rate = rate;
    }
  }
  self->runner->repeats = fk_repeats_at(self->rate);
}

/* Whether `best` fails every time, and as a CTest case. If only the original does, it is `best`. */
static fk_input_status prove(triage *self, fk_error *error) {
  const fk_bytes *original = &self->original;
  for (;;) {
    note_progress(self);
    fk_input_status status = self->rate > 0 ? FK_INPUT_FAILED : repeat(self, &self->best);
    *error = self->runner->outcome.description;
    if (status == FK_INPUT_FAILED) {
      status = fk_run_as_case(self->target, &self->best, self->runner->repeats,
                              self->failure.injection.kind, error);
    }
    if (status != FK_INPUT_PASSED || fk_bytes_equal(&self->best, original)) {
      return status;
    }
    fk_bytes_set(&self->best, original->data, original->size);
  }
}

static fk_triage_result add_unrepeatable(triage *self, const char *advice, fk_finding **finding) {
  fk_target_result *result = self->target->result;
  const fk_failing_input *failing = self->failing;
  bool confirmed_once = self->failure.kind != NULL;
  const fk_failure *failure = confirmed_once ? &self->failure : failing->seen;
  for (size_t i = 0; i < result->finding_count; i++) {
    if (fk_failure_same(&result->findings[i].failure, failure)) {
      *finding = &result->findings[i];
      return FK_TRIAGE_AGAIN;
    }
  }
  *finding = fk_add_finding(self->target, FK_FINDING_NOT_REPRODUCIBLE, failure, failing->input,
                            confirmed_once ? &self->output : failing->output);
  (*finding)->file = fk_keep_input(self->target, failure, failing->input);
  (*finding)->advice = fk_format("No regression was saved, because it would pass. %s", advice);
  return FK_TRIAGE_NEW;
}

static fk_triage_result add_unconfirmed(triage *self, const char *why, fk_finding **finding) {
  const fk_failing_input *failing = self->failing;
  *finding = fk_add_finding(self->target, FK_FINDING_UNCONFIRMED, failing->seen, failing->input,
                            failing->output);
  (*finding)->file = fk_keep_input(self->target, failing->seen, failing->input);
  (*finding)->advice =
      fk_format("It is not saved as a regression yet: %s. The next run saves it.", why);
  return FK_TRIAGE_NEW;
}

static fk_triage_result add_regression(triage *self, fk_finding **finding) {
  const fk_failing_input *failing = self->failing;
  *finding =
      fk_add_finding(self->target, FK_FINDING_SAVED, &self->failure, &self->best, &self->output);
  (*finding)->original_size = self->original.size;
  (*finding)->repeats = self->runner->repeats;
  fk_save_finding(self->target, failing->origin, *finding);
  if (!fk_bytes_equal(&(*finding)->input, &self->original)) {
    FK_AUTO char *kept = fk_keep_input(self->target, &self->failure, &self->original);
    if (kept != NULL) {
      fk_strings_add(&(*finding)->more_inputs, kept);
    }
  }
  const char *advice = fk_fake_stack_advice(self->runner->fake_stack, &self->failure);
  if (advice != NULL && (*finding)->advice == NULL) {
    (*finding)->advice = fk_copy(advice);
  } else if (fk_failure_is_over_limit(&self->failure) && self->best.size > LONG_INPUT &&
             !fk_is_sequence(&self->best) && (*finding)->advice == NULL) {
    (*finding)->advice = fk_copy("If inputs this long need not work, rule them out with MAX_LEN, "
                                 "and retire this one with --reason wrong-assertion.");
  } else if (self->cut_short && (*finding)->advice == NULL) {
    (*finding)->advice = fk_copy("Minimizing was cut short, so a smaller input may exist.");
  }
  return FK_TRIAGE_NEW;
}

/* Returns the status of the sequence that the input needs, which becomes the original. */
static fk_input_status try_with_history(triage *self) {
  const fk_failing_input *failing = self->failing;
  if (fk_was_not_reproducible(self->target, failing->seen)) {
    return FK_INPUT_PASSED; /* it has been looked for */
  }
  /* Repeating an input that fails by chance would make a sequence of it, and blame the wrong cause.
   */
  uint64_t deadline = fk_now_ms() + REPEAT_MS;
  for (int i = 0; i < SEQUENCE_REPEATS && fk_now_ms() < deadline; i++) {
    if (fk_run_input(self->runner, failing->input, FK_FORKED) == FK_INPUT_FAILED) {
      return FK_INPUT_PASSED;
    }
  }
  FK_BYTES(history);
  FK_BYTES(found);
  failing->history(failing->context, &history);
  if (!fk_find_sequence(self->target, self->runner,
                        &(fk_past){&history, failing->calls, failing->seen, self->pending},
                        &found)) {
    return fk_interrupts() > 0 ? FK_INPUT_NOT_RUN : FK_INPUT_PASSED;
  }
  fk_bytes_set(&self->original, found.data, found.size);

  note_progress(self);
  return fk_run_input(self->runner, &found, FK_FRESH);
}

/* Under TSan, whatever fails may depend on the order of threads. */
static bool may_be_race(const triage *self, const fk_failure *failure) {
  return fk_equal(self->runner->target->sanitizer, fk_sanitizer_names[FK_THREAD]) &&
         !fk_failure_is_over_limit(failure);
}

static fk_input_status confirm(triage *self) {
  uint64_t deadline = fk_now_ms() + CONFIRM_RACE_MS;
  fk_input_status status = FK_INPUT_PASSED;
  do {
    note_progress(self);
    status = fk_run_input(self->runner, self->failing->input, FK_FRESH);
  } while (status == FK_INPUT_PASSED && may_be_race(self, self->failing->seen) &&
           fk_now_ms() < deadline);
  return status;
}

static fk_triage_result investigate(triage *self, fk_finding **finding) {
  const fk_failing_input *failing = self->failing;
  fk_error error;
  note_progress(self);
  if ((*finding = recognize_hang(self)) != NULL) {
    return FK_TRIAGE_AGAIN;
  }
  fk_input_status status = confirm(self);
  if (status == FK_INPUT_PASSED && failing->history != NULL) {
    status = try_with_history(self);
  }
  if (status == FK_INPUT_NOT_RUN) {
    return add_unconfirmed(self,
                           fk_interrupts() > 0 ? "the run was interrupted"
                                               : self->runner->outcome.description.text,
                           finding);
  }
  if (status == FK_INPUT_PASSED) {
    return failing->only_if_repeated
               ? FK_TRIAGE_VANISHED
               : add_unrepeatable(
                     self,
                     failing->advice != NULL ? failing->advice
                     : fk_failure_is(failing->seen, FK_KIND_TIMEOUT)
                         ? "The input was in time when it ran again. Look for global state and for "
                           "a wait that can "
                           "block, or raise TIMEOUT."
                         : "The failure depends on earlier inputs or on chance: make the "
                           "harness reset global state and free what it allocates.",
                     finding);
  }
  adopt_last_execution(self, &self->original);
  if ((*finding = fk_known_finding(self->target, &self->failure)) != NULL) {
    return FK_TRIAGE_AGAIN;
  }
  if (may_be_race(self, &self->failure)) { /* it has failed once more than the measurement knows */
    double rate = fk_measure_rate(self->target->session, self->runner, &self->best, &self->failure);
    self->rate = FK_MAX(rate, RAREST_RATE);
    minimize_race(self);
  } else {
    minimize(self);
  }
  status = prove(self, &error);
  if (status == FK_INPUT_PASSED) {
    bool off = fk_equal(self->target->normal.sanitized_replay, "OFF");
    return add_unrepeatable(self,
                            off ? "FUZZKEEP_SANITIZED_REPLAY is OFF, and the normal build does not "
                                  "show this failure; set it to AUTO."
                                : "The input fails only sometimes: look for global state, clocks, "
                                  "random numbers and threads.",
                            finding);
  }
  return status == FK_INPUT_NOT_RUN ? add_unconfirmed(self, error.text, finding)
                                    : add_regression(self, finding);
}

fk_triage_result fk_triage(fk_session_target *target, const fk_failing_input *failing,
                           fk_finding **finding) {
  *finding = fk_failure_is(failing->seen, FK_KIND_TIMEOUT)
                 ? NULL
                 : fk_known_finding(target, failing->seen);
  if (*finding != NULL) {
    (*finding)->hits++;
    return FK_TRIAGE_AGAIN;
  }
  triage self = {.target = target,
                 .failing = failing,
                 .runner = failing->plain ? &target->normal_runner : &target->runner,
                 .pending = fk_pending_path(target)};
  fk_write_pending(target, self.pending, failing->input);
  fk_bytes_set(&self.original, failing->input->data, failing->input->size);
  bool fake_stack = self.runner->fake_stack;
  self.runner->interrupts = 1;
  self.runner->repeats = 0;
  self.runner->sweep.only = failing->seen;
  fk_triage_result result = investigate(&self, finding);
  self.runner->sweep.only = NULL;
  self.runner->fake_stack = fake_stack;
  self.runner->interrupts = 0;
  self.runner->repeats = 0;
  fk_runner_stop(self.runner);

  fk_finding_state state = result == FK_TRIAGE_NEW ? (*finding)->state : FK_FINDING_SAVED;
  if (state != FK_FINDING_UNSAVED && state != FK_FINDING_UNCONFIRMED) {
    fk_remove_pending(self.pending);
  }
  if (result == FK_TRIAGE_NEW) {
    fk_announce_finding(target, *finding);
  } else if (result == FK_TRIAGE_AGAIN) {
    (*finding)->hits++;
  }
  free(self.pending);
  fk_bytes_free(&self.original);
  fk_bytes_free(&self.best);
  fk_failure_free(&self.failure);
  fk_capture_free(&self.output);
  return result;
}

static void copy_history(const void *history, fk_bytes *sequence) {
  fk_bytes_set(sequence, ((const fk_bytes *)history)->data, ((const fk_bytes *)history)->size);
}

fk_triage_result fk_triage_last(fk_session_target *target, fk_runner *runner, const fk_bytes *input,
                                const fk_bytes *history, const char *origin, fk_finding **finding) {
  fk_failure seen = runner->outcome.failure;
  fk_capture output = runner->outcome.output;
  runner->outcome.failure = (fk_failure){0};
  runner->outcome.output = (fk_capture){0};
  fk_failing_input failing = {.input = input,
                              .seen = &seen,
                              .output = &output,
                              .origin = origin,
                              .history = history != NULL ? copy_history : NULL,
                              .context = history,
                              .plain = runner == &target->normal_runner};
  if (history != NULL) {
    fk_sequence_count(history, &failing.calls, FK_IGNORED);
  }
  fk_triage_result result = fk_triage(target, &failing, finding);
  fk_failure_free(&seen);
  fk_capture_free(&output);
  return result;
}
