#include "store/corpus.h"
#include "os/command.h"
#include "target/inputs.h"

#include "core/commands.h"
#include <string.h>

enum {
  RECORDED_FRAMES = 8,
  USUAL_STACK_KB = 8192
};

char *fk_record_path_in(const char *corpus, const char *input) {
  return fk_format("%s/.fuzzkeep/%s.json", corpus, fk_base_name(input));
}

char *fk_retired_path(const char *corpus, const char *input) {
  return fk_format("%s/.fuzzkeep/retired/%s.json", corpus, fk_base_name(input));
}

char *fk_record_path(const fk_target *target, const char *input) {
  return fk_record_path_in(target->corpus, input);
}

json_t *fk_record_load(const char *corpus, const char *input, fk_error *error) {
  FK_AUTO char *path = fk_record_path_in(corpus, input);
  error->text[0] = '\0';
  return fk_exists(path) ? fk_json_load(path, error) : NULL;
}

/* Text of the user's, without the folders of this machine. */
static json_t *portable_text(const fk_project *project, const char *text) {
  FK_AUTO char *build = fk_format("%s/", project->build);
  FK_AUTO char *source = fk_format("%s/", project->source);
  FK_AUTO char *partly = fk_replace_all(text, build, "");
  FK_AUTO char *portable = fk_replace_all(partly, source, "");
  return fk_json_text(portable);
}

json_t *fk_record_new(const fk_project *project, const fk_failure *failure) {
  json_t *record = json_pack("{s:i, s:o}", "format", 1, "kind",
                             fk_json_text(failure != NULL ? failure->kind : "unknown"));
  if (failure == NULL) {
    return record;
  }
  json_t *frames = json_array();
  for (size_t i = 0; i < FK_MIN(failure->stack.functions.count, (size_t)RECORDED_FRAMES); i++) {
    const char *place = failure->stack.places.items[i];
    bool generated = fk_path_below(project->build, place) != place;
    place = generated ? fk_base_name(place) : fk_path_below(project->source, place);
    json_array_append_new(
        frames, json_pack("{s:o, s:o}", "function",
                          portable_text(project, failure->stack.functions.items[i]), "place",
                          fk_json_text(place[0] == '/' ? fk_base_name(place) : place)));
  }
  json_object_set_new(record, "signature", portable_text(project, failure->signature));
  json_object_set_new(record, "frames", frames);
  return record;
}

uint64_t fk_recorded_stack_kb(const json_t *record) {
  uint64_t recorded = fk_json_get_count(record, "stack_limit_kb");
  bool overflow = fk_equal(fk_json_get_text(record, "kind"), FK_KIND_STACK_OVERFLOW);
  return recorded == 0 && overflow ? USUAL_STACK_KB : recorded;
}

bool fk_corpus_prepare(const fk_target *target, fk_error *error) {
  static const char rule[] = "* -text -ident -working-tree-encoding";
  FK_AUTO char *path = fk_format("%s/.gitattributes", target->corpus);
  FK_BYTES(text);
  if (fk_exists(path) && !fk_input_read(path, &text, error)) {
    return false;
  }
  if (strstr(fk_bytes_text(&text), "* -text") != NULL) {
    return true;
  }
  fk_bytes_printf(&text, "%s# Inputs are bytes: git must not convert them.\n%s\n",
                  text.size > 0 ? "\n" : "", rule);
  return fk_write_file(path, &text, FK_DURABLE, error);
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
  return ((fk_exists(record_file) && !asks_more) ||
          fk_json_save(record_file, record, FK_DURABLE, error)) &&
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
