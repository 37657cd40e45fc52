#include "workflows/draft/literal.h"
#include "core/words.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum {
  LAST_RUNE = 0x10ffff
};

/* Each of these returns the end of what it has read. This begins after the backslash. */
static const char *read_escape(const char *at, fk_bytes *bytes) {
  static const char letters[] = "abefnrtv";
  static const char meanings[] = "\a\b\033\f\n\r\t\v";
  bool is_rune = *at == 'u' || *at == 'U';
  bool is_hex = is_rune || *at == 'x';
  size_t most = *at == 'u' ? 4 : is_hex ? 8 : 3;
  size_t count = strspn(at + is_hex, is_hex ? "0123456789abcdefABCDEF" : "01234567");
  if (count > 0) {
    FK_AUTO char *digits = fk_copy_n(at + is_hex, FK_MIN(count, most));
    uint32_t value = (uint32_t)strtoul(digits, NULL, is_hex ? 16 : 8);
    char encoded[4] = {(char)value};
    fk_bytes_add(bytes, encoded, is_rune && value <= LAST_RUNE ? fk_utf8_write(encoded, value) : 1);
    return at + is_hex + strlen(digits);
  }
  const char *letter = strchr(letters, *at);
  at += fk_starts_with(at, "\r\n");
  fk_bytes_add(bytes, letter != NULL ? meanings + (letter - letters) : at, *at != '\n');
  return at + 1;
}

static const char *read_raw(const char *quote, fk_bytes *bytes) {
  const char *open = quote + 1 + strspn(quote + 1, FK_NAME_CHARACTERS);
  FK_AUTO char *closing = fk_format(")%.*s\"", (int)(open - quote - 1), quote + 1);
  if (*open != '(') {
    return open;
  }
  const char *close = strstr(open, closing);
  if (close == NULL) {
    return open + strlen(open);
  }
  fk_bytes_add(bytes, open + 1, (size_t)(close - open - 1));
  return close + strlen(closing);
}

const char *fk_read_literal(const char *quote, fk_bytes *bytes) {
  const char *at = quote;
  bytes->size = 0;
  if (quote[-1] == 'R') {
    return read_raw(quote, bytes);
  }
  for (; *quote == '"'; quote = at + strspn(at, " \t\r\n")) {
    for (at = quote + 1; *at != '"';) {
      if (*at == '\0' || *at == '\n') {
        bytes->size = 0;
        return at;
      }
      if (at[0] == '\\' && at[1] != '\0') {
        at = read_escape(at + 1, bytes);
      } else {
        fk_bytes_add(bytes, at++, 1);
      }
    }
    at++;
  }
  return at;
}
