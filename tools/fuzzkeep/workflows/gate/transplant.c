#include "workflows/gate/transplant.h"
#include "core/words.h"
#include "store/git.h"
#include "target/inputs.h"

#define CODE_FILES "*.[cChHsS] *.cc *.cpp *.cxx *.c++ *.hh *.hpp *.hxx *.inl *.inc *.[it]pp"

typedef struct transplant {
  const fk_clean_copy *copy;
  const char *today;
  fk_strings new_folders; /* of the harness */
} transplant;

/* The caller frees it. */
static char *place_in_copy(const transplant *self, const char *path) {
  return fk_format("%s%s", self->copy->checkout, path + strlen(self->today));
}

static bool copy_file(const transplant *self, const char *path, fk_error *error) {
  FK_AUTO char *to = place_in_copy(self, path);
  FK_BYTES(content);
  return fk_input_read(path, &content, error) && fk_write_file(to, &content, FK_SCRATCH, error);
}

static bool is_to_be_supplied(const transplant *self, const char *path) {
  FK_AUTO char *to = place_in_copy(self, path);
  bool beside_harness = false;
  for (size_t i = 0; i < self->new_folders.count; i++) {
    beside_harness = beside_harness || fk_path_within(self->new_folders.items[i], path);
  }
  return !fk_exists(to) && (beside_harness || !fk_is_one_of(path, CODE_FILES));
}

/* A file that cannot be supplied may not be needed, and the build tells if it is. */
static bool supply_files(transplant *self, const fk_session_target *target, fk_error *error) {
  FK_AUTO char *lists = fk_format("%s/CMakeLists.txt", target->session->project.source);
  FK_STRINGS(harnesses);
  FK_STRINGS(paths);
  FK_STRINGS(names);
  FK_BYTES(output);
  for (size_t i = 0; i < target->normal.harness_files.count; i++) {
    FK_AUTO char *path = fk_real_path(target->normal.harness_files.items[i]);
    FK_AUTO char *folder = fk_parent_path(path);
    FK_AUTO char *there = fk_path_within(self->today, path) ? place_in_copy(self, folder) : NULL;
    if (there != NULL) {
      fk_strings_add(&harnesses, path);
    }
    if (there != NULL && !fk_exists(there)) {
      fk_strings_add(&self->new_folders, folder);
      fk_inputs_if_any(folder, &paths); /* they may not be committed yet */
    }
  }
  bool ok = fk_git(self->today, &output, error, "ls-files", "-z", "--recurse-submodules", NULL);
  fk_git_split(&output, &names);
  for (size_t i = 0; i < names.count; i++) {
    fk_strings_printf(&paths, "%s/%s", self->today, names.items[i]);
  }
  fk_strings_adopt(&paths, fk_real_path(lists));
  for (size_t i = 0; i < paths.count; i++) {
    if (is_to_be_supplied(self, paths.items[i])) {
      copy_file(self, paths.items[i], FK_IGNORED);
    }
  }
  for (size_t i = 0; ok && i < harnesses.count; i++) {
    ok = copy_file(self, harnesses.items[i], error);
  }
  return ok;
}

/* Today's module comes first, so that the commit's own, of whatever version, does nothing. */
static bool wrap_root_file(const transplant *self, const fk_session_target *target,
                           fk_error *error) {
  const fk_project *project = &target->session->project;
  FK_AUTO char *source = fk_real_path(project->source);
  FK_AUTO char *folder = place_in_copy(self, source);
  FK_AUTO char *path = fk_format("%s/CMakeLists.txt", folder);
  FK_BYTES(own);
  FK_BYTES(text);
  if (!fk_input_read(path, &own, error)) {
    return false;
  }
  const char *start =
      fk_bytes_text(&own) + (fk_starts_with(fk_bytes_text(&own), "\xef\xbb\xbf") ? 3 : 0);
  fk_bytes_printf(
      &text,
      "include([==[%s/cmake/scripts/OldCommit.cmake]==])\n%s\n"
      "_fuzzkeep_declare_todays_target(%s [==[%s]==] [==[%s]==] [==[%s]==] [==[%s]==])\n",
      project->root, start, target->normal.declared, project->build, project->config, self->today,
      self->copy->checkout);
  return fk_write_file(path, &text, FK_SCRATCH, error);
}

bool fk_check_out_with_harness(const fk_clean_copy *copy, const char *today,
                               const fk_session_target *target, fk_error *error) {
  transplant self = {.copy = copy, .today = today};
  bool ok = fk_copy_check_out(copy, error) && supply_files(&self, target, error) &&
            wrap_root_file(&self, target, error);
  fk_strings_free(&self.new_folders);
  return ok;
}
