#include "workflows/check/checker.h"
#include "store/git.h"
#include "target/inputs.h"

#include <stdlib.h>
#include <string.h>

static void add_regressions_below(const char *place, fk_strings *regressions) {
  FK_STRINGS(paths);
  fk_inputs_if_any(place, &paths);
  for (size_t i = 0; i < paths.count; i++) {
    if (fk_regression_prefix(paths.items[i]) != NULL) {
      fk_strings_add_once(regressions, paths.items[i]);
    }
  }
}

static void add_target(fk_checker *checker, const fk_target *target) {
  for (size_t i = 0; i <= target->seed_paths.count; i++) {
    FK_AUTO char *place = fk_real_path(i == 0 ? target->corpus : target->seed_paths.items[i - 1]);
    fk_strings_add_once(&checker->places, place);
    add_regressions_below(place, &checker->regressions);
    if (i == 0) {
      fk_strings_add_once(&checker->corpora, place);
    }
  }
}

static void consider_unowned(fk_checker *checker, const char *folder) {
  FK_AUTO char *real = fk_real_path(folder);
  FK_AUTO char *own = fk_real_path(checker->session->project.root);
  FK_STRINGS(found);
  bool vendored = fk_path_within(own, real) && !fk_path_within(own, checker->source);
  if (vendored || !fk_is_folder(real) || fk_strings_has(&checker->corpora, real)) {
    return;
  }
  fk_strings_add_once(&checker->unowned, real);
  add_regressions_below(real, &found);
  for (size_t i = 0; i < found.count; i++) {
    if (!fk_strings_has(&checker->regressions, found.items[i])) {
      fk_strings_add_once(&checker->orphans, found.items[i]);
    }
  }
}

/* A corpus folder is one in the default place, or any that git knows to hold records. */
static bool find_unowned(fk_checker *checker, fk_error *error) {
  FK_AUTO char *root = fk_format("%s/corpus", checker->source);
  FK_STRINGS(files);
  FK_STRINGS(folders);
  FK_BYTES(output);
  fk_glob_folder(root, "*", &folders);
  if (checker->top != NULL && !fk_git(checker->source, &output, error, "ls-files", "-z", "--cached",
                                      "--others", "--exclude-standard", NULL)) {
    return false;
  }
  fk_git_split(&output, &files);
  for (size_t i = 0; i < files.count; i++) {
    FK_AUTO char *path = fk_format("%s/%s", checker->source, files.items[i]);
    char *records = strstr(path + strlen(checker->source), "/.fuzzkeep/");
    if (records != NULL) {
      *records = '\0';
      fk_strings_add_once(&folders, path);
    }
  }
  for (size_t i = 0; i < folders.count; i++) {
    consider_unowned(checker, folders.items[i]);
  }
  return true;
}

bool fk_checker_open(fk_checker *checker, fk_session *session, fk_error *error) {
  checker->session = session;
  checker->source = fk_real_path(session->project.source);
  for (size_t i = 0; i < session->target_count; i++) {
    add_target(checker, &session->targets[i].normal);
  }
  return fk_git_find(checker->source, &checker->top, error) && find_unowned(checker, error);
}

void fk_checker_free(fk_checker *checker) {
  free(checker->source);
  free(checker->top);
  fk_strings_free(&checker->corpora);
  fk_strings_free(&checker->places);
  fk_strings_free(&checker->unowned);
  fk_strings_free(&checker->regressions);
  fk_strings_free(&checker->orphans);
  fk_strings_free(&checker->retirements);
}

void fk_checker_reject(fk_checker *checker, const char *path, const char *format, ...) {
  FK_BYTES(line);
  fk_bytes_printf(&line, "%s ", fk_path_below(checker->source, path));
  FK_ADD_FORMATTED(&line, format);
  fk_strings_add(&checker->step->evidence, line.data);
  for (size_t i = 0; i < checker->session->target_count; i++) {
    fk_session_target *target = &checker->session->targets[i];
    FK_AUTO char *corpus = fk_real_path(target->normal.corpus);
    if (fk_path_within(corpus, path)) {
      fk_conclude(&target->result->conclusion, FK_FAIL, "its corpus fails the check of %s",
                  checker->step->name);
    }
  }
}

void fk_list_records(const char *corpus, bool retired, fk_strings *paths) {
  FK_AUTO char *folder = fk_format("%s/.fuzzkeep%s", corpus, retired ? "/retired" : "");
  FK_STRINGS(names);
  fk_list_folder(folder, &names);
  for (size_t i = 0; i < names.count; i++) {
    if (fk_regression_prefix(names.items[i]) != NULL && fk_ends_with(names.items[i], ".json")) {
      fk_strings_printf(paths, "%s/%s", folder, names.items[i]);
    }
  }
}

char *fk_recorded_name(const char *record) {
  return fk_copy_n(fk_base_name(record), strlen(fk_base_name(record)) - strlen(".json"));
}
