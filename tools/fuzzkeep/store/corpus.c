#include "store/corpus.h"
#include "core/words.h"
#include "os/command.h"
#include "target/inputs.h"

#include <string.h>

bool fk_corpus_prepare(const fk_target *target, fk_error *error) {
  FK_AUTO char *path = fk_format("%s/.gitattributes", target->corpus);
  FK_BYTES(text);
  if (fk_exists(path) && !fk_input_read(path, &text, error)) {
    return false;
  }
  size_t size = text.size;
  if (!fk_contains(fk_bytes_text(&text), "* -text")) {
    fk_bytes_printf(&text, "%s# Inputs are bytes: git must not convert them.\n%s\n",
                    text.size > 0 ? "\n" : "", "* -text -ident -working-tree-encoding");
  }
  if (!fk_contains(text.data, ".json merge=")) {
    fk_bytes_add_text(&text,
                      "\n# Two machines may save one input.\n.fuzzkeep/**/*.json merge=union\n");
  }
  return text.size == size || fk_write_file(path, &text, FK_DURABLE, error);
}

/* A regression is replayed under one sanitizer, so the same bytes can be there once for each. With
 * other calls made to fail, they can show any number of bugs, and a record accepts only one. */
static bool is_taken(const fk_target *target, const char *path, const json_t *record) {
  json_auto_t *present = fk_record_load(target->corpus, path, FK_IGNORED);
  unsigned inject = fk_recorded_injection(record);
  return (present != NULL || fk_exists(path)) &&
         (fk_sanitizer_named(fk_json_get_text(present, "sanitizer")) !=
              fk_sanitizer_named(fk_json_get_text(record, "sanitizer")) ||
          fk_recorded_injection(present) != inject ||
          (inject != 0 && !fk_equal(fk_json_get_text(present, "signature"),
                                    fk_json_get_text(record, "signature"))));
}

static char *regression_path(const fk_target *target, const char *prefix, const fk_sha1 *sha1,
                             const json_t *record) {
  FK_AUTO char *plain = fk_format("%s/%s%s", target->corpus, prefix, sha1->hex);
  fk_sanitizer sanitizer = fk_sanitizer_named(fk_json_get_text(record, "sanitizer"));
  unsigned inject = fk_recorded_injection(record);
  if (sanitizer == FK_SANITIZERS || !is_taken(target, plain, record)) {
    return fk_copy(plain);
  }
  char *path = fk_format("%s-%s", plain,
                         inject != 0 ? fk_inject_name(inject) : fk_sanitizer_names[sanitizer]);
  for (unsigned number = 2; inject != 0 && is_taken(target, path, record); number++) {
    fk_string_free(&path);
    path = fk_format("%s-%s-%u", plain, fk_inject_name(inject), number);
  }
  return path;
}

bool fk_corpus_save_regression(const fk_project *project, const fk_target *target,
                               const char *prefix, const fk_bytes *input, const json_t *record,
                               char **path, fk_error *error) {
  fk_sha1 sha1;
  FK_BYTES(present);
  if (!fk_sha1_of_bytes(project->cmake, input, &sha1, error) || !fk_corpus_prepare(target, error)) {
    return false;
  }
  FK_AUTO char *file = regression_path(target, prefix, &sha1, record);
  FK_AUTO char *record_file = fk_record_path(target, file);
  if (!fk_exists(file)) {
    if (!fk_write_file(file, input, FK_DURABLE, error)) {
      return false;
    }
  } else if (!fk_input_read(file, &present, error) || !fk_bytes_equal(&present, input)) {
    return fk_fail(error, "%s is in the way: its content is not what its name says", file);
  }
  *path = fk_copy(file);
  FK_AUTO char *retired = fk_retired_path(target->corpus, file); /* it would excuse a deletion */
  json_auto_t *older = fk_record_load(target->corpus, file, FK_IGNORED);
  bool asks_more =
      fk_json_get_count(record, "repeats") > fk_json_get_count(older, "repeats") ||
      fk_recorded_stack_kb(record) - 1 < fk_recorded_stack_kb(older) - 1 || /* 0 is the largest */
      (fk_json_get_flag(record, "needs_msan") && !fk_json_get_flag(older, "needs_msan"));
  return ((fk_exists(record_file) && !asks_more) || fk_record_save(record_file, record, error)) &&
         fk_remove_file(retired, error);
}

void fk_corpus_inputs(const fk_target *target, fk_strings *paths) {
  FK_STRINGS(tests);
  fk_input_tests(target, &tests);
  for (size_t i = 0; i < tests.count; i++) {
    fk_strings_adopt(paths, fk_target_input_path(target, tests.items[i]));
  }
}

void fk_corpus_regressions(const fk_target *target, fk_strings *paths) {
  FK_STRINGS(inputs);
  fk_corpus_inputs(target, &inputs);
  for (size_t i = 0; i < inputs.count; i++) {
    if (fk_regression_prefix(inputs.items[i]) != NULL) {
      fk_strings_add(paths, inputs.items[i]);
    }
  }
}

json_t *fk_corpus_accepted_records(const fk_target *target) {
  FK_STRINGS(paths);
  json_t *records = json_array();
  fk_corpus_regressions(target, &paths);
  for (size_t i = 0; i < paths.count; i++) {
    json_auto_t *record = fk_record_load(target->corpus, paths.items[i], FK_IGNORED);
    if (fk_accepted_reason(record) != NULL) {
      json_array_append(records, record);
    }
  }
  return records;
}

const char *fk_named_hash(const char *path) {
  const char *prefix = fk_regression_prefix(path);
  const char *hash = prefix != NULL ? fk_base_name(path) + strlen(prefix) : "";
  if (strspn(hash, "0123456789abcdef") != FK_SHA1_SIZE) {
    return NULL;
  }
  const char *rest = hash + FK_SHA1_SIZE;
  return rest[0] == '\0' ||
                 fk_is_one_of(
                     rest, "-address -memory -thread -allocation -io -allocation-[0-9]* -io-[0-9]*")
             ? hash
             : NULL;
}
