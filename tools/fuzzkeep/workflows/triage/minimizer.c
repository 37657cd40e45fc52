#include "workflows/triage/minimizer.h"
#include "run/protocol.h"
#include "run/signals.h"
#include "shrink/sequence.h"
#include "target/sequence.h"

enum {
  REDUCED_SEQUENCE = 256,      /* bytes; a longer one may still have inputs that it does not need */
  SLOWER_CANDIDATE_FACTOR = 10 /* a candidate that is so much slower than the bug is another */
};

static bool shows_bug(fk_minimizer *minimizer, const fk_bytes *input) {
  fk_input_status status = fk_run_input(&minimizer->runner, input, FK_FORKED);
  return status == FK_INPUT_FAILED &&
         fk_failure_same(&minimizer->runner.outcome.failure, minimizer->bug);
}

bool fk_minimizer_open(fk_minimizer *minimizer, fk_session *session, const fk_runner *model,
                       const fk_failure *bug, const fk_bytes *input, fk_budget budget) {
  *minimizer = (fk_minimizer){.session = session,
                              .target = *model->target,
                              .bug = bug,
                              .budget = budget,
                              .started_ms = fk_now_ms()};
  if (fk_failure_is(bug, FK_KIND_OOM) && bug->stack.functions.count == 0) {
    minimizer->target.rss_limit_mb += minimizer->target.rss_limit_mb / 4;
  }
  fk_runner *runner = &minimizer->runner;
  fk_runner_init_like(runner, &minimizer->target, model);
  runner->repeats = model->repeats;
  runner->stack_kb = fk_failure_is(bug, FK_KIND_STACK_OVERFLOW) ? fk_own_stack_kb() * 5 / 4 : 0;
  if ((model->traits & FK_TRAIT_PROPERTY) != 0 && !fk_is_sequence(input)) {
    fk_draw_log_open(&minimizer->draws, runner);
  }
  bool hangs = fk_failure_is(bug, FK_KIND_TIMEOUT);
  runner->timeout_ms = hangs ? fk_hang_threshold_ms(&minimizer->target) : runner->timeout_ms;
  runner->samples = hangs ? runner->samples : 0;

  bool shown = shows_bug(minimizer, input);
  if (!shown && !minimizer->runner.fresh_only) {
    minimizer->runner.fresh_only = true;
    shown = shows_bug(minimizer, input);
  }
  uint64_t took_ms = fk_now_ms() - minimizer->started_ms;
  runner->timeout_ms = FK_MIN(runner->timeout_ms, FK_MAX(took_ms * SLOWER_CANDIDATE_FACTOR,
                                                         fk_hang_threshold_ms(&minimizer->target)));
  runner->patience_ms =
      took_ms * SLOWER_CANDIDATE_FACTOR + fk_hang_threshold_ms(&minimizer->target);
  return shown;
}

fk_shrink_answer fk_minimizer_ask(void *context, const fk_bytes *candidate) {
  fk_minimizer *minimizer = context;
  if (fk_interrupts() > 0 || fk_budget_is_spent(minimizer->budget, minimizer->tries,
                                                fk_now_ms() - minimizer->started_ms)) {
    return FK_SHRINK_STOP;
  }
  minimizer->tries++;
  fk_session_progress(minimizer->session, "minimizing",
                      2 * fk_startup_allowance_ms(&minimizer->target));
  return shows_bug(minimizer, candidate) ? FK_SHRINK_ACCEPT : FK_SHRINK_REJECT;
}

static const fk_trace *last_draws(void *context) {
  return fk_draw_log_read(&((fk_minimizer *)context)->draws);
}

bool fk_minimize(fk_minimizer *minimizer, fk_bytes *input, fk_shrink_predicate ask) {
  if (fk_is_sequence(input)) {
    return (input->size < REDUCED_SEQUENCE || fk_shrink_calls(input, ask, minimizer)) &&
           fk_shrink_items(input, ask, minimizer);
  }
  return minimizer->draws.file.path[0] != '\0' ? fk_shrink_draws(input, ask, last_draws, minimizer)
                                               : fk_shrink(input, ask, minimizer);
}

void fk_minimizer_close(fk_minimizer *minimizer) {
  fk_runner_free(&minimizer->runner);
  fk_draw_log_close(&minimizer->draws);
}
