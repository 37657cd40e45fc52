#include "workflows/corpus/migrate.h"
#include "draws/encoding.h"
#include "draws/record.h"
#include "output/console.h"
#include "run/signals.h"
#include "store/corpus.h"
#include "store/retire.h"
#include "target/inputs.h"
#include "target/sequence.h"
#include "workflows/corpus/redraw.h"
#include "workflows/session/property.h"
#include "workflows/session/sanitizers.h"

#include <unistd.h>

#define MIGRATED "migrated"

typedef struct regression {
  fk_session_target *target;
  fk_migration *migration;
  const char *path;
  json_t *record;
  fk_error error;
} regression;

static bool retire_for(regression *self, const char *replacement) {
  fk_retirement retirement = {MIGRATED, "the property's draws changed", replacement, true};
  return self->migration->dry_run ||
         fk_retire(self->target->normal.corpus, self->path, &retirement, &self->error);
}

/* A run that was killed while retiring may have left the input, without its record. */
static bool finish_retiring(regression *self) {
  const fk_target *target = &self->target->normal;
  FK_AUTO char *retired_path = fk_retired_path(target->corpus, self->path);
  json_auto_t *record = fk_json_load(retired_path, &self->error);
  const json_t *retired = json_object_get(record, "retired");
  const char *name = fk_json_get_text(retired, "replacement");
  FK_AUTO char *replacement = fk_format("%s/%s", target->corpus, name);
  if (!fk_equal(fk_json_get_text(retired, "reason"), MIGRATED) || name[0] == '\0' ||
      !fk_exists(replacement)) {
    fk_say("%s: %s has no record, so whether it is stale is unknown", target->name,
           fk_shown_path(self->path));
    return true;
  }
  if (!retire_for(self, name)) {
    return false;
  }
  fk_say("%s: %s is left over from its migration to %s, and %s", target->name,
         fk_shown_path(self->path), name, self->migration->dry_run ? "would go" : "is now gone");
  self->migration->migrated++;
  return true;
}

static bool check_if_stale(regression *self, bool *stale) {
  FK_BYTES(input);
  const json_t *encoding = json_object_get(self->record, "encoding");
  *stale = encoding != NULL && json_integer_value(encoding) != FK_ENCODING_VERSION;
  if (*stale) {
    return true;
  }
  if (!fk_input_read(self->path, &input, &self->error)) {
    return false;
  }
  if (fk_run_saved(self->target, self->path, &input) == FK_INPUT_NOT_RUN) {
    return fk_fail(&self->error, "%s", self->target->last->outcome.description.text);
  }
  *stale = fk_failure_is(&self->target->last->outcome.failure, FK_KIND_STALE);
  if (fk_failure_is(&self->target->last->outcome.failure, FK_KIND_MISUSE)) {
    return fk_fail(&self->error, "%s", self->target->last->outcome.failure.message);
  }
  return *stale || fk_builds_draw_alike(self->target, &input, &self->target->last->outcome.failure,
                                        &self->error);
}

static bool have_same_results(const json_t *first, const json_t *second) {
  const json_t *results = json_object_get(first, FK_KEY_RESULTS);
  return results == NULL || json_equal(results, json_object_get(second, FK_KEY_RESULTS));
}

/* The new bytes may be those of a regression that recorded other values: this one, or another that
 * is stale. Bytes after the last draw mean nothing, so zeros give the input a name of its own. */
static char *choose_name(regression *self, fk_bytes *input, const json_t *record) {
  for (;; fk_bytes_add(input, "", 1)) {
    fk_sha1 sha1;
    if (!fk_sha1_of_bytes(self->target->session->project.cmake, input, &sha1, &self->error)) {
      return NULL;
    }
    FK_AUTO char *name = fk_format("%s%s", fk_regression_prefix(self->path), sha1.hex);
    FK_AUTO char *path = fk_record_path(&self->target->normal, name);
    json_auto_t *other = fk_json_load(path, &self->error);
    bool same = json_equal(json_object_get(other, "values"), json_object_get(record, "values")) &&
                have_same_results(other, record) && !fk_equal(name, fk_base_name(self->path));
    if (same || !fk_exists(path)) {
      return fk_copy(name);
    }
  }
}

static void announce(const regression *self, const char *name, const json_t *record, bool fails) {
  const json_t *values = json_object_get(record, "values");
  fk_say("%s: %s %s %s, which %s", self->target->name, fk_shown_path(self->path),
         self->migration->dry_run ? "would become" : "is now", name,
         fails ? "fails" : "passes; unless the bug is fixed, check the values of new draws");
  for (size_t i = 0; i < json_array_size(values); i++) {
    fk_say("    %.*s", FK_SHOWN_VALUE_SIZE, json_string_value(json_array_get(values, i)));
  }
}

static bool carry_over(regression *self) {
  fk_session_target *target = self->target;
  FK_BYTES(input);
  if (fk_input_read(self->path, &input, &self->error) && fk_is_sequence(&input)) {
    return fk_fail(&self->error,
                   "it is a sequence, and its record holds the values of its last input only");
  }
  fk_error change;
  fk_redrawn redrawn = fk_redraw(target, self->record, &input, &change);
  if (redrawn == FK_NOT_REDRAWN) {
    self->error = change;
    return false;
  }
  fk_input_status status = fk_run_as_recorded(target, self->record, NULL, &input);
  if (status == FK_INPUT_NOT_RUN) {
    return fk_fail(&self->error, "%s", target->last->outcome.description.text);
  }
  fk_failure recorded = {0};
  fk_recorded_failure(self->record, &recorded);
  bool fails_alike = status == FK_INPUT_FAILED &&
                     fk_equal(target->last->outcome.failure.outline, recorded.outline);
  fk_failure_free(&recorded);
  if (redrawn == FK_REDRAWN_UNLIKE && !fails_alike) {
    return fk_fail(&self->error,
                   "%s, and no draws were found that give the old value. Give it in an FK_SEED, "
                   "then run: fuzzkeep retire. If the new value tests the bug as well, change that "
                   "line under \"" FK_KEY_RESULTS "\" in the record to '<name> = " FK_ANY_VALUE "'",
                   change.text);
  }
  if (!fk_builds_draw_alike(target, &input, &target->last->outcome.failure, &self->error)) {
    return false;
  }
  json_auto_t *record = json_deep_copy(self->record);
  fk_record_values(target, &input, &target->last->outcome.failure, record);
  json_object_set_new(record, "migrated_from", fk_json_text(fk_base_name(self->path)));
  if (fk_interrupts() > 0) { /* the values may be cut short */
    return fk_fail(&self->error, "the run was interrupted");
  }
  if (json_object_get(record, FK_KEY_VALUES_CUT) != NULL) {
    return fk_fail(&self->error, "a new record would hold only some of its values");
  }
  FK_AUTO char *name = choose_name(self, &input, record);
  FK_AUTO char *saved = NULL;
  bool ok = name != NULL &&
            (self->migration->dry_run ||
             fk_corpus_save_regression(&target->session->project, &target->normal,
                                       fk_regression_prefix(self->path), &input, record, &saved,
                                       &self->error)) &&
            retire_for(self, name);
  if (ok) {
    announce(self, name, record, status == FK_INPUT_FAILED);
    self->migration->migrated++;
  }
  return ok;
}

/* A record of C++ draws without their results would not notice a change of a type or a domain. */
static bool add_results(regression *self, const char *record_path) {
  fk_session_target *target = self->target;
  FK_BYTES(input);
  if (json_object_get(self->record, FK_KEY_RESULTS) != NULL ||
      json_object_get(self->record, FK_KEY_VALUES_CUT) != NULL ||
      !fk_input_read(self->path, &input, &self->error)) {
    return true;
  }
  fk_record_values(target, &input, &target->last->outcome.failure, self->record);
  if (json_object_get(self->record, FK_KEY_RESULTS) == NULL || fk_interrupts() > 0 ||
      json_object_get(self->record, FK_KEY_VALUES_CUT) != NULL) {
    return true;
  }
  fk_say("%s: the record of %s %s its C++ values", target->name, fk_shown_path(self->path),
         self->migration->dry_run ? "would get" : "now has");
  return self->migration->dry_run || fk_record_save(record_path, self->record, &self->error);
}

static bool migrate_one(regression *self) {
  FK_AUTO char *record_path = fk_record_path(&self->target->normal, self->path);
  bool stale = false;
  if (!fk_exists(record_path)) {
    return finish_retiring(self);
  }
  self->record = fk_json_load(record_path, &self->error);
  if (self->record == NULL || !check_if_stale(self, &stale)) {
    return false;
  }
  self->migration->current += stale ? 0 : 1;
  return stale ? carry_over(self) : add_results(self, record_path);
}

void fk_migrate(fk_session_target *target, fk_migration *migration) {
  const fk_target *normal = &target->normal;
  FK_STRINGS(paths);
  if (!fk_is_property(target)) {
    if (target->runner.traits == 0) {
      fk_say("%s: cannot be checked: %s", normal->name, target->runner.outcome.description.text);
      migration->left++;
    }
    return;
  }
  FK_AUTO char *lock_file = fk_format("%s.lock", target->findings); /* as for saving a finding */
  int lock = fk_lock(lock_file);
  fk_corpus_regressions(normal, &paths);
  for (size_t i = 0; i < paths.count && fk_interrupts() == 0; i++) {
    regression one = {.target = target, .migration = migration, .path = paths.items[i]};
    bool in_corpus = fk_path_below(normal->corpus, one.path) != one.path; /* SEEDS are read-only */
    if (in_corpus && !migrate_one(&one)) {
      fk_say("%s: %s is left as it is: %s", normal->name, fk_shown_path(one.path), one.error.text);
      migration->left++;
    }
    json_decref(one.record);
  }
  close(lock);
}
