#include "store/corpus.h"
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

/* A regression is replayed under one sanitizer. So the same bytes can be there once for each. */
static char *regression_path(const fk_target *target, const char *prefix, const fk_sha1 *sha1,
                             const json_t *record) {
  FK_AUTO char *plain = fk_format("%s/%s%s", target->corpus, prefix, sha1->hex);
  json_auto_t *present = fk_record_load(target->corpus, plain, FK_IGNORED);
  fk_sanitizer sanitizer = fk_sanitizer_named(fk_json_get_text(record, "sanitizer"));
  bool taken = (present != NULL || fk_exists(plain)) && sanitizer != FK_SANITIZERS &&
               fk_sanitizer_named(fk_json_get_text(present, "sanitizer")) != sanitizer;
  return taken ? fk_format("%s-%s", plain, fk_sanitizer_names[sanitizer]) : fk_copy(plain);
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

const char *fk_named_hash(const char *path) {
  const char *prefix = fk_regression_prefix(path);
  const char *hash = prefix != NULL ? fk_base_name(path) + strlen(prefix) : "";
  if (strspn(hash, "0123456789abcdef") != FK_SHA1_SIZE) {
    return NULL;
  }
  const char *rest = hash + FK_SHA1_SIZE;
  return rest[0] == '\0' || fk_equal(rest, "-memory") || fk_equal(rest, "-thread") ? hash : NULL;
}
