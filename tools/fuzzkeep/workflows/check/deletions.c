#include "store/corpus.h"
#include "store/git.h"
#include "target/inputs.h"
#include "workflows/check/checker.h"

#include <string.h>

#define ADVICE "restore it, or run: fuzzkeep retire"

typedef struct history {
  fk_checker *checker;
  json_t *then;       /* regressions and records at the base, as fk_git_regressions() gives them */
  json_t *known;      /* those, and what was added since */
  fk_strings present; /* regressions */
  fk_strings retired; /* records that give a reason */
  fk_strings corpora; /* every folder that is or was one */
  fk_strings claimed; /* present ones that a file of the base has moved to */
  fk_strings gone;    /* "<corpus>/<name>" of each that has been objected to */
} history;

static bool has_input(const history *self, const char *corpus, const char *name) {
  for (size_t i = 0; i < self->present.count; i++) {
    const char *path = self->present.items[i];
    if (fk_path_within(corpus, path) && fk_equal(fk_base_name(path), name)) {
      return true;
    }
  }
  return false;
}

static void check_record(history *self, const char *corpus, const char *path, bool retired) {
  FK_AUTO char *name = fk_recorded_name(path);
  json_auto_t *record = fk_json_load(path, FK_IGNORED);
  bool present = has_input(self, corpus, name);
  if (!retired && !present) {
    fk_strings_printf(&self->gone, "%s/%s", corpus, name);
    fk_checker_reject(self->checker, self->gone.items[self->gone.count - 1],
                      "is gone, but its record is there; " ADVICE);
  } else if (record == NULL || (retired && fk_json_get_text(json_object_get(record, "retired"),
                                                            "reason")[0] == '\0')) {
    fk_checker_reject(self->checker, path,
                      "is not a valid record; restore it from version control");
  } else if (retired && present) {
    fk_checker_reject(
        self->checker, path,
        "retires an input that is still there; run `fuzzkeep retire` again, or delete "
        "this record");
  } else if (retired) {
    fk_strings_add(&self->retired, path);
  }
}

static void check_records(history *self) {
  for (size_t i = 0; i < self->corpora.count; i++) {
    for (int retired = 0; retired <= 1; retired++) {
      FK_STRINGS(paths);
      fk_list_records(self->corpora.items[i], retired, &paths);
      for (size_t j = 0; j < paths.count; j++) {
        check_record(self, self->corpora.items[i], paths.items[j], retired);
      }
    }
  }
}

/* A regression that came and went within the range is in neither end's tree. */
static bool read_history(history *self, const char *base, fk_error *error) {
  const char *top = self->checker->top;
  FK_AUTO char *range = fk_format("%s..HEAD", base);
  FK_STRINGS(added);
  FK_BYTES(output);
  if ((self->then = fk_git_regressions(top, base, error)) == NULL ||
      (self->known = fk_git_regressions(top, "HEAD", error)) == NULL ||
      !fk_git(top, &output, error, "log", "-z", "--format=", "--name-only", "--no-renames",
              "--no-show-signature", "--diff-filter=A", range, "--", NULL)) {
    return false;
  }
  json_object_update(self->known, self->then);
  fk_git_split(&output, &added);
  for (size_t i = 0; i < added.count; i++) {
    FK_AUTO char *path = fk_format("%s/%s", top, added.items[i]);
    if (fk_regression_prefix(path) != NULL && json_object_get(self->known, path) == NULL) {
      json_object_set_new_nocheck(self->known, path, json_string(""));
    }
  }
  return true;
}

/* Anything may be named crash-course.md, so a name without a hash counts only in a corpus. */
static bool was_regression(const history *self, const char *path) {
  const fk_checker *checker = self->checker;
  FK_AUTO char *by_default = fk_format("%s/corpus", checker->source);
  FK_AUTO char *folder = fk_parent_path(path);
  FK_AUTO char *record = fk_record_path_in(folder, path);
  FK_AUTO char *own = fk_real_path(checker->session->project.root);
  bool found = fk_path_within(by_default, path) ||
               (fk_path_within(checker->source, path) &&
                (fk_named_hash(path) != NULL || json_object_get(self->known, record) != NULL));
  for (size_t i = 0; i < checker->places.count; i++) {
    found = found || fk_path_within(checker->places.items[i], path);
  }
  bool vendored = fk_path_within(own, path) && !fk_path_within(own, checker->source);
  return found && !vendored && strstr(path + strlen(checker->top), "/.fuzzkeep/") == NULL;
}

static bool has_content(const history *self, const char *path, const char *id) {
  FK_BYTES(output);
  return id[0] != '\0' && fk_input_read(path, &output, FK_IGNORED) &&
         fk_git(self->checker->top, &output, FK_IGNORED, "hash-object", "--", path, NULL) &&
         fk_starts_with(output.data, id);
}

static bool share_a_place(const history *self, const char *a, const char *b) {
  for (size_t i = 0; i < self->checker->places.count; i++) {
    const char *place = self->checker->places.items[i];
    if (fk_path_within(place, a) && fk_path_within(place, b)) {
      return true;
    }
  }
  return false;
}

/* Two targets may each have had the same input. So only a path that is new can be where one went,
 * and it accounts for one of the base's files only. */
static bool was_moved(history *self, const char *path, const char *id, bool nearby) {
  bool in_base = json_object_get(self->then, path) != NULL;
  bool by_name = fk_named_hash(path) != NULL || id[0] == '\0';
  for (int pass = !by_name; pass < 2; pass++) { /* names first, since they need no process */
    for (size_t i = 0; i < self->present.count; i++) {
      const char *other = self->present.items[i];
      if (json_object_get(self->then, other) != NULL ||
          share_a_place(self, path, other) != nearby ||
          (in_base && fk_strings_has(&self->claimed, other))) {
        continue;
      }
      if (pass == 0 ? fk_equal(fk_base_name(other), fk_base_name(path))
                    : has_content(self, other, id)) {
        fk_strings_add(&self->claimed, in_base ? other : "");
        return true;
      }
    }
  }
  return false;
}

/* Anyone can write a record, so whoever reads the report is shown what went and why. */
static void note_retirement(fk_checker *checker, const char *path, const char *record_path) {
  json_auto_t *record = fk_json_load(record_path, FK_IGNORED);
  fk_strings_printf(&checker->retirements, "%s is retired as %s",
                    fk_path_below(checker->source, path),
                    fk_json_get_text(json_object_get(record, "retired"), "reason"));
}

static bool was_retired(const history *self, const char *path) {
  for (size_t i = 0; i < self->retired.count; i++) {
    const char *record = self->retired.items[i];
    FK_AUTO char *name = fk_recorded_name(record);
    FK_AUTO char *corpus =
        fk_copy_n(record, (size_t)(fk_base_name(record) - record) - strlen("/.fuzzkeep/retired/"));
    FK_AUTO char *input = fk_format("%s/%s", corpus, name);
    bool came_along =
        json_object_get(self->then, record) == NULL && json_object_get(self->then, input) == NULL;
    if (fk_equal(name, fk_base_name(path)) && (fk_path_within(corpus, path) || came_along)) {
      note_retirement(self->checker, path, record);
      return true;
    }
  }
  return false;
}

static void check_known(history *self) {
  FK_STRINGS(missing);
  const char *path = NULL;
  json_t *value = NULL;
  json_object_foreach(self->known, path, value) {
    const char *id = json_string_value(value);
    if (!was_regression(self, path)) {
      continue;
    }
    /* Content that a hash names is checked by that name. */
    bool intact = fk_exists(path) &&
                  (fk_named_hash(path) != NULL || id[0] == '\0' || has_content(self, path, id));
    if (!intact && !fk_strings_has(&self->gone, path) && !was_retired(self, path) &&
        !was_moved(self, path, id, true)) {
      fk_strings_add(&missing, path);
    }
  }
  for (size_t i = 0; i < missing.count; i++) {
    path = missing.items[i];
    if (!was_moved(self, path, fk_json_get_text(self->known, path), false)) {
      fk_checker_reject(self->checker, path, "was %s without being retired; " ADVICE,
                        fk_exists(path) ? "given other content" : "deleted");
    }
  }
}

bool fk_check_deletions(fk_checker *checker, const char *base, fk_error *error) {
  history self = {.checker = checker};
  fk_strings_add_all(&self.present, &checker->regressions);
  fk_strings_add_all(&self.present, &checker->orphans);
  fk_strings_add_all(&self.corpora, &checker->corpora);
  fk_strings_add_all(&self.corpora, &checker->unowned);
  check_records(&self);
  bool ok = base == NULL || read_history(&self, base, error);
  if (ok) {
    check_known(&self);
  }
  json_decref(self.then);
  json_decref(self.known);
  fk_strings_free(&self.present);
  fk_strings_free(&self.retired);
  fk_strings_free(&self.corpora);
  fk_strings_free(&self.claimed);
  fk_strings_free(&self.gone);
  return ok;
}
