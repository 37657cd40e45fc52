#include "core/go_corpus.h"
#include "core/lines.h"

#include "support/text.h"
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HEADER "go test fuzz v1"

enum {
  SNIFFED_BYTES = 128,
  LAST_RUNE = 0x10ffff
};

typedef struct go_type go_type;
struct go_type {
  const char *name;
  bool (*read)(const go_type *type, const char *literal, fk_bytes *out);
  int bits;
  bool is_signed;
};

static bool read_digits(const char **at, size_t count, int base, uint32_t *value) {
  if (strspn(*at, base == 8 ? "01234567" : "0123456789abcdefABCDEF") < count) {
    return false;
  }
  FK_AUTO char *digits = fk_copy_n(*at, count);
  *value = (uint32_t)strtoul(digits, NULL, base);
  *at += count;
  return true;
}

/* Reads what follows a backslash. \u and \U give a character, and the others one byte. */
static bool read_escape(const char **at, uint32_t *value, bool *is_rune) {
  static const char letters[] = "abfnrtv\\'\"";
  static const char meanings[] = "\a\b\f\n\r\t\v\\'\"";
  char letter = **at;
  const char *simple = letter != '\0' ? strchr(letters, letter) : NULL;
  *is_rune = letter == 'u' || letter == 'U';
  if (simple == NULL && !*is_rune && letter != 'x') {
    return read_digits(at, 3, 8, value) && *value <= UINT8_MAX;
  }
  ++*at;
  if (simple != NULL) {
    *value = (uint8_t)meanings[simple - letters];
    return true;
  }
  size_t count = letter == 'x' ? 2 : letter == 'u' ? 4 : 8;
  return read_digits(at, count, 16, value) && *value <= LAST_RUNE &&
         (*value < 0xd800 || *value > 0xdfff);
}

static bool read_character(const char **at, char quote, uint32_t *value, bool *is_rune) {
  *is_rune = true;
  if (**at == '\\' && quote != '`') {
    ++*at;
    return read_escape(at, value, is_rune);
  }
  /* Go refuses any other encoding than UTF-8, which would be other bytes. */
  size_t size = **at != '\0' ? fk_utf8_read(*at, strnlen(*at, 4), value) : 0;
  *at += size;
  return size > 0;
}

static bool read_string(const go_type *type, const char *literal, fk_bytes *out) {
  (void)type;
  char quote = *literal++;
  if (quote != '"' && quote != '`') {
    return false;
  }
  while (*literal != quote) {
    uint32_t value = 0;
    bool is_rune = false;
    if (!read_character(&literal, quote, &value, &is_rune)) {
      return false;
    }
    char bytes[4] = {(char)value};
    fk_bytes_add(out, bytes, is_rune ? fk_utf8_write(bytes, value) : 1);
  }
  return literal[1] == '\0';
}

static bool read_magnitude(const char *literal, uint64_t *magnitude) {
  if (literal[0] == '\'') {
    uint32_t value = 0;
    bool is_rune = false;
    literal++;
    bool ok = read_character(&literal, '\'', &value, &is_rune) && fk_equal(literal, "'");
    *magnitude = value;
    return ok;
  }
  char *end = NULL;
  errno = 0;
  *magnitude = strtoull(literal, &end, 0);
  return literal[0] >= '0' && literal[0] <= '9' && *end == '\0' && errno == 0;
}

static bool read_integer(const go_type *type, const char *literal, fk_bytes *out) {
  bool negative = literal[0] == '-';
  uint64_t most = UINT64_MAX >> (64 - type->bits + type->is_signed);
  uint64_t magnitude = 0;
  if (!read_magnitude(literal + negative, &magnitude) || (negative && !type->is_signed) ||
      magnitude > most + negative) {
    return false;
  }
  fk_bytes_printf(out, "%s%" PRIu64, negative && magnitude > 0 ? "-" : "", magnitude);
  return true;
}

static bool read_bool(const go_type *type, const char *literal, fk_bytes *out) {
  (void)type;
  fk_bytes_add_text(out, literal);
  return fk_equal(literal, "true") || fk_equal(literal, "false");
}

static bool read_real(const go_type *type, const char *literal, fk_bytes *out) {
  char *end = NULL;
  double value = type->bits == 32 ? strtof(literal, &end) : strtod(literal, &end);
  fk_bytes_printf(out, "%.17g", value);
  return end != literal && *end == '\0' && (!isinf(value) || strpbrk(literal, "Ii") != NULL);
}

static bool read_real_bits(const go_type *type, const char *literal, fk_bytes *out) {
  uint64_t bits = 0;
  double wide = 0;
  float narrow = 0;
  bool ok = read_magnitude(literal, &bits) && (type->bits == 64 || bits <= UINT32_MAX);
  memcpy(&wide, &bits, sizeof wide);
  memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
  fk_bytes_printf(out, "%.17g", type->bits == 32 ? narrow : wide);
  return ok;
}

static const go_type types[] = {{"[]byte", read_string, 0, false},
                                {"string", read_string, 0, false},
                                {"bool", read_bool, 0, false},
                                {"byte", read_integer, 8, false},
                                {"rune", read_integer, 32, true},
                                {"int", read_integer, 64, true},
                                {"int8", read_integer, 8, true},
                                {"int16", read_integer, 16, true},
                                {"int32", read_integer, 32, true},
                                {"int64", read_integer, 64, true},
                                {"uint", read_integer, 64, false},
                                {"uint8", read_integer, 8, false},
                                {"uint16", read_integer, 16, false},
                                {"uint32", read_integer, 32, false},
                                {"uint64", read_integer, 64, false},
                                {"float32", read_real, 32, true},
                                {"float64", read_real, 64, true},
                                {"math.Float32frombits", read_real_bits, 32, false},
                                {"math.Float64frombits", read_real_bits, 64, false}};

static char *trimmed(const char *start, const char *end) {
  start += strspn(start, " \t");
  while (end > start && (end[-1] == ' ' || end[-1] == '\t')) {
    end--;
  }
  return fk_copy_n(start, end > start ? (size_t)(end - start) : 0);
}

static bool read_value(const char *line, fk_go_value *value, fk_error *error) {
  const char *open = strchr(line, '(');
  if (open == NULL || !fk_ends_with(line, ")")) {
    return fk_fail(error, "expected a value such as string(\"text\") or int(3)");
  }
  FK_AUTO char *name = trimmed(line, open);
  FK_AUTO char *literal = trimmed(open + 1, line + strlen(line) - 1);
  for (const go_type *type = types; type < types + FK_COUNT(types); type++) {
    if (fk_equal(type->name, name)) {
      value->is_bytes = type->read == read_string;
      return type->read(type, literal, &value->content) ||
             fk_fail(error, "%.60s is not a Go literal of the type %s, in UTF-8", literal, name);
    }
  }
  return fk_fail(error, "Go's fuzzer has no type '%.60s'", name);
}

/* The index of the first line that is not blank, or the number of lines. */
static size_t first_line(const fk_strings *lines) {
  size_t index = 0;
  while (index < lines->count && lines->items[index][0] == '\0') {
    index++;
  }
  return index;
}

bool fk_is_go_file(const fk_bytes *file) {
  FK_BYTES(ascii); /* this sees through UTF-16, byte order marks, odd spaces and later damage */
  for (size_t i = 0; i < FK_MIN(file->size, (size_t)SNIFFED_BYTES); i++) {
    uint8_t byte = (uint8_t)file->data[i];
    if (byte < 0x80 && byte > ' ') {
      fk_bytes_add(&ascii, &byte, 1);
    }
  }
  return fk_starts_with(fk_bytes_text(&ascii), "gotestfuzzv");
}

bool fk_go_parse(fk_go_file *parsed, const char *name, const fk_bytes *file, fk_error *error) {
  FK_STRINGS(lines);
  if (!fk_split_lines(file, &lines, error)) {
    return fk_fail(error, "%s: %s", name, error->text);
  }
  size_t first = first_line(&lines);
  if (first == lines.count || !fk_equal(lines.items[first], HEADER)) {
    return fk_fail(error, "%s:%zu: expected the line '" HEADER "'", name, first + 1);
  }
  for (size_t i = first + 1; i < lines.count; i++) {
    if (lines.items[i][0] == '\0') {
      continue;
    }
    if (parsed->count == FK_GO_MAX_VALUES) {
      return fk_fail(error, "%s: it has more than %d values", name, FK_GO_MAX_VALUES);
    }
    parsed->values = fk_resize(parsed->values, parsed->count + 1, sizeof(fk_go_value));
    parsed->values[parsed->count++] = (fk_go_value){0};
    if (!read_value(lines.items[i], &parsed->values[parsed->count - 1], error)) {
      return fk_fail(error, "%s:%zu: %s", name, i + 1, error->text);
    }
  }
  return parsed->count > 0 || fk_fail(error, "%s: it has no value after its first line", name);
}

void fk_go_file_free(fk_go_file *parsed) {
  for (size_t i = 0; i < parsed->count; i++) {
    fk_bytes_free(&parsed->values[i].content);
  }
  free(parsed->values);
  *parsed = (fk_go_file){0};
}
