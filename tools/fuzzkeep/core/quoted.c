#include "core/quoted.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum {
  LAST_RUNE = 0x10ffff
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

bool fk_read_character(const char **at, char quote, uint32_t *value, bool *is_rune) {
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

bool fk_read_quoted(const char **at, fk_bytes *out) {
  char quote = **at;
  if (quote != '"' && quote != '`') {
    return false;
  }
  for (++*at; **at != quote;) {
    uint32_t value = 0;
    bool is_rune = false;
    if (!fk_read_character(at, quote, &value, &is_rune)) {
      return false;
    }
    char bytes[4] = {(char)value};
    fk_bytes_add(out, bytes, is_rune ? fk_utf8_write(bytes, value) : 1);
  }
  ++*at;
  return true;
}
