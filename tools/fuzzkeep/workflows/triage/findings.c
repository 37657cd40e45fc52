#include "workflows/triage/findings.h"
#include "draws/values.h"
#include "output/reports.h"
#include "store/record.h"
#include "support/text.h"
#include "workflows/session/property.h"

#include <string.h>
#include <unistd.h>

enum {
  LOGGED_OUTPUT = 64 * 1024,
  LOGGED_FRAMES = 40
};

fk_finding *fk_known_finding(fk_session_target *target, const fk_failure *failure) {
  for (size_t i = 0; i < target->result->finding_count; i++) {
    fk_finding *finding = &target->result->findings[i];
    bool hides = fk_finding_reproducible(finding) && finding->state != FK_FINDING_SEED;
    if (hides && fk_failure_same(&finding->failure, failure)) {
      return finding;
    }
  }
  return NULL;
}

bool fk_was_not_reproducible(const fk_session_target *target, const fk_failure *failure) {
  bool found = false;
  for (size_t i = 0; i < target->result->finding_count; i++) {
    const fk_finding *finding = &target->result->findings[i];
    found =
        found || (!fk_finding_reproducible(finding) && fk_failure_same(&finding->failure, failure));
  }
  return found;
}

bool fk_is_new_failure(void *target, fk_runner *runner) {
  const fk_session_target *self = target;
  const fk_failure *failure = &runner->outcome.failure;
  fk_finding *known = fk_known_finding(target, failure);
  if (known != NULL) {
    known->hits++;
  }
  return known == NULL && !fk_was_not_reproducible(self, failure) &&
         (failure->injection.kind == 0 || !fk_any_accepts(self->accepted, failure));
}

bool fk_has_failed(const fk_session_target *target) {
  return target->result->conclusion.verdict == FK_FAIL;
}

bool fk_may_go_on(const fk_session_target *target) {
  return !fk_has_failed(target) || target->session->settings.keep_going;
}

bool fk_has_found_a_hang(const fk_session_target *target) {
  bool found = false;
  for (size_t i = 0; i < target->result->finding_count; i++) {
    found = found || fk_failure_is(&target->result->findings[i].failure, FK_KIND_TIMEOUT);
  }
  return found;
}

char *fk_keep_input(fk_session_target *target, const fk_failure *failure, const fk_bytes *input) {
  fk_sha1 sha1;
  fk_error error;
  bool hashed = fk_sha1_of_bytes(target->session->project.cmake, input, &sha1, &error);
  FK_AUTO char *path =
      fk_format("%s/%s%s", target->findings, fk_failure_prefix(failure), hashed ? sha1.hex : "");
  if (!hashed || !fk_write_file(path, input, FK_DURABLE, &error)) {
    fk_warn(target, "%s", error.text);
    return NULL;
  }
  return fk_copy(path);
}

/* One log for each bug, so that a regression which fails night after night fills no disk. */
static char *write_log(const fk_session_target *target, const fk_failure *failure,
                       const fk_capture *output) {
  FK_BYTES(raw);
  FK_BYTES(text);
  fk_bytes_printf(&raw, "%s\n", failure->signature);
  for (size_t i = 0; i < FK_MIN(failure->stack.functions.count, (size_t)LOGGED_FRAMES); i++) {
    fk_bytes_printf(&raw, "    %s  %s\n", failure->stack.functions.items[i],
                    failure->stack.places.items[i]);
  }
  fk_bytes_add_text(&raw, "\n");
  fk_capture_text(output, LOGGED_OUTPUT, &raw);
  fk_text_block(&text, "", raw.data, raw.size);
  uint32_t key = (uint32_t)(fk_hash(failure->signature, strlen(failure->signature)) +
                            fk_hash(failure->site, strlen(failure->site)));
  FK_AUTO char *path = fk_format("%s/report-%08x.log", target->findings, key);
  return fk_write_file(path, &text, FK_SCRATCH, FK_IGNORED) ? fk_copy(path) : NULL;
}

fk_finding *fk_add_finding(fk_session_target *target, fk_finding_state state,
                           const fk_failure *failure, const fk_bytes *input,
                           const fk_capture *output) {
  fk_finding *finding = fk_result_add_finding(target->result);
  finding->state = state;
  finding->sanitizer = fk_sanitizer_names[target->sanitizer];
  finding->original_size = input->size;
  fk_failure_copy(&finding->failure, failure);
  fk_failure_quote(&finding->failure);
  finding->log = write_log(target, &finding->failure, output);
  fk_bytes_set(&finding->input, input->data, input->size);
  fk_input_values(target, input, failure, FK_SHOWN_VALUE_SIZE, &finding->values);
  return finding;
}

const fk_finding *fk_note_regression(fk_session_target *target, fk_finding_state state,
                                     const char *test) {
  fk_finding *noted = FK_APPEND(target->result->others, target->result->other_count);
  fk_error error;
  noted->state = state;
  noted->test = fk_copy(test);
  noted->file = fk_target_input_path(&target->normal, test);
  json_auto_t *record = fk_record_load(target->normal.corpus, noted->file, &error);
  if (error.text[0] != '\0') {
    record = json_pack("{s:o}", "signature", fk_json_text(error.text));
  }
  noted->reason = fk_accepted_reason(record) != NULL ? fk_copy(fk_accepted_reason(record)) : NULL;
  fk_recorded_failure(record, &noted->failure);
  return noted;
}

void fk_finding_set_test(const fk_session_target *target, fk_finding *finding, const char *test) {
  FK_BYTES(command);
  finding->test = fk_copy(test);
  fk_text_ctest_command(&command, target->normal.build, target->normal.ctest_config, test);
  finding->rerun = fk_bytes_take(&command);
  fk_text_debug_command(&command, target->normal.build, target->normal.ctest_config, test);
  finding->debug = fk_bytes_take(&command);
}

static const char *who_ended_it(const fk_failure *failure) {
  static const char *const own_doing[] = {
      FK_KIND_ASSERTION, "abort",           "trap",         "exit",
      "signal",          FK_KIND_EXCEPTION, FK_KIND_MISUSE, FK_KIND_STALE,
      "failure-at-exit", "damaged",         "skipped"};
  if (FK_ANY(fk_equal, failure->kind, own_doing) ||
      (fk_failure_is(failure, "segv") && failure->stack.functions.count == 0)) {
    return "the harness failed";
  }
  bool watched = fk_failure_is(failure, FK_KIND_TIMEOUT) ||
                 fk_failure_is(failure, "input-modified") ||
                 fk_failure_is(failure, FK_KIND_DESCRIPTORS) ||
                 (fk_failure_is(failure, FK_KIND_OOM) && failure->stack.functions.count == 0);
  return watched ? "our watchdog stopped the harness" : "a sanitizer stopped the harness";
}

void fk_fail_for_finding(fk_target_result *target, const fk_finding *finding, const char *start) {
  bool on_file = finding->state == FK_FINDING_KNOWN || finding->state == FK_FINDING_SEED ||
                 finding->state == FK_FINDING_ACCEPTED;
  fk_conclude(&target->conclusion, FK_FAIL, "%s%s%s%s: %s%s", start,
              who_ended_it(&finding->failure), on_file ? " on " : "",
              !on_file        ? ""
              : finding->file ? fk_base_name(finding->file)
                              : "the empty input",
              finding->failure.signature,
              finding->state == FK_FINDING_NOT_REPRODUCIBLE ? " (not reproducible alone)" : "");
}

void fk_announce_finding(fk_session_target *target, const fk_finding *finding) {
  bool fails = !target->session->settings.only_new_fails;
  if (fails) {
    fk_fail_for_finding(target->result, finding, "");
  }
  if (target->session->symbolizer.broken) {
    fk_warn(target, "%s does not answer, so stacks lack frames", target->tree.symbolizer);
  }
  fk_session_tell(target->session, FK_AT_A_FINDING);
  fk_print_finding(target->name, finding, fails);
}

char *fk_pending_path(fk_session_target *target) {
  static unsigned long count;
  return fk_format("%s/pending/%s~%09lu", target->findings, target->session->run.id, count++);
}

void fk_write_pending(fk_session_target *target, const char *path, const fk_bytes *input) {
  FK_AUTO char *record_path = fk_pending_record_path(path);
  json_auto_t *record =
      json_pack("{s:i, s:s, s:s}", "format", 1, "sanitizer", fk_sanitizer_names[target->sanitizer],
                "inject", fk_inject_name(target->runner.sweep.kinds));
  fk_json_save(record_path, record, FK_SCRATCH, FK_IGNORED);
  fk_write_file(path, input, FK_SCRATCH, FK_IGNORED);
  fk_session_tell(target->session, FK_AT_A_FINDING);
}

char *fk_pending_record_path(const char *path) {
  const char *name = fk_base_name(path);
  return fk_format("%.*s.%s.json", (int)(name - path), path, name);
}

json_t *fk_pending_record(const char *path) {
  FK_AUTO char *record = fk_pending_record_path(path);
  return fk_json_load(record, FK_IGNORED);
}

void fk_remove_pending(const char *path) {
  FK_AUTO char *record = fk_pending_record_path(path);
  unlink(path);
  unlink(record);
}

void fk_pending_inputs(const fk_session_target *target, fk_strings *paths) {
  FK_AUTO char *folder = fk_format("%s/pending", target->findings);
  FK_STRINGS(names);
  fk_list_folder(folder, &names);
  for (size_t i = 0; i < names.count; i++) {
    FK_AUTO char *run = fk_copy_n(names.items[i], strcspn(names.items[i], "~"));
    if (!fk_run_is_alive(&target->session->project, run)) {
      fk_strings_printf(paths, "%s/%s", folder, names.items[i]);
    }
  }
}
