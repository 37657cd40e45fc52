#include "workflows/triage/pending.h"
#include "output/console.h"
#include "run/signals.h"
#include "store/record.h"
#include "target/inputs.h"
#include "workflows/session/sanitizers.h"
#include "workflows/triage/race.h"
#include "workflows/triage/triage.h"

/* In a sweep, what is known does not count as a failure, so the hits tell of it. */
static uint64_t count_hits(const fk_target_result *result) {
  uint64_t hits = 0;
  for (size_t i = 0; i < result->finding_count; i++) {
    hits += result->findings[i].hits;
  }
  return hits;
}

static fk_input_status confirm_under(fk_session_target *under, const fk_bytes *input,
                                     const json_t *record) {
  const char *origin = fk_equal(fk_json_get_text(record, "origin"), "seed") ? "seed" : "fuzzing";
  uint64_t repeats = FK_MAX(fk_json_get_count(record, "repeats"), (uint64_t)FK_TRIES_FOR_A_RACE);
  uint64_t hits = count_hits(under->result);
  fk_finding *finding = NULL;
  if (!under->ready) {
    return FK_INPUT_NOT_RUN;
  }
  if (under->injects) {
    fk_set_sweep(&under->runner,
                 record != NULL ? fk_recorded_injection(record) : fk_injected_kinds(under),
                 fk_is_new_failure, under);
  }
  under->runner.repeats =
      under->sanitizer == FK_THREAD ? (unsigned)FK_MIN(repeats, (uint64_t)FK_MOST_REPEATS) : 0;
  fk_input_status status = fk_run_in_both_builds(under, input, FK_FRESH);
  under->runner.repeats = 0;
  if (status == FK_INPUT_FAILED) {
    fk_triage_last(under, under->last, input, NULL, origin, &finding);
  } else if (status == FK_INPUT_NOT_RUN) {
    fk_conclude_not_run(under, under->last);
  }
  return count_hits(under->result) > hits ? FK_INPUT_FAILED : status;
}

fk_input_status fk_confirm_input(fk_session_target *target, const fk_bytes *input,
                                 const json_t *record) {
  fk_sanitizer sanitizer = fk_sanitizer_named(fk_json_get_text(record, "sanitizer"));
  fk_session_target *recorded = fk_recorded_injection(record) != 0 ? fk_under_injection(target)
                                : record != NULL && sanitizer != FK_SANITIZERS
                                    ? fk_under(target, sanitizer)
                                    : NULL;
  fk_input_status status =
      recorded != NULL ? confirm_under(recorded, input, record) : FK_INPUT_PASSED;
  if (status != FK_INPUT_PASSED) {
    return status;
  }
  fk_session_target *all[FK_SANITIZERS + 1];
  size_t count = fk_under_each(target, all);
  if (fk_injected_kinds(target) != 0) {
    all[count++] = fk_under_injection(target);
  }
  for (size_t i = 0; i < count && status == FK_INPUT_PASSED; i++) {
    status = all[i] != recorded ? confirm_under(all[i], input, NULL) : status;
  }
  return status;
}

void fk_keep_passing_input(fk_session_target *target, const fk_bytes *input, const char *source) {
  FK_AUTO char *kept = fk_keep_input(target, &(fk_failure){0}, input);
  fk_warn(target, "%s left a failing input that now passes alone: %s", source,
          kept != NULL ? kept : "it could not be kept");
}

bool fk_check_pending(fk_session_target *target) {
  FK_STRINGS(paths);
  FK_BYTES(input);
  fk_pending_inputs(target, &paths);
  for (size_t i = 0; target == target->first && i < paths.count && fk_interrupts() == 0; i++) {
    if (!fk_input_read(paths.items[i], &input, FK_IGNORED)) {
      continue;
    }
    fk_say("%s: trying a failure that an earlier run left unsaved", target->name);
    json_auto_t *record = fk_pending_record(paths.items[i]);
    fk_input_status status = fk_confirm_input(target, &input, record);
    if (status == FK_INPUT_PASSED) {
      fk_keep_passing_input(target, &input, "an earlier run");
    }
    if (status != FK_INPUT_NOT_RUN) {
      fk_remove_pending(paths.items[i]);
    }
  }
  return fk_may_go_on(target);
}
