#include "output/console.h"
#include "store/corpus.h"
#include "target/inputs.h"
#include "workflows/corpus/action.h"
#include "workflows/coverage/measure.h"

#include <string.h>

enum {
  CACHE_BYTES = 64 * 1024 * 1024
};

typedef struct pruner {
  fk_session_target *target;
  const fk_corpus_options *options;
  fk_coverage_runner coverage;
  fk_edges kept;      /* what the inputs that stay reach */
  json_t *unmeasured; /* the paths of those that fail in the coverage build */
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

/* Finds the paths that are needed to reach what `kept` lacks, and adds that. */
static bool find_needed(pruner *self, fk_strings *paths, fk_mode mode, fk_edges *kept,
                        json_t *needed) {
  FK_SAMPLES(samples);
  fk_sort_by_size(paths);
  bool going = fk_coverage_sample_enough(&self->coverage, paths, kept, mode, &samples);
  fk_choose_cover(&samples);
  for (const fk_sample *each = samples.items; each < samples.items + samples.count; each++) {
    if (each->chosen) {
      fk_edges_add(kept, each->edges.items, each->edges.count);
      fk_set_add(needed, each->path);
    } else if (!each->usable) {
      fk_set_add(self->unmeasured, each->path);
    }
  }
  return going;
}

/* An input that fails is a finding, so it stays whatever it covers. */
static bool discard(pruner *self, const fk_strings *paths, bool seeds, size_t *removed) {
  json_auto_t *failing = json_object();
  bool dry_run = self->options->dry_run;
  fk_error error;
  bool going = fk_try_files(self->target, paths, seeds, failing);
  for (size_t i = 0; going && i < paths->count; i++) {
    const char *path = paths->items[i];
    if (!fk_set_has(failing, path) && !fk_set_has(self->unmeasured, path)) {
      going = dry_run || fk_remove_file(path, &error) || obstacle(self, &error);
      *removed += going;
      if (going && seeds) {
        fk_say("%s %s", dry_run ? "would remove" : "removed", fk_shown_path(path));
      }
    }
  }
  return going;
}

/* A seed is a case, so it is judged alone, however many there are. */
static bool prune_seeds(pruner *self) {
  json_auto_t *needed = json_object();
  FK_STRINGS(staying);
  FK_STRINGS(needless);
  bool going = divide_corpus(self, &staying) &&
               fk_coverage_reach(&self->coverage, &staying, &self->kept) &&
               find_needed(self, &self->promoted, FK_FORKED, &self->kept, needed);
  for (size_t i = 0; i < self->promoted.count; i++) {
    if (!fk_set_has(needed, self->promoted.items[i])) {
      fk_strings_add(&needless, self->promoted.items[i]);
    }
  }
  return going && discard(self, &needless, true, &self->seeds_removed);
}

static bool cache_is_over_bounds(const pruner *self) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < self->cached.count && self->cached.count <= self->options->cache_files;
       i++) {
    bytes += fk_file_size(self->cached.items[i]);
  }
  return self->cached.count > self->options->cache_files || bytes > CACHE_BYTES;
}

/* Inputs that add no edge still guide an engine, so the smallest stay while there is room. */
static bool bound_cache(pruner *self) {
  json_auto_t *needed = json_object();
  FK_EDGES(reached);
  FK_STRINGS(ended);
  FK_STRINGS(needless);
  fk_inputs_if_any(self->target->cache, &self->cached);
  if (!cache_is_over_bounds(self)) {
    return true;
  }
  if (fk_another_run_is_alive(&self->target->session->project, &self->target->session->run,
                              &ended)) {
    fk_warn(self->target, "another run may be using the cache, so it is left alone");
    return true;
  }
  fk_edges_add(&reached, self->kept.items, self->kept.count);
  bool going = find_needed(self, &self->cached, FK_SHARED, &reached, needed);
  uint64_t files = json_object_size(needed);
  uint64_t bytes = 0;
  for (size_t i = 0; i < self->cached.count; i++) {
    bytes += fk_set_has(needed, self->cached.items[i]) ? fk_file_size(self->cached.items[i]) : 0;
  }
  for (size_t i = 0; i < self->cached.count; i++) {
    const char *path = self->cached.items[i];
    if (!fk_set_has(needed, path) &&
        (++files > self->options->cache_files || (bytes += fk_file_size(path)) > CACHE_BYTES)) {
      fk_strings_add(&needless, path);
    }
  }
  return going && discard(self, &needless, false, &self->cached_removed);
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
  pruner self = {.target = target, .options = options, .unmeasured = json_object()};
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
  json_decref(self.unmeasured);
  fk_strings_free(&self.promoted);
  fk_strings_free(&self.cached);
}
