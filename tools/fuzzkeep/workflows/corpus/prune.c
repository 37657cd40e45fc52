#include "output/console.h"
#include "store/corpus.h"
#include "target/inputs.h"
#include "workflows/corpus/action.h"
#include "workflows/coverage/measure.h"

#include <string.h>
#include <sys/stat.h>

enum {
  CACHE_BYTES = 64 * 1024 * 1024
};

typedef struct pruner {
  fk_session_target *target;
  const fk_corpus_options *options;
  fk_coverage_runner coverage;
  fk_edges kept; /* what the inputs that stay reach */
  fk_strings promoted;
  size_t seeds_removed;
  fk_strings cached;
  size_t cached_removed;
} pruner;

static bool obstacle(pruner *self, const fk_error *error) {
  return fk_conclude_obstacle(&self->target->result->conclusion, error->text);
}

/* A seed that adds nothing here may be all that covers a branch of another target. */
static bool corpus_is_shared(fk_session_target *target) {
  const fk_project *project = &target->session->project;
  FK_AUTO char *corpus = fk_real_path(target->normal.corpus);
  FK_AUTO char *promoted = fk_format("%s/" FK_PROMOTED_PREFIX, corpus);
  bool shared = false;
  FK_STRINGS(names);
  fk_project_select(project, &(fk_strings){0}, &names, FK_IGNORED);
  for (size_t i = 0; !shared && i < names.count; i++) {
    const char *name = names.items[i];
    FK_TARGET(other);
    if (!fk_equal(name, target->name) &&
        fk_project_load_target(project, name, &other, FK_IGNORED)) {
      fk_strings_add(&other.seed_paths, other.corpus);
      for (size_t j = 0; j < other.seed_paths.count; j++) {
        FK_AUTO char *place = fk_real_path(other.seed_paths.items[j]);
        shared = shared || fk_path_within(place, corpus) || fk_starts_with(place, promoted);
      }
    }
    if (shared) {
      fk_warn(target, "%s replays this corpus too, so no seed is pruned", name);
    }
  }
  return shared;
}

/* A seed is promote's only while its name and content are the ones that promote gave it. */
static bool divide_corpus(pruner *self, fk_strings *staying) {
  const fk_target *target = &self->target->normal;
  FK_AUTO char *start = fk_format("%s/" FK_PROMOTED_PREFIX, target->corpus);
  FK_STRINGS(inputs);
  FK_STRINGS(named);
  FK_STRINGS(hashes);
  FK_BYTES(content);
  fk_error error;
  bool shared = corpus_is_shared(self->target);
  fk_corpus_inputs(target, &inputs);
  for (size_t i = 0; i < inputs.count; i++) {
    const char *path = inputs.items[i];
    bool candidate =
        !shared && fk_starts_with(path, start) && fk_input_read(path, &content, &error);
    fk_strings_add(candidate ? &named : staying, path);
  }
  if (!fk_sha1_of_files(self->target->session->project.cmake, &named, &hashes, &error)) {
    return obstacle(self, &error);
  }
  for (size_t i = 0; i < named.count; i++) {
    bool untouched = fk_equal(named.items[i] + strlen(start), hashes.items[i]);
    fk_strings_add(untouched ? &self->promoted : staying, named.items[i]);
  }
  return true;
}

/* An input that fails is a finding, so it stays whatever it covers. */
static bool discard(pruner *self, const fk_sample *sample, size_t *removed) {
  fk_error error;
  fk_input_status status = fk_try_file(self->target, sample->path);
  if (status != FK_INPUT_PASSED || !sample->usable) {
    return status != FK_INPUT_NOT_RUN;
  }
  ++*removed;
  return self->options->dry_run || fk_remove_file(sample->path, &error) || obstacle(self, &error);
}

static bool prune_seeds(pruner *self) {
  FK_STRINGS(staying);
  FK_SAMPLES(samples);
  bool going = divide_corpus(self, &staying) &&
               fk_coverage_reach(&self->coverage, &staying, &self->kept) &&
               fk_coverage_sample(&self->coverage, &self->promoted, &self->kept, &samples);
  fk_choose_cover(&samples);
  for (size_t i = 0; going && i < samples.count; i++) {
    const fk_sample *sample = &samples.items[i];
    size_t before = self->seeds_removed;
    if (sample->chosen) {
      fk_edges_add(&self->kept, sample->edges.items, sample->edges.count);
    } else if ((going = discard(self, sample, &self->seeds_removed)) &&
               self->seeds_removed > before) {
      fk_say("%s %s", self->options->dry_run ? "would remove" : "removed",
             fk_shown_path(sample->path));
    }
  }
  return going;
}

static bool cache_is_over_bounds(const pruner *self) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < self->cached.count; i++) {
    struct stat status;
    bytes += stat(self->cached.items[i], &status) == 0 ? (uint64_t)status.st_size : 0;
  }
  return self->cached.count > self->options->cache_files || bytes > CACHE_BYTES;
}

/* Inputs that add no edge still guide an engine, so the smallest stay while there is room. */
static bool bound_cache(pruner *self) {
  FK_SAMPLES(samples);
  uint64_t files = 0;
  uint64_t bytes = 0;
  fk_inputs_if_any(self->target->cache, &self->cached);
  if (!cache_is_over_bounds(self)) {
    return true;
  }
  FK_STRINGS(ended);
  if (fk_another_run_is_alive(&self->target->session->project, &self->target->session->run,
                              &ended)) {
    fk_warn(self->target, "another run may be using the cache, so it is left alone");
    return true;
  }
  bool going = fk_coverage_sample(&self->coverage, &self->cached, &self->kept, &samples);
  fk_choose_cover(&samples);
  for (size_t i = 0; i < samples.count; i++) {
    files += samples.items[i].chosen;
    bytes += samples.items[i].chosen ? samples.items[i].size : 0;
  }
  for (size_t i = 0; going && i < samples.count; i++) {
    const fk_sample *sample = &samples.items[i];
    if (!sample->chosen) {
      bytes += sample->size;
      bool fits = ++files <= self->options->cache_files && bytes <= CACHE_BYTES;
      going = fits || discard(self, sample, &self->cached_removed);
    }
  }
  return going;
}

static void print_duplicate(const fk_sample *first, const fk_sample *duplicate) {
  const char *path = fk_shown_path(duplicate->path);
  size_t own = fk_edges_beyond(&duplicate->edges, &first->edges);
  size_t lacked = fk_edges_beyond(&first->edges, &duplicate->edges);
  if (duplicate == first) {
    fk_say("  %s", path);
  } else if (first->edges.count == 0 || duplicate->edges.count == 0) {
    fk_say("  %s: cannot be compared while one of them still fails", path);
  } else if (own + lacked == 0) {
    fk_say("  %s: the same branches as the first", path);
  } else {
    fk_say("  %s: different branches (%zu that the first lacks, %zu that only the first has)", path,
           own, lacked);
  }
}

static bool compare_duplicates(pruner *self, const char *signature, const fk_strings *paths) {
  FK_SAMPLES(samples);
  bool going = fk_coverage_sample(&self->coverage, paths, &(fk_edges){0}, &samples);
  if (going) {
    fk_say("%s: %zu regressions, which all stay, have the signature %s", self->target->name,
           samples.count, signature);
  }
  for (size_t i = 0; going && i < samples.count; i++) {
    print_duplicate(&samples.items[0], &samples.items[i]);
  }
  return going;
}

static bool list_duplicates(pruner *self) {
  FK_STRINGS(paths);
  FK_STRINGS(signatures);
  FK_STRINGS(listed);
  fk_corpus_regressions(&self->target->normal, &paths);
  for (size_t i = 0; i < paths.count; i++) {
    json_auto_t *record = fk_record_load(self->target->normal.corpus, paths.items[i], FK_IGNORED);
    fk_strings_add(&signatures, fk_json_get_text(record, "signature"));
  }
  fk_strings_add(&listed, "");
  for (size_t i = 0; i < signatures.count; i++) {
    const char *signature = signatures.items[i];
    FK_STRINGS(duplicates);
    for (size_t j = i; j < signatures.count; j++) {
      if (fk_equal(signatures.items[j], signature)) {
        fk_strings_add(&duplicates, paths.items[j]);
      }
    }
    if (duplicates.count > 1 && !fk_strings_has(&listed, signature) &&
        !compare_duplicates(self, signature, &duplicates)) {
      return false;
    }
    fk_strings_add(&listed, signature);
  }
  return true;
}

void fk_prune(fk_session_target *target, const fk_corpus_options *options) {
  pruner self = {.target = target, .options = options};
  if (fk_coverage_open(&self.coverage, target, FK_MEASURE_EDGES) && prune_seeds(&self) &&
      bound_cache(&self) && list_duplicates(&self)) {
    fk_conclude(&target->result->conclusion, FK_PASS,
                "%s %zu of %zu promoted seeds and %zu of %zu cached inputs; the corpus still "
                "reaches %zu edges",
                options->dry_run ? "would remove" : "removed", self.seeds_removed,
                self.promoted.count, self.cached_removed, self.cached.count, self.kept.count);
  }
  fk_coverage_close(&self.coverage);
  fk_edges_free(&self.kept);
  fk_strings_free(&self.promoted);
  fk_strings_free(&self.cached);
}
