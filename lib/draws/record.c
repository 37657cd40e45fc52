#include "draws/record.h"
#include "draws/encoding.h"
#include "support/read.h"
#include "target/inputs.h"

#include <stdlib.h>
#include <string.h>

static bool json_accept(const char **at, char mark) {
  *at += strspn(*at, " \t\r\n");
  bool found = **at == mark;
  *at += found ? 1 : 0;
  return found;
}

/* Values are printable ASCII, so any other character only has to stay unlike those. */
static bool json_string(const char **at, fk_bytes *text) {
  fk_bytes_set(text, "", 0);
  if (!json_accept(at, '"')) {
    return false;
  }
  for (; **at != '"' && **at != '\0'; ++*at) {
    char byte = **at;
    if (byte == '\\' && (*at)[1] == 'u' && strspn(*at + 2, "0123456789abcdefABCDEF") >= 4) {
      char digits[5] = {(*at)[2], (*at)[3], (*at)[4], (*at)[5], '\0'};
      unsigned long code = strtoul(digits, NULL, 16);
      byte = (char)(code > 0 && code < 0x80 ? code : 1);
      *at += 5;
    } else if (byte == '\\' && (*at)[1] != '\0') {
      ++*at;
      byte = (char)(strchr("\"\\/", **at) != NULL ? **at : 1);
    }
    fk_bytes_add(text, &byte, 1);
  }
  return json_accept(at, '"');
}

/* Moves to the comma or brace after a value of any type. */
static bool json_skip(const char **at, fk_bytes *scratch) {
  for (size_t depth = 0; **at != '\0';) {
    char mark = **at;
    if (depth == 0 && (mark == ',' || mark == '}' || mark == ']')) {
      return true;
    }
    if (mark == '"') {
      json_string(at, scratch);
    } else {
      depth += mark == '[' || mark == '{' ? 1 : 0;
      depth -= mark == ']' || mark == '}' ? 1 : 0;
      ++*at;
    }
  }
  return false;
}

static bool json_values(const char **at, fk_bytes *line, fk_value *values, fk_error *error) {
  if (!json_accept(at, '[')) {
    return false;
  }
  if (json_accept(at, ']')) {
    return true;
  }
  do {
    if (!json_string(at, line) || !fk_values_parse(values, line->data, error)) {
      return false;
    }
  } while (json_accept(at, ','));
  return json_accept(at, ']');
}

static bool json_member(const char **at, fk_bytes *text, fk_value *values, fk_value *results,
                        bool *typed, fk_error *error) {
  if (!json_string(at, text) || !json_accept(at, ':')) {
    return false;
  }
  if (fk_equal(text->data, "values")) {
    *typed = true;
    return json_values(at, text, values, error);
  }
  if (results != NULL && fk_equal(text->data, FK_KEY_RESULTS)) {
    return json_values(at, text, results, error);
  }
  if (fk_equal(text->data, "encoding") && strtol(*at, NULL, 10) != FK_ENCODING_VERSION) {
    return fk_fail(error, "its encoding is not %d, the one that this FuzzKeep reads",
                   FK_ENCODING_VERSION);
  }
  return json_skip(at, text);
}

static bool json_record(const char *json, fk_value *values, fk_value *results, bool *typed,
                        fk_error *error) {
  const char *at = json + (fk_starts_with(json, "\xef\xbb\xbf") ? 3 : 0);
  fk_bytes text = {NULL, 0, 0};
  fk_fail(error, "it is not a JSON object whose \"values\" is a list of strings");
  bool ok = json_accept(&at, '{');
  if (ok && !json_accept(&at, '}')) {
    do {
      ok = json_member(&at, &text, values, results, typed, error);
    } while (ok && json_accept(&at, ','));
    ok = ok && json_accept(&at, '}');
  }
  fk_bytes_free(&text);
  return ok;
}

bool fk_recorded_values(const char *json, fk_value *values, fk_error *error) {
  bool typed = false;
  return json_record(json, values, NULL, &typed, error);
}

bool fk_load_recorded_values(const char *path, fk_value *values, fk_value *results,
                             fk_provenance *provenance, fk_error *error) {
  fk_bytes record = {NULL, 0, 0};
  fk_bytes json = {NULL, 0, 0};
  bool found = fk_find_record(path, &record);
  bool typed = false;
  bool ok = !found || (fk_read_file(record.data, FK_MAX_INPUT_SIZE, &json, error) &&
                       (json_record(json.data, values, results, &typed, error) ||
                        fk_fail(error, "cannot use %s: %s", record.data, error->text)));
  *provenance = typed                                ? FK_RECORDED_VALUES
                : fk_regression_prefix(path) == NULL ? FK_NO_REGRESSION
                : found                              ? FK_RECORDED_BYTES
                                                     : FK_UNRECORDED;
  fk_bytes_free(&record);
  fk_bytes_free(&json);
  return ok;
}
