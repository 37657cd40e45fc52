#include "workflows/coverage/measure.h"
#include "output/console.h"
#include "run/guide.h"
#include "run/signals.h"
#include "target/inputs.h"
#include "workflows/session/build.h"
#include "workflows/session/sanitizers.h"
#include "workflows/session/screen.h"

#include <stdlib.h>
#include <string.h>

enum {
  SWEEP_RUNS = 5000, /* and two for each input */
  FEW_FILES = 256    /* need no screening */
};

static bool build(fk_coverage_runner *coverage, fk_error *error) {
  fk_session_target *target = coverage->target;
  const fk_target *normal = &target->normal;
  FK_AUTO char *ready = fk_format("%s/coverage.instrumented", target->work);
  fk_show_progress("%s: building for coverage", normal->name);
  if (!fk_make_folder(coverage->folder, error) ||
      !fk_session_instrument(target->session,
                             coverage->inject != 0 ? "inject-coverage" : "coverage",
                             normal->declared, ready, &coverage->tree, error)) {
    return false;
  }
  return fk_was_built(&coverage->tree, true, error) &&
         fk_target_load_instrumented(normal, &coverage->tree, &coverage->harness, error);
}

bool fk_coverage_open(fk_coverage_runner *coverage, fk_session_target *target, fk_measure measure) {
  fk_error error;
  *coverage =
      (fk_coverage_runner){.target = target,
                           .measure = measure,

                           .inject = measure == FK_MEASURE_PROFILE ? fk_injected_kinds(target) : 0,
                           .folder = fk_format("%s/coverage", target->work)};
  if (target->result->conclusion.verdict != FK_UNDECIDED) {
    return false;
  }
  if (!build(coverage, &error)) {
    return fk_conclude_obstacle(&target->result->conclusion, error.text);
  }
  fk_strings *environment = &coverage->harness.environment;
  if (measure == FK_MEASURE_EDGES) {
    fk_strings_add(environment, "LLVM_PROFILE_FILE=/dev/null");
  } else {
    fk_strings_printf(environment, "LLVM_PROFILE_FILE=%s/%%m.profraw", coverage->folder);
  }
  fk_runner_init(&coverage->runner, &coverage->harness);
  coverage->runner.stacks.symbolize = false;
  coverage->runner.samples = 0;
  if (measure != FK_MEASURE_PROFILE) {
    fk_features_open(&coverage->edges, &coverage->runner);
  }
  return true;
}

/* Only a process that exits as a program does writes a profile. */
static fk_input_status run_alone(fk_coverage_runner *coverage, const char *path,
                                 const fk_bytes *content, fk_edges *edges) {
  fk_mode mode = coverage->measure == FK_MEASURE_EDGES ? FK_FORKED : FK_FRESH;
  if (coverage->measure == FK_MEASURE_PROFILE) {
    return fk_run_file(&coverage->runner, path);
  }
  coverage->runner.path = path;
  fk_input_status status = fk_run_for_features(&coverage->edges, content, mode, edges);
  if (status == FK_INPUT_FAILED && mode == FK_FORKED &&
      fk_runner_blame_fork(&coverage->runner, content)) {
    status = fk_run_for_features(&coverage->edges, content, mode, edges);
  }
  coverage->runner.path = NULL;
  return status;
}

/* Runs the file that `sample` names, or for "" the empty input, and fills in the rest. */
static bool run_sample(fk_coverage_runner *coverage, fk_sample *sample) {
  fk_conclusion *conclusion = &coverage->target->result->conclusion;
  const char *path = sample->path[0] != '\0' ? sample->path : NULL;
  FK_BYTES(content);
  fk_error error;
  if (path != NULL && !fk_input_read(path, &content, &error)) {
    return fk_conclude_obstacle(conclusion, error.text);
  }
  fk_session_progress(coverage->target->session, "measuring",
                      4 * fk_startup_allowance_ms(&coverage->harness));
  fk_input_status status = run_alone(coverage, path, &content, &sample->edges);
  if (status == FK_INPUT_NOT_RUN) {
    fk_fail(&error, "in the coverage build, %s", coverage->runner.outcome.description.text);
    return fk_conclude_obstacle(conclusion, error.text);
  }
  coverage->target->result->checked++;
  sample->size = content.size;
  sample->usable = status == FK_INPUT_PASSED;
  if (coverage->measure != FK_MEASURE_PROFILE && sample->usable && sample->edges.count == 0) {
    fk_conclude(conclusion, FK_BLOCKED,
                "the harness reports no coverage"); /* so all would be pruned */
    return false;
  }
  return true;
}

bool fk_coverage_sample(fk_coverage_runner *coverage, const fk_strings *paths,
                        const fk_edges *known, fk_samples *samples) {
  for (size_t i = 0; i < paths->count; i++) {
    if (paths->count > 1) {
      fk_show_progress("%s: measuring input %zu of %zu", coverage->target->name, i + 1,
                       paths->count);
    }
    if (paths->items[i][0] != '\0' && !fk_exists(paths->items[i]) &&
        fk_path_within(coverage->target->cache, paths->items[i])) {
      continue; /* an engine that is running has replaced it with a smaller one */
    }
    fk_sample *sample = fk_samples_add(samples, paths->items[i]);
    if (!run_sample(coverage, sample)) {
      return false;
    }
    fk_edges_subtract(&sample->edges, known);
  }
  return true;
}

static void add_usable_edges(const fk_samples *samples, fk_edges *edges) {
  for (const fk_sample *each = samples->items; each < samples->items + samples->count; each++) {
    fk_edges_add(edges, each->edges.items, each->usable ? each->edges.count : 0);
  }
}

static void note_failure(void *singled_out, const fk_screened_failure *failure) {
  if (failure->path != NULL && failure->runner != NULL) {
    fk_strings_add(singled_out, failure->path);
  }
}

/* Sets `whole` to whether the samples reach all that the screen has seen. */
static bool sample_novel(fk_coverage_runner *coverage, const fk_strings *paths,
                         const fk_edges *known, fk_mode mode, fk_samples *samples, bool *whole) {
  json_auto_t *sampled = json_object();
  FK_RUNNER(runner);
  FK_STRINGS(others);
  FK_STRINGS(novel);
  FK_EDGES(reached);
  FK_EDGES(seen);
  for (size_t i = 0; i < samples->count; i++) {
    fk_set_add(sampled, samples->items[i].path);
  }
  for (size_t i = 0; i < paths->count; i++) {
    if (!fk_set_has(sampled, paths->items[i])) {
      fk_strings_add(&others, paths->items[i]);
    }
  }
  fk_edges_add(&reached, known->items, known->count);
  add_usable_edges(samples, &reached);
  fk_edges_add(&seen, reached.items, reached.count);
  fk_runner_init_like(&runner, &coverage->harness, &coverage->runner);
  fk_screen screen = {coverage->target, &runner, mode, "measuring", note_failure, &novel, &seen,
                      &novel,           0};
  bool going =
      fk_screen_files(&screen, &others) && fk_coverage_sample(coverage, &novel, known, samples);
  add_usable_edges(samples, &reached);
  *whole = fk_edges_beyond(&seen, &reached) == 0;
  return going;
}

bool fk_coverage_sample_enough(fk_coverage_runner *coverage, const fk_strings *paths,
                               const fk_edges *known, fk_mode mode, fk_samples *samples) {
  bool whole = true;
  if (paths->count <= FEW_FILES) {
    return fk_coverage_sample(coverage, paths, known, samples);
  }
  return sample_novel(coverage, paths, known, mode, samples, &whole) &&
         (whole || mode != FK_SHARED ||
          sample_novel(coverage, paths, known, FK_FORKED, samples, &whole));
}

bool fk_coverage_reach(fk_coverage_runner *coverage, const fk_strings *paths, fk_edges *reached) {
  FK_SAMPLES(samples);
  bool going =
      fk_coverage_sample(coverage, &(fk_strings){(char *[]){""}, 1, 0}, reached, &samples) &&
      fk_coverage_sample_enough(coverage, paths, reached, FK_SHARED, &samples);
  add_usable_edges(&samples, reached);
  return going;
}

static bool wants_none(void *context, fk_runner *runner) {
  (void)context;
  (void)runner;
  return false;
}

bool fk_coverage_inject(fk_coverage_runner *coverage, const fk_samples *samples) {
  if (coverage->inject == 0) {
    return true;
  }
  fk_session_target *target = coverage->target;
  fk_runner *runner = &coverage->runner;
  fk_guide guide = {0};
  FK_STRINGS(limits);
  for (size_t i = 0; i < samples->count; i++) {
    if (samples->items[i].usable) {
      fk_guide_add(&guide, samples->items[i].path);
    }
  }
  fk_set_sweep(runner, coverage->inject, wants_none, NULL);
  runner->stacks.symbolizer = coverage->tree.symbolizer;
  fk_show_progress("%s: measuring error paths", target->name);
  fk_session_progress(target->session, "measuring", 2 * (uint64_t)FK_SWEEP_MS);
  bool done = fk_guide_run(&guide, runner, guide.paths.count * 2 + SWEEP_RUNS,
                           fk_now_ms() + FK_SWEEP_MS) == FK_INPUT_PASSED;
  fk_runner_stop(runner);
  fk_guide_limits(&guide, coverage->inject, &limits);
  for (size_t i = 0; done && i < limits.count; i++) {
    fk_note_limit(target, "%s", limits.items[i]);
  }
  fk_guide_free(&guide);
  return done ||
         fk_conclude_obstacle(&target->result->conclusion, runner->outcome.description.text);
}

void fk_coverage_close(fk_coverage_runner *coverage) {
  fk_remove(coverage->folder);
  fk_string_free(&coverage->folder);
  fk_features_close(&coverage->edges);
  fk_runner_free(&coverage->runner);

  fk_target_free(&coverage->harness);
  fk_instrumented_free(&coverage->tree);
}

char *fk_clang_tool(const char *clang, const char *name) {
  FK_COMMAND(ask);
  fk_command_add(&ask, clang, NULL);
  fk_strings_printf(&ask.arguments, "-print-prog-name=%s", name);
  char *path = fk_command_answer(&ask);
  return path != NULL ? path : fk_copy(name);
}

bool fk_coverage_files(const fk_coverage_runner *coverage, fk_strings *files, fk_error *error) {
  static const fk_field fields[] = {{"object", FK_FIELD_LIST, 0}, {NULL, FK_FIELD_TEXT, 0}};
  FK_AUTO char *list =
      fk_format("%s/_fuzzkeep/objects/%s", coverage->tree.build, coverage->target->normal.declared);
  return fk_manifest_load(list, fields, files, error);
}
