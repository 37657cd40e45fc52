#include "workflows/gate/base.h"
#include "output/console.h"
#include "run/bug.h"
#include "run/quote.h"
#include "run/signals.h"
#include "store/corpus.h"
#include "target/inputs.h"
#include "workflows/gate/transplant.h"
#include "workflows/session/sanitizers.h"
#include "workflows/session/select.h"

#include <stdlib.h>

typedef struct fk_transplanted {
  const fk_session_target *target;
  fk_clean_copy copy;
  fk_base_build build;
} fk_transplanted;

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

static void drop_transplanted(fk_base_build *base) {
  if (base->transplanted != NULL) {
    fk_copy_leave(&base->transplanted->build.session, NULL);
    fk_failure_free(&base->transplanted->build.failure);
    fk_remove(base->transplanted->copy.folder);
    fk_copy_free(&base->transplanted->copy);
    free(base->transplanted);
    base->transplanted = NULL;
  }
}

void fk_base_leave(fk_base_build *base) {
  drop_transplanted(base);
  fk_copy_leave(&base->session, NULL);
  fk_failure_free(&base->failure);
}

static fk_base_build *with_todays_harness(fk_base_build *base, const char *top,
                                          const fk_session_target *target) {
  if (base->transplanted == NULL || base->transplanted->target != target) {
    const fk_clean_copy *plain = base->copy;
    FK_AUTO char *folder = fk_format("%s/transplanted", plain->folder);
    fk_error error;
    drop_transplanted(base);
    fk_transplanted *new = base->transplanted = fk_alloc(sizeof *new);
    new->target = target;
    new->copy = fk_copy_in(plain->outer, plain->top, plain->commit, folder);
    new->build = (fk_base_build){.copy = &new->copy, .checked_out = true};
    if (!fk_check_out_with_harness(&new->copy, top, target, &error)) {
      new->build.tried = true;
      fk_conclude_obstacle(&new->build.session.result.conclusion, error.text);
    }
  }
  return &base->transplanted->build;
}

bool fk_base_has_faulty_line(const fk_base_build *base, const char *top,
                             const fk_failure *failure) {
  const char *place = fk_faulty_place(failure);
  if (place == NULL) {
    return false;
  }
  FK_BUG(bug);
  FK_AUTO char *real = fk_real_path(place);
  FK_AUTO char *then = fk_format("%s/%s", base->copy->checkout, fk_path_below(top, real));
  fk_bug_of(failure, &bug);
  return fk_is_quoted_in_file(&bug.quote, then);
}

/* The change may have led more inputs to an old faulty line. */
static const char *input_that_passes(fk_base_build *base, const char *name, const json_t *record,
                                     const fk_finding *finding) {
  FK_BYTES(input);
  fk_error what;
  for (size_t i = 0; i < finding->more_inputs.count; i++) {
    if (fk_input_read(finding->more_inputs.items[i], &input, &what) &&
        fk_run_on_base(base, name, record, &input, &what) == FK_INPUT_PASSED) {
      return finding->more_inputs.items[i];
    }
  }
  return NULL;
}

/* Where the base stops at another bug, nothing shows whether it has this one behind that. A fix
 * often uncovers such a bug, so the user may accept it if the base has its line. A change that adds
 * a target may likewise accept what that finds in the old code. */
void fk_date_finding(fk_base_build *base, const char *top, const fk_session_target *target,
                     fk_finding *finding, fk_error *what) {
  json_auto_t *record =
      json_pack("{s:s, s:i, s:s, s:o}", "sanitizer", finding->sanitizer, "repeats",
                (int)finding->repeats, "inject", fk_inject_name(finding->failure.injection.kind),
                "signature", fk_json_text(finding->failure.signature));
  bool accepted = finding->state == FK_FINDING_ACCEPTED;
  fk_fail(what, "it does not fail alone here either");
  fk_input_status status = fk_finding_reproducible(finding)
                               ? fk_run_on_base(base, target->name, record, &finding->input, what)
                               : FK_INPUT_NOT_RUN;
  if (status == FK_INPUT_NOT_RUN && accepted && fk_interrupts() == 0) {
    base = with_todays_harness(base, top, target);
    status = fk_run_on_base(base, target->name, record, &finding->input, what);
  }
  bool old = status == FK_INPUT_FAILED &&
             (fk_same_bug(&finding->failure, &base->failure) ||
              (accepted && fk_base_has_faulty_line(base, top, &finding->failure)));
  json_auto_t *own_record = finding->state == FK_FINDING_KNOWN
                                ? fk_record_load(target->normal.corpus, finding->file, FK_IGNORED)
                                : NULL;
  bool outdated = old && fk_record_accepts(own_record, &base->failure);
  const char *other = old ? input_that_passes(base, target->name, record, finding) : NULL;
  finding->on_base = old && !outdated && other == NULL ? FK_BASE_FAILS
                     : status == FK_INPUT_NOT_RUN      ? FK_BASE_CANNOT_TELL
                                                       : FK_BASE_PASSES;
  if (status == FK_INPUT_PASSED) {
    fk_fail(what, "it passes on the base");
  } else if (other != NULL) {
    fk_fail(what, "%s fails in that way, and passes on the base", fk_shown_path(other));
  } else if (outdated) {
    fk_fail(what, "its acceptance fits only the base; accept it again");
  } else if (old && fk_equal(what->text, finding->failure.signature)) {
    fk_fail(what, "it fails on the base too");
  } else if (status == FK_INPUT_FAILED) {
    fk_fail(
        what, "%s%s",
        old ? "it fails on the base too, with " : "the base fails in another way: ", what->text);
  }
}
