#include "core/secrets.h"
#include "output/console.h"
#include "store/git.h"
#include "target/inputs.h"
#include "workflows/corpus/retire.h"
#include "workflows/gate/copy.h"

/* Failing inputs of other bugs may be the only copies, so these are tried one by one. Minimizing
 * may have changed every byte, so the original is also known by its size. */
static void list_findings(const fk_project *project, const char *target, const fk_bytes *input,
                          const json_t *record, fk_strings *doomed) {
  FK_AUTO char *folder = fk_project_path(project, "findings/%s", target);
  FK_STRINGS(paths);
  FK_BYTES(content);
  uint64_t original_size = fk_json_get_count(record, "original_size");
  fk_inputs_if_any(folder, &paths);
  for (size_t i = 0; i < paths.count; i++) {
    if (fk_ends_with(paths.items[i], ".log") ||
        !fk_input_read(paths.items[i], &content, FK_IGNORED) ||
        (original_size > 0 && content.size == original_size) || fk_find_secret(&content) != NULL ||
        fk_shares_content(input, &content)) {
      fk_strings_add(doomed, paths.items[i]);
    } else {
      fk_say("kept %s, which seems to be another failure", fk_shown_path(paths.items[i]));
    }
  }
}

/* In an in-source build, Testing may also be a folder of the project's own. */
static void list_ctest_logs(const fk_project *project, fk_strings *doomed) {
  FK_AUTO char *folder = fk_format("%s/Testing", project->build);
  fk_glob_folder(folder, "Temporary", doomed);
  fk_glob_folder(folder, "2[0-9][0-9][0-9][01][0-9][0-3][0-9]-[0-9]*", doomed);
}

/* A gate that was killed may hold the only copy of another failure. */
static bool rescue_gate(fk_session *session, fk_error *error) {
  FK_AUTO char *folder = fk_project_path(&session->project, "gate/head");
  FK_AUTO char *top = NULL;
  if (!fk_exists(folder) || !fk_git_find(session->project.source, &top, error) || top == NULL) {
    return true;
  }
  fk_clean_copy copy = fk_copy_named(session, top, NULL, "head");
  bool ok = fk_copy_remove(&copy, error);
  fk_copy_free(&copy);
  return ok;
}

bool fk_scrub(fk_session *session, const char *target, const fk_bytes *input, const json_t *record,
              bool dry_run, fk_error *error) {
  const fk_project *project = &session->project;
  FK_STRINGS(doomed);
  FK_STRINGS(runs);
  if (fk_another_run_is_alive(project, &session->run, &runs)) {
    return fk_fail(error, "another fuzzkeep is running in this build tree, and may copy the input "
                          "again; end it first (see: fuzzkeep status)");
  }
  if (!dry_run && !rescue_gate(session, error)) {
    return false;
  }
  list_findings(project, target, input, record, &doomed);
  list_ctest_logs(project, &doomed);
  fk_strings_printf(&doomed, "%s/%s", project->cache, target); /* mutations of the input */
  fk_strings_adopt(&doomed, fk_project_path(project, "last-run.json"));
  fk_strings_adopt(&doomed, fk_project_path(project, "gate"));
  size_t named = doomed.count;
  fk_strings_add_all(&doomed, &runs);
  for (size_t i = 0; i < doomed.count; i++) {
    const char *path = doomed.items[i];
    if (i < named && fk_exists(path)) {
      fk_say("%s %s", dry_run ? "would remove" : "removing", fk_shown_path(path));
    }
    if (!dry_run) {
      fk_remove(path);
      if (fk_exists(path)) {
        return fk_fail(error, "cannot remove %s, which may hold a copy", path);
      }
    }
  }
  if (doomed.count > named) {
    fk_say("%s the logs of %zu earlier runs", dry_run ? "would remove" : "removing",
           doomed.count - named);
  }
  return true;
}
