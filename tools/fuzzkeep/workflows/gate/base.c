#include "workflows/gate/base.h"
#include "workflows/session/sanitizers.h"
#include "workflows/session/select.h"

bool fk_prepare_target(fk_session_target *target, fk_error *why) {
  if (!target->ready && target->result->conclusion.verdict == FK_UNDECIDED) {
    fk_build_target(target);
    if (target->ready) {
      fk_runner_serve(&target->runner);
    }
  }
  return target->ready || fk_fail(why, "%s", target->result->conclusion.reason.text);
}

static fk_session_target *base_target(fk_base_build *self, const char *name, fk_error *why) {
  fk_session *session = &self->session;
  if (!self->tried) {
    self->tried = true;
    if (!fk_copy_check_out(self->copy, why) || !fk_copy_configure(self->copy, why)) {
      fk_conclude_obstacle(&session->result.conclusion, why->text);
    } else if (fk_copy_enter(self->copy, session)) {
      fk_select_every_target(session);
    }
  }
  if (session->result.conclusion.verdict != FK_UNDECIDED) {
    fk_fail(why, "the base cannot run it: %s", session->result.conclusion.reason.text);
    return NULL;
  }
  for (size_t i = 0; i < session->target_count; i++) {
    if (fk_equal(session->targets[i].name, name)) {
      if (fk_prepare_target(&session->targets[i], why)) {
        return &session->targets[i];
      }
      fk_fail(why, "the base cannot be built: %s", why->text);
      return NULL;
    }
  }
  fk_fail(why, "the base has no target %s", name);
  return NULL;
}

fk_input_status fk_run_on_base(fk_base_build *base, const char *name, const json_t *record,
                               const fk_bytes *input, fk_error *what) {
  fk_session_target *target = base_target(base, name, what);
  if (target == NULL) {
    return FK_INPUT_NOT_RUN;
  }
  fk_input_status status = fk_run_as_recorded(target, record, NULL, input);
  /* A harness that fails before it sees the input would fail on any. */
  if (status == FK_INPUT_NOT_RUN ||
      (status == FK_INPUT_FAILED && target->last->outcome.phase == FK_PHASE_START)) {
    fk_fail(what, "the base cannot run it: %s", target->last->outcome.description.text);
    return FK_INPUT_NOT_RUN;
  }
  fk_fail(what, "%s", status == FK_INPUT_FAILED ? target->last->outcome.failure.signature : "");
  return status;
}
