#include "workflows/shard/source.h"
#include "core/words.h"
#include "store/git.h"
#include "target/inputs.h"

#include <inttypes.h>

#define SOURCE_NAMES "*.[ch] *.cc *.hh *.[ch]pp *.[ch]xx *.inc *.inl *.in *.cmake CMakeLists.txt"

/* Leaves out build trees. */
static void list_sources(const char *folder, fk_strings *paths) {
  FK_STRINGS(all);
  fk_glob_folder(folder, "*", &all);
  for (size_t i = 0; i < all.count; i++) {
    FK_AUTO char *mark = fk_format("%s/CMakeCache.txt", all.items[i]);
    FK_AUTO char *real = fk_is_folder(all.items[i]) ? fk_real_path(all.items[i]) : NULL;
    if (real == NULL && fk_is_one_of(fk_base_name(all.items[i]), SOURCE_NAMES)) {
      fk_strings_add(paths, all.items[i]);
    } else if (real != NULL && fk_equal(real, all.items[i]) && !fk_exists(mark)) {
      list_sources(real, paths);
    }
  }
}

static bool list_changes(const char *top, fk_strings *paths) {
  FK_BYTES(output);
  FK_STRINGS(names);
  bool listed =
      fk_git(top, &output, FK_IGNORED, "diff", "--name-only", "--no-renames", "-z", "HEAD", NULL);
  fk_git_split(&output, &names);
  fk_strings_sort(&names);
  for (size_t i = 0; listed && i < names.count; i++) {
    fk_strings_printf(paths, "%s/%s", top, names.items[i]);
  }
  return listed;
}

static void list_corpora(const fk_project *project, fk_strings *folders) {
  FK_STRINGS(names);
  fk_project_select(project, &(fk_strings){0}, &names, FK_IGNORED);
  for (size_t i = 0; i < names.count; i++) {
    FK_TARGET(target);
    if (fk_project_load_target(project, names.items[i], &target, FK_IGNORED)) {
      fk_strings_adopt(folders, fk_real_path(target.corpus));
    }
  }
}

json_t *fk_describe_source(const fk_project *project) {
  FK_AUTO char *top = NULL;
  FK_STRINGS(paths);
  FK_STRINGS(corpora);
  FK_BYTES(content);
  FK_BYTES(all);
  fk_git_find(project->source, &top, FK_IGNORED);
  FK_AUTO char *commit = fk_project_commit(project);
  if (top == NULL || commit == NULL || !list_changes(top, &paths)) {
    fk_string_replace(&top, fk_real_path(project->source));
    list_sources(top, &paths);
  }
  list_corpora(project, &corpora);
  for (size_t i = 0; i < paths.count; i++) {
    bool counts = true;
    for (size_t k = 0; k < corpora.count; k++) {
      counts = counts && !fk_path_within(corpora.items[k], paths.items[i]);
    }
    if (counts) {
      bool read = fk_input_read(paths.items[i], &content, FK_IGNORED);
      fk_bytes_printf(&all, "%s %" PRIx64 "\n", fk_path_below(top, paths.items[i]),
                      read ? fk_hash(fk_bytes_text(&content), content.size) : 0);
    }
  }
  return json_pack("{s:o, s:o}", "commit", fk_json_text(commit), "changes",
                   json_sprintf("%016" PRIx64, fk_hash(fk_bytes_text(&all), all.size)));
}
