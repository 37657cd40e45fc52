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
  json_t *owners;   /* the set of the corpora, seeds, dictionaries and data of all targets */
  json_t *commands; /* of the coverage build */
  json_t *includes; /* for each CMake target that has been asked about, the set of files that it
                       compiles */
} sorter;

bool fk_is_code(const char *path) {
  return fk_is_one_of(path, SOURCES " " HEADERS);
}

static bool is_for_people(const char *path) {
  return fk_is_one_of(path, "*.md *.rst *.adoc *.texi *.dox *.[1-9] *.pdf */.github/* "
                            "*/.gitlab-ci.yml */.gitignore "
                            "*/.clang-format */.clang-tidy */.editorconfig */.mailmap") ||
         (!fk_is_code(path) && !fk_is_one_of(path, "*/CMakeLists.txt *.cmake *.in") &&
          (fk_is_one_of(fk_base_name(path), "README* LICEN[CS]E* COPYING* NOTICE* AUTHORS* CHANGE* "
                                            "Change[Ll]og* NEWS* Doxyfile") ||
           fk_is_one_of(path, "*/doc/*.txt */docs/*.txt */doc/*.html */docs/*.html */doc/*.png "
                              "*/docs/*.png */doc/*.svg */docs/*.svg")));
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

static bool is_compiled(const sorter *self, const char *path) {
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
  return false;
}

/* A project may compile a copy of the file, which it makes in the build tree. */
static bool has_file(json_t *files, const char *tree, const char *path) {
  FK_AUTO char *real = fk_real_path(path);
  const char *file = NULL;
  json_t *unused = NULL;
  json_object_foreach(files, file, unused) {
    if (file[0] == '\0' || fk_equal(file, real) ||
        (fk_path_within(tree, file) && fk_equal(fk_base_name(file), fk_base_name(path)))) {
      return true;
    }
  }
  return false;
}

static bool is_built_from(sorter *self, const fk_target *harness, const char *path) {
  FK_AUTO char *tree = fk_real_path(harness->build);
  /* A source that nothing compiles may be one that CMake tries while it configures. */
  bool found = harness->generated_targets.count > 0 ||
               (fk_is_one_of(path, SOURCES) && !is_compiled(self, path));
  for (size_t i = 0; !found && i < harness->linked_targets.count; i++) {
    found = has_file(includes_of(self, harness->linked_targets.items[i]), tree, path);
  }
  return found;
}

/* Returns the first of `code` that goes into the target, or NULL. */
static const char *find_in_code(sorter *self, fk_session_target *target, const fk_strings *code) {
  fk_coverage_runner coverage;
  const char *cause = fk_coverage_open(&coverage, target, FK_MEASURE_EDGES) ? NULL : code->items[0];
  if (cause == NULL && self->commands == NULL) {
    self->commands = fk_commands_by_target(coverage.tree.build);
  }
  for (size_t i = 0; cause == NULL && i < code->count; i++) {
    cause = is_built_from(self, &coverage.harness, code->items[i]) ? code->items[i] : NULL;
  }
  fk_coverage_close(&coverage);
  return cause;
}

/* Returns a changed file that may affect the target, or NULL. The caller frees it. */
static char *find_cause(sorter *self, fk_session_target *target, const fk_changed_files *changed) {
  json_auto_t *own = json_object();
  FK_STRINGS(code);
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
        (is_for_people(path) || touches(self->owners, path) ||
         fk_path_within(self->session->project.cache, path))) {
      continue;
    }
    /* CMake may read any file that the project has. One that git does not know yet matters only to
     * a build step. */
    if (configures || (fk_is_code(path) ? !fk_exists(path) : i < changed->tracked)) {
      return fk_copy(path);
    }
    fk_strings_add(&code, path);
  }
  const char *cause = code.count > 0 ? find_in_code(self, target, &code) : NULL;
  return cause != NULL ? fk_copy(cause) : NULL;
}

void fk_sort_targets(fk_session *session, const fk_changed_files *changed, fk_strings *affected,
                     fk_strings *unaffected) {
  sorter self = {session, json_object(), NULL, json_object()};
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
  json_decref(self.owners);
  json_decref(self.commands);
  json_decref(self.includes);
}
