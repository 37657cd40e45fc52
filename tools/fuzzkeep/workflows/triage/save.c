#include "workflows/triage/save.h"
#include "core/secrets.h"
#include "draws/values.h"
#include "run/memory_file.h"
#include "store/corpus.h"
#include "target/inputs.h"
#include "target/sequence.h"
#include "workflows/session/property.h"

#include <sys/wait.h>
#include <unistd.h>

enum {
  SLOWEST_MACHINE_FACTOR = 10 /* see run/meter.h */
};

fk_input_status fk_run_as_case(fk_session_target *target, const fk_bytes *input, unsigned repeats,
                               unsigned inject, fk_error *error) {
  const fk_target *normal = &target->normal;
  FK_AUTO char *manifest = fk_target_manifest_path(normal->build, normal->config, normal->declared);
  FK_AUTO char *test = fk_corpus_test_name(normal, "crash-");
  FK_COMMAND(launcher);
  fk_memory_file file = fk_memory_file_open(input);
  launcher.interrupts = 1;
  launcher.timeout_ms = fk_startup_allowance_ms(&target->instrumented) * SLOWEST_MACHINE_FACTOR * 6;
  fk_command_add(&launcher, normal->launcher, manifest, test, "--input", file.path, "--quiet",
                 NULL);

  if (!target->in_place && !fk_equal(normal->sanitized_replay, "OFF")) {
    fk_command_add(&launcher, "--ready", target->tree_manifest, "--repeats", NULL);
    fk_strings_printf(&launcher.arguments, "%u", repeats);
    fk_command_add(&launcher, "--inject", fk_inject_name(inject), NULL);
  }
  bool passed = fk_command_run(&launcher, error);
  close(file.fd);
  bool failed =
      launcher.finished && WIFEXITED(launcher.status) && WEXITSTATUS(launcher.status) == 1;
  return passed ? FK_INPUT_PASSED : failed ? FK_INPUT_FAILED : FK_INPUT_NOT_RUN;
}

static json_t *new_record(fk_session_target *target, const char *origin,
                          const fk_finding *finding) {
  const fk_project *project = &target->session->project;
  FK_AUTO char *commit = fk_project_commit(project);
  json_t *record = fk_record_new(project, &finding->failure);
  fk_record_values(target, &finding->input, &finding->failure, record);
  json_object_set_new(record, "origin", json_string(origin));
  json_object_set_new(record, "sanitizer", json_string(finding->sanitizer));
  if (target->sanitizer == FK_MEMORY && !fk_is_set(target->instrumented.valgrind) &&
      fk_failure_is(&finding->failure, FK_KIND_UNINITIALIZED)) {
    json_object_set_new(record, "needs_msan", json_true());
  }
  if (finding->repeats > 1) {
    json_object_set_new(record, "repeats", fk_json_count(finding->repeats));
  }
  if (fk_failure_is(&finding->failure, FK_KIND_STACK_OVERFLOW) && fk_own_stack_kb() != 0) {
    json_object_set_new(record, "stack_limit_kb", fk_json_count(fk_own_stack_kb()));
  }
  uint64_t calls = 0;
  if (fk_is_sequence(&finding->input) && fk_sequence_count(&finding->input, &calls, FK_IGNORED)) {
    json_object_set_new(record, "calls", fk_json_count(calls));
  }
  if (fk_equal(origin, "fuzzing") && !target->injects) {
    const fk_target_result *result = target->result;
    const char *only = result->engine_count == 1 ? result->engines[0].name : NULL;
    json_object_set_new(record, "engine",
                        fk_json_text(result->finder != NULL ? result->finder : only));
    json_object_set_new(record, "seed", fk_json_count(target->result->seed));
    json_object_set_new(record, "executions", fk_json_count(target->result->executions));
  }
  json_object_set_new(record, "compiler", fk_json_text(target->tree.compiler));
  json_object_set_new(record, "commit", fk_json_text(commit));
  json_object_set_new(record, "original_size", fk_json_count(finding->original_size));
  return record;
}

/* A regression of the same bug that still fails, which another run has saved since this one checked
 * the corpus. The caller frees the path. */
static char *saved_meanwhile(fk_session_target *target, const json_t *record, fk_finding *finding) {
  FK_STRINGS(paths);
  FK_BYTES(input);
  fk_corpus_regressions(&target->normal, &paths);
  for (size_t i = 0; i < paths.count; i++) {
    json_auto_t *other = fk_record_load(target->normal.corpus, paths.items[i], FK_IGNORED);
    if (fk_equal(fk_json_get_text(other, "signature"), fk_json_get_text(record, "signature")) &&
        fk_path_below(target->normal.corpus, paths.items[i]) != paths.items[i] &&
        fk_input_read(paths.items[i], &input, FK_IGNORED) &&
        fk_run_input(&target->runner, &input, FK_FRESH) == FK_INPUT_FAILED &&
        fk_failure_same(&target->runner.outcome.failure, &finding->failure)) {
      fk_bytes_set(&finding->input, input.data, input.size);
      fk_strings_free(&finding->values);
      fk_input_values(target, &input, &finding->failure, FK_SHOWN_VALUE_SIZE, &finding->values);
      return fk_copy(paths.items[i]);
    }
  }
  return NULL;
}

void fk_save_finding(fk_session_target *target, const char *origin, fk_finding *finding) {
  const fk_target *normal = &target->normal;
  json_auto_t *record = new_record(target, origin, finding);
  FK_AUTO char *lock_file = fk_format("%s.lock", target->findings);
  fk_error error;
  int lock = fk_lock(lock_file);
  finding->file = saved_meanwhile(target, record, finding);
  bool saved = finding->file != NULL ||
               fk_corpus_save_regression(&target->session->project, normal,
                                         fk_failure_prefix(&finding->failure), &finding->input,
                                         record, &finding->file, &error);
  close(lock);
  if (finding->file == NULL) {
    finding->state = FK_FINDING_UNSAVED;
    finding->file = fk_keep_input(target, &finding->failure, &finding->input);
    finding->advice = fk_format(
        "It is not saved as a regression yet: %s. %s", error.text,
        finding->file != NULL ? "Once that is fixed, the next run saves it."
                              : "The input above is the only copy; it is in the JSON report too.");
    return;
  }
  FK_AUTO char *test = fk_corpus_test_name(normal, fk_path_below(normal->corpus, finding->file));
  finding->state = FK_FINDING_SAVED;
  fk_finding_set_test(target, finding, test);
  const char *secret = fk_find_secret(&finding->input);
  if (secret != NULL) {
    fk_warn(target,
            "%s seems to hold %s. If it is real, do not commit it; run: fuzzkeep retire %s "
            "--reason sensitive",
            fk_base_name(finding->file), secret, test);
  }
  if (saved) {
    finding->record = fk_record_path(normal, finding->file);
  } else {
    fk_warn(target, "the regression has no record: %s", error.text);
  }
}
