#include "workflows/session/sanitizers.h"
#include "store/corpus.h"
#include "target/inputs.h"
#include "workflows/session/select.h"

fk_session_target *fk_under(fk_session_target *target, fk_sanitizer sanitizer) {
  fk_session_target **under = &target->first->under[sanitizer];
  if (*under == NULL) {
    *under = fk_alloc(sizeof **under);
    if (fk_open_target(*under, target->session, target->result, target->first, sanitizer)) {
      fk_build_target(*under);
    }
  }
  return *under;
}

fk_session_target *fk_under_injection(fk_session_target *target) {
  fk_session_target *first = target->first;
  if (first->injected == NULL) {
    first->injected = fk_alloc(sizeof *first->injected);
    if (fk_open_target(first->injected, first->session, first->result, first, FK_ADDRESS)) {
      first->injected->accepted = fk_corpus_accepted_records(&first->normal);
      fk_build_target(first->injected);
    }
  }
  return first->injected;
}

unsigned fk_injected_kinds(const fk_session_target *target) {
  const char *given = target->session->settings.inject;
  return fk_inject_named(given != NULL ? given : target->normal.inject);
}

size_t fk_under_each(fk_session_target *target, fk_session_target *all[FK_SANITIZERS]) {
  size_t count = 0;
  unsigned listed = fk_listed_sanitizers(target);
  for (size_t i = 0; target->ready && i < FK_SANITIZERS; i++) {
    fk_sanitizer sanitizer = (fk_sanitizer)((target->sanitizer + i) % FK_SANITIZERS);
    if ((listed >> sanitizer & 1) != 0 && fk_under(target, sanitizer)->ready) {
      all[count++] = fk_under(target, sanitizer);
      fk_strings_add_once(&target->result->sanitizers, fk_sanitizer_names[sanitizer]);
    }
  }
  return count;
}

/* One input may show several failures, each with another call made to fail. */
typedef struct choice {
  const json_t *record;
  const json_t *accepted;
  fk_outcome other; /* what to give if the record's own does not come */
} choice;

static bool is_recorded_failure(void *context, fk_runner *runner) {
  choice *self = context;
  const fk_failure *failure = &runner->outcome.failure;
  if (fk_record_accepts(self->record, failure) ||
      fk_starts_with(fk_json_get_text(self->record, "signature"), failure->outline)) {
    return true;
  }
  if (self->other.status != FK_INPUT_FAILED && !fk_any_accepts(self->accepted, failure)) {
    self->other = runner->outcome;
    runner->outcome = (fk_outcome){0};
  }
  return false;
}

static fk_input_status sweep_as_recorded(fk_session_target *target, const json_t *record,
                                         const fk_bytes *input) {
  fk_sweep before = target->runner.sweep;
  choice chosen = {record, .accepted = target->accepted};
  fk_set_sweep(&target->runner, fk_recorded_injection(record), is_recorded_failure, &chosen);
  fk_input_status status = fk_run_in_both_builds(target, input, FK_FRESH);
  if (status == FK_INPUT_PASSED && chosen.other.status == FK_INPUT_FAILED) {
    target->last = &target->runner;
    fk_outcome_free(&target->last->outcome);
    target->last->outcome = chosen.other;
    chosen.other = (fk_outcome){0};
    status = FK_INPUT_FAILED;
  }
  fk_set_sweep(&target->runner, before.kinds, before.wants, before.context);
  if (status == FK_INPUT_PASSED && target->runner.sweep.gap != NULL) {
    fk_conclude(&target->result->conclusion, FK_INCONCLUSIVE,
                "a regression is not shown to be fixed, because %s", target->runner.sweep.gap);
  }
  fk_outcome_free(&chosen.other);
  return status;
}

fk_input_status fk_run_as_recorded(fk_session_target *target, const json_t *record,
                                   const char *path, const fk_bytes *input) {
  const char *name = fk_json_get_text(record, "sanitizer");
  fk_sanitizer sanitizer = fk_sanitizer_named(name);
  fk_session_target *under = fk_recorded_injection(record) != 0 ? fk_under_injection(target)
                             : sanitizer != FK_SANITIZERS       ? fk_under(target, sanitizer)
                                                                : NULL;
  if (under == NULL || !under->ready) {
    target->last = &target->runner;
    fk_outcome_free(&target->last->outcome);
    target->last->outcome.status = FK_INPUT_NOT_RUN;
    fk_fail(&target->last->outcome.description, "a regression needs the sanitizer '%s': %s",
            name[0] != '\0' ? name : fk_sanitizer_names[FK_ADDRESS],
            under != NULL ? under->result->conclusion.reason.text : "there is none of that name");
    return FK_INPUT_NOT_RUN;
  }
  under->runner.path = under->normal_runner.path = path;
  under->runner.repeats = (unsigned)fk_json_get_count(record, "repeats");
  under->runner.stack_kb = under->normal_runner.stack_kb = fk_recorded_stack_kb(record);
  fk_input_status status = under->injects ? sweep_as_recorded(under, record, input)
                                          : fk_run_in_both_builds(under, input, FK_FRESH);
  under->runner.path = under->normal_runner.path = NULL;
  under->runner.stack_kb = under->normal_runner.stack_kb = 0;
  under->runner.repeats = 0;
  target->last = under->last;
  return status;
}

json_t *fk_replay_record(const fk_session_target *target, const char *path) {
  bool regression = path != NULL && fk_regression_prefix(path) != NULL;
  return regression ? fk_record_load(target->normal.corpus, path, FK_IGNORED)
                    : json_pack("{s:s}", "sanitizer", fk_sanitizer_names[target->sanitizer]);
}

fk_input_status fk_run_saved(fk_session_target *target, const char *path, const fk_bytes *input) {
  json_auto_t *record = fk_replay_record(target, path);
  return fk_run_as_recorded(target, record, path, input);
}
