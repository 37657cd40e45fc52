#include "workflows/new/library.h"
#include "core/commands.h"
#include "core/words.h"
#include "instrument/flags.h"
#include "instrument/refused.h"
#include "output/console.h"
#include "run/signals.h"
#include "store/commands.h"
#include "support/read.h"

#include <stdlib.h>
#include <string.h>

enum {
  DRAFTS_STANDARD = 11,
  MOST_HEADERS = 400
};

static const fk_field fields[] = {
    {"name", FK_FIELD_TEXT, offsetof(fk_library, name)},
    {"type", FK_FIELD_TEXT, offsetof(fk_library, type)},
    {"own", FK_FIELD_TEXT, offsetof(fk_library, own)},
    {"links", FK_FIELD_TEXT, offsetof(fk_library, links)},
    {"part", FK_FIELD_LIST, offsetof(fk_library, parts)},
    {"object", FK_FIELD_LIST, offsetof(fk_library, objects)},
    {"linked_object", FK_FIELD_LIST, offsetof(fk_library, linked_objects)},
    {NULL, FK_FIELD_TEXT, 0}};

bool fk_library_load(fk_library *library, const char *manifest, fk_error *error) {
  return fk_manifest_load(manifest, fields, library, error);
}

void fk_library_free_language(fk_library *library) {
  fk_string_free(&library->standard);
  fk_strings_free(&library->compiler);
}

void fk_library_free(fk_library *library) {
  fk_manifest_free(fields, library);
  fk_library_free_language(library);
  fk_api_free(&library->api);
  json_decref(library->probes);
  json_decref(library->graph);
  json_decref(library->examples);
  fk_strings_free(&library->instrumenting);
  fk_strings_free(&library->linking);
  fk_strings_free(&library->linked_names);
  fk_strings_free(&library->macros);
  fk_strings_free(&library->folders);
  fk_strings_free(&library->public);
  fk_strings_free(&library->private_folders);
  json_decref(library->headers);
  json_decref(library->earlier);
  json_decref(library->tried_alone);
}

bool fk_library_defines(const fk_library *library, const char *symbol) {
  const json_t *node = json_object_get(library->graph, symbol);
  return fk_json_get_flag(node, "exported") &&
         fk_strings_has(&library->objects, fk_json_get_text(node, "object")) &&
         !(fk_json_get_flag(node, "hidden") && fk_equal(library->type, "SHARED_LIBRARY"));
}

void fk_library_print_definitions(const fk_library *library, fk_bytes *out) {
  for (size_t i = 0; i < library->macros.count; i++) {
    fk_bytes_printf(out, "#define %s\n", library->macros.items[i]);
  }
}

void fk_library_command(const fk_library *library, const fk_strings *folders, fk_command *command) {
  fk_strings_add_all(&command->arguments, &library->compiler);
  for (size_t i = 0; i < folders->count; i++) {
    fk_command_add(command, "-I", folders->items[i], NULL);
  }
  fk_command_add(command, "-Wno-everything", "-fno-color-diagnostics", "-x",
                 library->cxx ? "c++" : "c", NULL);
  fk_strings_adopt(&command->environment, fk_clang_edits(library->tree));
  command->directory = library->tree;
  command->timeout_ms = library->session->settings.build_time_ms;
}

static void add_folder(fk_strings *folders, const fk_strings *others, const char *folder) {
  FK_AUTO char *real = fk_real_path(folder);
  if (folder[0] == '/' && !fk_is_one_of(real, "/usr/include* /usr/lib/* /usr/local/include*") &&
      !fk_strings_has(others, real)) {
    fk_strings_add_once(folders, real);
  }
}

static void add_searched_folders(const fk_strings *words, const fk_strings *others,
                                 fk_strings *folders) {
  for (size_t i = 1; i < words->count; i++) {
    if (fk_starts_with(words->items[i], "-I")) {
      add_folder(folders, others, words->items[i] + 2);
    } else if (fk_equal(words->items[i - 1], "-isystem")) {
      add_folder(folders, others, words->items[i]);
    }
  }
}

static bool is_cxx(const json_t *entry) {
  return fk_contains(fk_json_get_text(entry, "command"), "--driver-mode=g++");
}

/* As a year, so that they can be compared. */
static long standard_of(const fk_strings *words) {
  const char *flag = fk_strings_value(words, "-std=");
  const char *plus = flag != NULL ? strrchr(flag, '+') : NULL;
  long year = plus == NULL            ? 0
              : fk_equal(plus, "+2a") ? 20
              : fk_equal(plus, "+2b") ? 23
                                      : strtol(plus + 1, NULL, 10);
  return year == 98 ? 1 : year;
}

static void read_instrumenting(fk_library *self, const json_t *entry) {
  FK_STRINGS(words);
  bool ours = false;
  if (self->instrumenting.count == 0) {
    fk_split_words(fk_json_get_text(entry, "command"), &words);
  }
  for (size_t i = 0; i < words.count; i++) {
    ours = fk_equal(words.items[i], FK_FLAGS_BEGIN) ||
           (ours && !fk_equal(words.items[i], FK_FLAGS_END));
    fk_strings_add_many(&self->instrumenting, ours ? words.items[i] : NULL, NULL);
  }
}

static bool is_within_any(const fk_strings *folders, const char *folder) {
  FK_AUTO char *real = fk_real_path(folder);
  bool found = false;
  for (size_t i = 0; i < folders->count; i++) {
    found = found || fk_path_within(folders->items[i], real);
  }
  return found;
}

/* Returns the highest C++ standard of its sources, and appends their folders. */
static long read_sources(fk_library *self, const json_t *commands, fk_strings *beside) {
  long standard = 0;
  for (size_t i = 0; i < self->parts.count; i++) {
    const json_t *entries = json_object_get(commands, self->parts.items[i]);
    for (size_t k = 0; k < json_array_size(entries); k++) {
      const json_t *entry = json_array_get(entries, k);
      FK_AUTO char *folder = fk_parent_path(fk_json_get_text(entry, "file"));
      FK_STRINGS(words);
      fk_bare_command(fk_json_get_text(entry, "command"), false, &words);
      add_searched_folders(&words, &self->folders, &self->private_folders);
      add_folder(beside, &self->folders, folder);
      read_instrumenting(self, entry);
      self->cxx = self->cxx || is_cxx(entry);
      standard = FK_MAX(standard, standard_of(&words));
    }
  }
  return standard;
}

static bool looks_like_cxx(const fk_strings *headers) {
  bool found = false;
  for (size_t i = 0; !found && i < headers->count; i++) {
    found = !fk_ends_with(headers->items[i], ".h") ||
            fk_file_holds(headers->items[i], "\nnamespace ") ||
            fk_file_holds(headers->items[i], "\nclass ");
  }
  return found;
}

void fk_find_tested_macros(const char *text, const char *glob, fk_strings *macros) {
  FK_AUTO char *copy = fk_copy(text);
  for (char *rest = copy; rest != NULL;) {
    char *line = strsep(&rest, "\n");
    line = fk_starts_with(line, "#if") && !fk_starts_with(line, "#ifn") ? line : NULL;
    while (line != NULL) {
      const char *word = strsep(&line, " \t\r()!&|");
      if (fk_is_one_of(word, glob) &&
          word[strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")] == '\0') {
        fk_strings_add_once(macros, word);
      }
    }
  }
}

static void choose_compiler(fk_library *self) {
  const json_t *probes = self->probes;
  const json_t *probe = json_array_get(probes, 0);
  probe =
      is_cxx(probe) != self->cxx && json_array_size(probes) > 1 ? json_array_get(probes, 1) : probe;
  self->lacks_language = probe == NULL || is_cxx(probe) != self->cxx;
  FK_STRINGS(words);
  fk_bare_command(fk_json_get_text(probe, "command"), false, &words);
  fk_strings_add(&self->compiler, self->clang);
  for (size_t i = 1; i < words.count; i++) {
    if (!fk_sort_checks(words.items[i], &self->compiler, NULL) &&
        !(self->lacks_language && fk_starts_with(words.items[i], "-std="))) {
      fk_strings_add(&self->compiler, words.items[i]);
    }
  }
  long usual = standard_of(&self->compiler);
  long standard = !self->cxx ? 0 : FK_MAX(self->own_standard, usual > 0 ? DRAFTS_STANDARD : 0);
  if (standard > usual && standard >= DRAFTS_STANDARD) {
    self->standard = fk_format("%ld", standard);
    fk_strings_printf(&self->compiler, "-std=gnu++%s", standard == 23 ? "2b" : self->standard);
  }
}

fk_library fk_library_in(const fk_library *library, bool cxx) {
  fk_library copy = *library;
  copy.cxx = cxx;
  copy.standard = NULL;
  copy.compiler = (fk_strings){0};
  choose_compiler(&copy);
  return copy;
}

static void read_linking(fk_library *self, const char *probe) {
  FK_AUTO char *folder = fk_format("%s/.cmake/api/v1/reply", self->tree);
  FK_STRINGS(replies);
  fk_glob_folder(folder, "target-fuzzkeep_probe_*.json", &replies);
  for (size_t i = 0; i < replies.count && self->linking.count == 0; i++) {
    json_auto_t *reply = json_load_file(replies.items[i], 0, NULL);
    const json_t *fragments = json_object_get(json_object_get(reply, "link"), "commandFragments");
    for (size_t k = 0;
         fk_equal(fk_json_get_text(reply, "name"), probe) && k < json_array_size(fragments); k++) {
      fk_split_words(fk_json_get_text(json_array_get(fragments, k), "fragment"), &self->linking);
    }
  }
  if (self->linking.count == 0) { /* the root folder lacks its language, so it has no probe */
    fk_strings_add_all(&self->linking, &self->objects);
    fk_add_missing(&self->linking, &self->linked_objects, &self->objects);
  } else if (fk_is_one_of(self->type, "OBJECT_LIBRARY INTERFACE_LIBRARY")) {
    fk_strings_add_all(&self->linking, &self->objects);
  }
}

/* The build has not met the flags of a program that links the library. */
static void learn_refused_flags(const fk_library *self) {
  for (bool has_new = true; has_new;) {
    FK_COMMAND(clang);
    fk_library_command(self, &(fk_strings){0}, &clang);
    fk_command_add(&clang, "-fsyntax-only", "/dev/null", NULL);
    has_new = !fk_command_run(&clang, FK_IGNORED) &&
              fk_note_refused_flags(self->tree, fk_bytes_text(&clang.output));
  }
}

bool fk_is_included_by_another(const fk_library *self, const char *path) {
  const char *header = NULL;
  json_t *included = NULL;
  json_object_foreach(self->headers, header, included) {
    if (fk_set_has(included, path) && !fk_set_has(json_object_get(self->headers, path), header)) {
      return true;
    }
  }
  return false;
}

/* Some may be for another system, need another header before them, or insist on being included by
 * another. */
void fk_library_read_headers(fk_library *self) {
  const fk_strings *public = &self->public;
  FK_COMMAND(compiler);
  FK_STRINGS(refusing);
  FK_STRINGS(unread);
  fk_library_command(self, &self->private_folders, &compiler);
  for (size_t i = 0; i < FK_MIN(public->count, (size_t)MOST_HEADERS); i++) {
    FK_AUTO char *header = fk_real_path(public->items[i]);
    FK_STRINGS(included);
    if ((self->cxx || fk_ends_with(public->items[i], ".h")) &&
        !fk_list_dependencies(&compiler, public->items[i], &included)) {
      fk_strings_add(&refusing, header);
    }
    for (size_t k = 0; k < included.count; k++) {
      fk_set_add(fk_json_member(self->headers, header, json_object), included.items[k]);
    }
  }
  for (size_t i = 0; i < refusing.count; i++) {
    if (fk_is_included_by_another(self, refusing.items[i])) {
      json_object_set_new(self->headers, refusing.items[i], json_object());
    } else {
      fk_strings_add(&unread, refusing.items[i]);
    }
  }
  if (unread.count > json_object_size(self->headers) && fk_interrupts() == 0) {
    fk_command_add(&compiler, "-E", "-o", "/dev/null", unread.items[0], NULL);
    fk_command_run(&compiler, FK_IGNORED);
    FK_AUTO char *error = fk_first_error(fk_bytes_text(&compiler.output));
    fk_say("Most headers of %s are left out, because a program that links it cannot include them. "
           "%s: %s",
           self->name, fk_shown_path(unread.items[0]), error);
  }
}

char *fk_first_error(const char *output) {
  const char *error = strstr(output, "error: ");
  const char *start = error != NULL ? error + strlen("error: ") : output;
  return fk_copy_n(start, strcspn(start, "\n"));
}

/* The header's own, or the project's folder `include` above it. */
static char *include_folder_of(const char *source, const char *header) {
  FK_AUTO char *real = fk_real_path(source);
  const char *include =
      fk_path_within(real, header) ? strstr(header + strlen(real), "/include/") : NULL;
  return include != NULL ? fk_copy_n(header, (size_t)(include - header) + strlen("/include"))
                         : fk_parent_path(header);
}

void fk_library_inspect(fk_library *library, const fk_session *session, const fk_instrumented *tree,
                        const json_t *commands) {
  FK_AUTO char *probe = fk_format("fuzzkeep_probe_%s", library->name);
  const json_t *probes = json_object_get(commands, probe);
  FK_STRINGS(words);
  FK_STRINGS(beside);
  fk_strings *public = &library->public;
  library->session = session;
  library->tree = tree->build;
  library->clang = tree->clang;
  library->probes = json_incref((json_t *)probes);
  library->headers = json_object();
  read_linking(library, probe);
  fk_strings_add(&library->linked_names, library->name);
  read_instrumenting(library, json_array_get(probes, 0));
  fk_bare_command(fk_json_get_text(json_array_get(probes, 0), "command"), false, &words);
  add_searched_folders(&words, &(fk_strings){0}, &library->folders);
  library->own_standard = read_sources(library, commands, &beside);
  fk_list_public_headers(library, &beside, public);
  /* No other folder of its sources is searched: it could hide a standard header. */
  for (size_t i = 0; i < public->count; i++) {
    FK_AUTO char *folder = include_folder_of(session->project.source, public->items[i]);
    bool is_found = is_within_any(&library->folders, folder) ||
                    is_within_any(&library->private_folders, folder);
    fk_strings_add_many(&library->private_folders, is_found ? NULL : folder, NULL);
  }
  if (library->parts.count == 0) {
    library->cxx = looks_like_cxx(public) || is_cxx(json_array_get(probes, 0));
    for (size_t i = 0; i < public->count; i++) {
      FK_BYTES(text);
      fk_read_file(public->items[i], FK_LARGEST_HEADER, &text, FK_IGNORED);
      fk_find_tested_macros(fk_bytes_text(&text), "*_IMPLEMENTATION", &library->macros);
    }
  }
  choose_compiler(library);
  learn_refused_flags(library);
}
