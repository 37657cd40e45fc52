#include "workflows/session/differences.h"
#include "core/commands.h"
#include "instrument/flags.h"
#include "os/files.h"
#include "store/json.h"
#include "support/read.h"

#include <ctype.h>
#include <string.h>

enum {
  SHOWN_ITEMS = 8,
  SHOWN_ITEM_SIZE = 120,
  MAX_GENERATED_SIZE = 16 * 1024 * 1024
};

/* The flags that switch a check off by its name. */
static const char *const switching_off[] = {"-fno-sanitize=*",
                                            "-fno-sanitize-address-use-after-scope",
                                            "-fno-sanitize-memory-[pu]*",
                                            "-fno-sanitize-thread-[am]*",
                                            "-fsanitize-address-use-after-return=never",
                                            "-fsanitize-undefined-ignore-*",
                                            "-fsanitize-ignorelist=*",
                                            "-fsanitize-blacklist=*",
                                            "-mllvm -[amt]san-*=[0f]*",
                                            NULL};

typedef struct comparison {
  fk_session_target *target;
  const fk_target *built;
  fk_strings added; /* flags, each as "<flag> (<target>)" for the first target that has it */
  fk_strings removed;
  fk_strings added_sources;
  fk_strings removed_sources;
  fk_strings checks_off;
  fk_strings overruled;
  fk_strings generated;    /* include folders and sources that lie in the instrumented tree */
  fk_strings changed;      /* the files among and below those that the normal tree has otherwise */
  fk_strings known;        /* the targets that the normal tree lists */
  fk_strings uncompared;   /* and the others */
  fk_strings wrapping;     /* the targets in which signed overflow is defined */
  fk_strings without_vptr; /* those whose C++ has no check of dynamic types */
} comparison;

/* A path as generators spell it in an include guard. The caller frees it. */
static char *as_macro(const char *path) {
  FK_BYTES(macro);
  for (const char *at = path; *at != '\0'; at++) {
    if (isalnum((uint8_t)*at)) {
      fk_bytes_printf(&macro, "%c", toupper(*at));
    } else if (!fk_ends_with(fk_bytes_text(&macro), "_")) {
      fk_bytes_add_text(&macro, "_");
    }
  }
  return fk_bytes_take(&macro);
}

/* `text` as the normal tree would have it. The caller frees it. */
static char *as_in_normal_tree(const comparison *self, const char *text) {
  return fk_replace_all(text, self->built->build, self->target->normal.build);
}

/* The first few of `items`. The caller frees it. */
static char *listed(const fk_strings *items) {
  FK_BYTES(list);
  for (size_t i = 0; i < FK_MIN(items->count, SHOWN_ITEMS); i++) {
    fk_bytes_printf(&list, "%s%.*s", i > 0 ? ", " : "", 3 * SHOWN_ITEM_SIZE, items->items[i]);
  }
  if (items->count > SHOWN_ITEMS) {
    fk_bytes_printf(&list, " and %zu more", items->count - SHOWN_ITEMS);
  }
  return fk_bytes_take(&list);
}

static void warn(const comparison *self, const char *before, const fk_strings *items,
                 const char *after) {
  if (items->count > 0) {
    FK_AUTO char *list = listed(items);
    fk_warn(self->target, "%s %s%s", before, list, after);
  }
}

static void note_limit(fk_session_target *target, const char *what, const fk_strings *places,
                       const char *why) {
  if (places->count > 0) {
    FK_AUTO char *list = listed(places);
    fk_note_limit(target, "%s %s: %s", what, list, why);
  }
}

static void note_inapplicable_checks(comparison *self, const fk_compilation *compilation,
                                     const char *source) {
  if (fk_wraps_overflow(&compilation->flags)) {
    fk_strings_add_once(&self->wrapping, compilation->target);
  }
  if (compilation->without_vptr && !fk_ends_with(source, ".c")) {
    fk_strings_add_once(&self->without_vptr, compilation->target);
  }
}

/* Returns an object with the flags for each "<source> (<target>)" that the harness is made of,
 * and appends those targets. */
static json_t *load_commands(comparison *self, const char *tree, fk_strings *targets) {
  FK_AUTO char *path = fk_format("%s/compile_commands.json", tree);
  FK_AUTO char *in_config = fk_format(".dir/%s/", self->target->normal.ctest_config);
  bool multi = self->target->normal.ctest_config[0] != '\0' && tree == self->target->normal.build;
  json_t *entries = json_load_file(path, 0, NULL);
  json_t *commands = json_object();
  for (size_t i = 0; i < json_array_size(entries); i++) {
    const char *command = fk_json_get_text(json_array_get(entries, i), "command");
    FK_AUTO char *source =
        as_in_normal_tree(self, fk_json_get_text(json_array_get(entries, i), "file"));
    fk_compilation compilation;
    fk_compilation_parse(&compilation, command);
    if (fk_strings_has(&self->built->linked_targets, compilation.target) &&
        (!multi || strstr(command, in_config) != NULL) && strstr(source, "cmake_pch.") == NULL) {
      FK_AUTO char *key = fk_format("%s (%s)", source, compilation.target);
      json_object_set_new(commands, key, fk_json_texts(&compilation.flags));
      fk_strings_add_once(targets, compilation.target);
      if (tree == self->built->build) {
        note_inapplicable_checks(self, &compilation, source);
      }
    }
    fk_compilation_free(&compilation);
  }
  json_decref(entries);
  return commands;
}

static void read_flags(const comparison *self, const json_t *array, fk_strings *flags) {
  for (size_t i = 0; i < json_array_size(array); i++) {
    const char *flag = json_string_value(json_array_get(array, i));
    if (!fk_starts_with(flag, "-DCMAKE_INTDIR=")) {
      fk_strings_adopt(flags, as_in_normal_tree(self, flag));
    }
  }
}

/* Adds "<item> (<target>)", unless the list has the item for any target. */
static void add_once(fk_strings *list, const fk_strings *items, const char *key) {
  for (size_t i = 0; i < items->count; i++) {
    FK_AUTO char *start = fk_format("%s (", items->items[i]);
    if (fk_strings_value(list, start) == NULL) {
      fk_strings_printf(list, "%s%s", start, strrchr(key, '(') + 1);
    }
  }
}

static void note_generated(comparison *self, const char *path) {
  const char *below = fk_path_below(self->target->normal.build, path);
  if (fk_path_within(self->target->normal.build, path)) {
    FK_AUTO char *name = fk_format("/%s", below != path ? below : "");
    fk_strings_add_once(&self->generated, name);
  }
}

static void read_checks(comparison *self, const char *key, const fk_strings *flags) {
  FK_STRINGS(obeyed);
  FK_STRINGS(overruled);
  FK_STRINGS(off);
  for (size_t i = 0; i < flags->count; i++) {
    const char *flag = flags->items[i];
    if (!fk_sort_checks(flag, &obeyed, &overruled)) {
      fk_strings_add(&obeyed, flag);
    }
    if (fk_starts_with(flag, "-I") || fk_starts_with(flag, "-isystem ")) {
      note_generated(self, flag + (flag[1] == 'I' ? strlen("-I") : strlen("-isystem ")));
    }
  }
  for (size_t i = 0; i < obeyed.count; i++) {
    if (fk_matches_any(obeyed.items[i], switching_off)) {
      fk_strings_add(&off, obeyed.items[i]);
    }
  }
  add_once(&self->checks_off, &off, key);
  add_once(&self->overruled, &overruled, key);
}

/* These come after FuzzKeep's flags, so all are obeyed. */
static void read_extra_flags(comparison *self) {
  const fk_strings *extra = &self->target->session->project.extra_flags;
  FK_STRINGS(words);
  for (size_t i = 0; i < extra->count; i++) {
    fk_split_words(extra->items[i], &words);
  }
  for (size_t i = 0; i < words.count; i++) {
    const char *flag = words.items[i];
    if (fk_matches_any(flag, switching_off) || fk_equal(flag, "-U_GLIBCXX_ASSERTIONS")) {
      fk_strings_printf(&self->checks_off, "%s (FUZZKEEP_EXTRA_FLAGS)", flag);
    }
  }
  if (fk_strings_has(&words, "-fno-sanitize=vptr")) {
    fk_strings_free(&self->without_vptr);
  }
}

static void compare_source(comparison *self, const char *key, const json_t *instrumented,
                           const json_t *normal) {
  FK_STRINGS(ours);
  FK_STRINGS(theirs);
  FK_STRINGS(added);
  FK_STRINGS(removed);
  FK_AUTO char *source = fk_copy_n(key, (size_t)(strrchr(key, '(') - 1 - key));
  read_flags(self, instrumented, &ours);
  read_flags(self, normal, &theirs);
  read_checks(self, key, &ours);
  note_generated(self, source);
  if (normal == NULL) {
    FK_AUTO char *target = fk_copy_n(strrchr(key, '(') + 1, strlen(strrchr(key, '(')) - 2);
    if (fk_strings_has(&self->known, target)) {
      fk_strings_add(&self->added_sources,
                     fk_path_below(self->target->session->project.source, key));
    }
    return;
  }
  fk_add_missing(&added, &ours, &theirs);
  fk_add_missing(&removed, &theirs, &ours);
  add_once(&self->added, &added, key);
  add_once(&self->removed, &removed, key);
}

static void compare_commands(comparison *self) {
  FK_STRINGS(targets);
  json_t *instrumented = load_commands(self, self->built->build, &targets);
  json_t *normal = load_commands(self, self->target->normal.build, &self->known);
  if (!fk_is_set(self->built->program)) { /* or else the harness compiles nothing */
    fk_strings_printf(&targets, "%s_fuzz_harness", self->built->declared);
  }
  fk_add_missing(&self->uncompared, &targets, &self->known);
  const char *key = NULL;
  json_t *flags = NULL;
  json_object_foreach(instrumented, key, flags) {
    compare_source(self, key, flags, json_object_get(normal, key));
  }
  json_object_foreach(normal, key, flags) {
    if (json_object_get(instrumented, key) == NULL) {
      fk_strings_add(&self->removed_sources,
                     fk_path_below(self->target->session->project.source, key));
    }
  }
  json_decref(instrumented);
  json_decref(normal);
}

/* Appends the lines that are neither blank nor a comment, sorted. */
static void code_lines(char *text, fk_strings *lines) {
  static const char *const idle[] = {"", "//*", "/[*]*", "[*]", "[*][ /]*", "#line *", NULL};
  for (const char *line = NULL; (line = strsep(&text, "\r\n")) != NULL;) {
    line += strspn(line, " \t");
    if (!fk_matches_any(line, idle)) {
      fk_strings_add(lines, line);
    }
  }
  fk_strings_sort(lines);
}

static void compare_file(comparison *self, const char *name) {
  FK_AUTO char *our_path = fk_format("%s%s", self->built->build, name);
  FK_AUTO char *their_path = fk_format("%s%s", self->target->normal.build, name);
  FK_AUTO char *start = fk_format("%s (", name + 1);
  FK_BYTES(ours);
  FK_BYTES(theirs);
  if (fk_strings_value(&self->changed, start) != NULL ||
      !fk_read_file(our_path, MAX_GENERATED_SIZE, &ours, FK_IGNORED) ||
      !fk_read_file(their_path, MAX_GENERATED_SIZE, &theirs, FK_IGNORED)) {
    return;
  }
  FK_AUTO char *our_macro = as_macro(self->built->build);
  FK_AUTO char *their_macro = as_macro(self->target->normal.build);
  FK_AUTO char *moved = as_in_normal_tree(self, fk_bytes_text(&ours));
  FK_AUTO char *text = fk_replace_all(moved, our_macro, their_macro);
  FK_STRINGS(here);
  FK_STRINGS(there);
  code_lines(text, &here);
  code_lines(theirs.data, &there);
  size_t at = 0;
  while (at < here.count && at < there.count && fk_equal(here.items[at], there.items[at])) {
    at++;
  }
  if (at < here.count || at < there.count) {
    bool yours =
        at == here.count || (at < there.count && strcmp(there.items[at], here.items[at]) < 0);
    fk_strings_printf(&self->changed, "%s%s `%.*s`)", start,
                      yours ? "only yours has" : "yours lacks", SHOWN_ITEM_SIZE,
                      (yours ? there : here).items[at]);
  }
}

/* `name` is a file or folder in both trees, and starts with a slash. */
static void compare_generated(comparison *self, const char *name, int depth) {
  static const char *const code[] = {"*.[ch]",   "*.[ch]pp", "*.[ch]xx", "*.cc",   "*.hh",
                                     "*.in[cl]", "*.def",    "*.[it]pp", "*.[sS]", NULL};
  static const char *const foreign[] = {"CMakeFiles", "_fuzzkeep", NULL};
  FK_AUTO char *path = fk_format("%s%s", self->built->build, name);
  FK_STRINGS(entries);
  if (!fk_is_folder(path) && fk_matches_any(name, code)) {
    compare_file(self, name);
  }
  fk_list_folder(path, &entries);
  for (size_t i = 0; depth < 8 && i < entries.count; i++) {
    FK_AUTO char *entry = fk_format("%s%s%s", name, name[1] != '\0' ? "/" : "", entries.items[i]);
    if (!fk_matches_any(entries.items[i], foreign)) {
      compare_generated(self, entry, depth + 1);
    }
  }
}

static void warn_about_outside_library(fk_session_target *target, const char *line) {
  FK_AUTO char *copy = fk_copy(line);
  char *rest = copy;
  const char *name = strsep(&rest, "\t");
  while (rest != NULL) {
    if (fk_file_holds(strsep(&rest, "\t"), "__sanitizer_cov_")) {
      return;
    }
  }
  fk_note_limit(target, "%s is not instrumented, so most bugs in it go unseen", name);
  fk_warn(target,
          "%s is prebuilt and not instrumented, so the engine gets no guidance there and "
          "most bugs in it go unseen. To fuzz it, build it from source with CMake in this "
          "project (add_subdirectory, FetchContent, or ExternalProject_Add with its "
          "folders in the build tree and no CMAKE_TOOLCHAIN_FILE of its own).",
          name);
}

void fk_warn_about_differences(fk_session_target *target, const fk_target *built) {
  static const char why[] =
      ". So the fuzzed program is not quite yours. The project decides this "
      "by the compiler, or by something that has changed since you ran cmake.";
  comparison self = {.target = target, .built = built};
  for (size_t i = 0; i < built->outside_libraries.count; i++) {
    warn_about_outside_library(target, built->outside_libraries.items[i]);
  }
  for (size_t i = 0; i < built->plain_targets.count; i++) {
    fk_note_limit(
        target,
        "%s is not instrumented, so most bugs in it go unseen: it has FUZZKEEP_INSTRUMENT OFF",
        built->plain_targets.items[i]);
  }
  compare_commands(&self);
  read_extra_flags(&self);
  fk_strings_add_all(&target->result->checks_off, &self.checks_off);
  for (size_t i = 0; !target->in_place && i < self.generated.count; i++) {
    compare_generated(&self, self.generated.items[i], 0);
  }
  warn(&self, "only the instrumented build compiles", &self.added_sources, why);
  warn(&self, "only your build compiles", &self.removed_sources, why);
  warn(&self, "only the instrumented build has", &self.added, why);
  warn(&self, "only your build has", &self.removed, why);
  warn(&self, "the instrumented build generates other code in", &self.changed, why);
  warn(&self, "the two builds could not be compared for", &self.uncompared,
       ": your build lacks that target, or leaves it out of compile_commands.json.");
  warn(&self, "the project switches checks off with", &self.checks_off,
       ", so bugs of those kinds go unseen there.");
  warn(&self, "the instrumented build ignores", &self.overruled,
       ". To leave a target uninstrumented, set its property FUZZKEEP_INSTRUMENT to OFF.");
  note_limit(target, "signed overflow is no failure in", &self.wrapping,
             "-fwrapv or -fno-strict-overflow defines it");
  note_limit(target, "bad casts (UBSan's vptr) cannot be checked in", &self.without_vptr,
             "that code, or code that it is linked with, has -fno-rtti");
  fk_strings *lists[] = {&self.added,           &self.removed,    &self.added_sources,
                         &self.removed_sources, &self.checks_off, &self.overruled,
                         &self.generated,       &self.changed,    &self.known,
                         &self.uncompared,      &self.wrapping,   &self.without_vptr};
  for (size_t i = 0; i < FK_COUNT(lists); i++) {
    fk_strings_free(lists[i]);
  }
}
