#include "workflows/change/affected.h"
#include "core/commands.h"
#include "instrument/refused.h"
#include "output/console.h"
#include "store/commands.h"
#include "target/inputs.h"
#include "workflows/coverage/measure.h"

#include <regex.h>
#include <stdlib.h>

/* The commands by which CMake code can read a file without making it a dependency. */
#define UNDECLARED_READ                                                                            \
  "^[^#]*\\<(execute_process|exec_program|try_compile|try_run|load_cache) *\\(|"                   \
  "^[^#]*\\<file *\\(\\s*(READ|STRINGS|MD5|SHA|SIZE|COPY|INSTALL|CREATE_LINK|ARCHIVE|GENERATE|$)"

typedef struct sorter {
  fk_session *session;
  const char *top;
  json_t *configured; /* the set of the files that CMake has read */
  bool reads_more;    /* the project's CMake code may have read others too */
  json_t *owners;     /* the set of the corpora, seeds, dictionaries and data of all targets */
  json_t *commands;   /* of the coverage build */
  char *edits;        /* that its clang makes to them */
  json_t *normal;     /* those of the normal build */
  json_t *includes;   /* for each CMake target that has been asked about, the set of files that it
                         compiles */
} sorter;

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

/* `edits` is NULL for the normal build. */
static void add_includes(const json_t *entries, const char *edits, const char *name,
                         json_t *files) {
  bool sanitized = edits != NULL;
  for (size_t i = 0; i < json_array_size(entries); i++) {
    const json_t *entry = json_array_get(entries, i);
    FK_COMMAND(compiler);
    FK_STRINGS(paths);
    fk_show_progress("%s: listing the headers of source %zu of %zu", name, i + 1,
                     json_array_size(entries));
    fk_bare_command(fk_json_get_text(entry, "command"), sanitized, &compiler.arguments);
    fk_command_add(&compiler, sanitized ? "-fsanitize=address" : NULL, NULL);
    fk_strings_add_many(&compiler.environment, edits, NULL);
    compiler.directory = fk_json_get_text(entry, "directory");
    if (!fk_list_dependencies(&compiler, fk_json_get_text(entry, "file"), &paths)) {
      fk_set_add(files, "");
    }
    for (size_t k = 0; k < paths.count; k++) {
      fk_set_add(files, paths.items[k]);
    }
  }
}

/* In either build. It has the key "" if a compiler could not tell. */
static json_t *includes_of(sorter *self, const char *name) {
  bool known = fk_set_has(self->includes, name);
  json_t *files = fk_json_member(self->includes, name, json_object);
  if (!known) {
    add_includes(json_object_get(self->commands, name), self->edits, name, files);
    add_includes(json_object_get(self->normal, name), NULL, name, files);
    if (fk_set_has(self->commands, name) && !fk_set_has(self->normal, name)) {
      fk_set_add(files, "");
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

static bool reads_undeclared_files(const sorter *self) {
  const fk_project *project = &self->session->project;
  FK_AUTO char *own = fk_real_path(project->root);
  FK_AUTO char *build = fk_real_path(project->build);
  const char *path = NULL;
  json_t *unused = NULL;
  regex_t command;
  if (regcomp(&command, UNDECLARED_READ, REG_EXTENDED | REG_ICASE | REG_NEWLINE | REG_NOSUB) != 0) {
    return true;
  }
  bool found = false;
  json_object_foreach(self->configured, path, unused) {
    FK_BYTES(code);
    if (!found && fk_path_within(self->top, path) && !fk_path_within(own, path) &&
        !fk_path_within(build, path) && fk_input_read(path, &code, FK_IGNORED)) {
      found = regexec(&command, fk_bytes_text(&code), 0, NULL, 0) == 0;
    }
  }
  regfree(&command);
  return found;
}

/* Whether the build says what the file is for, and that is not this harness. A file of which it
 * says nothing may be read by the assembler, the linker, another compiler or the harness itself. */
static bool is_for_others(sorter *self, const fk_target *harness, const char *path) {
  FK_AUTO char *real = fk_real_path(path);
  bool reaches = harness->generated_targets.count > 0 || self->configured == NULL ||
                 self->reads_more || fk_set_has(self->configured, real);
  for (size_t i = 0; !reaches && i < harness->linked_targets.count; i++) {
    const json_t *files = includes_of(self, harness->linked_targets.items[i]);
    reaches = fk_set_has(files, real) || fk_set_has(files, "");
  }
  return !reaches && (touches(self->owners, path) || is_compiled(self, real));
}

/* Returns the first of `paths` that the target may be built from, or NULL. */
static const char *find_in_build(sorter *self, fk_session_target *target, const fk_strings *paths) {
  fk_coverage_runner coverage;
  const char *cause =
      fk_coverage_open(&coverage, target, FK_MEASURE_EDGES) ? NULL : paths->items[0];
  const fk_strings *linked = &target->normal.linked_targets;
  for (size_t i = 0; cause == NULL && i < linked->count; i++) { /* one that only gcc links, say */
    cause =
        fk_strings_has(&coverage.harness.linked_targets, linked->items[i]) ? NULL : paths->items[0];
  }
  if (cause == NULL && self->commands == NULL) {
    self->commands = fk_commands_by_target(coverage.tree.build);
    self->edits = fk_clang_edits(coverage.tree.build);
    self->normal = fk_commands_by_target(self->session->project.build);
    self->configured = fk_files_of_configuring(coverage.tree.build);
    self->reads_more = reads_undeclared_files(self);
  }
  for (size_t i = 0; cause == NULL && i < paths->count; i++) {
    cause = is_for_others(self, &coverage.harness, paths->items[i]) ? NULL : paths->items[i];
  }
  fk_coverage_close(&coverage);
  return cause;
}

/* Returns a changed file that may affect the target, or NULL. The caller frees it. */
static char *find_cause(sorter *self, fk_session_target *target, const fk_changed_files *changed) {
  json_auto_t *own = json_object();
  FK_STRINGS(others);
  if (target->result->conclusion.verdict != FK_UNDECIDED) {
    return fk_copy("its manifest");
  }
  add_own_files(&target->normal, own);
  FK_AUTO char *directory = fk_real_path(target->normal.directory);
  for (size_t i = 0; i < changed->paths.count; i++) {
    const char *path = changed->paths.items[i];
    if (touches(own, path) || fk_path_within(directory, path) || fk_is_folder(path)) {
      return fk_copy(path);
    }
    if (!fk_path_within(self->session->project.cache, path)) {
      fk_strings_add(&others, path);
    }
  }
  const char *cause = others.count > 0 ? find_in_build(self, target, &others) : NULL;
  return cause != NULL ? fk_copy(cause) : NULL;
}

void fk_sort_targets(fk_session *session, const fk_changed_files *changed, fk_strings *affected,
                     fk_strings *unaffected) {
  sorter self = {
      .session = session, .top = changed->top, .owners = json_object(), .includes = json_object()};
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
  free(self.edits);
  json_decref(self.normal);
  json_decref(self.includes);
}
