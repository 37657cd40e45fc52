#include "core/dictionary.h"
#include "core/lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
  MAX_LITERALS = 2048,
  /* ASan starts each constant of the code that it instruments at a multiple of this, and puts
   * zeros after it. The strings of the runtimes are packed, so they do not look like that. */
  LITERAL_ALIGNMENT = 32,
  LITERAL_PADDING = 16
};

static void add_entry(fk_dictionary *dictionary, const char *word, size_t size) {
  if (size > FK_DICTIONARY_MAX_WORD) {
    dictionary->overlong++;
  } else if (size > 0) {
    fk_bytes_add_text(&dictionary->text, "\"");
    for (size_t i = 0; i < size; i++) {
      uint8_t byte = (uint8_t)word[i];
      bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
      fk_bytes_printf(&dictionary->text, plain ? "%c" : "\\x%02x", byte);
    }
    fk_bytes_add_text(&dictionary->text, "\"\n");
    dictionary->entries++;
  }
}

/* The quote that ends the entry which `open` starts, or NULL. As in libFuzzer, a quote inside an
 * entry needs no backslash if the line ends with the entry. */
static const char *find_closing_quote(const char *open) {
  for (const char *at = open + 1; *at != '\0'; at += at[0] == '\\' && at[1] != '\0' ? 2 : 1) {
    if (*at == '"') {
      size_t blanks = strspn(at + 1, " \t");
      char next = at[1 + blanks];
      if (next == '\0' || (next == '#' && (blanks > 0 || strchr(at + 1, '"') == NULL))) {
        return at;
      }
    }
  }
  return NULL;
}

static bool unescape(const char *at, const char *end, fk_bytes *word, fk_error *error) {
  static const char names[] = "\\\"nrt";
  static const char values[] = "\\\"\n\r\t";
  while (at < end) {
    char byte = *at++;
    if (byte == '\\' && (at[0] == 'x' || at[0] == 'X') && isxdigit((uint8_t)at[1]) &&
        isxdigit((uint8_t)at[2])) {
      char digits[] = {at[1], at[2], '\0'};
      byte = (char)strtol(digits, NULL, 16);
      at += 3;
    } else if (byte == '\\') {
      const char *name = strchr(names, *at++);
      if (name == NULL) {
        return fk_fail(error, "a backslash must start \\xNN, \\\\, \\\", \\n, \\r or \\t");
      }
      byte = values[name - names];
    }
    fk_bytes_add(word, &byte, 1);
  }
  return true;
}

static bool parse_line(fk_dictionary *dictionary, const char *line, fk_error *error) {
  if (line[0] == '\0' || line[0] == '#') {
    return true;
  }
  const char *open = strchr(line, '"');
  const char *close = open != NULL ? find_closing_quote(open) : NULL;
  if (close == NULL) {
    return fk_fail(error, "write an entry as \"text\" or name=\"text\", in straight double quotes");
  }
  FK_BYTES(word);
  if (!unescape(open + 1, close, &word, error)) {
    return false;
  }
  add_entry(dictionary, word.data, word.size);
  return dictionary->entries <= FK_DICTIONARY_MAX_ENTRIES ||
         fk_fail(error, "a dictionary holds at most %d entries", FK_DICTIONARY_MAX_ENTRIES);
}

bool fk_dictionary_parse(fk_dictionary *dictionary, const char *name, const fk_bytes *file,
                         fk_error *error) {
  FK_STRINGS(lines);
  if (!fk_split_lines(file, &lines, error)) {
    return fk_fail(error, "%s: %s", name, error->text);
  }
  for (size_t i = 0; i < lines.count; i++) {
    if (!parse_line(dictionary, lines.items[i], error)) {
      return fk_fail(error, "%s:%zu: %s", name, i + 1, error->text);
    }
  }
  return true;
}

/* The size of the literal at `at`, or 0. Paths and declarations come from assert() and UBSan. */
static size_t literal_size(const char *at) {
  static const char padding[LITERAL_PADDING];
  size_t size = 0;
  while (size < FK_DICTIONARY_MAX_WORD &&
         (isprint((uint8_t)at[size]) || isspace((uint8_t)at[size]))) {
    size++;
  }
  if (size < 2 || at[-1] != '\0' || memcmp(at + size, padding, sizeof padding) != 0) {
    return 0;
  }
  static const char *const sources[] = {".c", ".h", ".cc", ".cpp"};
  return FK_ANY(fk_ends_with, at, sources) || strstr(at, "LLVMFuzzer") != NULL ||
                 strstr(at, "SAN_OPTIONS") != NULL
             ? 0
             : size;
}

void fk_dictionary_add_literals(fk_dictionary *dictionary, const fk_bytes *binary) {
  size_t most = FK_MIN(dictionary->entries + MAX_LITERALS, (size_t)FK_DICTIONARY_MAX_ENTRIES);
  for (size_t at = LITERAL_ALIGNMENT;
       at + FK_DICTIONARY_MAX_WORD + LITERAL_PADDING <= binary->size && dictionary->entries < most;
       at += LITERAL_ALIGNMENT) {
    add_entry(dictionary, binary->data + at, literal_size(binary->data + at));
  }
}

void fk_dictionary_free(fk_dictionary *dictionary) {
  fk_bytes_free(&dictionary->text);
  *dictionary = (fk_dictionary){0};
}
