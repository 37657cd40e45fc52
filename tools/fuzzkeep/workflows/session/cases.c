#include "workflows/session/cases.h"
#include "target/inputs.h"
#include "workflows/session/select.h"

#include <strings.h>

enum {
  SHORTEST_PREFIX = 4
};

/* The file itself may be a link. The caller frees it. */
static char *in_real_folder(const char *path) {
  FK_AUTO char *absolute = fk_absolute_path(path);
  FK_AUTO char *folder = fk_parent_path(absolute);
  FK_AUTO char *real = fk_real_path(folder);
  return fk_format("%s/%s", real, fk_base_name(absolute));
}

static bool is_file_of(const fk_target *target, const char *test, const char *file) {
  FK_AUTO char *path = fk_target_input_path(target, test);
  if (!fk_equal(fk_base_name(path), fk_base_name(file))) {
    return false;
  }
  FK_AUTO char *real = in_real_folder(path);
  return fk_equal(real, file);
}

static bool starts_hash_of(const fk_target *target, const char *test, const char *word) {
  FK_AUTO char *scope = fk_format("%s/", target->name);
  const char *kind = fk_regression_prefix(test);
  if (kind == NULL) {
    return false;
  }
  word += fk_starts_with(word, scope) ? strlen(scope) : 0;
  word += fk_starts_with(word, kind) ? strlen(kind) : 0;
  return strlen(word) >= SHORTEST_PREFIX &&
         strncasecmp(fk_base_name(test) + strlen(kind), word, strlen(word)) == 0;
}

void fk_match_cases(const fk_session *session, const char *word, fk_strings *tests) {
  FK_AUTO char *file = fk_exists(word) ? in_real_folder(word) : NULL;
  FK_STRINGS(by_hash);
  for (size_t i = 0; i < session->target_count; i++) {
    const fk_target *target = &session->targets[i].normal;
    FK_STRINGS(all);
    if (target->corpus != NULL) {
      fk_input_tests(target, &all);
    }
    for (size_t k = 0; k < all.count; k++) {
      if (fk_equal(all.items[k], word)) {
        fk_strings_free(tests);
        fk_strings_add(tests, word);
        return;
      }
      if (file != NULL && is_file_of(target, all.items[k], file)) {
        fk_strings_add(tests, all.items[k]);
      } else if (starts_hash_of(target, all.items[k], word)) {
        fk_strings_add(&by_hash, all.items[k]);
      }
    }
  }
  if (tests->count == 0) {
    fk_strings_add_all(tests, &by_hash);
  }
}

fk_session_target *fk_target_of_case(const fk_session *session, const char *test) {
  for (size_t i = 0; i < session->target_count; i++) {
    FK_AUTO char *scope = fk_format("%s/", session->targets[i].name);
    if (fk_starts_with(test, scope)) {
      return &session->targets[i];
    }
  }
  return NULL;
}

char *fk_find_case(fk_session *session, const char *word) {
  FK_STRINGS(tests);
  fk_error error;
  fk_match_cases(session, word, &tests);
  FK_AUTO char *choices = fk_strings_join(&tests, ", ");
  if (tests.count == 1) {
    return fk_copy(tests.items[0]);
  }
  if (tests.count == 0 && fk_target_of_case(session, word) != NULL && strchr(word, '/')[1] == '@') {
    return fk_copy(word);
  }
  if (tests.count == 0) {
    fk_fail(&error,
            "%s is no case, no file of a case, and not the first 4 or more digits of a "
            "regression's hash; to see the regressions, run: fuzzkeep list",
            word);
  } else {
    fk_fail(&error, "%s could be any of %zu cases: %s", word, tests.count, choices);
  }
  fk_session_misused(session, error.text);
  return NULL;
}

char *fk_select_case(fk_session *session, const char *word) {
  FK_STRINGS(name);
  char *test = fk_session_select(session, &name) ? fk_find_case(session, word) : NULL;
  if (test != NULL) {
    fk_strings_add(&name, fk_target_of_case(session, test)->name);
    fk_session_set_targets(session, &name);
  }
  return test;
}

bool fk_read_case(fk_session *session, const char *test, char **path, fk_bytes *input) {
  fk_error error;
  *path = fk_target_input_path(&fk_target_of_case(session, test)->normal, test);
  fk_fail(&error, "%s is no case with an input; to see the regressions, run: fuzzkeep list", test);
  return (*path == NULL ? fk_ends_with(test, "/@empty")
                        : fk_exists(*path) && fk_input_read(*path, input, &error)) ||
         fk_session_misused(session, error.text);
}
