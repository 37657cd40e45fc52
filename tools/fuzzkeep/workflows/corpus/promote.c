#include "core/secrets.h"
#include "output/console.h"
#include "store/corpus.h"
#include "target/inputs.h"
#include "workflows/corpus/action.h"
#include "workflows/coverage/measure.h"
#include "workflows/session/sanitizers.h"

/* Whether committing it would leave `ctest`, `run` and `check` green. */
static fk_input_status vet(fk_session_target *target, const fk_sample *sample) {
  FK_BYTES(input);
  const char *secret =
      fk_input_read(sample->path, &input, FK_IGNORED) ? fk_find_secret(&input) : NULL;
  if (secret != NULL || sample->size > FK_LARGEST_COMMITTED_INPUT) {
    fk_warn(target, "%s is not promoted: it holds %s", fk_shown_path(sample->path),
            secret != NULL ? secret : "more than 1 MiB");
    return FK_INPUT_FAILED;
  }
  fk_session_target *all[FK_SANITIZERS];
  size_t count = fk_under_each(target, all);
  fk_input_status status =
      target->result->conclusion.verdict == FK_UNDECIDED ? FK_INPUT_PASSED : FK_INPUT_NOT_RUN;
  for (size_t i = 0; i < count && status == FK_INPUT_PASSED; i++) {
    status = fk_try_file(all[i], sample->path);
  }
  return status;
}

/* Only what is chosen needs the slow run under sanitizers; when one drops out, others step in. */
static bool choose(fk_session_target *target, fk_samples *samples, size_t *gain) {
  FK_STRINGS(vetted);
  for (bool again = true; again;) {
    again = false;
    *gain = fk_choose_cover(samples);
    for (fk_sample *sample = samples->items; sample < samples->items + samples->count; sample++) {
      if (!sample->chosen || fk_strings_has(&vetted, sample->path)) {
        continue;
      }
      fk_input_status status = vet(target, sample);
      if (status == FK_INPUT_NOT_RUN) {
        return false;
      }
      fk_strings_add(&vetted, sample->path);
      sample->usable = status == FK_INPUT_PASSED;
      again = again || !sample->usable;
    }
  }
  return true;
}

static bool copy(fk_session_target *target, const fk_sample *sample, bool dry_run,
                 fk_error *error) {
  const fk_target *normal = &target->normal;
  FK_BYTES(input);
  fk_sha1 sha1;
  if (!fk_input_read(sample->path, &input, error) ||
      !fk_sha1_of_bytes(target->session->project.cmake, &input, &sha1, error)) {
    return false;
  }
  FK_AUTO char *path = fk_format("%s/" FK_PROMOTED_PREFIX "%s", normal->corpus, sha1.hex);
  if (fk_exists(path)) { /* a person has edited it */
    fk_warn(target, "%s is in the way; give it another name", fk_shown_path(path));
    return true;
  }
  fk_say("%s %s (%zu byte%s)", dry_run ? "would add" : "adding", fk_shown_path(path),
         FK_PLURAL(input.size));
  return dry_run ||
         (fk_corpus_prepare(normal, error) && fk_write_file(path, &input, FK_DURABLE, error));
}

static void promote_samples(fk_session_target *target, fk_samples *samples, size_t known,
                            const char *origin, bool dry_run) {
  fk_conclusion *conclusion = &target->result->conclusion;
  fk_error error;
  size_t gain = 0;
  size_t count = 0;
  for (size_t i = 0; i < samples->count; i++) {
    if (!samples->items[i].usable &&
        fk_try_file(target, samples->items[i].path) == FK_INPUT_NOT_RUN) {
      return;
    }
  }
  if (!choose(target, samples, &gain)) {
    return;
  }
  for (size_t i = 0; i < samples->count; i++) {
    count += samples->items[i].chosen;
    if (samples->items[i].chosen && !copy(target, &samples->items[i], dry_run, &error)) {
      fk_conclude_obstacle(conclusion, error.text);
      return;
    }
  }
  fk_conclude(conclusion, FK_PASS, "%zu of %zu %s inputs add coverage: from %zu edges to %zu",
              count, samples->count, origin, known, known + gain);
}

void fk_promote_files(fk_session_target *target, const fk_strings *paths, const char *origin,
                      bool dry_run) {
  FK_STRINGS(committed);
  fk_coverage_runner coverage;
  fk_edges known = {0};
  FK_SAMPLES(samples);
  fk_corpus_inputs(&target->normal, &committed);
  if (fk_coverage_open(&coverage, target, FK_MEASURE_EDGES) &&
      fk_coverage_reach(&coverage, &committed, &known) &&
      fk_coverage_sample(&coverage, paths, &known, &samples)) {
    promote_samples(target, &samples, known.count, origin, dry_run);
  }
  fk_coverage_close(&coverage);
  fk_edges_free(&known);
}

void fk_promote(fk_session_target *target, const fk_corpus_options *options) {
  FK_STRINGS(cached);
  fk_inputs_if_any(target->cache, &cached);
  if (cached.count == 0) {
    fk_conclude(&target->result->conclusion, FK_PASS,
                "the cache is empty; to fill it, run: fuzzkeep run %s", target->name);
    return;
  }
  fk_promote_files(target, &cached, "cached", options->dry_run);
}
