#include "workflows/corpus/retire.h"
#include "core/secrets.h"
#include "output/console.h"
#include "store/corpus.h"
#include "store/git.h"
#include "store/retire.h"
#include "target/inputs.h"
#include "target/sequence.h"
#include "workflows/session/cases.h"
#include "workflows/session/property.h"
#include "workflows/session/sanitizers.h"
#include "workflows/session/select.h"

#include <stdlib.h>
#include <string.h>

typedef struct retirement {
  fk_session session;
  const fk_retire_request *request;
  bool sensitive;
  bool may_fail; /* the reason allows a case that still fails */
  bool refused;
  char *name; /* of the target, even if it no longer exists */
  char *corpus;
  char *path;
  fk_session_target *target; /* NULL if the target no longer exists */
  fk_bytes input;
  bool input_known;
  fk_failure failure; /* of the input, now */
  fk_bytes substitute;
  char *substitute_path;
} retirement;

static bool misused(retirement *self, const fk_error *error) {
  return fk_session_misused(&self->session, error->text);
}

static bool obstacle(retirement *self, const char *text) {
  return fk_conclude_obstacle(&self->session.result.conclusion, text);
}

/* The nearest folder above `path` that has records, or else the one that it is in. */
static char *orphan_corpus(const char *path) {
  for (char *folder = fk_parent_path(path);;) {
    FK_AUTO char *tried = folder;
    FK_AUTO char *record = fk_record_path_in(tried, path);
    if (fk_exists(record) || strlen(tried) <= 1) {
      return fk_exists(record) ? fk_copy(tried) : fk_parent_path(path);
    }
    folder = fk_parent_path(tried);
  }
}

/* The file that the user means, by a test's name or by a path. */
static char *named_path(const fk_session *session, const char *test) {
  FK_AUTO char *name = fk_copy_n(test, strcspn(test, "/"));
  FK_AUTO char *by_default = fk_format("%s/corpus/%s", session->project.source, name);
  FK_AUTO char *path = NULL;
  for (size_t i = 0; i < session->target_count && !fk_exists(test); i++) {
    if (fk_equal(session->targets[i].name, name)) {
      path = fk_target_input_path(&session->targets[i].normal, test);
    }
  }
  if (path == NULL) {
    bool is_path =
        fk_exists(test) || name[0] == '\0' || (fk_exists(name) && !fk_exists(by_default));
    path =
        is_path ? fk_absolute_path(test) : fk_format("%s/corpus/%s", session->project.source, test);
  }
  FK_AUTO char *folder = fk_parent_path(path); /* if the file is a link, it is the link that goes */
  FK_AUTO char *real = fk_real_path(folder);
  return fk_format("%s/%s", real, fk_base_name(path));
}

static bool is_below(const char *folder, const char *path) {
  FK_AUTO char *real = fk_real_path(folder);
  return fk_path_within(real, path);
}

static bool locate(retirement *self) {
  const char *word = self->request->test;
  FK_STRINGS(matches); /* there is none if its file or its target is gone */
  fk_error error;
  if (!fk_exists(word)) {
    fk_match_cases(&self->session, word, &matches);
  }
  FK_AUTO char *test = matches.count > 0 ? fk_find_case(&self->session, word) : fk_copy(word);
  if (test == NULL) {
    return false;
  }
  self->path = named_path(&self->session, test);
  if (fk_regression_prefix(self->path) == NULL) {
    fk_fail(&error, "%s is no regression; a seed can just be deleted. See: fuzzkeep list", test);
    return misused(self, &error);
  }
  for (size_t i = 0; i < self->session.target_count; i++) {
    fk_session_target *target = &self->session.targets[i];
    bool replays = is_below(target->normal.corpus, self->path);
    for (size_t j = 0; j < target->normal.seed_paths.count; j++) {
      replays = replays || is_below(target->normal.seed_paths.items[j], self->path);
    }
    FK_AUTO char *start = fk_format("%s/", target->name);
    if (replays && (self->target == NULL || fk_starts_with(test, start))) {
      self->target = target;
    }
  }
  const fk_target *normal = self->target != NULL ? &self->target->normal : NULL;
  self->corpus = normal != NULL ? fk_copy(normal->corpus) : orphan_corpus(self->path);
  self->name = fk_copy(normal != NULL ? normal->name : fk_base_name(self->corpus));
  if (normal != NULL && !is_below(normal->corpus, self->path) && fk_exists(self->path)) {
    fk_fail(&error, "%s is in SEEDS, where FuzzKeep never writes; move it into %s first", test,
            fk_shown_path(normal->corpus));
    return misused(self, &error);
  }
  return true;
}

/* What a name with a hash should hold is known by that; for any other, git is asked. */
static bool is_unedited(retirement *self) {
  fk_sha1 sha1;
  FK_BYTES(committed);
  FK_AUTO char *top = NULL;
  fk_error error;
  const char *named = fk_named_hash(self->path);

  if (named != NULL &&
      !fk_sha1_of_bytes(self->session.project.cmake, &self->input, &sha1, &error)) {
    return obstacle(self, error.text);
  }
  if (named != NULL && fk_starts_with(named, sha1.hex)) {
    return true;
  }
  if (fk_git_find(self->session.project.source, &top, &error) && top != NULL &&
      fk_git_last_content(top, self->path, &committed) &&
      !fk_bytes_equal(&committed, &self->input)) {
    fk_fail(&error, "%s was edited; restore it from version control first", self->request->test);
    return misused(self, &error);
  }
  return true;
}

/* Deleting or editing the file first must not be a way around the check that it passes. */
static bool read_input(retirement *self) {
  FK_AUTO char *record = fk_record_path_in(self->corpus, self->path);
  FK_AUTO char *retired = fk_retired_path(self->corpus, self->path);
  FK_AUTO char *top = NULL;
  fk_error error;
  if (fk_exists(self->path)) {
    self->input_known = fk_input_read(self->path, &self->input, &error);
    return self->may_fail ||
           (self->input_known ? self->target == NULL || is_unedited(self) : misused(self, &error));
  }
  if (fk_exists(retired) && !fk_exists(record) && !self->sensitive) {
    fk_fail(&error, "%s is retired already; see %s", self->request->test, fk_shown_path(retired));
    return misused(self, &error);
  }
  self->input_known = fk_git_find(self->session.project.source, &top, &error) && top != NULL &&
                      fk_git_last_content(top, self->path, &self->input);
  if (!self->input_known && !fk_exists(record) && !fk_exists(retired)) {
    fk_fail(&error, "there is no regression %s; to see them, run: fuzzkeep list",
            self->request->test);
    return misused(self, &error);
  }
  if (!self->input_known) {
    fk_say("warning: the input is gone and was never committed, so it cannot be examined");
  }
  return true;
}

static bool check_request(retirement *self) {
  const fk_retire_request *request = self->request;
  bool target_removed = fk_equal(request->reason, "target-removed");
  FK_BYTES(note);
  fk_error error = {""};
  fk_bytes_add_text(&note, request->note != NULL ? request->note : "");
  if (target_removed && self->target != NULL) {
    fk_fail(&error, "the target %s still exists and replays it; give another reason", self->name);
  } else if (self->target == NULL &&
             (request->replacement != NULL || !(target_removed || self->sensitive))) {
    fk_fail(&error, "no target replays %s; write --reason target-removed, with no replacement",
            fk_shown_path(self->path));
  } else if (fk_find_secret(&note) != NULL) {
    fk_fail(&error, "the note is committed too, and it seems to hold %s", fk_find_secret(&note));
  } else if (request->replacement == NULL ||
             !fk_input_read(request->replacement, &self->substitute, &error)) {
    /* there is no replacement to examine */
  } else if (self->input_known && fk_bytes_equal(&self->substitute, &self->input)) {
    fk_fail(&error, "%s has the same content as the regression", request->replacement);
  } else if (self->sensitive && fk_find_secret(&self->substitute) != NULL) {
    fk_fail(&error, "%s seems to hold %s itself", request->replacement,
            fk_find_secret(&self->substitute));
  }
  return error.text[0] == '\0' || misused(self, &error);
}

static fk_input_status run(retirement *self, const fk_bytes *input, fk_failure *failure) {
  json_auto_t *record = fk_record_load(self->corpus, self->path, FK_IGNORED);
  fk_input_status status = fk_run_as_recorded(self->target, record, NULL, input);
  if (status == FK_INPUT_FAILED) {
    fk_failure_copy(failure, &self->target->last->outcome.failure);
  } else if (status == FK_INPUT_NOT_RUN) {
    obstacle(self, self->target->last->outcome.description.text);
  }
  return status;
}

static bool is_ruled_out(const retirement *self) {
  uint64_t max_len = fk_target_max_len(&self->target->normal);
  return fk_failure_is_over_limit(&self->failure) && max_len != 0 && self->input.size > max_len &&
         !fk_is_sequence(&self->input);
}

/* A secret must be removable even while the project does not build, so that is not asked for. */
static bool examine(retirement *self) {
  if (self->target == NULL || (self->may_fail && self->request->replacement == NULL)) {
    return true;
  }
  fk_build_target(self->target);
  if (!self->target->ready) {
    return obstacle(self, self->target->result->conclusion.reason.text);
  }
  fk_runner_serve(&self->target->runner);
  fk_input_status status =
      self->input_known ? run(self, &self->input, &self->failure) : FK_INPUT_PASSED;
  if (status == FK_INPUT_FAILED && !self->may_fail && !is_ruled_out(self)) {
    fk_complain("%s still fails: %s", self->request->test, self->failure.signature);
    fk_complain("fix the code or the assertion first; only a sensitive or nondeterministic case "
                "can be retired while it fails. To live with it, run: fuzzkeep accept");
    self->refused = true;
  }
  return status != FK_INPUT_NOT_RUN && !self->refused;
}

/* The replacement is safe before the regression goes. */
static bool replace(retirement *self) {
  const fk_project *project = &self->session.project;
  fk_failure failure = {0};
  fk_error error;
  fk_input_status status = run(self, &self->substitute, &failure);
  const fk_failure *seen = status == FK_INPUT_FAILED ? &failure : NULL;
  if (self->failure.kind != NULL && !fk_failure_same(&failure, &self->failure)) {
    fk_say("warning: the replacement %s, so it does not guard against that bug",
           seen != NULL ? "fails in another way" : "passes where the regression fails");
  }
  json_auto_t *record = fk_record_new(project, seen);
  json_object_set_new(record, "origin", json_string("replacement"));
  json_auto_t *replaced = fk_record_load(self->corpus, self->path, FK_IGNORED);
  json_object_set(record, "sanitizer", json_object_get(replaced, "sanitizer")); /* if it has one */
  json_object_set(record, "needs_msan", json_object_get(replaced, "needs_msan"));
  json_object_set(record, "inject", json_object_get(replaced, "inject"));
  json_object_set(record, "repeats", json_object_get(replaced, "repeats"));
  fk_record_values(self->target, &self->substitute, seen, record);
  const char *prefix = seen != NULL ? fk_failure_prefix(seen) : fk_regression_prefix(self->path);
  bool ok = status != FK_INPUT_NOT_RUN &&
            (self->request->dry_run ||
             fk_corpus_save_regression(project, &self->target->normal, prefix, &self->substitute,
                                       record, &self->substitute_path, &error) ||
             obstacle(self, error.text));
  if (ok) {
    fk_say(
        "%s %s as a regression", self->request->dry_run ? "would save" : "saved",
        fk_shown_path(self->request->dry_run ? self->request->replacement : self->substitute_path));
  }
  fk_failure_free(&failure);
  return ok;
}

/* The copies go first, while the input and its record are there to recognize them by. */
static bool remove_it(retirement *self) {
  const fk_retire_request *request = self->request;
  FK_AUTO char *retired = fk_retired_path(self->corpus, self->path);
  fk_error error;
  json_auto_t *record = fk_record_load(self->corpus, self->path, &error);
  fk_retirement why = {
      .reason = request->reason,
      .note = request->note,
      .replacement = self->substitute_path != NULL ? fk_base_name(self->substitute_path) : NULL};
  if ((self->sensitive &&
       !fk_scrub(&self->session, self->name, &self->input, record, request->dry_run, &error)) ||
      (!request->dry_run && !fk_retire(self->corpus, self->path, &why, &error))) {
    return obstacle(self, error.text);
  }
  fk_say("%s %s", request->dry_run ? "would retire" : "retired", fk_shown_path(self->path));
  if (!request->dry_run) {
    fk_say("  commit the deletion, and %s", fk_shown_path(retired));
  }
  if (self->may_fail && request->replacement == NULL) {
    fk_say("warning: no replacement was given, so nothing guards against this bug now. To keep a "
           "safe input that shows it, run: fuzzkeep import --regression %s <file>",
           self->name);
  }
  if (self->sensitive) {
    fk_say("warning: if it was ever committed, git history still has it, and so do clones, CI logs "
           "and reports. Revoke the secret: deleting the file does not make it safe.");
  }
  return true;
}

int fk_retire_regression(const fk_settings *settings, const fk_retire_request *request) {
  retirement self = {.request = request,
                     .sensitive = fk_equal(request->reason, FK_REASON_SENSITIVE)};
  self.may_fail = self.sensitive || fk_equal(request->reason, "nondeterministic");
  bool done = fk_session_begin(&self.session, NULL, settings) &&
              fk_select_every_target(&self.session) && locate(&self) && read_input(&self) &&
              check_request(&self) && examine(&self) &&
              (request->replacement == NULL || replace(&self)) && remove_it(&self);
  int exit_code = fk_session_close(&self.session, done);
  free(self.name);
  free(self.corpus);
  free(self.path);
  free(self.substitute_path);
  fk_bytes_free(&self.input);
  fk_bytes_free(&self.substitute);
  fk_failure_free(&self.failure);
  return self.refused ? fk_verdict_exit_code(FK_FAIL) : exit_code;
}
