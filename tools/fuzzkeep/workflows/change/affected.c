#include "workflows/change/affected.h"
#include "core/commands.h"
#include "core/words.h"
#include "output/console.h"
#include "store/commands.h"
#include "workflows/coverage/measure.h"

#define SOURCES "*.[cC] *.cc *.cpp *.cxx *.c++"
#define HEADERS "*.[hH] *.hh *.hpp *.hxx *.inl *.[it]pp"

typedef struct sorter {
  fk_session *session;
  const char *top;
  json_t *configured; /* the set of the files that CMake has read */
  json_t *owners;     /* the set of the corpora, seeds, dictionaries and data of all targets */
  json_t *commands;   /* of the coverage build */
  json_t *includes;   /* for each CMake target that has been asked about, the set of files that it
                         compiles */
} sorter;

bool fk_is_code(const char *path) {
  return fk_is_one_of(path, SOURCES " " HEADERS);
}

/* `path` starts with a slash, at the top of the repository. */
static bool is_for_people(const char *path) {
  if (fk_is_one_of(path,
                   "*.md *.rst *.adoc *.texi *.dox *.pdf */.github/* */.gitlab-ci.yml */.gitignore "
                   "*/.clang-format */.clang-tidy */.editorconfig */.mailmap")) {
    return true;
  }
  return fk_is_one_of(fk_base_name(path), "README* LICEN[CS]E* COPYING* NOTICE* AUTHORS* CHANGE* "
                                          "Change[Ll]og* NEWS* Doxyfile") ||
         (fk_is_one_of(path, "*/doc/* */docs/* */man/*") &&
          fk_is_one_of(path, "*.txt *.html *.png *.svg *.[1-9]") && !fk_contains(path, ".so."));
}

static void add_own_files(const fk_target *target, json_t *files) {
  FK_STRINGS(paths);
  fk_strings_add_many(&paths, target->corpus, target->dictionary, NULL);
  fk_strings_add_all(&paths, &target->seed_paths);
  fk_strings_add_all(&paths, &target->data_paths);
  for (size_t i = 0; i < paths.count; i++) {
    FK_AUTO char *real = fk_real_path(paths.items[i]);
    if (paths.items[i][0] != '\0') {
      fk_set_add(files, real);
    }
  }
}

/* `path` may be a submodule that holds one of the files. */
static bool touches(json_t *files, const char *path) {
  const char *file = NULL;
  json_t *unused = NULL;
  json_object_foreach(files, file, unused) {
    if (fk_path_within(file, path) || fk_path_within(path, file)) {
      return true;
    }
  }
  return false;
}

/* It has the key "" if the compiler could not tell. */
static json_t *includes_of(sorter *self, const char *name) {
  bool known = fk_set_has(self->includes, name);
  json_t *files = fk_json_member(self->includes, name, json_object);
  const json_t *entries = json_object_get(self->commands, name);
  for (size_t i = 0; !known && i < json_array_size(entries); i++) {
    const json_t *entry = json_array_get(entries, i);
    FK_STRINGS(compiler);
    FK_STRINGS(paths);
    fk_show_progress("%s: listing the headers of source %zu of %zu", name, i + 1,
                     json_array_size(entries));
    fk_bare_command(fk_json_get_text(entry, "command"), true, &compiler);
    fk_strings_add(&compiler, "-fsanitize=address"); /* as it is fuzzed */
    if (!fk_list_dependencies(&compiler, fk_json_get_text(entry, "directory"),
                              fk_json_get_text(entry, "file"), &paths)) {
      fk_set_add(files, "");
    }
    for (size_t k = 0; k < paths.count; k++) {
      fk_set_add(files, paths.items[k]);
    }
  }
  return files;
}

static bool is_compiled(sorter *self, const char *path) {
  const char *name = NULL;
  json_t *entries = NULL;
  json_object_foreach(self->commands, name, entries) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
      FK_AUTO char *real = fk_real_path(fk_json_get_text(json_array_get(entries, i), "file"));
      if (fk_equal(real, path)) {
        return true;
      }
    }
  }
  json_object_foreach(self->commands, name, entries) {
    if (fk_set_has(includes_of(self, name), path)) {
      return true;
    }
  }
  return false;
}

static bool is_built_from(sorter *self, const fk_target *harness, const char *path, bool tracked) {
  FK_AUTO char *real = fk_real_path(path);
  bool found = harness->generated_targets.count > 0 || self->configured == NULL ||
               fk_set_has(self->configured, real);
  for (size_t i = 0; !found && i < harness->linked_targets.count; i++) {
    const json_t *files = includes_of(self, harness->linked_targets.items[i]);
    found = fk_set_has(files, real) || fk_set_has(files, "");
  }
  /* Code that nothing compiles may be read by CMake, or be for another compiler or sanitizer. */
  return found || (tracked && !is_compiled(self, real));
}

/* Returns the first of `files` that goes into the target, or NULL. */
static const char *find_in_code(sorter *self, fk_session_target *target,
                                const fk_changed_files *files) {
  const fk_strings *code = &files->paths;
  fk_coverage_runner coverage;
  const char *cause = fk_coverage_open(&coverage, target, FK_MEASURE_EDGES) ? NULL : code->items[0];
  if (cause == NULL && self->commands == NULL) {
    self->commands = fk_commands_by_target(coverage.tree.build);
    self->configured = fk_files_of_configuring(coverage.tree.build);
  }
  for (size_t i = 0; cause == NULL && i < code->count; i++) {
    cause = is_built_from(self, &coverage.harness, code->items[i], i < files->tracked)
                ? code->items[i]
                : NULL;
  }
  fk_coverage_close(&coverage);
  return cause;
}

/* Returns a changed file that may affect the target, or NULL. The caller frees it. */
static char *find_cause(sorter *self, fk_session_target *target, const fk_changed_files *changed) {
  json_auto_t *own = json_object();
  FK_STRINGS(code);
  size_t tracked = 0;
  if (target->result->conclusion.verdict != FK_UNDECIDED) {
    return fk_copy("its manifest");
  }
  FK_AUTO char *directory = fk_real_path(target->normal.directory);
  add_own_files(&target->normal, own);
  for (size_t i = 0; i < changed->paths.count; i++) {
    const char *path = changed->paths.items[i];
    bool configures = fk_is_one_of(path, "*/CMakeLists.txt *.cmake *.in") || fk_is_folder(path);
    if (touches(own, path) || (!fk_is_code(path) && fk_path_within(directory, path))) {
      return fk_copy(path);
    }
    if (!configures && !fk_is_code(path) &&
        (is_for_people(path + strlen(self->top)) || touches(self->owners, path) ||
         fk_path_within(self->session->project.cache, path))) {
      continue;
    }
    /* CMake may read any file that the project has. One that git does not know yet matters only to
     * a build step. */
    if (configures || (fk_is_code(path) ? !fk_exists(path) : i < changed->tracked)) {
      return fk_copy(path);
    }
    fk_strings_add(&code, path);
    tracked += i < changed->tracked;
  }
  const char *cause =
      code.count > 0 ? find_in_code(self, target, &(fk_changed_files){self->top, code, tracked})
                     : NULL;
  return cause != NULL ? fk_copy(cause) : NULL;
}

void fk_sort_targets(fk_session *session, const fk_changed_files *changed, fk_strings *affected,
                     fk_strings *unaffected) {
  sorter self = {session, changed->top, NULL, json_object(), NULL, json_object()};
  FK_STRINGS(names);
  fk_project_select(&session->project, &(fk_strings){0}, &names, FK_IGNORED);
  for (size_t i = 0; i < names.count; i++) {
    FK_TARGET(target);
    if (fk_project_load_target(&session->project, names.items[i], &target, FK_IGNORED)) {
      add_own_files(&target, self.owners);
    }
  }
  for (size_t i = 0; i < session->target_count; i++) {
    FK_AUTO char *cause = find_cause(&self, &session->targets[i], changed);
    fk_strings_add(cause != NULL ? affected : unaffected, session->targets[i].name);
    if (cause != NULL) {
      fk_say("%s may be affected by the change of %s", session->targets[i].name,
             fk_shown_path(cause));
    }
  }
  json_decref(self.configured);
  json_decref(self.owners);
  json_decref(self.commands);
  json_decref(self.includes);
}
