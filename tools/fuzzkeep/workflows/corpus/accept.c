#include "workflows/corpus/accept.h"
#include "output/console.h"
#include "store/corpus.h"
#include "target/inputs.h"
#include "workflows/session/cases.h"
#include "workflows/session/property.h"
#include "workflows/session/sanitizers.h"
#include "workflows/session/select.h"

#include <stdlib.h>

typedef struct choice {
  char *test;
  char *path; /* NULL for the empty input */
  fk_session_target *target;
  fk_bytes input;
  json_t *record; /* as it is to be */
  fk_failure failure;
} choice;

static bool is_regression(const choice *self) {
  return self->path != NULL && fk_regression_prefix(self->path) != NULL;
}

static bool find(fk_session *session, const char *word, choice *self) {
  fk_error error = {""};
  self->test = fk_find_case(session, word);
  if (self->test == NULL || !fk_read_case(session, self->test, &self->path, &self->input)) {
    return false;
  }
  self->target = fk_target_of_case(session, self->test);
  if (is_regression(self)) {
    self->record = fk_record_load(self->target->normal.corpus, self->path, &error);
  }
  return error.text[0] == '\0' || fk_conclude_obstacle(&session->result.conclusion, error.text);
}

static fk_verdict prepare_undoing(choice *self) {
  if (json_object_del(self->record, FK_KEY_ACCEPTED) != 0) {
    fk_complain("%s is not accepted", self->test);
    return FK_FAIL;
  }
  return FK_PASS;
}

static fk_verdict prepare_accepting(choice *self, const char *reason) {
  fk_session_target *target = self->target;
  fk_error error;
  fk_input_status status = FK_INPUT_NOT_RUN;
  if (fk_prepare_target(target, &error)) {
    status = fk_run_saved(target, self->path, &self->input);
    error = target->last->outcome.description;
  }
  if (status == FK_INPUT_NOT_RUN) {
    fk_conclude_obstacle(&target->session->result.conclusion, error.text);
    return FK_BLOCKED;
  }
  if (status == FK_INPUT_PASSED) {
    fk_complain("%s passes, so there is no failure to accept", self->test);
    return FK_FAIL;
  }
  const fk_outcome *outcome = &target->last->outcome;
  if (outcome->phase == FK_PHASE_START || fk_failure_is(&outcome->failure, FK_KIND_STALE)) {
    fk_complain("%s does not reach the code under test: %s", self->test, outcome->failure.message);
    return FK_FAIL;
  }
  fk_failure_copy(&self->failure, &outcome->failure);
  fk_failure_quote(&self->failure);
  json_auto_t *now = fk_record_new(&target->session->project, &self->failure);
  if (self->record == NULL) {
    self->record =
        json_pack("{s:s, s:s}", "origin", is_regression(self) ? "import" : "seed", "sanitizer",
                  fk_sanitizer_names[is_regression(self) ? FK_ADDRESS : target->sanitizer]);
    fk_record_values(target, &self->input, &self->failure, self->record);
  }
  json_object_update(self->record, now);
  fk_record_accept(self->record, &self->failure, reason);
  return FK_PASS;
}

/* A seed has no record, so it is saved as a regression too. */
static bool save(choice *self, const char *reason, fk_error *error) {
  const fk_target *normal = &self->target->normal;
  FK_AUTO char *file = is_regression(self) ? fk_copy(self->path) : NULL;
  if (file == NULL ? !fk_corpus_save_regression(&self->target->session->project, normal,
                                                fk_failure_prefix(&self->failure), &self->input,
                                                self->record, &file, error)
                   : !fk_corpus_prepare(normal, error)) {
    return false;
  }
  FK_AUTO char *record = fk_record_path(normal, file);
  if (!fk_record_save(record, self->record, error)) {
    return false;
  }
  if (reason == NULL) {
    fk_say("%s is no longer accepted", self->test);
  } else {
    fk_say("accepted %s: %s", self->test, self->failure.signature);
  }
  if (!is_regression(self)) {
    fk_say("  commit: %s", fk_shown_path(file));
  }
  fk_say("  commit: %s", fk_shown_path(record));
  return true;
}

int fk_accept(const fk_settings *settings, const fk_strings *cases, const char *reason) {
  choice *choices = fk_alloc(cases->count * sizeof *choices);
  fk_session session;
  fk_error error;
  fk_verdict worst = FK_PASS;
  bool going =
      fk_session_begin(&session, NULL, settings) && fk_session_select(&session, &(fk_strings){0});
  for (size_t i = 0; going && i < cases->count; i++) {
    going = find(&session, cases->items[i], &choices[i]);
  }
  for (size_t i = 0; going && i < cases->count; i++) {
    fk_verdict verdict =
        reason != NULL ? prepare_accepting(&choices[i], reason) : prepare_undoing(&choices[i]);
    worst = FK_MAX(worst, verdict);
    going = verdict != FK_BLOCKED;
  }
  if (worst == FK_FAIL && cases->count > 1) {
    fk_complain("no record was changed");
  }
  for (size_t i = 0; going && worst == FK_PASS && i < cases->count; i++) {
    going = save(&choices[i], reason, &error) ||
            fk_conclude_obstacle(&session.result.conclusion, error.text);
  }
  for (choice *each = choices; each < choices + cases->count; each++) {
    free(each->test);
    free(each->path);
    fk_bytes_free(&each->input);
    fk_failure_free(&each->failure);
    json_decref(each->record);
  }
  free(choices);
  int exit_code = fk_session_close(&session, going);
  return going ? fk_verdict_exit_code(worst) : exit_code;
}
