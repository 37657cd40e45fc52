#include "workflows/new/existing.h"
#include "core/commands.h"
#include "core/dictionary.h"
#include "core/words.h"
#include "output/console.h"
#include "run/signals.h"
#include "support/read.h"

#include <stdlib.h>
#include <string.h>

enum {
  MOST_HARNESSES = 20,
  MOST_HELPERS = 6,
  TRIAL_MS = 500,
  ALL_MS = 60000
};

static bool is_source(const char *path) {
  return !fk_is_one_of(path, "*.h *.hh *.h??");
}

/* Whether it has the name, a list of parameters and a body. A comment or #endif may come between.
 */
static bool defines(const char *path, const char *name) {
  FK_BYTES(text);
  fk_read_file(path, FK_LARGEST_HEADER, &text, FK_IGNORED);
  for (const char *at = fk_bytes_text(&text); (at = strstr(at, name)) != NULL;) {
    at += strlen(name);
    const char *end = at[strspn(at, " \r\n")] == '(' ? strchr(at, ')') : NULL;
    end = end != NULL ? end + 1 + strspn(end + 1, " \t\r\n") : "";
    if (strspn(end, "{#/" FK_NAME_CHARACTERS) > 0 && end[strcspn(end, "{;")] == '{') {
      return true;
    }
  }
  return false;
}

/* In a mangled symbol, each name follows its length. */
static bool defines_symbol(const char *path, const char *symbol) {
  bool found = defines(path, symbol);
  char *at = fk_starts_with(symbol, "_Z") ? strpbrk(symbol, "123456789") : NULL;
  while (!found && at != NULL) {
    size_t size = strtoul(at, &at, 10);
    FK_AUTO char *name = fk_copy_n(at, strnlen(at, size));
    found = name[0] != '\0' && defines(path, name);
    at = strpbrk(at + strlen(name), "123456789");
  }
  return found;
}

typedef struct builder {
  fk_candidates *candidates;
  fk_candidate *candidate;
  json_t *graph; /* of the harness's own objects */
  fk_strings objects;
  fk_bytes output;
} builder;

/* Adds the folder of the repository's header that clang has missed; of several, the one nearest to
 * the harness. Returns whether that is a new one. */
static bool add_folder_of_missing(builder *self) {
  const fk_strings *code = &self->candidates->repository.code;
  const char *harness = self->candidate->sources.items[0];
  FK_AUTO char *error = fk_first_error(fk_bytes_text(&self->output));
  if (!fk_is_one_of(error, "'*'?file?not?found*")) {
    return false;
  }
  FK_AUTO char *ending = fk_format("/%.*s", (int)strcspn(error + 1, "'"), error + 1);
  const char *best = NULL;
  size_t most = 0;
  for (size_t i = 0; i < code->count; i++) {
    size_t common = 0;
    while (harness[common] != '\0' && harness[common] == code->items[i][common]) {
      common++;
    }
    if (common > most && fk_ends_with(code->items[i], ending)) {
      best = code->items[i];
      most = common;
    }
  }
  FK_AUTO char *folder = best != NULL ? fk_copy_n(best, strlen(best) - strlen(ending)) : NULL;
  bool is_new = folder != NULL && !fk_strings_has(&self->candidate->folders, folder);
  fk_strings_add_many(&self->candidate->folders, is_new ? folder : NULL, NULL);
  return is_new;
}

static bool compile(builder *self, const char *source) {
  fk_rig *rig = &self->candidates->rig;
  FK_AUTO char *object =
      fk_format("%s/%zu-%zu.o", rig->folder, self->candidate->trial.number, self->objects.count);
  FK_STRINGS(flags);
  fk_strings_printf(&flags, "-DLLVMFuzzerTestOneInput=fk_draft_%zu", self->candidate->trial.number);
  fk_strings_add_many(&flags, "-DLLVMFuzzerInitialize=fk_draft_initialize",
                      "-DLLVMFuzzerCustomMutator=fk_draft_mutator",
                      "-DLLVMFuzzerCustomCrossOver=fk_draft_cross_over", "-Dmain=fk_draft_main",
                      "-Werror=implicit-function-declaration", NULL);
  for (size_t i = 0; i < self->candidate->definitions.count; i++) {
    fk_strings_printf(&flags, "-D%s", self->candidate->definitions.items[i]);
  }
  for (size_t i = 0; i < self->candidate->folders.count; i++) {
    fk_strings_add_many(&flags, "-I", self->candidate->folders.items[i], NULL);
  }
  fk_library language = fk_library_in(self->candidate->library, !fk_ends_with(source, ".c"));
  bool ok = fk_rig_compile(rig, &language, self->graph, source, object, &flags, &self->output);
  fk_library_free_language(&language);
  if (ok) {
    fk_strings_add(&self->objects, object);
  }
  return ok || (add_folder_of_missing(self) && compile(self, source));
}

/* The entry point may be under an #ifdef. */
static bool compile_harness(builder *self, const char *path) {
  FK_AUTO char *entry = fk_format("fk_draft_%zu", self->candidate->trial.number);
  FK_BYTES(text);
  FK_STRINGS(macros);
  bool ok = compile(self, path);
  fk_read_file(path, FK_LARGEST_HEADER, &text, FK_IGNORED);
  fk_find_tested_macros(fk_bytes_text(&text), "*FUZZ*", &macros);
  for (size_t i = 0; ok && !fk_set_has(self->graph, entry) && i < macros.count; i++) {
    json_object_clear(self->graph);
    fk_strings_free(&self->objects);
    fk_strings_free(&self->candidate->definitions);
    fk_strings_add(&self->candidate->definitions, macros.items[i]);
    ok = compile(self, path);
  }
  if (ok && !fk_set_has(self->graph, entry)) {
    fk_refuse(&self->candidate->trial, FK_UNBUILT,
              "compiles to no LLVMFuzzerTestOneInput with C linkage");
  }
  return ok;
}

/* Adds the libraries that define what the harness's objects call. */
static void find_libraries(builder *self, fk_strings *words) {
  fk_candidates *candidates = self->candidates;
  json_auto_t *reached = fk_reached_by(self->graph, &self->candidate->trial);
  json_auto_t *defined = json_object();
  fk_strings_free(&self->candidate->libraries);
  for (fk_library *each = candidates->libraries;
       each < candidates->libraries + candidates->library_count; each++) {
    const char *symbol = NULL;
    json_t *unused = NULL;
    bool needed = false;
    json_object_foreach(reached, symbol, unused) {
      needed |= !fk_set_has(self->graph, symbol) && fk_library_defines(each, symbol) &&
                fk_set_add(defined, symbol);
    }
    if (needed || (each == self->candidate->library && each->objects.count == 0)) {
      fk_strings_add(&self->candidate->libraries, each->name);
      fk_strings_add_all(words, &each->linking);
    }
  }
  if (self->candidate->libraries.count == 0) { /* it was compiled with this one's flags */
    fk_strings_add(&self->candidate->libraries, self->candidate->library->name);
    fk_strings_add_all(words, &self->candidate->library->linking);
  }
  /* Its target gets include folders only from a library that it links. */
  for (size_t i = 0; !fk_strings_has(&self->candidate->libraries, self->candidate->library->name);
       i++) {
    self->candidate->library = &candidates->libraries[i];
  }
}

/* A source near the harness that names one of the missing symbols before a body. */
static const char *find_helper(const builder *self, const json_t *missing) {
  const fk_strings *code = &self->candidates->repository.code;
  FK_AUTO char *folder = fk_parent_path(self->candidate->sources.items[0]);
  for (size_t i = 0; i < code->count; i++) {
    const char *path = code->items[i];
    const char *symbol = NULL;
    json_t *unused = NULL;
    if (!fk_path_within(folder, path) || !is_source(path) ||
        fk_strings_has(&self->candidate->sources, path)) {
      continue;
    }
    json_object_foreach((json_t *)missing, symbol, unused) {
      if (defines_symbol(path, symbol) && !defines(path, "LLVMFuzzerTestOneInput")) {
        return path;
      }
    }
  }
  return NULL;
}

static void link_and_try(builder *self) {
  fk_candidate *candidate = self->candidate;
  fk_rig *rig = &self->candidates->rig;
  for (bool more = true; more;) {
    json_auto_t *missing = json_object();
    FK_STRINGS(words);
    fk_strings_add_all(&words, &self->objects);
    find_libraries(self, &words);
    bool linked = fk_rig_link(rig, &words, missing, &self->output);
    for (const fk_library *needed = NULL;
         (needed = fk_find_definer(rig, missing, &candidate->libraries)) != NULL;) {
      fk_strings_add(&candidate->libraries, needed->name);
      fk_strings_add_all(&words, &needed->linking);
      json_object_clear(missing);
      linked = fk_rig_link(rig, &words, missing, &self->output);
    }
    const char *helper =
        candidate->sources.count <= MOST_HELPERS ? find_helper(self, missing) : NULL;
    more = helper != NULL && compile(self, helper);
    if (more) {
      fk_strings_add(&candidate->sources, helper);
    } else if (json_object_size(missing) > 0) {
      fk_refuse(&candidate->trial, FK_UNBUILT, "does not link: %s is not defined",
                json_object_iter_key(json_object_iter(missing)));
    } else if (!linked) {
      fk_refuse(&candidate->trial, FK_UNBUILT, "does not link: %.*s",
                (int)strcspn(self->output.data, "\n"), self->output.data);
    }
  }
  for (size_t i = 0; i < candidate->sources.count; i++) { /* only the normal build may have it */
    if (defines(candidate->sources.items[i], " main") ||
        defines(candidate->sources.items[i], "\nmain")) {
      fk_strings_add_once(&candidate->definitions, "main=unused_main");
    }
  }
  for (size_t i = 0; i < self->candidates->library_count; i++) {
    if (fk_strings_has(&candidate->libraries, self->candidates->libraries[i].name)) {
      json_object_update_missing(self->graph, self->candidates->libraries[i].graph);
    }
  }
  if (candidate->trial.grade == FK_UNTRIED) {
    fk_rig_screen(self->graph, NULL, &candidate->trial);
    fk_rig_run(rig, &(fk_trial *){&candidate->trial}, 1, TRIAL_MS, true);
  }
}

static void try_one(fk_candidates *candidates, const char *path) {
  static const fk_pack none;
  fk_candidate *candidate = fk_add_candidate(candidates, candidates->libraries);
  builder self = {candidates, candidate, .graph = json_object()};
  FK_AUTO char *error = NULL;
  candidate->trial = (fk_trial){.number = ++candidates->rig.numbers, .known = &none};
  fk_strings_add(&candidate->sources, path);
  for (size_t i = 0; i < candidates->library_count; i++) {
    const fk_library *library = &candidates->libraries[i];
    fk_add_missing(&candidate->folders, &library->folders, &(fk_strings){0});
    fk_add_missing(&candidate->folders, &library->private_folders, &(fk_strings){0});
  }
  fk_strings_add_once(&candidate->folders, candidates->repository.source);
  FK_AUTO char *beside = fk_parent_path(path);
  fk_strings_add_once(&candidate->folders, beside);
  bool compiled = false;
  for (size_t i = 0; !compiled && i < FK_MIN(candidates->library_count, (size_t)MOST_HELPERS);
       i++) {
    candidate->library = &candidates->libraries[i];
    compiled = compile_harness(&self, path);
    error = error != NULL ? error : fk_first_error(fk_bytes_text(&self.output));
  }
  if (compiled) {
    link_and_try(&self);
  } else {
    fk_refuse(&candidate->trial, FK_UNBUILT, "does not compile: %s", error);
  }
  json_decref(self.graph);
  fk_strings_free(&self.objects);
  fk_bytes_free(&self.output);
}

void fk_try_existing(fk_candidates *candidates) {
  const fk_repository *repository = &candidates->repository;
  uint64_t deadline_ms = fk_now_ms() + ALL_MS;
  size_t count = 0;
  for (size_t i = 0; i < repository->code.count && fk_interrupts() == 0; i++) {
    const char *path = repository->code.items[i];
    const char *below = fk_path_below(repository->source, path);
    if (!is_source(path) || fk_strings_has(&candidates->used, path) ||
        fk_has_word(below, FK_BUNDLED_FOLDERS) || !defines(path, "LLVMFuzzerTestOneInput")) {
      continue;
    }
    fk_show_progress("trying %s", below);
    if (count++ < MOST_HARNESSES && fk_now_ms() < deadline_ms) {
      try_one(candidates, path);
    } else {
      fk_strings_add(&fk_add_candidate(candidates, candidates->libraries)->sources, path);
    }
  }
}

const char *fk_find_dictionary(const fk_repository *repository, const char *harness) {
  const char *best = NULL;
  size_t most = 0;
  for (size_t i = 0; i < repository->dictionaries.count; i++) {
    const char *path = repository->dictionaries.items[i];
    FK_STRINGS(words);
    fk_words_of(fk_base_name(path), &words);
    size_t score = repository->dictionaries.count == 1 &&
                   fk_has_word(fk_path_below(repository->source, path), "*fuzz* afl");
    for (size_t k = 0; k + 1 < words.count; k++) {
      score += !fk_is_one_of(words.items[k], "fuzz*") &&
               fk_has_word(fk_base_name(harness), words.items[k]);
    }
    FK_BYTES(text);
    fk_dictionary dictionary = {0};
    if (score > most && fk_read_file(path, FK_DICTIONARY_MAX_FILE, &text, FK_IGNORED) &&
        fk_dictionary_parse(&dictionary, path, &text, FK_IGNORED)) {
      best = path;
      most = score;
    }
    fk_dictionary_free(&dictionary);
  }
  return best;
}
