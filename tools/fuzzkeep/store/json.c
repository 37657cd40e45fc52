#include "store/json.h"
#include "support/text.h"
#include "target/inputs.h"

#include <string.h>

json_t *fk_json_text(const char *text) {
  json_t *json = text != NULL ? json_string(text) : json_null();
  if (json == NULL && text != NULL) {
    FK_BYTES(escaped);
    fk_text_line(&escaped, text, strlen(text));
    json = json_string(fk_bytes_text(&escaped));
  }
  return json;
}

json_t *fk_json_texts(const fk_strings *texts) {
  json_t *array = json_array();
  for (size_t i = 0; i < texts->count; i++) {
    json_array_append_new(array, fk_json_text(texts->items[i]));
  }
  return array;
}

json_t *fk_json_count(uint64_t count) {
  return json_integer((json_int_t)FK_MIN(count, (uint64_t)INT64_MAX));
}

json_t *fk_json_hex(const fk_bytes *bytes) {
  static const char digits[] = "0123456789abcdef";
  FK_AUTO char *hex = fk_alloc(bytes->size * 2 + 1);
  for (size_t i = 0; i < bytes->size; i++) {
    hex[i * 2] = digits[(uint8_t)bytes->data[i] / 16];
    hex[i * 2 + 1] = digits[(uint8_t)bytes->data[i] % 16];
  }
  return json_string(hex);
}

const char *fk_json_get_text(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text != NULL ? text : "";
}

uint64_t fk_json_get_count(const json_t *object, const char *key) {
  json_int_t count = json_integer_value(json_object_get(object, key));
  return count > 0 ? (uint64_t)count : 0;
}

void fk_json_print(fk_bytes *out, const json_t *json) {
  FK_AUTO char *text =
      json_dumps(json, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
  fk_bytes_printf(out, "%s\n", text != NULL ? text : "null");
}

bool fk_json_save(const char *path, const json_t *json, fk_durability durability, fk_error *error) {
  FK_BYTES(text);
  fk_json_print(&text, json);
  return fk_write_file(path, &text, durability, error);
}

json_t *fk_json_load(const char *path, fk_error *error) {
  FK_BYTES(text);
  json_error_t problem;
  if (!fk_input_read(path, &text, error)) {
    return NULL;
  }
  size_t mark = fk_starts_with(text.data, "\xef\xbb\xbf") ? 3 : 0;
  json_t *json = json_loadb(text.data + mark, text.size - mark, 0, &problem);
  if (json == NULL) {
    fk_fail(error, "%s:%d: %s", path, problem.line, problem.text);
  } else if (fk_json_get_count(json, "format") != 1) {
    fk_fail(error, "%s is not of format 1; a newer FuzzKeep may have written it", path);
    json_decref(json);
    json = NULL;
  }
  return json;
}

bool fk_json_get_flag(const json_t *object, const char *key) {
  return json_is_true(json_object_get(object, key));
}

json_t *fk_json_member(json_t *object, const char *key, json_t *(*make)(void)) {
  if (!fk_set_has(object, key)) {
    json_object_set_new_nocheck(object, key, make());
  }
  return json_object_get(object, key);
}

bool fk_set_add(json_t *set, const char *key) {
  return !fk_set_has(set, key) && json_object_set_new_nocheck(set, key, json_true()) == 0;
}

bool fk_set_has(const json_t *set, const char *key) {
  return json_object_get(set, key) != NULL;
}
