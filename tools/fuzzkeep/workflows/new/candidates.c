#include "workflows/new/candidates.h"
#include "core/commands.h"
#include "core/words.h"
#include "output/console.h"
#include "store/commands.h"
#include "workflows/coverage/calls.h"
#include "workflows/coverage/measure.h"
#include "workflows/draft/examples.h"
#include "workflows/draft/ways.h"
#include "workflows/new/includes.h"
#include "workflows/session/build.h"

#include <stdlib.h>
#include <string.h>

/* The symbols outside a library that cannot lead to a file. */
#define HARMLESS                                                                                   \
  ".* __*san* __stack_chk_* __assert* __ctype_* __errno_* mem* bcmp str[!e]* *alloc free tolower " \
  "toupper *snprintf abort getenv"

enum {
  SIZE_OF_INLINE = 2000 /* a guess, since it is in no object */
};

typedef struct finder {
  fk_session *session;
  fk_candidates *found;
  json_t *covered;   /* the names of the functions that the targets lead to */
  json_t *instances; /* see examples.h; NULL until a library of C++ needs them */
  json_t *listed;    /* a project may build the same functions into a static and a shared library */
  fk_error error;
} finder;

void fk_write_draft(const fk_candidate *candidate, const fk_outline *outline, size_t number,
                    fk_draft *draft) {
  fk_library *library = candidate->library;
  draft->api = &library->api;
  draft->examples = library->examples;
  draft->outline = outline;
  draft->catches = library->cxx && !fk_strings_has(&library->compiler, "-fno-exceptions");
  draft->number = number;
  fk_draft_write(draft);
}

void fk_note_dropped(fk_candidate *candidate, const char *word, const char *why) {
  candidate->dropped = candidate->dropped != NULL ? candidate->dropped : json_object();
  json_object_set_new(candidate->dropped, word, fk_json_text(why));
}

bool fk_is_ready(const fk_candidate *candidate) {
  const fk_trial *trial = &candidate->trial;
  /* The authors of a harness know why it removes a file. */
  bool is_trusted =
      candidate->function == NULL && (trial->grade == FK_DANGEROUS || trial->grade == FK_CRASHES);
  return is_trusted || (trial->grade >= FK_FINDS && trial->reach > 0);
}

static double share_of_new_code(const fk_function *function) {
  return (double)(function->new_size + 1) / (double)(function->code_size + 1);
}

double fk_speed_of(fk_intake intake) {
  return intake == FK_INTAKE_PATH || intake == FK_INTAKE_FILE ? 0.7
         : intake == FK_INTAKE_BYTES                          ? 1
                                                              : 0.97;
}

static double weight_of_name(const fk_library *library, const fk_function *function) {
  return function->hints & (FK_HINT_WRITES | FK_HINT_PRIVATE | FK_HINT_BUNDLED) ? 0.1
         : fk_is_in_readme(library->examples, function)                         ? 3
                                                                                : 1;
}

static double root_of(size_t number) {
  double root = (double)number + 1;
  for (int i = 0; i < 24; i++) {
    root = (root + ((double)number + 1) / root) / 2;
  }
  return root;
}

/* A trial soon exhausts a side function, and only begins on a parser. So what lies ahead counts
 * too, and alone ranks what could not be tried or crashed at once. */
double fk_worth(const fk_candidate *candidate) {
  const fk_function *function = candidate->function;
  const fk_trial *trial = &candidate->trial;
  if (!fk_is_ready(candidate)) {
    return 1e-9 * (trial->reach + 1) * root_of((size_t)candidate->promise);
  }
  double worth = (trial->reach + (function == NULL)) * root_of(trial->code_size) *
                 (trial->grade == FK_PASSES ? 1 : 0.7);
  return function == NULL
             ? worth
             : worth * share_of_new_code(function) * fk_speed_of(candidate->intake) *
                   weight_of_name(candidate->library, function) *
                   (fk_has_parser(&candidate->outline) && trial->reach >= FK_LEAST_REACH ? 2 : 1) /
                   (1 + 0.2 * (double)candidate->outline.count);
}

/* An encoder takes many edges on any bytes, and a decoder few until it has a seed. */
static bool is_harness_of_encoder(const fk_candidate *candidate) {
  return candidate->function == NULL &&
         (fk_hints_of(fk_base_name(candidate->sources.items[0])) & FK_HINT_WRITES) != 0;
}

static int best_first(const void *a, const void *b) {
  const fk_candidate *pair[] = {a, b};
  double keys[2][5];
  for (size_t i = 0; i < 2; i++) {
    keys[i][0] = fk_is_ready(pair[i]);
    keys[i][1] = fk_is_ready(pair[i]) == (pair[i]->function == NULL);
    keys[i][2] = !is_harness_of_encoder(pair[i]);
    keys[i][3] = fk_worth(pair[i]);
    keys[i][4] = pair[i]->promise;
  }
  for (size_t i = 0; i < FK_COUNT(keys[0]); i++) {
    if (keys[0][i] != keys[1][i]) {
      return keys[0][i] < keys[1][i] ? 1 : -1;
    }
  }
  return pair[0]->function == NULL ? strcmp(pair[0]->sources.items[0], pair[1]->sources.items[0])
                                   : strcmp(pair[0]->function->symbol, pair[1]->function->symbol);
}

void fk_sort_candidates(fk_candidates *candidates) {
  if (candidates->count > 0) {
    qsort(candidates->items, candidates->count, sizeof *candidates->items, best_first);
  }
}

fk_candidate *fk_add_candidate(fk_candidates *candidates, fk_library *library) {
  fk_candidate *added = FK_APPEND(candidates->items, candidates->count);
  added->library = library;
  return added;
}

static bool read_objects(finder *self, json_t *graph, json_t *read, const fk_strings *objects) {
  return fk_calls_add_new(graph, read, self->found->rig.objdump, objects, FK_WITHOUT_LINES,
                          &self->error);
}

static bool read_target(finder *self, const char *name, json_t *graph, json_t *read) {
  FK_AUTO char *manifest =
      fk_target_manifest_path(self->found->tree.build, self->session->project.config, name);
  FK_AUTO char *own = fk_format("/%s_fuzz_harness.dir/", name);
  FK_TARGET(target);
  json_auto_t *reached = json_object();
  const char *key = NULL;
  json_t *node = NULL;
  bool ok = fk_target_load(manifest, name, &target, &self->error) &&
            read_objects(self, graph, read, &target.objects);
  json_object_foreach(graph, key, node) {
    if (fk_contains(fk_json_get_text(node, "object"), own) &&
        (fk_contains(fk_json_get_text(node, "name"), "LLVMFuzzer") ||
         fk_contains(fk_json_get_text(node, "name"), "_property"))) {
      fk_calls_reach(graph, key, reached);
    }
  }
  json_object_foreach(reached, key, node) {
    fk_set_add(self->covered, fk_json_get_text(json_object_get(graph, key), "name"));
  }
  for (size_t i = 0; i < target.harness_files.count; i++) {
    fk_strings_adopt(&self->found->used, fk_real_path(target.harness_files.items[i]));
  }
  return ok;
}

static void measure(const finder *self, const fk_library *library, fk_function *function) {
  json_auto_t *reached = json_object();
  const char *key = NULL;
  json_t *unused = NULL;
  fk_calls_reach(library->graph, function->symbol, reached);
  json_object_foreach(reached, key, unused) {
    const json_t *node = json_object_get(library->graph, key);
    const char *name = node != NULL ? fk_json_get_text(node, "name") : key;
    size_t size = fk_own_size(node);
    bool is_new = size > 0 && !fk_set_has(self->covered, name);
    function->code_size += size;
    function->new_size += is_new * size;
    function->new_count += is_new;
    function->frees_memory |= fk_equal(name, "free") || fk_starts_with(name, "_Zd");
    function->opens_files |= node == NULL && fk_is_one_of(name, "*open* *fstream*");
    function->calls_out |= node == NULL && !fk_is_one_of(name, HARMLESS);
  }
  function->danger = fk_danger_of(reached);
}

/* A function that is given the input may leave the work to another that takes the same object. */
static size_t size_of_followers(fk_api *api, const fk_function *function) {
  size_t most = 0;
  for (size_t i = 0; i <= function->parameter_count; i++) {
    const fk_type *type =
        i < function->parameter_count ? &function->parameters[i].type : &function->result;
    FK_EACH_FUNCTION(each, api) {
      for (size_t k = 0;
           type->base == FK_TYPE_RECORD && each->new_size > most && k < each->parameter_count;
           k++) {
        if (!(each->hints & FK_HINT_WRITES) && fk_is_a(api, type, &each->parameters[k].type)) {
          most = each->new_size;
        }
      }
    }
  }
  return most;
}

static double promise_of(fk_library *library, const fk_function *function) {
  double fitness = fk_fitness_for_input(&library->api, function);
  if (fitness == 0) {
    return 0;
  }
  size_t size = FK_MAX(function->new_size, function->has_body * (size_t)SIZE_OF_INLINE);
  size_t uses = FK_MIN(fk_uses_in_examples(library->examples, function), (size_t)20);
  bool may_store =
      function->hints & (FK_HINT_PARSES | FK_HINT_MAKES | FK_HINT_INITIALIZES | FK_HINT_SETS);
  double work = 1 + (double)size * (function->hints & FK_HINT_PARSES ? 1 : 0.3) +
                (may_store ? 0.5 * (double)size_of_followers(&library->api, function) : 0);
  return work * (1 + (double)uses / 20) * fitness * weight_of_name(library, function) /
         (1 + 0.05 * (double)function->parameter_count);
}

static char *top_namespace(const fk_function *function) {
  return fk_copy_n(function->space, strcspn(function->space, ":"));
}

/* A library may bundle the headers of another. Its own namespaces are those in which it compiles
 * something, and those that it is named after. */
static void mark_bundled(fk_library *library) {
  json_auto_t *own = json_object();
  FK_EACH_FUNCTION(each, &library->api) {
    FK_AUTO char *top = top_namespace(each);
    if ((!each->has_body && !each->is_virtual) ||
        (top[0] != '\0' && strcasestr(library->name, top) != NULL)) {
      fk_set_add(own, top);
    }
  }
  FK_EACH_FUNCTION(each, &library->api) {
    FK_AUTO char *top = top_namespace(each);
    each->hints |=
        top[0] != '\0' && json_object_size(own) > 0 && !fk_set_has(own, top) ? FK_HINT_BUNDLED : 0;
  }
}

static void add_candidates(finder *self, fk_library *library) {
  fk_api *api = &library->api;
  size_t count = 0;
  FK_EACH_FUNCTION(each, api) {
    const json_t *node = json_object_get(library->graph, each->symbol);
    bool hidden = fk_json_get_flag(node, "hidden") && fk_equal(library->type, "SHARED_LIBRARY");
    if (each->has_body || each->is_virtual || (node != NULL && !hidden)) {
      measure(self, library, each);
      api->may_open_files |= each->calls_out || each->has_body;
      api->functions[count++] = *each;
    }
  }
  api->count = count;
  mark_bundled(library);
  library->examples = fk_read_examples(api, &self->found->repository.examples);
  FK_EACH_FUNCTION(each, api) {
    if (fk_set_has(library->headers, each->header) &&
        (each->has_body || each->is_virtual || fk_library_defines(library, each->symbol)) &&
        fk_set_add(self->listed, each->symbol)) {
      fk_candidate *candidate = fk_add_candidate(self->found, library);
      candidate->function = each;
      candidate->covered = fk_set_has(self->covered, each->symbol);
      candidate->promise = promise_of(library, each);
      candidate->outline = (fk_outline){each, {each}, 1, json_object()};
      if (each->danger != NULL) {
        fk_refuse(&candidate->trial, FK_DANGEROUS, "was not tried, because it can %s",
                  each->danger);
      }
    }
  }
}

/* Whether it is a part of a static library that has all its headers too. That is read before its
 * parts, of which it may have dozens. */
static bool adds_nothing(const fk_candidates *found, const fk_library *library) {
  for (const fk_library *whole = found->libraries; whole < library; whole++) {
    FK_STRINGS(own);
    if (fk_equal(whole->type, "STATIC_LIBRARY") && fk_strings_has(&whole->parts, library->name)) {
      fk_add_missing(&own, &library->public, &whole->public);
      return own.count == 0;
    }
  }
  return false;
}

static bool read_library(finder *self, fk_library *library, json_t *commands) {
  json_auto_t *read = json_object();
  json_t *dump = NULL;
  fk_show_progress("reading the library %s", library->name);
  fk_library_inspect(library, self->session, &self->found->tree, commands);
  library->graph = json_object();
  if (!read_objects(self, library->graph, read, &library->objects) ||
      !read_objects(self, library->graph, read, &library->linked_objects)) {
    return false;
  }
  if (!adds_nothing(self->found, library)) {
    fk_library_read_headers(library);
  }
  if (json_object_size(library->headers) == 0) {
    return true;
  }
  fk_error error;
  fk_read_include_order(library, commands);
  if (!fk_library_syntax(library, &dump, &error)) { /* a harness that is there needs none */
    fk_say("No draft is tried for %s: %s.", library->name, error.text);
    return true;
  }
  if (library->cxx && self->instances == NULL) {
    self->instances = fk_read_instances(&self->found->repository.examples);
  }
  fk_api_read(&library->api, dump, json_incref(self->instances), library->cxx);
  add_candidates(self, library);
  return true;
}

/* A function belongs to the first that has it. A static copy of a shared library hides nothing, but
 * often lacks what that links. */
static long rank_of(const fk_library *library) {
  return fk_equal(library->type, "INTERFACE_LIBRARY") ? 2
         : fk_equal(library->type, "OBJECT_LIBRARY")
             ? 1
             : -2 * strtol(library->links, NULL, 10) - fk_equal(library->type, "STATIC_LIBRARY");
}

static int by_rank(const void *a, const void *b) {
  const fk_library *one = a;
  const fk_library *other = b;
  long distance = rank_of(one) - rank_of(other);
  return distance != 0 ? (int)distance : strcmp(one->name, other->name);
}

static bool load_libraries(finder *self, const char *wanted) {
  fk_candidates *found = self->found;
  FK_AUTO char *folder = fk_format("%s/_fuzzkeep/survey", found->tree.build);
  FK_STRINGS(paths);
  static const fk_field fields[] = {{"program", FK_FIELD_LIST, 0}, {NULL, FK_FIELD_TEXT, 0}};
  FK_AUTO char *programs = fk_format("%s/.programs", folder);
  fk_manifest_load(programs, fields, &found->programs, FK_IGNORED);
  fk_glob_folder(folder, "*", &paths);
  found->libraries = fk_alloc((paths.count + 1) * sizeof *found->libraries);
  for (size_t i = 0; i < paths.count; i++) {
    fk_library *library = &found->libraries[found->library_count++];
    if (!fk_library_load(library, paths.items[i], &self->error)) {
      return false;
    }
    bool only_names_others = library->objects.count == 0 && library->linked_objects.count > 0;
    if (wanted != NULL ? !fk_equal(library->name, wanted)
                       : !fk_equal(library->own, "TRUE") || only_names_others) {
      fk_strings_add(&found->others, library->name);
      fk_library_free(library);
      *library = (fk_library){0};
      found->library_count--;
    } else if (only_names_others) {
      fk_strings_add_all(&library->objects, &library->linked_objects);
    }
  }
  qsort(found->libraries, found->library_count, sizeof *found->libraries, by_rank);
  if (found->library_count == 0 && (wanted != NULL || found->programs.count == 0)) {
    FK_AUTO char *choices = fk_strings_join(&found->others, ", ");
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
  fk_candidates *found = self->found;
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
  if (found->library_count == 0) {
    return true;
  }
  fk_repository_read(&found->repository, &self->session->project);
  found->rig =
      (fk_rig){self->session,        &found->tree,
               &found->repository,   found->libraries,
               found->library_count, .objdump = fk_clang_tool(found->tree.clang, "llvm-objdump")};
  json_auto_t *commands = fk_commands_by_target(found->tree.build);
  json_auto_t *graph = json_object();
  json_auto_t *read = json_object();
  bool ok = true;
  for (size_t i = 0; ok && i < targets->count; i++) {
    ok = read_target(self, targets->items[i], graph, read);
  }
  for (size_t i = 0; ok && i < found->library_count; i++) {
    ok = read_library(self, &found->libraries[i], commands);
  }
  return ok && (fk_rig_open(&found->rig) || fk_fail(&self->error, "%s", found->rig.error.text));
}

bool fk_find_candidates(fk_session *session, const char *library, fk_candidates *candidates) {
  finder self = {session, candidates, json_object(), .listed = json_object()};
  bool ok =
      find(&self, library) || fk_conclude_obstacle(&session->result.conclusion, self.error.text);
  fk_sort_candidates(candidates);
  json_decref(self.covered);
  json_decref(self.instances);
  json_decref(self.listed);
  return ok;
}

void fk_candidates_free(fk_candidates *candidates) {
  for (fk_candidate *each = candidates->items; each < candidates->items + candidates->count;
       each++) {
    json_decref(each->outline.choices);
    json_decref(each->dropped);
    fk_trial_free(&each->trial);
    fk_strings_free(&each->sources);
    fk_strings_free(&each->libraries);
    fk_strings_free(&each->folders);
    fk_strings_free(&each->definitions);
  }
  for (size_t i = 0; i < candidates->library_count; i++) {
    fk_library_free(&candidates->libraries[i]);
  }
  free(candidates->items);
  free(candidates->libraries);
  fk_strings_free(&candidates->used);
  fk_strings_free(&candidates->programs);
  fk_strings_free(&candidates->others);
  fk_rig_close(&candidates->rig);
  fk_repository_free(&candidates->repository);
  fk_instrumented_free(&candidates->tree);
}
