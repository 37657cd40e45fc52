#include "workflows/gate/copy.h"
#include "output/console.h"
#include "store/corpus.h"
#include "store/git.h"
#include "target/inputs.h"
#include "workflows/session/build.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

fk_clean_copy fk_copy_named(fk_session *outer, const char *top, const char *commit,
                            const char *name) {
  FK_AUTO char *named = fk_project_path(&outer->project, "gate/%s", name);
  return fk_copy_in(outer, top, commit, named);
}

fk_clean_copy fk_copy_in(fk_session *outer, const char *top, const char *commit,
                         const char *named) {
  char *folder = fk_real_path(named);
  return (fk_clean_copy){
      outer, top, commit, folder, fk_format("%s/source", folder), fk_format("%s/build", folder)};
}

void fk_copy_free(fk_clean_copy *copy) {
  free(copy->folder);
  free(copy->checkout);
  free(copy->tree);
}

bool fk_copy_check_out(const fk_clean_copy *copy, fk_error *error) {
  FK_AUTO char *stamp = fk_format("%s/checked-out", copy->folder);
  fk_session_progress(copy->outer, "checking out", copy->outer->settings.build_time_ms);
  return fk_make_folder(copy->folder, error) &&
         fk_git_checkout(copy->top, copy->commit, copy->checkout, error) &&
         fk_write_file(stamp, &(fk_bytes){0}, FK_SCRATCH, error);
}

bool fk_copy_configure(const fk_clean_copy *copy, fk_error *error) {
  const fk_project *project = &copy->outer->project;
  FK_AUTO char *real_source = fk_real_path(project->source);
  FK_AUTO char *program = fk_real_path("/proc/self/exe");
  FK_AUTO char *source = fk_format("%s%s", copy->checkout, real_source + strlen(copy->top));
  return fk_session_run_script(copy->outer, "Gate", NULL, error, "BUILD", project->build, "CONFIG",
                               project->config, "TOP", copy->top, "CHECKOUT", copy->checkout,
                               "TREE", copy->tree, "PROGRAM", program, "SOURCE", source, NULL) ||
         fk_fail(error, "configuring %.12s failed: %s", copy->commit, error->text);
}

bool fk_copy_enter(const fk_clean_copy *copy, fk_session *inner) {
  FK_AUTO char *manifest = fk_format("%s/_fuzzkeep/manifest/project", copy->tree);
  fk_settings settings = copy->outer->settings;
  settings.build = copy->tree;
  settings.config = settings.json = settings.junit = settings.markdown = settings.sarif = NULL;
  settings.built = false;
  if (!fk_exists(manifest)) {
    *inner = (fk_session){0};
    fk_conclude(&inner->result.conclusion, FK_BLOCKED, "%.12s does not use FuzzKeep", copy->commit);
    return false;
  }
  return fk_session_begin(inner, NULL, &settings);
}

void fk_copy_leave(fk_session *inner, fk_result *result) {
  fk_result_conclude(&inner->result);
  if (result != NULL) {
    *result = inner->result;
    inner->result = (fk_result){0};
  }
  inner->result.conclusion = (fk_conclusion){0}; /* or closing would print it */
  fk_session_close(inner, true);
}

char *fk_copy_home(const fk_clean_copy *copy, const char *path) {
  FK_AUTO char *findings = fk_format("%s/_fuzzkeep/findings", copy->tree);
  if (fk_path_within(copy->checkout, path)) {
    return fk_format("%s/%s", copy->top, fk_path_below(copy->checkout, path));
  }
  return fk_path_within(findings, path)
             ? fk_project_path(&copy->outer->project, "findings/%s", fk_path_below(findings, path))
             : NULL;
}

void fk_copy_show_as_home(const fk_clean_copy *copy) {
  fk_relocate_folder(copy->checkout, copy->top);
  fk_relocate_folder(copy->tree, copy->outer->project.build);
}

static bool bring_home(const fk_clean_copy *copy, const char *path, fk_error *error) {
  FK_AUTO char *home = fk_copy_home(copy, path);
  FK_BYTES(content);
  return home == NULL || !fk_exists(path) || (fk_exists(home) && !fk_ends_with(home, ".log")) ||
         (fk_input_read(path, &content, error) && fk_write_file(home, &content, FK_DURABLE, error));
}

/* What the commit has is older than the stamp, and may have been retired in the working tree. */
static bool is_new(const fk_clean_copy *copy, const char *path) {
  FK_AUTO char *stamp = fk_format("%s/checked-out", copy->folder);
  struct stat then;
  struct stat now;
  return stat(stamp, &then) == 0 && lstat(path, &now) == 0 &&
         (now.st_mtim.tv_sec != then.st_mtim.tv_sec ? now.st_mtim.tv_sec > then.st_mtim.tv_sec
                                                    : now.st_mtim.tv_nsec > then.st_mtim.tv_nsec);
}

static bool rescue_regressions(const fk_clean_copy *copy, const fk_target *target,
                               fk_error *error) {
  FK_AUTO char *attributes = fk_format("%s/.gitattributes", target->corpus);
  FK_STRINGS(paths);
  fk_corpus_regressions(target, &paths);
  for (size_t i = 0; i < paths.count; i++) {
    FK_AUTO char *record = fk_record_path(target, paths.items[i]);
    FK_AUTO char *home = fk_copy_home(copy, paths.items[i]);
    if (!is_new(copy, paths.items[i]) || !fk_path_within(target->corpus, paths.items[i])) {
      continue;
    }
    if (home == NULL) { /* a corpus in the build tree is about to go too */
      FK_AUTO char *kept = fk_format("%s/_fuzzkeep/findings/%s/%s", copy->tree, target->name,
                                     fk_base_name(paths.items[i]));
      FK_BYTES(content);
      if (!fk_input_read(paths.items[i], &content, error) ||
          !fk_write_file(kept, &content, FK_SCRATCH, error)) {
        return false;
      }
    } else if (bring_home(copy, paths.items[i], error) && bring_home(copy, record, error) &&
               bring_home(copy, attributes, error)) {
      fk_say("%s: the gate's finding is now in your working tree: %s", target->name,
             fk_shown_path(home));
    } else {
      return false;
    }
  }
  return true;
}

static bool rescue(const fk_clean_copy *copy, fk_error *error) {
  FK_AUTO char *findings = fk_format("%s/_fuzzkeep/findings", copy->tree);
  FK_STRINGS(paths);
  fk_project project;
  FK_STRINGS(names);
  bool ok = true;
  if (fk_project_load(&project, copy->tree, NULL, error)) {
    fk_project_select(&project, &(fk_strings){0}, &names, error);
  }
  for (size_t i = 0; ok && i < names.count; i++) {
    FK_TARGET(target);
    ok = !fk_project_load_target(&project, names.items[i], &target, error) ||
         rescue_regressions(copy, &target, error);
  }
  fk_project_free(&project);
  fk_inputs_if_any(findings, &paths);
  for (size_t i = 0; ok && i < paths.count; i++) {
    ok = fk_ends_with(paths.items[i], ".lock") || bring_home(copy, paths.items[i], error);
  }
  return ok;
}

bool fk_copy_remove(const fk_clean_copy *copy, fk_error *error) {
  if (!rescue(copy, error)) {
    return fk_fail(error, "a finding stays in %s, because it cannot be copied out: %s",
                   copy->folder, error->text);
  }
  fk_remove(copy->folder);
  return !fk_exists(copy->folder) || fk_fail(error, "cannot remove %s", copy->folder);
}
