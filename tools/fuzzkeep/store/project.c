#include "store/project.h"
#include "os/command.h"
#include "os/files.h"
#include "store/properties.h"
#include "support/read.h"
#include "version.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
  MAX_VERSION_FILE = 4096
};

static const fk_field fields[] = {{"root", FK_FIELD_TEXT, offsetof(fk_project, root)},
                                  {"source", FK_FIELD_TEXT, offsetof(fk_project, source)},
                                  {"build", FK_FIELD_TEXT, offsetof(fk_project, build)},
                                  {"cmake", FK_FIELD_TEXT, offsetof(fk_project, cmake)},
                                  {"ctest", FK_FIELD_TEXT, offsetof(fk_project, ctest)},
                                  {"generator", FK_FIELD_TEXT, offsetof(fk_project, generator)},
                                  {"cache", FK_FIELD_TEXT, offsetof(fk_project, cache)},
                                  {"flavor", FK_FIELD_TEXT, offsetof(fk_project, flavor)},
                                  {"engine", FK_FIELD_TEXT, offsetof(fk_project, engine)},
                                  {"foreign", FK_FIELD_TEXT, offsetof(fk_project, foreign)},
                                  {"extra_flags", FK_FIELD_LIST, offsetof(fk_project, extra_flags)},
                                  {"configs", FK_FIELD_LIST, offsetof(fk_project, configs)},
                                  {"targets", FK_FIELD_LIST, offsetof(fk_project, targets)},
                                  {"suites", FK_FIELD_LIST, offsetof(fk_project, suites)},
                                  {NULL, FK_FIELD_TEXT, 0}};

static char *joined(const fk_strings *items) {
  return items->count > 0 ? fk_strings_join(items, ", ") : fk_copy("none");
}

/* Asks the module's own files, because the tree may not have been configured since an upgrade. */
static bool has_this_version(const fk_project *project, fk_error *error) {
  FK_AUTO char *path = fk_format("%s/tools/fuzzkeep/version.h", project->root);
  FK_BYTES(text);
  const char *quote =
      fk_read_file(path, MAX_VERSION_FILE, &text, FK_IGNORED) ? strchr(text.data, '"') : NULL;
  return quote == NULL || fk_starts_with(quote, "\"" FK_VERSION "\"") ||
         fk_fail(error,
                 "this program is FuzzKeep " FK_VERSION ", but the project's CMake module is %.*s; "
                 "configure with -DFUZZKEEP_PROGRAM= and use %s/bin/fuzzkeep",
                 (int)strcspn(quote + 1, "\""), quote + 1, project->build);
}

bool fk_project_load(fk_project *project, const char *build, const char *config, fk_error *error) {
  FK_AUTO char *path = fk_format("%s/_fuzzkeep/manifest/project", build);
  *project = (fk_project){0};
  if (!fk_manifest_load(path, fields, project, error)) {
    return fk_exists(path)
               ? false
               : fk_fail(error, "%s is not a build tree that uses FuzzKeep; name one with -B",
                         build);
  }
  if (!has_this_version(project, error)) {
    return false;
  }
  if (config == NULL || config[0] == '\0') {
    config = project->configs.count > 0 ? project->configs.items[0] : "";
  } else if (!fk_strings_has(&project->configs, config)) {
    FK_AUTO char *choices = joined(&project->configs);
    return fk_fail(error, "the build tree has no configuration '%s'; it has: %s", config, choices);
  }
  project->config = fk_copy(config);
  const char *cache = getenv("FUZZKEEP_CACHE_DIR");
  if (cache != NULL && cache[0] != '\0') {
    free(project->cache);
    project->cache = fk_absolute_path(cache);
  }
  return true;
}

void fk_project_free(fk_project *project) {
  fk_manifest_free(fields, project);
  fk_string_free(&project->config);
}

static void list_targets(const fk_project *project, fk_strings *names) {
  for (size_t i = 0; i < project->targets.count; i++) {
    const char *name = project->targets.items[i];
    FK_TARGET(suite);
    FK_STRINGS(properties);
    if (fk_strings_has(&project->suites, name)) {
      fk_project_load_target(project, name, &suite, FK_IGNORED);
      fk_list_properties(&suite, &properties);
    }
    for (size_t k = 0; k < properties.count; k++) {
      fk_strings_printf(names, "%s.%s", name, properties.items[k]);
    }
    if (properties.count == 0) {
      fk_strings_add(names, name);
    }
  }
}

bool fk_project_select(const fk_project *project, const fk_strings *patterns, fk_strings *names,
                       fk_error *error) {
  FK_STRINGS(all);
  list_targets(project, &all);
  if (patterns->count == 0) {
    fk_strings_add_all(names, &all);
  }
  for (size_t i = 0; i < patterns->count; i++) {
    bool matched = false;
    for (size_t j = 0; j < all.count; j++) {
      FK_AUTO char *declared = fk_project_declared_name(project, all.items[j]);
      bool matches = fnmatch(patterns->items[i], all.items[j], 0) == 0 ||
                     fnmatch(patterns->items[i], declared, 0) == 0;
      if (matches) {
        fk_strings_add_once(names, all.items[j]);
      }
      matched = matched || matches;
    }
    if (!matched) {
      FK_AUTO char *choices = joined(&all);
      return fk_fail(error, "no fuzz target matches '%s'; the targets are: %s", patterns->items[i],
                     choices);
    }
  }
  return true;
}

char *fk_project_declared_name(const fk_project *project, const char *name) {
  const char *dot = strrchr(name, '.');
  bool declared = dot == NULL || fk_strings_has(&project->targets, name);
  return fk_copy_n(name, declared ? strlen(name) : (size_t)(dot - name));
}

bool fk_project_load_target(const fk_project *project, const char *name, fk_target *target,
                            fk_error *error) {
  FK_AUTO char *declared = fk_project_declared_name(project, name);
  FK_AUTO char *path = fk_target_manifest_path(project->build, project->config, declared);
  return fk_target_load(path, name, target, error) &&
         (target->all_properties == 0 || target->property[0] != '\0' ||
          fk_fail(error,
                  fk_exists(target->executable)
                      ? "%s has ALL_PROPERTIES, but its SOURCES hold no FK_PROPERTY"
                      : "the properties of %s are not known before it is built",
                  name));
}

char *fk_project_path(const fk_project *project, const char *format, ...) {
  FK_BYTES(path);
  fk_bytes_printf(&path, "%s/_fuzzkeep/", project->build);
  FK_ADD_FORMATTED(&path, format);
  return fk_bytes_take(&path);
}

bool fk_project_has_tree(const fk_project *project, const char *flavor) {
  FK_AUTO char *single = fk_project_path(project, "%s", flavor);
  FK_AUTO char *multi = fk_project_path(project, "%s-%s", flavor, project->config);
  return fk_is_folder(single) || fk_is_folder(multi);
}

char *fk_project_commit(const fk_project *project) {
  FK_COMMAND(git);

  git.interrupts = INT_MAX;
  git.timeout_ms = 5000;
  fk_command_add(&git, "git", "-C", project->source, "rev-parse", "--verify", "HEAD", NULL);
  return fk_command_answer(&git);
}

static bool is_run(const fk_project *project, const char *mark) {
  bool run = false;
  for (size_t i = 0; !run && i < project->targets.count; i++) {
    FK_TARGET(other);
    FK_STRINGS(marks);
    fk_project_load_target(project, project->targets.items[i], &other, FK_IGNORED);
    if (other.property[0] == '\0' || fk_equal(other.property, fk_name_in_mark(mark))) {
      fk_read_marks(&other, &marks);
      run = fk_strings_has(&marks, mark) || (marks.count == 0 && other.property[0] != '\0');
    }
  }
  return run;
}

void fk_forgotten_properties(const fk_project *project, const fk_target *target,
                             fk_strings *names) {
  FK_STRINGS(marks);
  if (target->property[0] != '\0' && target->all_properties == 0) {
    fk_read_marks(target, &marks);
  }
  for (size_t i = 0; i < marks.count; i++) {
    if (!is_run(project, marks.items[i])) {
      fk_strings_add(names, fk_name_in_mark(marks.items[i]));
    }
  }
}
