#include "store/record.h"
#include "core/commands.h"

#include <stdlib.h>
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
  if (failure->injection.kind != 0) {
    json_object_set_new(record, "inject", json_string(fk_inject_name(failure->injection.kind)));
  }
  for (size_t i = 0; i < FK_MIN(failure->stack.functions.count, (size_t)RECORDED_FRAMES); i++) {
    const char *place = failure->stack.places.items[i];
    bool generated = fk_path_below(project->build, place) != place;
    place = generated ? fk_base_name(place) : fk_path_below(project->source, place);
    json_array_append_new(
        frames, json_pack("{s:o, s:o}", "function",
                          portable_text(project, failure->stack.functions.items[i]), "place",
                          fk_json_text(place[0] == '/' ? fk_base_name(place) : place)));
    if (i < fk_faulty_frame(failure)) {
      json_object_set_new(json_array_get(frames, i), "helper", json_true());
    }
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

unsigned fk_recorded_injection(const json_t *record) {
  return fk_inject_named(fk_json_get_text(record, "inject"));
}

bool fk_record_save(const char *path, const json_t *record, fk_error *error) {
  FK_BYTES(text);
  const char *key = NULL;
  json_t *value = NULL;
  json_auto_t *members = json_deep_copy(record);
  json_object_del(members, "format");
  fk_bytes_add_text(&text, "{\n");
  json_object_foreach(members, key, value) {
    bool has_lines = json_is_string(json_array_get(value, 0)); /* which the input alone decides */
    json_auto_t *name = json_string(key);
    FK_AUTO char *quoted = json_dumps(name, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    FK_AUTO char *printed =
        json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_INDENT(has_lines ? 2 : 0));
    FK_AUTO char *indented = fk_replace_all(printed, "\n", "\n  ");
    fk_bytes_printf(&text, "  %s: %s,\n", quoted, indented);
  }
  fk_bytes_add_text(&text, "  \"format\": 1\n}\n");
  return fk_write_file(path, &text, FK_DURABLE, error);
}

void fk_recorded_failure(const json_t *record, fk_failure *failure) {
  const json_t *frames = json_object_get(record, "frames");
  const char *signature = fk_json_get_text(record, "signature");
  const char *quote = strstr(signature, FK_QUOTE_START);
  fk_stack stack = {.sampled = fk_equal(fk_json_get_text(record, "kind"), FK_KIND_TIMEOUT)};
  for (size_t i = 0; i < json_array_size(frames); i++) {
    fk_strings_add(&stack.functions, fk_json_get_text(json_array_get(frames, i), "function"));
    fk_strings_add(&stack.places, fk_json_get_text(json_array_get(frames, i), "place"));
    stack.helpers |= (uint64_t)fk_json_get_flag(json_array_get(frames, i), "helper") << i % 64;
  }
  fk_failure_set(failure, fk_json_get_text(record, "kind"), "", "", &stack);
  free(failure->outline);
  free(failure->signature);
  failure->signature = fk_copy(signature[0] != '\0' ? signature : "how it failed is not recorded");
  failure->outline = quote != NULL ? fk_copy_n(signature, (size_t)(quote - signature))
                                   : fk_copy(failure->signature);
}

const char *fk_accepted_reason(const json_t *record) {
  const char *reason = fk_json_get_text(json_object_get(record, FK_KEY_ACCEPTED), "reason");
  return reason[0] != '\0' ? reason : NULL;
}

static void read_texts(const json_t *array, fk_strings *texts) {
  for (size_t i = 0; i < json_array_size(array); i++) {
    const char *text = json_string_value(json_array_get(array, i));
    fk_strings_add(texts, text != NULL ? text : "");
  }
}

bool fk_record_accepts(const json_t *record, const fk_failure *failure) {
  const json_t *accepted = json_object_get(record, FK_KEY_ACCEPTED);
  FK_BUG(bug);
  bug.kind = fk_copy(fk_json_get_text(accepted, "kind"));
  bug.check = fk_copy(fk_json_get_text(accepted, "check"));
  read_texts(json_object_get(accepted, "functions"), &bug.functions);
  read_texts(json_object_get(accepted, "quote"), &bug.quote);
  return fk_accepted_reason(record) != NULL &&
         fk_recorded_injection(record) == failure->injection.kind && fk_bug_matches(&bug, failure);
}

bool fk_any_accepts(const json_t *records, const fk_failure *failure) {
  bool found = false;
  for (size_t i = 0; !found && i < json_array_size(records); i++) {
    found = fk_record_accepts(json_array_get(records, i), failure);
  }
  return found;
}

void fk_record_accept(json_t *record, const fk_failure *failure, const char *reason) {
  FK_BUG(bug);
  fk_bug_of(failure, &bug);
  json_object_set_new(record, FK_KEY_ACCEPTED,
                      json_pack("{s:o, s:o, s:o, s:o, s:o}", "reason", fk_json_text(reason), "kind",
                                fk_json_text(bug.kind), "check", fk_json_text(bug.check),
                                "functions", fk_json_texts(&bug.functions), "quote",
                                fk_json_texts(&bug.quote)));
}
