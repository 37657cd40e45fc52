#include "core/secrets.h"
#include "output/console.h"
#include "store/corpus.h"
#include "target/inputs.h"
#include "workflows/corpus/action.h"
#include "workflows/coverage/measure.h"
#include "workflows/session/sanitizers.h"

typedef struct promoter {
  fk_session_target *target;
  fk_coverage_runner coverage;
  fk_edges known;
  fk_samples samples;
  json_t *unfit; /* the paths of those that must not be committed */
  size_t gain;
} promoter;

/* Finds those whose commit would make `ctest`, `run` or `check` red. */
static bool vet(promoter *self, const fk_strings *paths, bool alone) {
  fk_session_target *target = self->target;
  fk_session_target *all[FK_SANITIZERS];
  FK_BYTES(input);
  for (size_t i = 0; i < paths->count; i++) {
    const char *path = paths->items[i];
    const char *flaw = !fk_input_read(path, &input, FK_IGNORED)  ? NULL
                       : input.size > FK_LARGEST_COMMITTED_INPUT ? "more than 1 MiB"
                                                                 : fk_find_secret(&input);
    if (flaw != NULL && fk_set_add(self->unfit, path)) {
      fk_warn(target, "%s is not promoted: it holds %s", fk_shown_path(path), flaw);
    }
  }
  size_t count = paths->count > 0 ? fk_under_each(target, all) : 0;
  bool going = target->result->conclusion.verdict == FK_UNDECIDED;
  for (size_t i = 0; going && i < count; i++) {
    going = fk_try_files(all[i], paths, alone, self->unfit);
  }
  return going;
}

/* Only what is chosen needs the slow runs under sanitizers. But where one drops out many may, so
 * then all are vetted before others step in. */
static bool choose(promoter *self, const fk_strings *paths) {
  for (bool first = true;; first = false) {
    FK_STRINGS(fit);
    FK_STRINGS(chosen);
    for (size_t i = 0; i < paths->count; i++) {
      if (!fk_set_has(self->unfit, paths->items[i])) {
        fk_strings_add(&fit, paths->items[i]);
      }
    }
    fk_samples_free(&self->samples);
    if (!fk_coverage_sample_enough(&self->coverage, &fit, &self->known, FK_SHARED,
                                   &self->samples)) {
      return false;
    }
    self->gain = fk_choose_cover(&self->samples);
    for (size_t i = 0; i < self->samples.count; i++) {
      if (self->samples.items[i].chosen || !self->samples.items[i].usable) {
        fk_strings_add(&chosen, self->samples.items[i].path);
      }
    }
    bool going = vet(self, &chosen, true);
    bool dropped = false;
    for (size_t i = 0; i < self->samples.count; i++) {
      const fk_sample *sample = &self->samples.items[i];
      dropped = dropped || (sample->chosen && fk_set_has(self->unfit, sample->path));
    }
    if (!going || !dropped) {
      return going;
    }
    if (first && !vet(self, &fit, false)) {
      return false;
    }
  }
}

static bool copy(fk_session_target *target, const char *from, const char *hash, bool dry_run,
                 fk_error *error) {
  FK_AUTO char *path = fk_format("%s/" FK_PROMOTED_PREFIX "%s", target->normal.corpus, hash);
  FK_BYTES(input);
  if (!fk_input_read(from, &input, error)) {
    return false;
  }
  if (fk_exists(path)) { /* a person has edited it */
    fk_warn(target, "%s is in the way; give it another name", fk_shown_path(path));
    return true;
  }
  fk_say("%s %s (%zu byte%s)", dry_run ? "would add" : "adding", fk_shown_path(path),
         FK_PLURAL(input.size));
  return dry_run || fk_write_file(path, &input, FK_DURABLE, error);
}

static void copy_chosen(const promoter *self, size_t count, const char *origin, bool dry_run) {
  fk_session_target *target = self->target;
  FK_STRINGS(chosen);
  FK_STRINGS(hashes);
  fk_error error;
  for (size_t i = 0; i < self->samples.count; i++) {
    if (self->samples.items[i].chosen) {
      fk_strings_add(&chosen, self->samples.items[i].path);
    }
  }
  bool ok = fk_sha1_of_files(target->session->project.cmake, &chosen, &hashes, &error) &&
            (dry_run || chosen.count == 0 || fk_corpus_prepare(&target->normal, &error));
  for (size_t i = 0; ok && i < chosen.count; i++) {
    ok = copy(target, chosen.items[i], hashes.items[i], dry_run, &error);
  }
  if (!ok) {
    fk_conclude_obstacle(&target->result->conclusion, error.text);
  }
  fk_conclude(&target->result->conclusion, FK_PASS,
              "%zu of %zu %s inputs add coverage: from %zu edges to %zu", chosen.count, count,
              origin, self->known.count, self->known.count + self->gain);
}

void fk_promote_files(fk_session_target *target, fk_strings *paths, const char *origin,
                      bool dry_run) {
  promoter self = {.target = target, .unfit = json_object()};
  FK_STRINGS(committed);
  fk_corpus_inputs(&target->normal, &committed);
  fk_sort_by_size(paths);
  if (fk_coverage_open(&self.coverage, target, FK_MEASURE_EDGES) &&
      fk_coverage_reach(&self.coverage, &committed, &self.known) && choose(&self, paths)) {
    copy_chosen(&self, paths->count, origin, dry_run);
  }
  fk_coverage_close(&self.coverage);
  fk_edges_free(&self.known);
  fk_samples_free(&self.samples);
  json_decref(self.unfit);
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
