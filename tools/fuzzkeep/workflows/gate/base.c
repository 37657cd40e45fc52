#include "workflows/gate/base.h"
#include "run/bug.h"
#include "run/quote.h"
#include "workflows/session/sanitizers.h"
#include "workflows/session/select.h"

static const char *name_of(const fk_base_build *self) {
  return self->checked_out ? "the commit" : "the base";
}

static fk_session_target *base_target(fk_base_build *self, const char *name, fk_error *why) {
  fk_session *session = &self->session;
  if (!self->tried) {
    self->tried = true;
    if ((!self->checked_out && !fk_copy_check_out(self->copy, why)) ||
        !fk_copy_configure(self->copy, why)) {
      fk_conclude_obstacle(&session->result.conclusion, why->text);
    } else if (fk_copy_enter(self->copy, session)) {
      fk_select_every_target(session);
    }
  }
  if (session->result.conclusion.verdict != FK_UNDECIDED) {
    fk_fail(why, "%s cannot run it: %s", name_of(self), session->result.conclusion.reason.text);
    return NULL;
  }
  for (size_t i = 0; i < session->target_count; i++) {
    if (fk_equal(session->targets[i].name, name)) {
      if (fk_prepare_target(&session->targets[i], why)) {
        return &session->targets[i];
      }
      fk_fail(why, "%s cannot be built: %s", name_of(self), why->text);
      return NULL;
    }
  }
  fk_fail(why, "the base has no target %s", name);
  return NULL;
}

fk_input_status fk_run_on_base(fk_base_build *base, const char *name, const json_t *record,
                               const fk_bytes *input, fk_error *what) {
  fk_session_target *target = base->target = base_target(base, name, what);
  if (target == NULL) {
    return FK_INPUT_NOT_RUN;
  }
  fk_input_status status = fk_run_as_recorded(target, record, NULL, input);
  /* A harness that fails before it sees the input would fail on any. */
  if (status == FK_INPUT_NOT_RUN ||
      (status == FK_INPUT_FAILED && target->last->outcome.phase == FK_PHASE_START)) {
    fk_fail(what, "%s cannot run it: %s", name_of(base), target->last->outcome.description.text);
    return FK_INPUT_NOT_RUN;
  }
  fk_failure_copy(&base->failure, &target->last->outcome.failure);
  fk_failure_quote(&base->failure);
  fk_fail(what, "%s", status == FK_INPUT_FAILED ? base->failure.signature : "");
  return status;
}

void fk_base_leave(fk_base_build *base) {
  fk_copy_leave(&base->session, NULL);
  fk_failure_free(&base->failure);
}

/* The base stops at another bug. If the change has removed that one and kept this faulty line, it
 * has only uncovered this bug. */
static bool was_hidden(const fk_base_build *base, const char *top, const fk_target_result *target,
                       const fk_failure *failure) {
  const char *place = fk_faulty_place(failure);
  if (place == NULL) {
    return false;
  }
  FK_BUG(bug);
  FK_AUTO char *real = fk_real_path(place);
  FK_AUTO char *then = fk_format("%s/%s", base->copy->checkout, fk_path_below(top, real));
  fk_bug_of(failure, &bug);
  bool hidden = fk_is_quoted_in_file(&bug.quote, then);
  for (size_t i = 0; hidden && i < target->finding_count; i++) {
    hidden = !fk_same_bug(&target->findings[i].failure, &base->failure);
  }
  return hidden;
}

void fk_date_finding(fk_base_build *base, const char *top, const fk_target_result *target,
                     fk_finding *finding, fk_error *what) {
  json_auto_t *record =
      json_pack("{s:s, s:i}", "sanitizer", finding->sanitizer, "repeats", (int)finding->repeats);
  fk_fail(what, "it does not fail alone here either");
  fk_input_status status = fk_finding_reproducible(finding)
                               ? fk_run_on_base(base, target->name, record, &finding->input, what)
                               : FK_INPUT_NOT_RUN;
  bool old = status == FK_INPUT_FAILED && (fk_same_bug(&finding->failure, &base->failure) ||
                                           was_hidden(base, top, target, &finding->failure));
  finding->on_base = old                          ? FK_BASE_FAILS
                     : status == FK_INPUT_NOT_RUN ? FK_BASE_CANNOT_TELL
                                                  : FK_BASE_PASSES;
  if (status == FK_INPUT_PASSED) {
    fk_fail(what, "it passes on the base");
  } else if (old && fk_equal(what->text, finding->failure.signature)) {
    fk_fail(what, "it fails on the base too");
  } else if (status == FK_INPUT_FAILED) {
    fk_fail(
        what, "%s%s",
        old ? "it fails on the base too, with " : "the base fails in another way: ", what->text);
  }
}
