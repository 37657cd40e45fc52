#include "workflows/fuzz/fast.h"
#include "workflows/session/sanitizers.h"
#include "workflows/session/select.h"

enum {
  HISTORY_MS = 20000
};

/* Sets `last` to the runner that failed. */
static bool fails_after(fk_session_target *target, const fk_bytes *history) {
  target->last = &target->runner;
  target->runner.patience_ms = HISTORY_MS;
  fk_session_progress(target->session, "confirming",
                      2 * HISTORY_MS + 4 * fk_startup_allowance_ms(&target->instrumented));
  bool failed = fk_run_input(&target->runner, history, FK_FRESH) == FK_INPUT_FAILED;
  target->runner.patience_ms = 0;
  return failed;
}

static bool explains(fk_session_target *target, const fk_failing_input *failing,
                     const fk_bytes *history, fk_triage_result *result, fk_finding **finding) {
  bool alone =
      target->ready && fk_run_in_both_builds(target, failing->input, FK_FORKED) == FK_INPUT_FAILED;
  if (!alone && !(target->ready && fails_after(target, history))) {
    return false;
  }
  *result = fk_triage_last(target, target->last, failing->input, alone ? NULL : history,
                           failing->origin, finding);
  return true;
}

fk_triage_result fk_triage_fast(fk_session_target *target, const fk_failing_input *failing,
                                fk_finding **finding) {
  fk_triage_result result = FK_TRIAGE_NEW;
  bool has_threads = (fk_listed_sanitizers(target) >> FK_THREAD & 1) != 0;
  FK_BYTES(history);
  failing->history(failing->context, &history);
  if (explains(target, failing, &history, &result, finding) ||
      (!fk_was_not_reproducible(target, failing->seen) &&
       (explains(fk_under(target, FK_MEMORY), failing, &history, &result, finding) ||
        (has_threads &&
         explains(fk_under(target, FK_THREAD), failing, &history, &result, finding))))) {
    return result;
  }
  fk_failing_input alone = *failing;
  alone.history = NULL;
  alone.advice =
      "It failed in the fast build, which has -O2 and no sanitizers, and in no checked one. Look "
      "for uninitialized values, other undefined behaviour, and state that inputs leave behind.";
  return fk_triage(target, &alone, finding);
}
