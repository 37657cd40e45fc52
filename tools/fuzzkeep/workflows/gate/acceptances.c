#include "run/signals.h"
#include "store/corpus.h"
#include "store/git.h"
#include "workflows/gate/comparison.h"

/* A new reason for the same failure is no news. */
static bool was_accepted(const fk_commits *commits, const fk_session_target *target,
                         const fk_finding *finding) {
  FK_AUTO char *path = fk_record_path(&target->normal, finding->file);
  FK_AUTO char *real = fk_real_path(path);
  FK_AUTO char *object =
      fk_format("%s:%s", commits->base.copy->commit, fk_path_below(commits->head->checkout, real));
  FK_BYTES(text);
  fk_git(commits->head->top, &text, FK_IGNORED, "cat-file", "blob", object, NULL);
  json_auto_t *record = json_loads(fk_bytes_text(&text), 0, NULL);
  return fk_record_accepts(record, &finding->failure);
}

void fk_check_acceptances(fk_commits *commits, fk_session_target *target) {
  const fk_target_result *result = target->result;
  for (size_t i = 0; i < result->finding_count && fk_interrupts() == 0; i++) {
    fk_finding *finding = &result->findings[i];
    fk_error what;
    if (finding->state != FK_FINDING_ACCEPTED ||
        (finding->more_inputs.count == 0 && was_accepted(commits, target, finding))) {
      continue;
    }
    fk_date_finding(&commits->base, commits->head->checkout, target, finding, &what);
    fk_strings_printf(&commits->step->evidence, "accepts: %s: %s; %s. The reason: %s",
                      finding->test, finding->failure.signature, what.text, finding->reason);
    if (finding->on_base != FK_BASE_FAILS && fk_interrupts() == 0) {
      fk_conclude(&commits->step->conclusion, FK_FAIL,
                  "the change accepts a failure that the base does not have: %s", finding->test);
    }
  }
}
