#include "workflows/probe.h"
#include "case/inputs.h"
#include "output/console.h"

#include <stdlib.h>
#include <string.h>

static bool build(fk_probe *probe, fk_error *error) {
  fk_subject *subject = probe->subject;
  const fk_target *normal = &subject->target;
  FK_AUTO char *ready = fk_format("%s/coverage.instrumented", subject->work);
  fk_show_progress("%s: building for coverage", normal->name);
  if (!fk_make_folder(probe->folder, error) ||
      !fk_session_instrument(subject->session, "coverage", normal->name, ready, &probe->tree,
                             error)) {
    return false;
  }
  return fk_was_built(&probe->tree, true, error) &&
         fk_target_load_twin(normal, probe->tree.build, &probe->target, error);
}

bool fk_probe_open(fk_probe *probe, fk_subject *subject, fk_measure measure) {
  fk_error error;
  *probe = (fk_probe){
      .subject = subject, .measure = measure, .folder = fk_format("%s/coverage", subject->work)};
  if (subject->result->judgement.verdict != FK_UNDECIDED) {
    return false;
  }
  if (!build(probe, &error)) {
    fk_conclude_obstacle(&subject->result->judgement, error.text);
    return false;
  }
  fk_strings *environment = &probe->target.environment;
  if (measure == FK_MEASURE_PROFILE) {
    fk_strings_printf(environment, "LLVM_PROFILE_FILE=%s/%%m.profraw", probe->folder);
  } else {
    fk_strings_add(environment, "LLVM_PROFILE_FILE=/dev/null");
    fk_strings_printf(environment, "UBSAN_OPTIONS=coverage=1:coverage_dir=\"%s\"", probe->folder);
  }
  fk_runner_init(&probe->runner, &probe->target);
  probe->runner.stacks.symbolize = false;
  probe->runner.samples = 0;
  return true;
}

/* The runtime leaves a <module>.<pid>.sancov for each module: a magic word, then an offset for each
 * edge that ran. */
static void collect_edges(const fk_probe *probe, fk_edges *edges) {
  FK_STRINGS(names);
  FK_BYTES(dump);
  fk_error error;
  fk_list_folder(probe->folder, &names);
  for (size_t i = 0; i < names.count; i++) {
    FK_AUTO char *path = fk_format("%s/%s", probe->folder, names.items[i]);
    size_t stem = strlen(names.items[i]) - FK_MIN(strlen(names.items[i]), strlen(".sancov"));
    while (stem > 0 && names.items[i][--stem] != '.') {
    }
    uint64_t module = fk_hash(names.items[i], stem);
    bool read = fk_input_read(path, &dump, &error) && dump.size > sizeof(uint64_t);
    size_t count = read ? (dump.size - sizeof(uint64_t)) / sizeof(uintptr_t) : 0;
    uint64_t *found = fk_resize(NULL, count + 1, sizeof *found);
    for (size_t j = 0; j < count; j++) {
      uintptr_t offset = 0;
      memcpy(&offset, dump.data + sizeof(uint64_t) + j * sizeof offset, sizeof offset);
      found[j] = module + offset;
    }
    fk_edges_add(edges, found, count);
    free(found);
    fk_remove(path);
  }
}

bool fk_probe_run(fk_probe *probe, fk_sample *sample) {
  fk_judgement *judgement = &probe->subject->result->judgement;
  const char *path = sample->path[0] != '\0' ? sample->path : NULL;
  FK_BYTES(content);
  fk_error error;
  if (path != NULL && !fk_input_read(path, &content, &error)) {
    fk_conclude_obstacle(judgement, error.text);
    return false;
  }
  fk_session_progress(probe->subject->session, "measuring",
                      4 * fk_startup_allowance_ms(&probe->target));
  fk_runner_replay(&probe->runner, path, &probe->trial);
  fk_outcome outcome = probe->trial.outcome;
  if (outcome == FK_OUTCOME_NOT_STARTED || outcome == FK_OUTCOME_INTERRUPTED) {
    fk_fail(&error, "in the coverage build, %s", probe->trial.description.text);
    fk_conclude_obstacle(judgement, error.text);
    return false;
  }
  probe->subject->result->checked++;
  sample->size = content.size;
  sample->usable = outcome == FK_OUTCOME_PASSED;
  if (probe->measure == FK_MEASURE_EDGES) {
    collect_edges(probe, &sample->edges);
    if (sample->usable && sample->edges.count == 0) { /* it would seem to add nothing */
      fk_conclude(judgement, FK_BLOCKED, "the harness wrote no coverage to %s", probe->folder);
      return false;
    }
  }
  return true;
}

bool fk_probe_reach(fk_probe *probe, const fk_strings *paths, fk_edges *reached) {
  bool going = true;
  for (size_t i = 0; going && i <= paths->count; i++) {
    fk_sample sample = {.path = i < paths->count ? paths->items[i] : ""};
    fk_show_progress("%s: measuring input %zu of %zu", probe->target.name, i + 1, paths->count + 1);
    going = fk_probe_run(probe, &sample);
    fk_edges_add(reached, sample.edges.items, sample.usable ? sample.edges.count : 0);
    fk_edges_free(&sample.edges);
  }
  return going;
}

bool fk_probe_sample(fk_probe *probe, const fk_strings *paths, const fk_edges *known,
                     fk_samples *samples) {
  for (size_t i = 0; i < paths->count; i++) {
    fk_show_progress("%s: measuring input %zu of %zu", probe->target.name, i + 1, paths->count);
    if (paths->items[i][0] != '\0' && !fk_exists(paths->items[i]) &&
        fk_path_within(probe->subject->cache, paths->items[i])) {
      continue; /* an engine that is running has replaced it with a smaller one */
    }
    fk_sample *sample = fk_samples_add(samples, paths->items[i]);
    if (!fk_probe_run(probe, sample)) {
      return false;
    }
    fk_edges_subtract(&sample->edges, known);
  }
  return true;
}

void fk_probe_close(fk_probe *probe) {
  fk_remove(probe->folder);
  fk_string_free(&probe->folder);
  fk_runner_free(&probe->runner);
  fk_trial_free(&probe->trial);
  fk_manifest_free(fk_target_fields, &probe->target);
  fk_manifest_free(fk_instrumented_fields, &probe->tree);
}

void fk_cached_inputs(const fk_subject *subject, fk_strings *paths) {
  if (fk_is_folder(subject->cache)) {
    fk_inputs_below(subject->cache, paths);
  }
}
