#include "draws/scalar.h"
#include "support/text.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The code under test may have chosen a locale with another decimal point. */
static void swap_point(char *number, char from, char to) {
  char *point = strchr(number, from);
  if (point != NULL) {
    *point = to;
  }
}

static void print_double(fk_bytes *out, uint64_t ordinal) {
  char number[40];
  if (ordinal >= FK_ORDINAL_INFINITY || ordinal <= ~FK_ORDINAL_INFINITY) {
    fk_bytes_add_text(out, ordinal == FK_ORDINAL_NAN  ? "nan"
                           : ordinal > FK_SIGNED_ZERO ? "inf"
                                                      : "-inf");
    return;
  }
  for (int digits = 15; digits <= 17; digits++) {
    snprintf(number, sizeof number, "%.*g", digits, fk_ordinal_double(ordinal));
    if (fk_double_ordinal(strtod(number, NULL)) == ordinal) {
      break;
    }
  }
  swap_point(number, localeconv()->decimal_point[0], '.');
  fk_bytes_printf(out, "%s%s", number, strpbrk(number, ".e") == NULL ? ".0" : "");
}

void fk_scalar_print(fk_bytes *out, const fk_draw *draw) {
  uint64_t zero = fk_draw_zero(draw);
  if (draw->kind == FK_DRAW_DOUBLE) {
    print_double(out, draw->value);
  } else if (draw->kind == FK_DRAW_BOOL) {
    fk_bytes_add_text(out, draw->value != 0 ? "true" : "false");
  } else if (!fk_draw_is_integer(draw)) {
    fk_text_literal(out, draw->data, draw->size, SIZE_MAX);
  } else if (draw->value < zero) {
    fk_bytes_printf(out, "-%llu", (unsigned long long)(zero - draw->value));
  } else {
    fk_bytes_printf(out, "%llu", (unsigned long long)(draw->value - zero));
  }
}

static bool read_integer(const char *scalar, fk_draw *draw) {
  bool negative = scalar[0] == '-';
  const char *digits = scalar + (negative ? 1 : 0);
  uint64_t zero = fk_draw_zero(draw);
  errno = 0;
  uint64_t magnitude = strtoull(digits, NULL, 10);
  draw->value = negative ? zero - magnitude : zero + magnitude;
  return errno == 0 && digits[0] != '\0' && digits[strspn(digits, "0123456789")] == '\0' &&
         magnitude <= (negative ? zero : UINT64_MAX - zero) && fk_draw_allows(draw, draw->value);
}

static bool read_double(const char *scalar, fk_draw *draw) {
  char *number = fk_copy(scalar);
  char *end = NULL;
  swap_point(number, '.', localeconv()->decimal_point[0]);
  draw->value = fk_double_ordinal(strtod(number, &end));
  bool whole = end != number && *end == '\0';
  free(number);
  return whole && fk_draw_allows(draw, draw->value);
}

static bool read_literal(const char *scalar, fk_bytes *text) {
  const char *at = scalar + 1;
  for (; scalar[0] == '"' && *at != '"' && *at != '\0'; at++) {
    char byte = *at;
    if (byte == '\\' && at[1] == 'x' && at[2] != '\0') {
      char digits[3] = {at[2], at[3], '\0'};
      if (strspn(digits, "0123456789abcdefABCDEF") != 2) {
        return false;
      }
      byte = (char)strtoul(digits, NULL, 16);
      at += 3;
    } else if (byte == '\\') {
      if (*++at != 'n' && *at != '"' && *at != '\\') {
        return false;
      }
      byte = (char)(*at == 'n' ? '\n' : *at);
    }
    fk_bytes_add(text, &byte, 1);
  }
  return scalar[0] == '"' && fk_equal(at, "\"");
}

/* A label that is a number may be given as that number. */
static bool read_label(const char *scalar, fk_draw *draw, fk_bytes *text) {
  fk_bytes label = {NULL, 0, 0};
  bool found = false;
  if (!read_literal(scalar, text)) {
    fk_bytes_set(text, scalar, strlen(scalar));
  }
  for (uint64_t i = 0; !found && i <= draw->max; i++) {
    label.size = 0;
    draw->rule->label(draw->rule->context, (size_t)i, &label);
    draw->value = i;
    found = fk_bytes_equal(&label, text);
  }
  fk_bytes_free(&label);
  return found;
}

static bool read_text(const char *scalar, const fk_draw *draw, fk_bytes *text) {
  bool ok = read_literal(scalar, text) && fk_draw_allows(draw, text->size);
  for (size_t at = 0, size = 1; ok && draw->kind != FK_DRAW_DATA && at < text->size; at += size) {
    if (draw->kind == FK_DRAW_UTF8) {
      size = fk_utf8_read(text->data + at, text->size - at, &(uint32_t){0});
    }
    ok = size > 0 && text->data[at] != '\0';
  }
  return ok;
}

const char *fk_scalar_assign(const char *scalar, fk_draw *draw, fk_bytes *text) {
  switch (draw->kind) {
  case FK_DRAW_BOOL:
    draw->value = fk_equal(scalar, "true");
    return draw->value != 0 || fk_equal(scalar, "false") ? NULL : "true or false";
  case FK_DRAW_DOUBLE:
    return read_double(scalar, draw) ? NULL : "a double within its bounds";
  case FK_DRAW_CHOICE:
    return read_label(scalar, draw, text) ? NULL : "one of its labels";
  case FK_DRAW_DATA:
    return !read_text(scalar, draw, text) ? "bytes of a size within its bounds"
           : draw->rule != NULL && draw->rule->fit(draw->rule->context, text)
               ? "a string that suits its alphabet or pattern"
               : NULL;
  case FK_DRAW_STRING:
    return read_text(scalar, draw, text) ? NULL : "a string within its size, without NUL";
  case FK_DRAW_UTF8:
    return read_text(scalar, draw, text) ? NULL : "valid UTF-8 within its size, without NUL";
  default:
    return read_integer(scalar, draw) ? NULL : "an integer within its bounds";
  }
}
