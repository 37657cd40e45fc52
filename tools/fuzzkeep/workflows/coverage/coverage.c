#include "workflows/coverage/coverage.h"
#include "output/console.h"
#include "output/coverage.h"
#include "store/corpus.h"
#include "workflows/coverage/measure.h"

#include <regex.h>
#include <stdlib.h>

#define OWN_HEADERS "/include/fuzzkeep/[a-z_]+\\.h(pp)?$|/include/fuzzer/FuzzedDataProvider\\.h$"

/* What llvm-cov is to look at. */
typedef struct survey {
  fk_session *session;
  const fk_coverage_request *request;
  char *clang;
  fk_strings objects;
  fk_strings profiles; /* one for each target */
  char *merged;
} survey;

static const fk_field object_fields[] = {{"object", FK_FIELD_LIST, 0}, {NULL, FK_FIELD_TEXT, 0}};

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

/* Profiles change from release to release, so only the tools of the same clang will do. */
static char *find_tool(const survey *self, const char *name) {
  FK_COMMAND(clang);
  fk_command_add(&clang, self->clang, NULL);
  fk_strings_printf(&clang.arguments, "-print-prog-name=%s", name);
  char *path = fk_command_answer(&clang);
  return path != NULL ? path : fk_copy(name);
}

static bool run_tool(const survey *self, fk_command *tool, fk_error *error) {
  tool->timeout_ms = self->session->settings.build_time_ms;
  fk_session_progress(self->session, "reporting", tool->timeout_ms);
  if (fk_command_run(tool, error)) {
    return true;
  }
  if (tool->finished && tool->parsed) { /* once more, to hear its complaint */
    tool->parsed = false;
    fk_command_run(tool, error);
  }
  fk_say_quoted(&tool->output, 2000);
  return tool->finished ? false
                        : fk_fail(error, "%s; coverage needs the package llvm that goes with %s",
                                  error->text, self->clang);
}

static bool merge(const survey *self, const fk_strings *profiles, const char *merged,
                  fk_error *error) {
  FK_COMMAND(profdata);
  fk_strings_adopt(&profdata.arguments, find_tool(self, "llvm-profdata"));
  fk_command_add(&profdata, "merge", "-o", merged, NULL);
  for (size_t i = 0; i < profiles->count; i++) { /* a comma in a bare path would end a weight */
    fk_strings_printf(&profdata.arguments, "-weighted-input=1,%s", profiles->items[i]);
  }
  return run_tool(self, &profdata, error);
}

static void begin_cov(const survey *self, fk_command *cov, const char *verb, const char *format) {
  fk_strings_adopt(&cov->arguments, find_tool(self, "llvm-cov"));
  fk_command_add(cov, verb, "-format", format, "-instr-profile", self->merged,
                 "-ignore-filename-regex", OWN_HEADERS, self->objects.items[0], NULL);
  for (size_t i = 1; i < self->objects.count; i++) {
    fk_command_add(cov, "-object", self->objects.items[i], NULL);
  }
  if (self->request->exclude != NULL) {
    fk_command_add(cov, "-ignore-filename-regex", self->request->exclude, NULL);
  }
}

static bool run_inputs(const survey *self, fk_coverage_runner *coverage) {
  fk_session_target *target = coverage->target;
  FK_STRINGS(paths);
  FK_SAMPLES(samples);
  size_t failed = 0;
  fk_strings_add(&paths, "");
  fk_corpus_inputs(&target->normal, &paths);
  if (self->request->with_cache) {
    fk_inputs_if_any(target->cache, &paths);
  }
  bool done = fk_coverage_sample(coverage, &paths, &(fk_edges){0}, &samples);
  for (size_t i = 0; done && i < samples.count; i++) {
    const char *path = samples.items[i].path;
    if (!samples.items[i].usable) {
      fk_warn(target, "%s fails, so what it reaches is not counted",
              path[0] != '\0' ? fk_shown_path(path) : "the empty input");
      failed++;
    }
  }
  if (done) {
    fk_conclude(&target->result->conclusion, failed > 0 ? FK_FAIL : FK_PASS,
                "%zu of %zu inputs, the empty one included, ran to their end",
                samples.count - failed, samples.count);
  }
  done = done && failed < samples.count;
  return done;
}

static bool keep_profile(survey *self, const fk_coverage_runner *coverage, fk_error *error) {
  FK_AUTO char *list =
      fk_format("%s/_fuzzkeep/objects/%s", coverage->tree.build, coverage->target->normal.declared);
  FK_AUTO char *profile = fk_format("%s/coverage.profdata", coverage->target->work);
  FK_STRINGS(objects);
  FK_STRINGS(raw);
  fk_string_free(&self->clang);
  self->clang = fk_copy(coverage->tree.clang);
  fk_strings_add(&raw, coverage->folder);
  if (!fk_manifest_load(list, object_fields, &objects, error) ||
      !merge(self, &raw, profile, error)) {
    return false;
  }
  for (size_t i = 0; i < objects.count; i++) {
    if (fk_exists(objects.items[i]) && !fk_strings_has(&self->objects, objects.items[i])) {
      fk_strings_add(&self->objects, objects.items[i]);
    }
  }
  fk_strings_add(&self->profiles, profile);
  return true;
}

static void measure(survey *self, fk_session_target *target) {
  fk_coverage_runner coverage;
  fk_error error;
  if (fk_coverage_open(&coverage, target, FK_MEASURE_PROFILE) && run_inputs(self, &coverage) &&
      !keep_profile(self, &coverage, &error)) {
    fk_conclude_obstacle(&target->result->conclusion, error.text);
  }
  fk_coverage_close(&coverage);
}

static bool write_reports(const survey *self, const char *demangler, fk_step *step,
                          fk_error *error) {
  const fk_coverage_request *request = self->request;
  FK_AUTO char *own_html = fk_project_path(&self->session->project, "coverage-report");
  FK_AUTO char *own_lcov = fk_project_path(&self->session->project, "coverage.lcov");
  const char *html = request->html != NULL ? request->html : own_html;
  const char *lcov = request->lcov != NULL ? request->lcov : own_lcov;
  FK_COMMAND(show);
  FK_COMMAND(export);
  begin_cov(self, &show, "show", "html");
  fk_command_add(&show, "-output-dir", html, "-show-branches=count", "-show-instantiations=false",
                 demangler[0] == '/' ? "-Xdemangler" : NULL, demangler, NULL);
  begin_cov(self, &export, "export", "lcov");
  export.parsed = true;
  if (request->html == NULL) {
    fk_remove(own_html);
  }
  if (!run_tool(self, &show, error) || !run_tool(self, &export, error) ||
      !fk_write_report(lcov, &export.output, error)) {
    return false;
  }
  fk_strings_printf(&step->evidence, "HTML: %s/index.html", fk_shown_path(html));
  fk_strings_printf(&step->evidence, "lcov: %s", fk_shown_path(lcov));
  return true;
}

static bool report(survey *self, fk_step *step, fk_error *error) {
  FK_AUTO char *demangler = find_tool(self, "llvm-cxxfilt");
  FK_COMMAND(export);
  if (!merge(self, &self->profiles, self->merged, error)) {
    return false;
  }
  begin_cov(self, &export, "export", "text");
  fk_command_add(&export, "-skip-expansions", NULL);
  export.parsed = true;
  if (!run_tool(self, &export, error)) {
    return false;
  }
  json_auto_t *json = json_loadb(export.output.data, export.output.size, 0, NULL);
  const json_t *data = json_array_get(json_object_get(json, "data"), 0);
  const json_t *lines = json_object_get(json_object_get(data, "totals"), "lines");
  uint64_t count = fk_json_get_count(lines, "count");
  uint64_t covered = fk_json_get_count(lines, "covered");
  if (count == 0) {
    return fk_fail(error, "llvm-cov reports no line of code%s",
                   self->request->exclude != NULL ? " that --exclude leaves" : "");
  }
  double least = self->request->least_percent;
  bool enough = 100.0 * (double)covered >= least * (double)count;
  FK_AUTO char *against =
      least > 0 ? fk_format(", %s the minimum of %g%%", enough ? "which meets" : "below", least)
                : fk_copy("");
  fk_print_coverage_table(data);
  fk_describe_unreached(data, demangler, &step->evidence);
  fk_conclude(&step->conclusion, enough ? FK_PASS : FK_FAIL, "%s of lines (%s of %s) are reached%s",
              fk_percent_label(covered, count).text, fk_count_label(covered).text,
              fk_count_label(count).text, against);
  return write_reports(self, demangler, step, error);
}

void fk_coverage(fk_session *session, const fk_coverage_request *request) {
  survey self = {.session = session,
                 .request = request,
                 .merged = fk_format("%s/all.profdata", session->run.folder)};
  fk_error error;
  for (size_t i = 0; i < session->target_count; i++) {
    measure(&self, &session->targets[i]);
  }
  fk_step *step = fk_result_add_step(&session->result, "coverage");
  if (self.profiles.count < session->target_count) {
    fk_conclude(&step->conclusion, FK_INCONCLUSIVE, "%zu of %zu targets could be measured",
                self.profiles.count, session->target_count);
  }
  if (self.profiles.count > 0 && !report(&self, step, &error)) {
    fk_conclude_obstacle(&step->conclusion, error.text);
  }
  free(self.clang);
  free(self.merged);
  fk_strings_free(&self.objects);
  fk_strings_free(&self.profiles);
}
