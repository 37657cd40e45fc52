#include "support/text.h"

#include <string.h>

size_t fk_utf8_read(const char *data, size_t size, uint32_t *code) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  uint8_t first = (uint8_t)data[0];
  size_t length = first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  bool valid = length <= size && (first < 0x80 || (first >= 0xc0 && first < 0xf8));
  *code = length == 1 ? first : first & (0x7fU >> length);
  for (size_t i = 1; valid && i < length; i++) {
    valid = ((uint8_t)data[i] & 0xc0) == 0x80;
    *code = *code << 6 | ((uint8_t)data[i] & 0x3fU);
  }
  bool exists = *code <= 0x10ffff && (*code < 0xd800 || *code > 0xdfff);
  return valid && exists && *code >= smallest[length] ? length : 0;
}

size_t fk_utf8_write(char to[4], uint32_t code) {
  size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
  for (size_t i = length - 1; i > 0; i--, code >>= 6) {
    to[i] = (char)(0x80 | (code & 0x3f));
  }
  to[0] = (char)(length == 1 ? code : 0xff00U >> length | code);
  return length;
}

/* The size of the harmless character that starts `data`, or 0. */
static size_t harmless_size(const char *data, size_t size) {
  uint32_t code = 0;
  size_t length = fk_utf8_read(data, size, &code);
  bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  bool layout = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ||
                code == 0x200e || code == 0x200f || code == 0x61c || code == 0xfeff;
  return control || layout || (code & 0xfffe) == 0xfffe ? 0 : length;
}

/* Appends one character, or one escaped byte, and returns how many bytes that used. */
static size_t add_character(fk_bytes *out, const char *data, size_t size) {
  size_t length = harmless_size(data, size);
  if (length == 0) {
    fk_bytes_printf(out, "\\x%02x", (unsigned)(uint8_t)data[0]);
    return 1;
  }
  fk_bytes_add(out, data, length);
  return length;
}

void fk_text_line(fk_bytes *out, const char *data, size_t size) {
  for (size_t at = 0; at < size;) {
    at += add_character(out, data + at, size - at);
  }
}

void fk_text_block(fk_bytes *out, const char *margin, const char *data, size_t size) {
  for (size_t at = 0; at < size; at++) {
    fk_bytes_add_text(out, margin);
    while (at < size && data[at] != '\n') {
      if (data[at] == '\t') {
        fk_bytes_add(out, data + at++, 1);
      } else {
        at += add_character(out, data + at, size - at);
      }
    }
    fk_bytes_add_text(out, "\n");
  }
}

void fk_text_literal(fk_bytes *out, const char *data, size_t size, size_t limit) {
  fk_bytes_add_text(out, "\"");
  for (size_t i = 0; i < FK_MIN(size, limit); i++) {
    uint8_t byte = (uint8_t)data[i];
    if (byte == '"' || byte == '\\') {
      fk_bytes_printf(out, "\\%c", byte);
    } else if (byte == '\n') {
      fk_bytes_add_text(out, "\\n");
    } else if (byte < 0x20 || byte > 0x7e) {
      fk_bytes_printf(out, "\\x%02x", (unsigned)byte);
    } else {
      fk_bytes_add(out, &byte, 1);
    }
  }
  fk_bytes_add_text(out, size > limit ? "\"..." : "\"");
}

void fk_text_shell_word(fk_bytes *out, const char *word) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
  size_t size = strlen(word);
  if (size > 0 && strspn(word, plain) == size) {
    fk_bytes_add_text(out, word);
    return;
  }
  fk_bytes_add_text(out, "'");
  for (size_t at = 0; at < size;) {
    size_t length = harmless_size(word + at, size - at);
    if (word[at] == '\'') {
      fk_bytes_add_text(out, "'\\''");
    } else if (length == 0) {
      fk_bytes_printf(out, "'$'\\x%02x''", (unsigned)(uint8_t)word[at]);
    } else {
      fk_bytes_add(out, word + at, length);
    }
    at += FK_MAX(length, 1);
  }
  fk_bytes_add_text(out, "'");
}

void fk_text_command(fk_bytes *out, const fk_strings *words) {
  for (size_t i = 0; i < words->count; i++) {
    fk_bytes_add_text(out, i > 0 ? " " : "");
    fk_text_shell_word(out, words->items[i]);
  }
}

void fk_text_ctest_command(fk_bytes *out, const char *build, const char *config, const char *test) {
  fk_bytes pattern = {NULL, 0, 0};
  fk_bytes_add_text(&pattern, "^");
  for (const char *at = test; *at != '\0'; at++) {
    fk_bytes_printf(&pattern, "%s%c", strchr("\\^$.[]()|?*+", *at) != NULL ? "\\" : "", *at);
  }
  fk_bytes_add_text(&pattern, "$");
  fk_bytes_add_text(out, "ctest --test-dir ");
  fk_text_shell_word(out, build);
  if (config[0] != '\0') {
    fk_bytes_add_text(out, " -C ");
    fk_text_shell_word(out, config);
  }
  fk_bytes_add_text(out, " --output-on-failure -R ");
  fk_text_shell_word(out, pattern.data);
  fk_bytes_free(&pattern);
}

void fk_text_debug_command(fk_bytes *out, const char *build, const char *config, const char *test) {
  fk_strings words = {NULL, 0, 0};
  fk_strings_printf(&words, "%s/bin/fuzzkeep", build);
  fk_strings_add_many(&words, "debug", config[0] != '\0' ? "--config" : NULL, config, NULL);
  fk_strings_add_many(&words, test[0] == '-' ? "--" : NULL, NULL);
  fk_strings_add(&words, test);
  fk_text_command(out, &words);
  fk_strings_free(&words);
}
