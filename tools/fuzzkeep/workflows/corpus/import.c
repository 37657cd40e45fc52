#include "workflows/corpus/import.h"
#include "core/go_corpus.h"
#include "core/secrets.h"
#include "output/console.h"
#include "store/corpus.h"
#include "support/text.h"
#include "target/inputs.h"
#include "workflows/corpus/sources.h"
#include "workflows/session/property.h"
#include "workflows/session/sanitizers.h"
#include "workflows/session/select.h"
#include "workflows/triage/race.h"
#include "workflows/triage/replay.h"
#include "workflows/triage/triage.h"

#include <string.h>

enum {
  FEW_FILES = 20 /* up to here, each gets a line and a process of its own */
};

typedef struct importer {
  fk_session_target *target;
  fk_session_target *under[FK_SANITIZERS];
  size_t sanitizer_count;
  const fk_import_request *request;
  fk_sources sources;
  json_t *present; /* by SHA-1, whether the corpus has that content as a regression */
  size_t seeds;
  size_t regressions;
  size_t duplicates;
  fk_runner on_fake_stack;
} importer;

static bool index_corpus(importer *self, fk_error *error) {
  const fk_target *normal = &self->target->normal;
  FK_STRINGS(paths);
  FK_STRINGS(hashes);
  FK_BYTES(content);
  fk_inputs_if_any(normal->corpus, &paths);
  for (size_t i = 0; i < paths.count; i++) { /* hashing would wait for ever on a FIFO */
    if (!fk_input_read(paths.items[i], &content, error)) {
      return false;
    }
  }
  bool ok = fk_sha1_of_files(self->target->session->project.cmake, &paths, &hashes, error);
  for (size_t i = 0; i < hashes.count; i++) {
    bool regression = fk_regression_prefix(paths.items[i]) != NULL ||
                      json_is_true(json_object_get(self->present, hashes.items[i]));
    json_object_set_new(self->present, hashes.items[i], json_boolean(regression));
  }
  return ok;
}

static bool encode_go_values(fk_session_target *target, const fk_go_file *go, fk_bytes *input,
                             fk_error *error) {
  FK_STRINGS(lines);
  if (!fk_is_property(target)) {
    fk_bytes_set(input, go->values[0].content.data, go->values[0].content.size);
    return (go->count == 1 && go->values[0].is_bytes) ||
           fk_fail(error,
                   "%s takes plain bytes, so a Go file must hold one string or []byte; "
                   "other values need an FK_PROPERTY that draws them",
                   target->name);
  }
  for (const fk_go_value *value = go->values; value < go->values + go->count; value++) {
    FK_BYTES(line);
    if (value->is_bytes) {
      fk_text_literal(&line, value->content.data, value->content.size, SIZE_MAX);
    }
    fk_strings_add(&lines, fk_bytes_text(value->is_bytes ? &line : &value->content));
  }
  return fk_encode_values(target, &lines, false, input, error);
}

/* Points a Go file's entry at a scratch file with the bytes that the harness takes. */
static bool convert(importer *self, size_t index, fk_error *error) {
  fk_source_file *file = &self->sources.files[index];
  FK_BYTES(text);
  FK_BYTES(input);
  fk_go_file go = {0};
  bool ok = fk_input_read(file->path, &text, error) &&
            fk_go_parse(&go, file->label, &text, error) &&
            (encode_go_values(self->target, &go, &input, error) ||
             fk_fail(error, "%s: %s", file->label, error->text));
  fk_go_file_free(&go);
  fk_string_free(&file->path);
  file->path = fk_format("%s/go-%zu", self->sources.scratch, index);
  return ok && fk_write_file(file->path, &input, FK_SCRATCH, error);
}

/* A seed keeps its name if that is free, suits any system, and does not offer it to `prune`. */
static char *seed_path(const fk_target *target, const char *name, const char *sha1) {
  static const char portable[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  FK_AUTO char *named = fk_format("%s/%s", target->corpus, name);
  bool usable = name[0] != '.' && name[strspn(name, portable)] == '\0' &&
                !fk_starts_with(name, FK_PROMOTED_PREFIX) && !fk_exists(named);
  char *path = fk_format("%s/%s", target->corpus, usable ? name : sha1);
  for (int number = 2; fk_exists(path); number++) { /* a seed was edited after it was named */
    fk_string_free(&path);
    path = fk_format("%s/%s-%d", target->corpus, sha1, number);
  }
  return path;
}

static bool save_regression(importer *self, const char *prefix, const fk_bytes *input,
                            fk_error *error) {
  const fk_project *project = &self->target->session->project;
  FK_AUTO char *path = NULL;
  json_auto_t *record = fk_record_new(project, NULL);
  json_object_set_new(record, "origin", json_string("import"));
  json_object_set_new(record, "sanitizer",
                      json_string(fk_sanitizer_names[self->target->sanitizer]));
  fk_record_values(self->target, input, NULL, record);
  return fk_corpus_save_regression(project, &self->target->normal, prefix, input, record, &path,
                                   error);
}

static bool add_passing(importer *self, const fk_source_file *file, const char *sha1,
                        const fk_bytes *input, fk_error *error) {
  const fk_target *target = &self->target->normal;
  const char *prefix = file->prefix == NULL && self->request->regression ? "crash-" : file->prefix;
  const json_t *present = json_object_get(self->present, sha1);
  bool few = self->sources.count <= FEW_FILES;
  if (json_is_true(present) || (present != NULL && prefix == NULL)) {
    if (few) {
      fk_say("%s: %s is in the corpus already", target->name, file->label);
    }
    self->duplicates++;
    return true;
  }
  FK_AUTO char *path = prefix != NULL ? fk_format("%s/%s%s", target->corpus, prefix, sha1)
                                      : seed_path(target, fk_base_name(file->label), sha1);
  if (!self->request->dry_run &&
      !(prefix != NULL
            ? save_regression(self, prefix, input, error)
            : fk_corpus_prepare(target, error) && fk_write_file(path, input, FK_DURABLE, error))) {
    return false;
  }
  json_object_set_new(self->present, sha1, json_boolean(prefix != NULL));
  ++*(prefix != NULL ? &self->regressions : &self->seeds);
  if (few || prefix != NULL) {
    fk_say("%s: %s passes; %s as the %s %s", target->name, file->label,
           self->request->dry_run ? "it would be kept" : "kept",
           prefix != NULL ? "regression" : "seed", fk_shown_path(path));
  }
  const char *secret = fk_find_secret(input);
  if (secret != NULL || input->size > FK_LARGEST_COMMITTED_INPUT) {
    fk_warn(self->target, "%s holds %s; before you commit it, run: fuzzkeep check",
            fk_shown_path(path), secret != NULL ? secret : "more than 1 MiB");
  }
  return true;
}

static void take_failing(importer *self, const char *label, fk_session_target *target,
                         const fk_bytes *input) {
  fk_runner *runner = target->last;
  fk_finding *finding = NULL;
  if (self->request->dry_run) {
    fk_say("%s: %s fails (%s); it would be minimized and saved", target->name, label,
           runner->outcome.failure.signature);
    fk_conclude(&target->result->conclusion, FK_FAIL, "%s fails: %s", label,
                runner->outcome.failure.signature);
    return;
  }
  fk_triage_result result = fk_triage_last(target, runner, input, NULL, "import", &finding);
  if (result == FK_TRIAGE_AGAIN) {
    fk_say("%s: %s fails in the same way as %s", target->name, label,
           finding->file != NULL ? fk_shown_path(finding->file) : "an input above");
  }
}

/* A fork has only one kind of stack. */
static bool fails_on_fake_stack(importer *self, const fk_session_target *under,
                                const fk_bytes *input) {
  if (self->on_fake_stack.target == NULL) {
    fk_runner_init_like(&self->on_fake_stack, &under->instrumented, &under->runner);
    self->on_fake_stack.fake_stack = true;
  }
  return fk_run_input(&self->on_fake_stack, input, FK_FORKED) == FK_INPUT_FAILED;
}

/* Returns whether to go on. */
static bool import_one(importer *self, const fk_source_file *file, const char *sha1) {
  fk_session_target *target = self->target;
  FK_BYTES(input);
  fk_error error;
  bool ok = fk_input_read(file->path, &input, &error);
  bool fresh = self->sources.count <= FEW_FILES || file->prefix != NULL;
  target->result->checked += ok;
  for (size_t i = 0; ok && i < self->sanitizer_count; i++) {
    fk_session_target *under = self->under[i];
    under->runner.repeats = under->sanitizer == FK_THREAD && fresh ? FK_TRIES_FOR_A_RACE : 0;
    fk_input_status status = fk_run_in_both_builds(under, &input, fresh ? FK_FRESH : FK_FORKED);
    if (status == FK_INPUT_PASSED && !fresh && under->sanitizer == FK_ADDRESS &&
        fails_on_fake_stack(self, under, &input)) {
      status = fk_run_in_both_builds(under, &input, FK_FRESH);
    }
    under->runner.repeats = 0;
    if (status == FK_INPUT_NOT_RUN) {
      return fk_conclude_not_run(under, under->last);
    }
    if (status == FK_INPUT_FAILED) {
      take_failing(self, file->label, under, &input);
      return true;
    }
  }
  return (ok && add_passing(self, file, sha1, &input, &error)) ||
         fk_conclude_obstacle(&target->result->conclusion, error.text);
}

static void note_untried(const importer *self) {
  FK_STRINGS(untried);
  for (size_t i = 0; i < FK_SANITIZERS; i++) {
    if (!fk_strings_has(&self->target->result->sanitizers, fk_sanitizer_names[i])) {
      fk_strings_add(&untried, fk_sanitizer_names[i]);
    }
  }
  FK_AUTO char *names = fk_strings_join(&untried, " and ");
  if (untried.count > 0 && self->seeds + self->regressions + self->duplicates > 0) {
    fk_note_limit(self->target,
                  "the sanitizer%s %s %s not tried on the inputs that pass; --sanitizers "
                  "address,memory,thread tries all",
                  untried.count > 1 ? "s" : "", names, untried.count > 1 ? "were" : "was");
  }
}

static void import_all(importer *self) {
  fk_session_target *target = self->target;
  fk_conclusion *conclusion = &target->result->conclusion;
  FK_STRINGS(paths);
  FK_STRINGS(hashes);
  fk_error error;
  if (!index_corpus(self, &error)) {
    fk_conclude_obstacle(conclusion, error.text);
    return;
  }
  self->sanitizer_count = fk_under_each(target, self->under);
  bool going = conclusion->verdict == FK_UNDECIDED && fk_check_regressions(target);
  for (size_t i = 0; going && i < self->sources.count; i++) {
    going = !self->sources.files[i].is_go || convert(self, i, &error) ||
            fk_session_misused(target->session, error.text);
    fk_strings_add(&paths, self->sources.files[i].path);
  }
  if (going && !fk_sha1_of_files(target->session->project.cmake, &paths, &hashes, &error)) {
    fk_conclude_obstacle(conclusion, error.text);
    return;
  }
  for (size_t i = 0; going && i < paths.count; i++) {
    fk_show_progress("%s: importing %zu of %zu", target->name, i + 1, paths.count);
    going = import_one(self, &self->sources.files[i], hashes.items[i]);
  }
  if (going) {
    note_untried(self);
    FK_AUTO char *counts = fk_format(
        "%zu new seeds, %zu new regressions, %zu duplicates%s", self->seeds, self->regressions,
        self->duplicates, self->request->dry_run ? "; a dry run, so the corpus is as it was" : "");
    if (conclusion->verdict == FK_FAIL) {
      fk_say("%s: of the inputs that pass, %s", target->name, counts);
    }
    fk_conclude(conclusion, FK_PASS, "%s: %s",
                target->result->finding_count > 0 ? "no new failure" : "all inputs pass", counts);
  }
}

void fk_import(fk_session *session, const fk_import_request *request) {
  FK_AUTO char *scratch = fk_format("%s/.import", session->run.folder);
  importer self = {
      .request = request,
      .sources = {.cmake = session->project.cmake, .scratch = scratch, .raw = request->raw},
      .present = json_object()};
  FK_STRINGS(name);
  fk_error error;
  bool going = true;
  for (size_t i = 0; going && i < request->paths.count; i++) { /* a refusal waits for no build */
    going = fk_sources_add(&self.sources, request->paths.items[i], &error) ||
            fk_session_misused(session, error.text);
  }
  fk_strings_add(&name, request->target);
  if (going && fk_session_select(session, &name) &&
      (session->target_count == 1 ||
       fk_session_misused(
           session, "import takes one target; under ALL_PROPERTIES, that is <name>.<property>"))) {
    fk_session_build(session);
    self.target = session->targets;
    if (self.target->ready) {
      import_all(&self);
    }
  }
  fk_runner_free(&self.on_fake_stack);
  fk_sources_free(&self.sources);
  json_decref(self.present);
}
