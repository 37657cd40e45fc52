#include "workflows/coverage/coverage.h"
#include "output/console.h"
#include "output/coverage.h"
#include "output/explanation.h"
#include "store/corpus.h"
#include "store/properties.h"
#include "target/inputs.h"
#include "workflows/coverage/blockers.h"
#include "workflows/coverage/calls.h"
#include "workflows/coverage/profile.h"
#include "workflows/session/build.h"
#include "workflows/session/sanitizers.h"

#include <regex.h>
#include <stdlib.h>

typedef struct survey {
  fk_session *session;
  const fk_coverage_request *request;
  fk_profile profile; /* of all targets */
  json_t *graph;
  json_t *read;            /* the objects that are in it */
  const char *lacks_seeds; /* a target that takes bytes, and has such a blocker */
} survey;

bool fk_coverage_request_read(fk_coverage_request *request, const char *least, const char *exclude,
                              fk_error *error) {
  char *end = NULL;
  regex_t compiled;
  double percent = least != NULL ? strtod(least, &end) : 0;
  if (least != NULL &&
      (end == least || end[*end == '%'] != '\0' || !(percent >= 0 && percent <= 100))) {
    return fk_fail(error, "--min-coverage is '%s'; write a percentage from 0 to 100, such as 72.5",
                   least);
  }
  if (exclude != NULL) { /* llvm-cov takes a broken expression for one that matches nothing */
    if (regcomp(&compiled, exclude, REG_EXTENDED | REG_NOSUB) != 0) {
      return fk_fail(error, "--exclude takes a regular expression, such as '/tests/|_fuzz'");
    }
    regfree(&compiled);
  }
  request->least_percent = percent;
  request->exclude = exclude;
  return true;
}

/* In the instrumented build. An empty `path` stands for the empty input. */
static bool fails(fk_session_target *target, const char *path) {
  FK_BYTES(input);
  fk_error error;
  return (path[0] == '\0' || fk_input_read(path, &input, &error)) &&
         fk_prepare_target(target, &error) &&
         fk_run_saved(target, path[0] != '\0' ? path : NULL, &input) == FK_INPUT_FAILED;
}

static bool has_accepted_failure(fk_session_target *target, const char *path) {
  FK_STRINGS(paths);
  fk_failure failure = {0};
  bool found = false;
  fk_corpus_inputs(&target->normal, &paths);
  for (size_t i = 0; !found && i < paths.count; i++) {
    json_auto_t *record = fk_record_load(target->normal.corpus, paths.items[i], FK_IGNORED);
    if (fk_accepted_reason(record) != NULL && failure.kind == NULL && fails(target, path)) {
      fk_failure_copy(&failure, &target->last->outcome.failure);
    }
    found = failure.kind != NULL && fk_record_accepts(record, &failure) &&
            fails(target, paths.items[i]) &&
            fk_failure_same(&failure, &target->last->outcome.failure);
  }
  fk_failure_free(&failure);
  return found;
}

/* Returns how many ran to their end; 0 on an error. */
static size_t run_inputs(const survey *self, fk_coverage_runner *coverage) {
  fk_session_target *target = coverage->target;
  FK_STRINGS(paths);
  FK_SAMPLES(samples);
  size_t failed = 0;
  bool all_accepted = true;
  fk_strings_add(&paths, "");
  fk_corpus_inputs(&target->normal, &paths);
  if (self->request->with_cache) {
    fk_inputs_if_any(target->cache, &paths);
  }
  bool done = fk_coverage_sample(coverage, &paths, &(fk_edges){0}, &samples) &&
              fk_coverage_inject(coverage, &samples);
  for (size_t i = 0; done && i < samples.count; i++) {
    const char *path = samples.items[i].path;
    if (!samples.items[i].usable) {
      fk_warn(target, "%s fails, so what it reaches is not counted",
              path[0] != '\0' ? fk_shown_path(path) : "the empty input");
      failed++;
      all_accepted = all_accepted && has_accepted_failure(target, path);
    }
  }
  if (done) {
    fk_conclude(&target->result->conclusion,
                all_accepted && failed < samples.count ? FK_PASS : FK_FAIL,
                "%zu of %zu inputs, the empty one included, ran to their end",
                samples.count - failed, samples.count);
  }
  return done ? samples.count - failed : 0;
}

static fk_fraction read_fraction(const json_t *data, const char *name) {
  const json_t *total = json_object_get(json_object_get(data, "totals"), name);
  return (fk_fraction){fk_json_get_count(total, "covered"), fk_json_get_count(total, "count")};
}

static fk_corpus_reach read_reach(const json_t *data) {
  return (fk_corpus_reach){read_fraction(data, "lines"), read_fraction(data, "functions"),
                           read_fraction(data, "branches")};
}

/* Adds it to that of all targets, and finds this target's blockers in it. */
static bool take_profile(survey *self, const fk_coverage_runner *coverage, size_t inputs,
                         fk_error *error) {
  FK_AUTO char *objdump = fk_clang_tool(coverage->tree.clang, "llvm-objdump");
  FK_PROFILE(own, .session = self->session, .exclude = self->request->exclude);
  if (!fk_profile_add(&own, coverage, error) ||
      !fk_calls_add_new(self->graph, self->read, objdump, &coverage->harness.objects, FK_WITH_LINES,
                        error)) {
    return false;
  }
  fk_profile_join(&self->profile, &own);
  json_auto_t *data = fk_profile_export(&own, error);
  uint64_t max_len = fk_target_max_len(&coverage->target->normal);
  fk_map map = fk_map_new(data, self->graph);
  fk_find_blockers(&map, max_len != 0 ? max_len : FK_USUAL_LENGTH, inputs,
                   coverage->target->result);
  fk_map_free(&map);
  coverage->target->result->corpus_reach = read_reach(data);
  return data != NULL;
}

static void measure(survey *self, fk_session_target *target) {
  fk_coverage_runner coverage;
  fk_error error;
  size_t inputs =
      fk_coverage_open(&coverage, target, FK_MEASURE_PROFILE) ? run_inputs(self, &coverage) : 0;
  if (inputs > 0 && !take_profile(self, &coverage, inputs, &error)) {
    fk_conclude_obstacle(&target->result->conclusion, error.text);
  }
  FK_STRINGS(properties);
  if (target->result->blocker_count > 0) {
    fk_list_properties(&coverage.harness, &properties);
  }
  for (size_t i = 0; i < target->result->blocker_count && properties.count == 0; i++) {
    self->lacks_seeds =
        target->result->blockers[i].remedy <= FK_REMEDY_CHECKSUM ? target->name : self->lacks_seeds;
  }
  fk_coverage_close(&coverage);
}

static bool write_html(const survey *self, const char *demangler, fk_step *step, fk_error *error) {
  FK_AUTO char *own = fk_project_path(&self->session->project, "coverage-report");
  const char *html = self->request->html != NULL ? self->request->html : own;
  FK_COMMAND(show);
  fk_command_add(&show, "-output-dir", html, "-show-branches=count", "-show-instantiations=false",
                 demangler[0] == '/' ? "-Xdemangler" : NULL, demangler, NULL);
  if (self->request->html == NULL) {
    fk_remove(own);
  }
  if (!fk_profile_report(&self->profile, "show", "html", &show, error) ||
      !fk_add_explanation_to_html(html, &self->session->result, &self->session->project, error)) {
    return false;
  }
  fk_strings_printf(&step->evidence, "HTML: %s/index.html", fk_shown_path(html));
  return true;
}

static bool write_lcov(const survey *self, fk_step *step, fk_error *error) {
  FK_AUTO char *own = fk_project_path(&self->session->project, "coverage.lcov");
  const char *lcov = self->request->lcov != NULL ? self->request->lcov : own;
  FK_COMMAND(export);
  export.parsed = true;
  if (!fk_profile_report(&self->profile, "export", "lcov", &export, error) ||
      !fk_write_report(lcov, &export.output, error)) {
    return false;
  }
  fk_strings_printf(&step->evidence, "lcov: %s", fk_shown_path(lcov));
  return true;
}

static bool has_own_tests(const fk_project *project) {
  FK_COMMAND(ctest);
  ctest.parsed = true;
  fk_command_add(&ctest, project->ctest, "--test-dir", project->build, "--show-only=json-v1", "-LE",
                 "^fuzz$", fk_is_set(project->config) ? "-C" : NULL, project->config, NULL);
  fk_command_run(&ctest, FK_IGNORED);
  json_auto_t *listing = json_loads(fk_bytes_text(&ctest.output), 0, NULL);
  return json_array_size(json_object_get(listing, "tests")) > 0;
}

/* Until it has been tried in this build tree. */
static void advise_capture(const survey *self) {
  const fk_project *project = &self->session->project;
  if (self->lacks_seeds != NULL && !fk_project_has_tree(project, "capture") &&
      has_own_tests(project)) {
    fk_say("Your tests may have inputs that get further. To add those as seeds, run: fuzzkeep "
           "capture %s",
           self->lacks_seeds);
  }
}

static bool report(survey *self, fk_step *step, fk_error *error) {
  FK_AUTO char *demangler = fk_clang_tool(self->profile.clang, "llvm-cxxfilt");
  fk_result *result = &self->session->result;
  json_auto_t *data = fk_profile_export(&self->profile, error);
  result->corpus_reach = read_reach(data);
  uint64_t count = result->corpus_reach.lines.total;
  uint64_t covered = result->corpus_reach.lines.reached;
  if (count == 0) {
    return data != NULL && fk_fail(error, "llvm-cov reports no line of code%s",
                                   self->request->exclude != NULL ? " that --exclude leaves" : "");
  }
  double least = self->request->least_percent;
  bool enough = 100.0 * (double)covered >= least * (double)count;
  FK_AUTO char *against =
      least > 0 ? fk_format(", %s the minimum of %g%%", enough ? "which meets" : "below", least)
                : fk_copy("");
  if (!self->request->explains) {
    fk_print_coverage_table(data);
    fk_describe_unreached(data, demangler, &step->evidence);
  }
  fk_map map = fk_map_new(data, self->graph);
  fk_list_unreached(&map, result);
  fk_map_free(&map);
  fk_demangle_explanation(result, demangler);
  result->explained = true;
  if (self->request->explains) {
    fk_print_explanation(result);
    advise_capture(self);
  }
  fk_conclude(&step->conclusion, enough ? FK_PASS : FK_FAIL, "%s of lines (%s of %s) are reached%s",
              fk_percent_label(covered, count).text, fk_count_label(covered).text,
              fk_count_label(count).text, against);
  return write_html(self, demangler, step, error) &&
         (self->request->explains || write_lcov(self, step, error));
}

void fk_coverage(fk_session *session, const fk_coverage_request *request) {
  survey self = {session,       request,       {.session = session, .exclude = request->exclude},
                 json_object(), json_object(), NULL};
  fk_error error;
  for (size_t i = 0; i < session->target_count; i++) {
    measure(&self, &session->targets[i]);
  }
  fk_step *step = fk_result_add_step(&session->result, "coverage");
  if (self.profile.parts.count < session->target_count) {
    fk_conclude(&step->conclusion, FK_INCONCLUSIVE, "%zu of %zu targets could be measured",
                self.profile.parts.count, session->target_count);
  }
  if (self.profile.parts.count > 0 && !report(&self, step, &error)) {
    fk_conclude_obstacle(&step->conclusion, error.text);
  }
  fk_profile_free(&self.profile);
  json_decref(self.graph);
  json_decref(self.read);
}
