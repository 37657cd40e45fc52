#include "workflows/gate/proof.h"
#include "output/console.h"
#include "run/signals.h"
#include "store/corpus.h"
#include "store/git.h"
#include "target/inputs.h"
#include "workflows/gate/comparison.h"
#include "workflows/session/sanitizers.h"
#include "workflows/session/select.h"
#include "workflows/triage/replay.h"

typedef struct proof {
  fk_commits commits;
  json_t *old; /* as fk_git_regressions() gives them, by their paths in the working tree */
  json_t *new;
  fk_session at_head;
  size_t added;
  size_t proven;
  size_t failing;
} proof;

/* One that has only moved was proven, or not, when it first came. */
static bool was_added(const proof *self, const char *home) {
  const char *id = json_string_value(json_object_get(self->new, home));
  const char *path = NULL;
  json_t *old_id = NULL;
  if (id == NULL) { /* it is not committed: the gate has just found it */
    return false;
  }
  json_object_foreach(self->old, path, old_id) {
    if (fk_equal(json_string_value(old_id), id) &&
        (fk_equal(path, home) || json_object_get(self->new, path) == NULL)) {
      return false;
    }
  }
  return true;
}

static bool fails_on_base(proof *self, const char *name, const json_t *record,
                          const fk_bytes *input, fk_error *what) {
  fk_input_status status = fk_run_on_base(&self->commits.base, name, record, input, what);
  if (status == FK_INPUT_PASSED) {
    fk_fail(what, "it passes on the base too");
  } else if (status == FK_INPUT_FAILED) {
    fk_fail(what, "it fails on the base (%s) and passes on HEAD", what->text);
  }
  return status == FK_INPUT_FAILED;
}

static void prove_one(proof *self, fk_session_target *target, const char *test, const char *path) {
  FK_BYTES(input);
  fk_error what;
  json_auto_t *record = fk_record_load(target->normal.corpus, path, FK_IGNORED);
  self->added++;
  if (!fk_prepare_target(target, &what) || !fk_input_read(path, &input, &what)) {
    fk_conclude_obstacle(&self->commits.step->conclusion, what.text);
    return;
  }
  fk_input_status status = fk_run_as_recorded(target, record, NULL, &input);
  if (status == FK_INPUT_NOT_RUN) {
    fk_conclude_obstacle(&self->commits.step->conclusion, target->last->outcome.description.text);
  } else if (status == FK_INPUT_FAILED) {
    self->failing++;
    fk_strings_printf(&self->commits.step->evidence, "failing: %s: it still fails on HEAD (%s)",
                      test, target->last->outcome.failure.signature);
  } else {
    bool proven = fails_on_base(self, target->name, record, &input, &what);
    self->proven += proven;
    fk_strings_printf(&self->commits.step->evidence, "%s: %s: %s", proven ? "proven" : "unproven",
                      test, what.text);
  }
}

static void prove_target(proof *self, fk_session_target *target) {
  FK_STRINGS(tests);
  bool accepts = false;
  bool has_regressions = false;
  fk_error why;
  fk_input_tests(&target->normal, &tests);
  for (size_t i = 0; i < tests.count && fk_interrupts() == 0; i++) {
    FK_AUTO char *path = fk_target_input_path(&target->normal, tests.items[i]);
    FK_AUTO char *folder = fk_parent_path(path);
    FK_AUTO char *real_folder = fk_real_path(folder);
    FK_AUTO char *real = fk_format("%s/%s", real_folder, fk_base_name(path));
    FK_AUTO char *home = fk_copy_home(self->commits.head, real);
    if (fk_regression_prefix(path) == NULL) {
      continue;
    }
    json_auto_t *record = fk_record_load(target->normal.corpus, path, FK_IGNORED);
    has_regressions = true;
    accepts = accepts || fk_accepted_reason(record) != NULL;
    if (home != NULL && fk_accepted_reason(record) == NULL && was_added(self, home)) {
      prove_one(self, target, tests.items[i], path);
    }
  }
  bool disarms = has_regressions && fk_harness_differs(&self->commits, target);
  if (!accepts && !disarms) {
    return;
  }
  fk_mute(true); /* the step `replay` has shown the failures */
  bool replayed = fk_prepare_target(target, &why) && fk_check_regressions(target);
  fk_mute(false);
  if (!replayed) {
    fk_conclude_obstacle(&self->commits.step->conclusion, target->result->conclusion.reason.text);
    return;
  }
  fk_check_acceptances(&self->commits, target);
  if (disarms) {
    fk_check_disarming(&self->commits, target);
  }
}

static void conclude(const proof *self, bool required) {
  fk_conclusion *conclusion = &self->commits.step->conclusion;
  size_t unproven = self->added - self->proven - self->failing;
  if (fk_interrupts() > 0) {
    fk_conclude_obstacle(conclusion, "");
  } else if (self->added == 0) {
    fk_conclude(conclusion, FK_PASS, "no regression was added since %.12s%s",
                self->commits.base.copy->commit,
                self->commits.step->evidence.count > 0 ? ", but for accepted ones" : "");
  } else if (self->failing > 0 || conclusion->verdict == FK_UNDECIDED) {
    fk_conclude(conclusion, self->failing > 0 || (required && unproven > 0) ? FK_FAIL : FK_PASS,
                "%zu of %zu new regressions are proven against %.12s%s", self->proven, self->added,
                self->commits.base.copy->commit,
                unproven > 0 && !required ? "; --require-proof would fail on the rest" : "");
  }
}

void fk_prove(const fk_clean_copy *head, const fk_clean_copy *base, bool required, fk_step *step) {
  proof self = {.commits = {head, {.copy = base}, step}};
  fk_error error;
  if ((self.old = fk_git_regressions(head->top, base->commit, &error)) == NULL ||
      (self.new = fk_git_regressions(head->top, head->commit, &error)) == NULL) {
    fk_conclude_obstacle(&step->conclusion, error.text);
  } else if (!fk_copy_enter(head, &self.at_head) || !fk_select_every_target(&self.at_head)) {
    fk_conclude_obstacle(&step->conclusion, self.at_head.result.conclusion.reason.text);
  }
  for (size_t i = 0;
       (step->conclusion.verdict == FK_UNDECIDED || step->conclusion.verdict == FK_FAIL) &&
       i < self.at_head.target_count;
       i++) {
    prove_target(&self, &self.at_head.targets[i]);
  }
  conclude(&self, required);
  fk_copy_leave(&self.at_head, NULL);
  fk_base_leave(&self.commits.base);
  json_decref(self.old);
  json_decref(self.new);
}
