#include "workflows/triage/minimizer.h"
#include "run/protocol.h"
#include "run/signals.h"

#include <sys/resource.h>

enum {
  SHORTEST_HANG_MS = 100,
  SLOWER_CANDIDATE_FACTOR = 10 /* a candidate that is so much slower than the bug is another */
};

uint64_t fk_hang_threshold_ms(const fk_target *target) {
  return FK_MIN(target->timeout_ms, FK_MAX(target->timeout_ms / 40, (uint64_t)SHORTEST_HANG_MS));
}

static bool shows_bug(fk_minimizer *minimizer, const fk_bytes *input) {
  struct rlimit usual;
  getrlimit(RLIMIT_STACK, &usual);
  struct rlimit generous = {FK_MIN(usual.rlim_cur + usual.rlim_cur / 4, usual.rlim_max),
                            usual.rlim_max};
  bool overflows =
      fk_failure_is(minimizer->bug, FK_KIND_STACK_OVERFLOW) && usual.rlim_cur != RLIM_INFINITY;
  setrlimit(RLIMIT_STACK, overflows ? &generous : &usual); /* for a process that starts now */
  fk_execution execution = fk_execute(&minimizer->executor, input, minimizer->isolation);
  setrlimit(RLIMIT_STACK, &usual);
  return execution == FK_RAN_FAILED &&
         fk_failure_same(&minimizer->executor.failure, minimizer->bug);
}

bool fk_minimizer_open(fk_minimizer *minimizer, fk_session *session, const fk_executor *model,
                       const fk_failure *bug, const fk_bytes *input, fk_budget budget) {
  *minimizer = (fk_minimizer){.session = session,
                              .target = *model->runner.target,
                              .bug = bug,
                              .budget = budget,
                              .started_ms = fk_now_ms(),
                              .isolation = FK_FORKED};
  if (fk_failure_is(bug, FK_KIND_OOM) && bug->stack.functions.count == 0) {
    minimizer->target.rss_limit_mb += minimizer->target.rss_limit_mb / 4;
  }
  bool traced = (model->runner.traits & FK_TRAIT_PROPERTY) != 0;
  fk_executor_init(&minimizer->executor, &minimizer->target, model->symbolizer);
  fk_runner *runner = &minimizer->executor.runner;
  runner->stacks = model->runner.stacks;
  if (traced) {
    fk_executor_trace(&minimizer->executor);
  }
  bool hangs = fk_failure_is(bug, FK_KIND_TIMEOUT);
  runner->timeout_ms = hangs ? fk_hang_threshold_ms(&minimizer->target) : runner->timeout_ms;
  runner->samples = hangs ? runner->samples : 0;

  bool shown = shows_bug(minimizer, input);
  if (!shown && !minimizer->executor.fresh_only) {
    minimizer->executor.fresh_only = true;
    shown = shows_bug(minimizer, input);
  }
  uint64_t took_ms = fk_now_ms() - minimizer->started_ms;
  runner->timeout_ms = FK_MIN(runner->timeout_ms, FK_MAX(took_ms * SLOWER_CANDIDATE_FACTOR,
                                                         fk_hang_threshold_ms(&minimizer->target)));
  return shown;
}

fk_shrink_answer fk_minimizer_ask(void *context, const fk_bytes *candidate) {
  fk_minimizer *minimizer = context;
  uint64_t spent = minimizer->budget.unit == FK_BUDGET_EXECUTIONS
                       ? minimizer->tries
                       : fk_now_ms() - minimizer->started_ms;
  if (fk_interrupts() > 0 ||
      (minimizer->budget.unit != FK_BUDGET_FOREVER && spent >= minimizer->budget.amount)) {
    return FK_SHRINK_STOP;
  }
  minimizer->tries++;
  fk_session_progress(minimizer->session, "minimizing",
                      2 * fk_startup_allowance_ms(&minimizer->target));
  return shows_bug(minimizer, candidate) ? FK_SHRINK_ACCEPT : FK_SHRINK_REJECT;
}

static const fk_trace *last_draws(void *context) {
  return fk_executor_draws(&((fk_minimizer *)context)->executor);
}

bool fk_minimize(fk_minimizer *minimizer, fk_bytes *input, fk_shrink_predicate ask) {
  return minimizer->executor.draw_log.path[0] != '\0'
             ? fk_shrink_draws(input, ask, last_draws, minimizer)
             : fk_shrink(input, ask, minimizer);
}

void fk_minimizer_close(fk_minimizer *minimizer) {
  fk_executor_free(&minimizer->executor);
}
