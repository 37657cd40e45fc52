#include "workflows/shard/intake.h"
#include "output/console.h"
#include "run/signals.h"
#include "store/corpus.h"
#include "target/inputs.h"
#include "target/sequence.h"
#include "workflows/session/sanitizers.h"
#include "workflows/session/screen.h"
#include "workflows/shard/summary.h"
#include "workflows/triage/cache.h"
#include "workflows/triage/pending.h"
#include "workflows/triage/replay.h"
#include "workflows/triage/triage.h"

enum {
  CROSS_CHECK_MS = 60000 /* under each further sanitizer */
};

/* With `input`, the finding must have those bytes too. */
static bool has_finding(const fk_session_target *target, const json_t *record,
                        const fk_bytes *input) {
  bool found = false;
  for (size_t i = 0; !found && i < target->result->finding_count; i++) {
    const fk_finding *finding = &target->result->findings[i];
    json_auto_t *own = fk_record_new(&target->session->project, &finding->failure);
    found = json_equal(json_object_get(own, "signature"), json_object_get(record, "signature")) &&
            (input != NULL ? fk_bytes_equal(&finding->input, input)
                           : finding->state != FK_FINDING_ACCEPTED);
  }
  return found;
}

/* Its frames are left out, because their places would be read as paths. */
static void add_unrepeatable(fk_session_target *target, const fk_bytes *input, const json_t *record,
                             const char *where) {
  json_auto_t *bare = json_deep_copy(record);
  fk_failure failure = {0};
  json_object_del(bare, "frames");
  fk_recorded_failure(bare, &failure);
  fk_string_replace(&failure.message, fk_copy(fk_json_get_text(record, "message")));
  fk_finding *finding =
      fk_add_finding(target, FK_FINDING_NOT_REPRODUCIBLE, &failure, input, &(fk_capture){0});
  fk_sanitizer sanitizer = fk_sanitizer_named(fk_json_get_text(record, "sanitizer"));
  finding->sanitizer = fk_sanitizer_names[sanitizer % FK_SANITIZERS];
  finding->file = fk_keep_input(target, &failure, input);
  finding->advice =
      fk_format("It failed %s. No regression was saved, because it would pass here.", where);
  fk_announce_finding(target, finding);
  fk_failure_free(&failure);
}

/* A regression's record says which search found it. */
static fk_input_status confirm(fk_session_target *target, const fk_bytes *input,
                               const json_t *record) {
  fk_target_result *result = target->result;
  result->finder = fk_known_engine(fk_json_get_text(record, "engine"));
  result->seed = (uint32_t)fk_json_get_count(record, "seed");
  result->executions = fk_json_get_count(record, "executions");
  fk_input_status status = fk_confirm_input(target, input, record);
  result->finder = NULL;
  result->executions = result->seed = 0;
  return status;
}

/* Whether this shard's run has failed for it, on this source. It may be left from an earlier one.
 */
static bool is_own_failure(const fk_merged_shard *shard, const char *target, const json_t *record) {
  const json_t *done = json_object_get(shard->stored.summary, "targets");
  const char *state = fk_json_get_text(record, "state");
  return shard->same_source && (done == NULL || fk_set_has(done, target)) && state[0] != '\0' &&
         !fk_equal(state, fk_finding_state_word(FK_FINDING_ACCEPTED));
}

/* What passes here waits for the `second` round, since another input may confirm its bug. */
static bool take_finding(fk_session_target *target, fk_merged_shard *shard, const char *path,
                         json_t *passed, bool second) {
  json_auto_t *record = fk_shard_record(&shard->stored, path);
  FK_BYTES(input);
  if ((second && !fk_set_has(passed, path)) || !fk_shard_read(&shard->stored, path, &input)) {
    return true;
  }
  if (!second) {
    fk_input_status status =
        has_finding(target, record, &input) ? FK_INPUT_FAILED : confirm(target, &input, record);
    if (status == FK_INPUT_PASSED) {
      fk_set_add(passed, path);
    }
    return status != FK_INPUT_NOT_RUN;
  }
  if (is_own_failure(shard, target->name, record) && !has_finding(target, record, NULL)) {
    FK_AUTO char *where = fk_format("in %s", shard->name);
    add_unrepeatable(target, &input, record, where);
  } else {
    fk_keep_passing_input(target, &input, shard->name);
  }
  return true;
}

static bool has_red_seed(const fk_session_target *target, fk_merged_shards *shards) {
  bool found = false;
  for (fk_merged_shard *each = shards->items; each < shards->items + shards->count; each++) {
    const fk_shard_target *files = fk_shard_target_of(&each->stored, target->name);
    for (size_t i = 0; !found && files != NULL && i < files->findings.count; i++) {
      json_auto_t *record = fk_shard_record(&each->stored, files->findings.items[i]);
      found = fk_equal(fk_json_get_text(record, "state"), fk_finding_state_word(FK_FINDING_SEED));
    }
  }
  return found;
}

bool fk_take_findings(fk_session_target *target, fk_merged_shards *shards) {
  json_auto_t *passed = json_object();
  bool going = has_red_seed(target, shards)
                   ? fk_check_inputs(target, UINT64_MAX)
                   : fk_check_regressions(target) && fk_check_pending(target);
  bool tried_all = going;
  for (int second = 0; going && second <= 1; second++) {
    for (fk_merged_shard *each = shards->items; each < shards->items + shards->count; each++) {
      const fk_shard_target *files = fk_shard_target_of(&each->stored, target->name);
      for (size_t i = 0; files != NULL && i < files->findings.count; i++) {
        tried_all = fk_interrupts() == 0 &&
                    take_finding(target, each, files->findings.items[i], passed, second != 0) &&
                    tried_all;
      }
    }
  }
  return tried_all;
}

typedef struct intake {
  fk_session_target *target;
  const char *origin;
} intake;

static void take_failure(void *context, const fk_screened_failure *failure) {
  const intake *self = context;
  fk_finding *finding = NULL;
  if (failure->runner != NULL) {
    fk_triage_last(self->target, failure->runner, failure->input, failure->history, self->origin,
                   &finding);
    return;
  }
  json_auto_t *record = json_pack(
      "{s:s, s:s, s:s, s:s}", "kind", "unknown", "signature", "a failure that did not repeat",
      "message", "an input failed once", "sanitizer", fk_sanitizer_names[self->target->sanitizer]);
  add_unrepeatable(self->target, failure->input, record, "among other inputs");
}

static void list_passing_corpus(const fk_session_target *target, fk_strings *paths) {
  json_auto_t *red = json_object();
  FK_STRINGS(all);
  for (size_t i = 0; i < target->result->finding_count; i++) {
    const char *file = target->result->findings[i].file;
    fk_set_add(red, file != NULL ? file : "");
  }
  fk_corpus_inputs(&target->normal, &all);
  for (size_t i = 0; i < all.count; i++) {
    if (!fk_set_has(red, all.items[i])) {
      fk_strings_add(paths, all.items[i]);
    }
  }
}

/* Each content once. An engine keeps no sequence, and one could run for hours. */
static void list_incoming(const fk_session_target *target, fk_merged_shards *shards,
                          const fk_strings *cached, fk_strings *paths) {
  json_auto_t *names = json_object();
  FK_BYTES(input);
  for (size_t i = 0; i < cached->count; i++) {
    fk_set_add(names, fk_base_name(cached->items[i]));
  }
  for (fk_merged_shard *each = shards->items; each < shards->items + shards->count; each++) {
    const fk_shard_target *files = fk_shard_target_of(&each->stored, target->name);
    for (size_t i = 0; files != NULL && i < files->inputs.count && fk_interrupts() == 0; i++) {
      fk_show_progress("%s: reading input %zu of %zu in %s", target->name, i + 1,
                       files->inputs.count, each->name);
      if (fk_shard_read(&each->stored, files->inputs.items[i], &input) && input.size > 0 &&
          !fk_is_sequence(&input)) {
        FK_AUTO char *name = fk_shard_file_name("", &input);
        if (fk_set_add(names, name)) {
          fk_strings_add(paths, files->inputs.items[i]);
        }
      }
    }
  }
  fk_sort_by_size(paths);
}

static bool add_to_cache(fk_session_target *target, const fk_strings *paths) {
  FK_BYTES(input);
  fk_error error;
  bool ok = true;
  for (size_t i = 0; ok && i < paths->count; i++) {
    if (fk_starts_with(fk_base_name(paths->items[i]), FK_SHARD_INPUT) &&
        !fk_path_within(target->cache, paths->items[i]) &&
        (ok = fk_input_read(paths->items[i], &input, &error))) {
      FK_AUTO char *name = fk_shard_file_name("", &input);
      FK_AUTO char *path = fk_format("%s/%s", target->cache, name);
      ok = fk_write_file(path, &input, FK_SCRATCH, &error);
      target->result->new_inputs += ok;
    }
  }
  return ok || fk_conclude_obstacle(&target->result->conclusion, error.text);
}

/* A shard has checked its inputs only under its own sanitizers. */
static void cross_check(fk_session_target *target) {
  fk_session_target *all[FK_SANITIZERS];
  size_t count = fk_under_each(target, all);
  for (size_t i = 1; i < count; i++) {
    FK_AUTO char *where =
        fk_format("under the sanitizer %s", fk_sanitizer_names[all[i]->sanitizer]);
    fk_check_cache(all[i], &all[i]->runner, CROSS_CHECK_MS, where);
  }
}

void fk_take_inputs(fk_session_target *target, fk_merged_shards *shards) {
  intake self = {target, "seed"};
  FK_STRINGS(corpus);
  FK_STRINGS(others);
  FK_STRINGS(incoming);
  FK_STRINGS(novel);
  FK_EDGES(seen);
  fk_screen screen = {target, &target->runner, FK_SHARED, "measuring", take_failure, &self,
                      &seen,  &novel,          0};
  FK_AUTO char *start = fk_format("%s/start", target->work); /* as every engine has it */
  if (fk_write_file(start, &(fk_bytes){"\n", 1, 0}, FK_SCRATCH, FK_IGNORED)) {
    fk_strings_add(&others, start);
  }
  list_passing_corpus(target, &corpus);
  fk_glob_folder(target->cache, "*", &others);
  list_incoming(target, shards, &others, &incoming);
  fk_strings_add_all(&others, &incoming);
  if (!fk_screen_files(&screen, &corpus)) {
    return;
  }
  fk_strings_free(&novel);
  self.origin = "fuzzing";
  screen.max_len = (size_t)fk_target_max_len(&target->normal);
  if (fk_screen_files(&screen, &others) && add_to_cache(target, &novel)) {
    for (size_t i = 0; i < seen.count; i++) {
      target->result->coverage += (seen.items[i] & UINT8_MAX) == 0;
    }
    cross_check(target);
  }
}
