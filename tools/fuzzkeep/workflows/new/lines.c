#include "workflows/new/lines.h"
#include "core/commands.h"
#include "workflows/new/existing.h"

#include <ctype.h>
#include <string.h>

static bool finds_headers(const fk_library *library, const fk_strings *folders,
                          const fk_strings *sources) {
  bool found = true;
  for (size_t i = 0; found && i < sources->count; i++) {
    FK_COMMAND(clang);
    fk_library_command(library, folders, &clang);
    fk_command_add(&clang, "-E", "-o", "/dev/null", sources->items[i], NULL);
    found = fk_command_run(&clang, FK_IGNORED);
  }
  return found;
}

void fk_find_folders(const fk_library *library, const fk_strings *all, const fk_strings *sources,
                     fk_strings *needed) {
  for (size_t i = finds_headers(library, needed, sources) ? all->count : 0; i < all->count; i++) {
    FK_STRINGS(others);
    fk_strings_add_all(&others, needed);
    for (size_t k = i + 1; k < all->count; k++) {
      fk_strings_add(&others, all->items[k]);
    }
    if (!finds_headers(library, &others, sources)) {
      fk_strings_add(needed, all->items[i]);
    }
  }
}

static void add_argument(fk_bytes *lines, const char *variable, const char *path) {
  bool plain = variable[0] == '\0' && path[strcspn(path, " \t\n()#\"\\$;")] == '\0';
  fk_bytes_printf(lines, " %s%s", plain ? "" : "\"", variable);
  for (const char *at = path; *at != '\0'; at++) {
    fk_bytes_printf(lines, "%s%c", strchr("\"\\$;", *at) != NULL ? "\\" : "", *at);
  }
  fk_bytes_add_text(lines, plain ? "" : "\"");
}

static void add_path(fk_bytes *lines, const fk_library *library, const char *path) {
  FK_AUTO char *tree = fk_real_path(library->tree);
  FK_AUTO char *source = fk_real_path(library->session->project.source);
  if (fk_path_within(tree, path)) {
    add_argument(lines, "${CMAKE_CURRENT_BINARY_DIR}", path + strlen(tree));
    return;
  }
  FK_BYTES(relative);
  while (!fk_path_within(source, path) && strrchr(source, '/') != source) {
    *strrchr(source, '/') = '\0';
    fk_bytes_add_text(&relative, "../");
  }
  fk_bytes_add_text(&relative, fk_equal(source, path) ? "." : fk_path_below(source, path));
  add_argument(lines, "", fk_path_within(source, path) ? relative.data : path);
}

static void add_paths(fk_bytes *lines, const fk_library *library, const char *keyword,
                      const fk_strings *paths) {
  for (size_t i = 0; i < paths->count; i++) {
    fk_bytes_printf(lines, "\n    %*s", (int)strlen(keyword), i == 0 ? keyword : "");
    add_path(lines, library, paths->items[i]);
  }
}

static void add_words(fk_bytes *lines, const char *keyword, const fk_strings *words) {
  FK_AUTO char *list = fk_strings_join(words, " ");
  if (words->count > 0) {
    fk_bytes_printf(lines, "\n    %s %s", keyword, list);
  }
}

char *fk_target_name(const fk_candidate *candidate) {
  const fk_function *function = candidate->function;
  char *name = NULL;
  if (function == NULL) {
    FK_AUTO char *folder = fk_parent_path(candidate->sources.items[0]);
    const char *file = fk_base_name(candidate->sources.items[0]);
    file = fk_starts_with(file, "main.") ? fk_base_name(folder) : file;
    size_t size = strcspn(file, ".");
    /* One that `new` wrote keeps the name that it was offered with. */
    bool is_written =
        fk_equal(fk_base_name(folder), "fuzz") && fk_is_one_of(file, "?*_fuzz.c ?*_fuzz.cpp");
    name = fk_copy_n(file, is_written ? strlen(file) - strlen(strrchr(file, '_')) : size);
  } else if (function->calling == FK_CALL_METHOD) {
    const char *colon = strrchr(function->parameters[0].type.name, ':');
    const char *owner = colon != NULL ? colon + 1 : function->parameters[0].type.name;
    name = fk_format("%.*s_%s", (int)strcspn(owner, "<"), owner, function->name);
  } else {
    name = fk_copy_n(function->name, strcspn(function->name, "<"));
  }
  for (char *at = name; *at != '\0'; at++) {
    *at = isalnum((uint8_t)*at) ? *at : '_';
  }
  return name;
}

void fk_lines_free(fk_lines *lines) {
  fk_strings_free(&lines->sources);
  fk_strings_free(&lines->folders);
  fk_strings_free(&lines->seeds);
}

char *fk_print_lines(const fk_lines *self) {
  const fk_candidate *candidate = self->candidate;
  const fk_library *library = self->library;
  FK_AUTO char *name = fk_target_name(candidate);
  FK_AUTO char *tests = fk_format("%s/CTestTestfile.cmake", library->session->project.build);
  FK_STRINGS(libraries);
  FK_STRINGS(dictionary);
  FK_BYTES(lines);
  if (!fk_equal(library->name, FK_HEADERS_LIBRARY)) {
    fk_strings_add_all(&libraries, candidate->function != NULL ? &library->linked_names
                                                               : &candidate->libraries);
  }
  fk_strings_add_many(&libraries, self->needs_math ? "m" : NULL, NULL);
  fk_strings_add_many(&dictionary, fk_find_dictionary(self->repository, self->sources.items[0]),
                      NULL);
  /* The project may add FuzzKeep only for its own tests. */
  fk_bytes_add_text(&lines, "if(COMMAND add_fuzz_target)\n");
  fk_bytes_add_text(&lines, fk_exists(tests) ? "" : "  enable_testing()\n");
  for (size_t i = 0; i < self->sources.count; i++) {
    fk_library its = fk_library_in(candidate->library, !fk_ends_with(self->sources.items[i], ".c"));
    const char *line = its.cxx ? "  enable_language(CXX)\n" : "  enable_language(C)\n";
    fk_bytes_add_text(&lines, its.lacks_language && !fk_contains(lines.data, line) ? line : "");
    fk_library_free_language(&its);
  }
  fk_bytes_printf(&lines, "  add_fuzz_target(%s", name);
  add_paths(&lines, library, "SOURCES", &self->sources);
  add_words(&lines, "LIBRARIES", &libraries);
  add_paths(&lines, library, "INCLUDE_DIRECTORIES", &self->folders);
  add_words(&lines, "DEFINITIONS", &candidate->definitions);
  if (library->standard != NULL) {
    fk_bytes_printf(&lines, "\n    COMPILE_FEATURES cxx_std_%s", library->standard);
  }
  if (self->needs_quiet || self->needs_exceptions) {
    fk_bytes_printf(&lines, "\n    COMPILE_OPTIONS%s%s", self->needs_quiet ? " -w" : "",
                    self->needs_exceptions ? " -fexceptions" : "");
  }
  add_paths(&lines, library, "DICTIONARY", &dictionary);
  add_paths(&lines, library, "SEEDS", &self->seeds);
  fk_bytes_add_text(&lines, ")\nendif()\n");
  return fk_bytes_take(&lines);
}
