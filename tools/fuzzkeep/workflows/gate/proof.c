#include "workflows/gate/proof.h"
#include "run/signals.h"
#include "store/corpus.h"
#include "store/git.h"
#include "target/inputs.h"
#include "workflows/gate/base.h"
#include "workflows/session/sanitizers.h"
#include "workflows/session/select.h"

typedef struct proof {
  const fk_clean_copy *head;
  const fk_clean_copy *base;
  json_t *old; /* as fk_git_regressions() gives them, by their paths in the working tree */
  json_t *new;
  fk_session at_head;
  fk_base_build at_base;
  fk_step *step;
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
  fk_input_status status = fk_run_on_base(&self->at_base, name, record, input, what);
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
  self->added++;
  if (!fk_prepare_target(target, &what) || !fk_input_read(path, &input, &what)) {
    fk_conclude_obstacle(&self->step->conclusion, what.text);
    return;
  }
  json_auto_t *record = fk_record_load(target->normal.corpus, path, FK_IGNORED);
  fk_input_status status = fk_run_as_recorded(target, record, NULL, &input);
  if (status == FK_INPUT_NOT_RUN) {
    fk_conclude_obstacle(&self->step->conclusion, target->last->outcome.description.text);
  } else if (status == FK_INPUT_FAILED) {
    self->failing++;
    fk_strings_printf(&self->step->evidence, "failing: %s: it still fails on HEAD (%s)", test,
                      target->last->outcome.failure.signature);
  } else {
    bool proven = fails_on_base(self, target->name, record, &input, &what);
    self->proven += proven;
    fk_strings_printf(&self->step->evidence, "%s: %s: %s", proven ? "proven" : "unproven", test,
                      what.text);
  }
}

static void prove_target(proof *self, fk_session_target *target) {
  FK_STRINGS(tests);
  fk_input_tests(&target->normal, &tests);
  for (size_t i = 0; i < tests.count && fk_interrupts() == 0; i++) {
    FK_AUTO char *path = fk_target_input_path(&target->normal, tests.items[i]);
    FK_AUTO char *folder = fk_parent_path(path);
    FK_AUTO char *real_folder = fk_real_path(folder);
    FK_AUTO char *real = fk_format("%s/%s", real_folder, fk_base_name(path));
    FK_AUTO char *home = fk_copy_home(self->head, real);
    if (home != NULL && was_added(self, home)) {
      prove_one(self, target, tests.items[i], path);
    }
  }
}

static void conclude(const proof *self, bool required) {
  fk_conclusion *conclusion = &self->step->conclusion;
  size_t unproven = self->added - self->proven - self->failing;
  if (fk_interrupts() > 0) {
    fk_conclude_obstacle(conclusion, "");
  } else if (self->added == 0) {
    fk_conclude(conclusion, FK_PASS, "no regression was added since %.12s", self->base->commit);
  } else if (self->failing > 0 || conclusion->verdict == FK_UNDECIDED) {
    fk_conclude(conclusion, self->failing > 0 || (required && unproven > 0) ? FK_FAIL : FK_PASS,
                "%zu of %zu new regressions are proven against %.12s%s", self->proven, self->added,
                self->base->commit,
                unproven > 0 && !required ? "; --require-proof would fail on the rest" : "");
  }
}

void fk_prove(const fk_clean_copy *head, const fk_clean_copy *base, bool required, fk_step *step) {
  proof self = {.head = head, .base = base, .at_base = {.copy = base}, .step = step};
  fk_error error;
  if ((self.old = fk_git_regressions(head->top, base->commit, &error)) == NULL ||
      (self.new = fk_git_regressions(head->top, head->commit, &error)) == NULL) {
    fk_conclude_obstacle(&step->conclusion, error.text);
  } else if (!fk_copy_enter(head, &self.at_head) || !fk_select_every_target(&self.at_head)) {
    fk_conclude_obstacle(&step->conclusion, self.at_head.result.conclusion.reason.text);
  }
  for (size_t i = 0; step->conclusion.verdict == FK_UNDECIDED && i < self.at_head.target_count;
       i++) {
    prove_target(&self, &self.at_head.targets[i]);
  }
  conclude(&self, required);
  fk_copy_leave(&self.at_head, NULL);
  fk_copy_leave(&self.at_base.session, NULL);
  json_decref(self.old);
  json_decref(self.new);
}
