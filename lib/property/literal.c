/* Writes values as C and C++ source would have them, the same under every compiler. */
#include "fuzzkeep/fuzzkeep.h"
#include "support/bytes.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  MOST_PRINTED = 1024 * 1024
};

void fk_private_put(fk_bytes *out, const char *text, size_t size) {
  fk_bytes_add(out, text, size == SIZE_MAX ? strlen(text) : size);
}

bool fk_private_has_room(const fk_bytes *out) {
  return out->size < MOST_PRINTED;
}

static void put_real(fk_bytes *out, long double value, fk_private_sort sort) {
  char text[64];
  for (int digits = 6; digits <= 36; digits++) {
    long double read = 0;
    if (sort == FK_PRIVATE_LONG_DOUBLE && (double)value != value) {
      snprintf(text, sizeof text, "%.*Lg", digits, value);
      read = strtold(text, NULL);
    } else {
      snprintf(text, sizeof text, "%.*g", digits, (double)value);
      read = sort == FK_PRIVATE_FLOAT ? strtof(text, NULL) : strtod(text, NULL);
    }
    if (read == value) {
      break;
    }
  }
  if (strpbrk(text, "nN") != NULL) {
    fk_bytes_add_text(out, value > 0 ? "INFINITY" : value < 0 ? "-INFINITY" : "NAN");
    return;
  }
  char *point = strchr(text, localeconv()->decimal_point[0]);
  if (point != NULL) {
    *point = '.';
  }
  fk_bytes_printf(out, "%s%s%s", text, strpbrk(text, ".e") == NULL ? ".0" : "",
                  sort == FK_PRIVATE_FLOAT ? "f"
                  : (double)value != value ? "L"
                                           : "");
}

bool fk_private_put_scalar(fk_bytes *out, const void *scalar) {
  const fk_private_scalar *value = (const fk_private_scalar *)scalar;
  if (value->sort >= FK_PRIVATE_FLOAT) {
    put_real(out, value->real, value->sort);
  } else if (value->sort == FK_PRIVATE_ADDRESS) {
    fk_bytes_printf(out, value->bits != 0 ? "0x%llx" : "NULL", value->bits);
  } else {
    fk_bytes_printf(out, value->negative ? "-%llu" : "%llu",
                    value->negative ? 0 - value->bits : value->bits);
  }
  return true;
}

static uint32_t unit_at(const void *units, size_t width, size_t index) {
  return width == 1   ? ((const uint8_t *)units)[index]
         : width == 2 ? ((const uint16_t *)units)[index]
                      : ((const uint32_t *)units)[index];
}

void fk_private_put_quoted(fk_bytes *out, char quote, const void *units, size_t width,
                           size_t count) {
  static const char controls[] = "\t\n\r\\";
  bool has_nul = false;
  const char *takes = ""; /* the digits that would continue the last escape */
  fk_bytes_add(out, &quote, 1);
  for (size_t i = 0; i < count; i++) {
    uint32_t unit = unit_at(units, width, i);
    char plain = (char)(unit < 0x7f ? unit : 0);
    const char *control = plain != '\0' ? strchr(controls, plain) : NULL;
    if (plain != '\0' && strchr(takes, plain) != NULL) {
      fk_bytes_add_text(out, "\" \"");
    }
    takes = "";
    if (control != NULL || plain == quote) {
      fk_bytes_printf(out, "\\%c", control != NULL ? "tnr\\"[control - controls] : quote);
    } else if (plain >= ' ') {
      fk_bytes_add(out, &plain, 1);
    } else {
      fk_bytes_printf(out, unit == 0 ? "\\%lu" : "\\x%02lx", (unsigned long)unit);
      takes = unit == 0 ? "01234567" : "0123456789abcdefABCDEF";
      has_nul = has_nul || unit == 0;
    }
  }
  fk_bytes_printf(out, "%c%s", quote, has_nul && quote == '"' ? "s" : "");
}

/* The start of the last name in `type`, and in *end where its template arguments begin. */
static const char *last_name(const char *type, const char **end) {
  const char *name = type;
  const char *arguments = NULL;
  int depth = 0;
  for (const char *at = type; at < *end; at++) {
    if (depth == 0 && fk_starts_with(at, "::")) {
      name = at + 2;
      arguments = NULL;
    }
    arguments = depth == 0 && *at == '<' && arguments == NULL ? at : arguments;
    depth += (*at == '<' || *at == '(' ? 1 : 0) - (*at == '>' || *at == ')' ? 1 : 0);
  }
  *end = arguments != NULL ? arguments : *end;
  return name;
}

void fk_private_put_type(fk_bytes *out, const char *signature) {
  static const char *const spellings[][2] = {
      {"short int", "short"},         {"short unsigned int", "unsigned short"},
      {"long int", "long"},           {"long unsigned int", "unsigned long"},
      {"long long int", "long long"}, {"long long unsigned int", "unsigned long long"},
      {"basic_string", "string"}};
  const char *type = strstr(signature, "T = ");
  const char *end = strrchr(signature, ']');
  if (type == NULL || end == NULL) {
    return;
  }
  const char *start = last_name(type += strlen("T = "), &end);
  char *name = fk_copy_n(start, *start != '(' ? (size_t)(end - start) : 0); /* or it has none */
  const char *spelling = name;
  for (size_t i = 0; i < FK_COUNT(spellings); i++) {
    spelling = fk_equal(name, spellings[i][0]) ? spellings[i][1] : spelling;
  }
  fk_bytes_printf(out, "%s%s", fk_starts_with(type, "std::") ? "std::" : "", spelling);
  free(name);
}

bool fk_private_put_enumerator(fk_bytes *out, const char *type, const char *signature) {
  const char *end = strrchr(signature, ']');
  const char *name = end;
  while (name != NULL && name > signature && strchr(" :)-", name[-1]) == NULL) {
    name--;
  }
  if (name == end || (*name >= '0' && *name <= '9') || end[-1] == '\'') {
    return false;
  }
  if (type != NULL) {
    fk_private_put_type(out, type);
    fk_bytes_add_text(out, "::");
  }
  fk_bytes_add(out, name, (size_t)(end - name));
  return true;
}

void fk_private_put_alternative(fk_bytes *out, const char *const *signatures, size_t count,
                                size_t index) {
  fk_bytes own = {NULL, 0, 0};
  fk_bytes other = {NULL, 0, 0};
  fk_private_put_type(&own, signatures[index] != NULL ? signatures[index] : "");
  bool distinct = own.size > 0 && !fk_starts_with(own.data, "std::");
  for (size_t i = 0; distinct && i < count; i++) {
    other.size = 0;
    fk_private_put_type(&other, i != index && signatures[i] != NULL ? signatures[i] : "");
    distinct = !fk_bytes_equal(&own, &other);
  }
  if (distinct) {
    fk_bytes_add(out, own.data, own.size);
  } else {
    fk_bytes_printf(out, "%lu", (unsigned long)index);
  }
  fk_bytes_free(&own);
  fk_bytes_free(&other);
}
