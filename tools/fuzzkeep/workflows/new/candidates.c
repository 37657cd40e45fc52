#include "workflows/new/candidates.h"
#include "core/words.h"
#include "output/console.h"
#include "store/commands.h"
#include "workflows/coverage/calls.h"
#include "workflows/coverage/measure.h"
#include "workflows/new/conventions.h"
#include "workflows/session/build.h"

#include <stdlib.h>
#include <string.h>

typedef struct finder {
  fk_session *session;
  fk_candidates *found;
  char *objdump;
  json_t *graph;
  json_t *read;    /* the objects that are in the graph */
  json_t *covered; /* the names of the functions that the harnesses lead to */
  fk_error error;
} finder;

void fk_print_harness(const fk_candidate *candidate, const char *entry, fk_bytes *out) {
  FK_STRINGS(includes);
  for (size_t i = 0; i < candidate->draft.headers.count; i++) {
    FK_AUTO char *include =
        fk_library_include(candidate->library, candidate->draft.headers.items[i]);
    fk_strings_add_once(&includes, include);
  }
  fk_draft_print(&candidate->draft, &includes, entry,
                 candidate->library->cxx &&
                     !fk_strings_has(&candidate->library->compiler, "-fno-exceptions"),
                 out);
}

static bool read_objects(finder *self, const fk_strings *objects) {
  return fk_calls_add_new(self->graph, self->read, self->objdump, objects, FK_WITHOUT_LINES,
                          &self->error);
}

static bool read_harness(finder *self, const char *name) {
  FK_AUTO char *manifest =
      fk_target_manifest_path(self->found->tree.build, self->session->project.config, name);
  FK_AUTO char *own = fk_format("/%s_fuzz_harness.dir/", name);
  FK_TARGET(target);
  json_auto_t *reached = json_object();
  const char *key = NULL;
  json_t *node = NULL;
  bool ok =
      fk_target_load(manifest, name, &target, &self->error) && read_objects(self, &target.objects);
  json_object_foreach(self->graph, key, node) {
    if (fk_contains(fk_json_get_text(node, "object"), own) &&
        (fk_contains(fk_json_get_text(node, "name"), "LLVMFuzzer") ||
         fk_contains(fk_json_get_text(node, "name"), "_property"))) {
      fk_calls_reach(self->graph, key, reached);
    }
  }
  json_object_foreach(reached, key, node) {
    fk_set_add(self->covered, fk_json_get_text(json_object_get(self->graph, key), "name"));
  }
  return ok;
}

static void draft(fk_candidate *candidate, fk_api *api, const fk_function *function) {
  fk_draft_free(&candidate->draft);
  candidate->draft = (fk_draft){.api = api, .function = function, .reached = candidate->reached};
  fk_draft_plan(&candidate->draft);
}

static void reach_from(const finder *self, fk_candidate *candidate, const char *symbol) {
  candidate->reached = json_object();
  fk_calls_reach(self->graph, symbol, candidate->reached);
}

static void add_candidates(finder *self, const fk_library *library, fk_api *api) {
  fk_candidates *found = self->found;
  for (const fk_function *function = api->functions; function < api->functions + api->count;
       function++) {
    const json_t *node = json_object_get(self->graph, function->symbol);
    bool linked = fk_json_get_flag(node, "exported") &&
                  fk_strings_has(&library->objects, fk_json_get_text(node, "object")) &&
                  !(fk_json_get_flag(node, "hidden") && fk_equal(library->type, "SHARED_LIBRARY"));
    if (function->deprecated || !fk_set_has(library->headers, function->header) ||
        !(linked || function->has_body)) {
      continue;
    }
    found->items = fk_resize(found->items, found->count + 1, sizeof *found->items);
    fk_candidate *candidate = &found->items[found->count++];
    *candidate =
        (fk_candidate){.library = library, .covered = fk_set_has(self->covered, function->symbol)};
    if (linked) {
      reach_from(self, candidate, function->symbol);
    }
    draft(candidate, api, function);
  }
}

/* A function in a header is in no object, so their harnesses are compiled to see what they reach.
 */
static bool measure_inline(finder *self, const fk_library *library, size_t first) {
  FK_AUTO char *source = fk_format("%s/%s.inline", self->session->run.folder, library->name);
  FK_AUTO char *object = fk_format("%s.o", source);
  FK_BYTES(text);
  FK_COMMAND(clang);
  for (size_t i = first; i < self->found->count; i++) {
    const fk_candidate *candidate = &self->found->items[i];
    FK_AUTO char *entry = fk_format("fk_inline_%zu", i);
    if (candidate->reached == NULL && candidate->draft.intake != FK_INTAKE_NONE &&
        candidate->draft.open.count == 0) {
      fk_print_harness(candidate, entry, &text);
    }
  }
  fk_library_command(library, &library->private_folders, &clang);
  fk_command_add(&clang, "-O0", "-ffunction-sections", "-fdata-sections", "-c", source, "-o",
                 object, NULL);
  if (text.size == 0 || !fk_write_file(source, &text, FK_SCRATCH, FK_IGNORED) ||
      !fk_command_run(&clang, FK_IGNORED)) {
    return true; /* they rank last then */
  }
  bool ok = fk_calls_add(self->graph, self->objdump, object, FK_WITHOUT_LINES, &self->error);
  for (size_t i = first; ok && i < self->found->count; i++) {
    fk_candidate *candidate = &self->found->items[i];
    FK_AUTO char *entry = fk_format("fk_inline_%zu", i);
    if (fk_set_has(self->graph, entry)) {
      reach_from(self, candidate, entry);
      if (candidate->draft.intake == FK_INTAKE_PATH) { /* that is the harness's own call */
        json_object_del(candidate->reached, "remove");
      }
      draft(candidate, candidate->draft.api, candidate->draft.function);
    }
  }
  return ok;
}

static void score(const finder *self, fk_candidate *candidate) {
  static const double of_intake[] = {
      [FK_INTAKE_NONE] = 0,     [FK_INTAKE_PATH] = 0.4, [FK_INTAKE_FILE] = 0.5,
      [FK_INTAKE_STREAM] = 0.8, [FK_INTAKE_TEXT] = 0.8, [FK_INTAKE_BYTES] = 1};
  const fk_function *function = candidate->draft.function;
  const char *key = NULL;
  json_t *unused = NULL;
  double size = 1;
  /* A parser may call what the constructor of its context has stored there. */
  for (size_t i = 0; fk_is_parser(function) && i < candidate->draft.helpers.count; i++) {
    if (candidate->reached != NULL) {
      fk_calls_reach(self->graph, candidate->draft.helpers.items[i], candidate->reached);
    }
  }
  json_object_foreach(candidate->reached, key, unused) {
    const json_t *node = json_object_get(self->graph, key);
    const char *name = fk_json_get_text(node, "name");
    if (name[0] != '\0' && !fk_set_has(self->covered, name) &&
        !fk_is_one_of(name, "fk_inline_* _ZSt* _ZN*St[0-9]* _ZNSa* _ZN*9__gnu_cxx*")) {
      size += (double)fk_json_get_count(node, "size");
      candidate->functions++;
    }
  }
  candidate->score = size * of_intake[candidate->draft.intake] *
                     (candidate->draft.open.count > 0 ? 0.05 : 1) *
                     (candidate->draft.is_label || function->name[0] == '_' ? 0.1 : 1) *
                     (fk_is_parser(function)      ? 1
                      : fk_is_no_parser(function) ? 0.05
                                                  : 0.3) *
                     (fk_equal(candidate->library->type, "STATIC_LIBRARY") ? 1 : 0.99) /
                     (1 + 0.02 * (double)function->parameter_count);
}

static int best_first(const void *a, const void *b) {
  const fk_candidate *one = a;
  const fk_candidate *other = b;
  return one->score != other->score
             ? (one->score < other->score ? 1 : -1)
             : strcmp(one->draft.function->symbol, other->draft.function->symbol);
}

static bool read_library(finder *self, fk_library *library, fk_api *api, const json_t *commands) {
  size_t first = self->found->count;
  json_t *dump = NULL;
  fk_show_progress("reading the library %s", library->name);
  fk_library_inspect(library, self->session, &self->found->tree, commands);
  /* A project may build the same functions into a static and a shared library. */
  json_object_clear(self->graph);
  json_object_clear(self->read);
  if (json_object_size(library->headers) == 0) {
    return true;
  }
  if (!read_objects(self, &library->objects) || !read_objects(self, &library->linked_objects) ||
      !fk_library_syntax(library, &dump, &self->error)) {
    return false;
  }
  fk_api_read(api, dump, library->cxx);
  FK_AUTO char *dwarfdump = fk_clang_tool(self->found->tree.clang, "llvm-dwarfdump");
  for (fk_function *function = api->functions; function < api->functions + api->count; function++) {
    const json_t *node = json_object_get(self->graph, function->symbol);
    if (node != NULL) {
      fk_name_parameters(api, function, dwarfdump, fk_json_get_text(node, "object"));
    }
  }
  add_candidates(self, library, api);
  bool ok = measure_inline(self, library, first);
  for (size_t i = first; i < self->found->count; i++) {
    score(self, &self->found->items[i]);
  }
  return ok;
}

static bool load_libraries(finder *self, const char *wanted) {
  fk_candidates *found = self->found;
  FK_AUTO char *folder = fk_format("%s/_fuzzkeep/survey", found->tree.build);
  FK_STRINGS(paths);
  FK_STRINGS(names);
  fk_glob_folder(folder, "*", &paths);
  found->libraries = fk_alloc((paths.count + 1) * sizeof *found->libraries);
  found->apis = fk_alloc((paths.count + 1) * sizeof *found->apis);
  for (size_t i = 0; i < paths.count; i++) {
    fk_library *library = &found->libraries[found->library_count++];
    if (!fk_library_load(library, paths.items[i], &self->error)) {
      return false;
    }
    fk_strings_add(&names, library->name);
    bool only_names_others = library->objects.count == 0 && library->linked_objects.count > 0;
    if (wanted != NULL ? !fk_equal(library->name, wanted)
                       : !fk_equal(library->own, "TRUE") || only_names_others) {
      fk_library_free(library);
      *library = (fk_library){0};
      found->library_count--;
    } else if (only_names_others) {
      fk_strings_add_all(&library->objects, &library->linked_objects);
    }
  }
  FK_AUTO char *choices = fk_strings_join(&names, ", ");
  if (names.count == 0) {
    return fk_fail(
        &self->error,
        "the project has no library; move the code to fuzz into an add_library() target");
  }
  if (found->library_count == 0) {
    fk_fail(&self->error, "%s%s; choose one with --library: %s",
            wanted != NULL ? "the project has no library "
                           : "no library looks like the project's own",
            wanted != NULL ? wanted : "", choices);
    return fk_session_misused(self->session, self->error.text);
  }
  return true;
}

static bool build(finder *self, const char *goals, const char *name) {
  FK_AUTO char *manifest = fk_format("%s/%s.instrumented", self->session->run.folder, name);
  fk_instrumented_free(&self->found->tree);
  self->found->tree = (fk_instrumented){0};
  return fk_session_instrument(self->session, "survey", goals, manifest, &self->found->tree,
                               &self->error) &&
         fk_was_built(&self->found->tree, true, &self->error);
}

static bool find(finder *self, const char *wanted) {
  const fk_strings *targets = &self->session->project.targets;
  FK_STRINGS(goals);
  fk_strings_add_all(&goals, targets);
  fk_strings_add(&goals, wanted != NULL ? "fuzzkeep_survey_" : "fuzzkeep_survey");
  FK_AUTO char *list = fk_strings_join(&goals, ",");
  FK_AUTO char *one = fk_format("fuzzkeep_survey_%s", wanted != NULL ? wanted : "");
  if (!build(self, list, "all") || !load_libraries(self, wanted) ||
      (wanted != NULL && !build(self, one, "one"))) {
    return false;
  }
  self->objdump = fk_clang_tool(self->found->tree.clang, "llvm-objdump");
  json_auto_t *commands = fk_commands_by_target(self->found->tree.build);
  bool ok = true;
  for (size_t i = 0; ok && i < targets->count; i++) {
    ok = read_harness(self, targets->items[i]);
  }
  for (size_t i = 0; ok && i < self->found->library_count; i++) {
    ok = read_library(self, &self->found->libraries[i], &self->found->apis[i], commands);
  }
  return ok;
}

bool fk_find_candidates(fk_session *session, const char *library, fk_candidates *candidates) {
  finder self = {session, candidates, NULL, json_object(), json_object(), json_object(), {{0}}};
  bool ok =
      find(&self, library) || fk_conclude_obstacle(&session->result.conclusion, self.error.text);
  if (candidates->count > 0) {
    qsort(candidates->items, candidates->count, sizeof *candidates->items, best_first);
  }
  free(self.objdump);
  json_decref(self.graph);
  json_decref(self.read);
  json_decref(self.covered);
  return ok;
}

void fk_candidates_free(fk_candidates *candidates) {
  for (size_t i = 0; i < candidates->count; i++) {
    fk_draft_free(&candidates->items[i].draft);
    json_decref(candidates->items[i].reached);
  }
  for (size_t i = 0; i < candidates->library_count; i++) {
    fk_library_free(&candidates->libraries[i]);
    fk_api_free(&candidates->apis[i]);
  }
  free(candidates->items);
  free(candidates->libraries);
  free(candidates->apis);
  fk_instrumented_free(&candidates->tree);
}
