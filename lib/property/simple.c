/* The draws of one number, choice or text. */
#include "property/test.h"

#include <string.h>

static uint64_t checked_draw(fk_test *t, const char *call, fk_draw draw) {
  fk_test_check(t, call, &draw);
  return fk_test_draw(t, &draw);
}

int64_t fk_int(fk_test *t, const char *name, int64_t min, int64_t max) {
  uint64_t ordinal = checked_draw(t, "fk_int",
                                  fk_new_draw(FK_DRAW_INT, name, (uint64_t)min + FK_SIGNED_ZERO,
                                              (uint64_t)max + FK_SIGNED_ZERO));
  return ordinal >= FK_SIGNED_ZERO ? (int64_t)(ordinal - FK_SIGNED_ZERO)
                                   : (int64_t)ordinal + INT64_MIN;
}

uint64_t fk_uint(fk_test *t, const char *name, uint64_t min, uint64_t max) {
  return checked_draw(t, "fk_uint", fk_new_draw(FK_DRAW_UINT, name, min, max));
}

bool fk_bool(fk_test *t, const char *name) {
  return checked_draw(t, "fk_bool", fk_new_draw(FK_DRAW_BOOL, name, 0, 1)) != 0;
}

double fk_double(fk_test *t, const char *name, double min, double max) {
  fk_draw draw = fk_new_draw(FK_DRAW_DOUBLE, name, fk_double_ordinal(min), fk_double_ordinal(max));
  if (draw.min == FK_ORDINAL_NAN || draw.max == FK_ORDINAL_NAN) {
    fk_misused("fk_double(%s): a bound is NaN; fk_any_double() draws NaN",
               name != NULL ? name : "");
  }
  return fk_ordinal_double(checked_draw(t, "fk_double", draw));
}

double fk_any_double(fk_test *t, const char *name) {
  return fk_ordinal_double(checked_draw(
      t, "fk_any_double", fk_new_draw(FK_DRAW_DOUBLE, name, ~FK_ORDINAL_INFINITY, FK_ORDINAL_NAN)));
}

/* Most doubles would become 0 or infinite. So one that is out of range keeps its digits, and gets
 * an exponent that is as far into a float's range as it was into a double's. */
float fk_private_any_float(fk_test *t, const char *name) {
  double value = fk_any_double(t, name);
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
  if (value == 0 || exponent == 1024 || (exponent >= -149 && exponent < 127)) {
    return (float)value;
  }
  exponent = exponent == 127 ? 127 : exponent / 8 + (exponent == -1022 ? 1 : 0);
  uint32_t narrow =
      (uint32_t)(bits >> 63 << 31 | (uint64_t)(exponent + 127) << 23 | (bits >> 29 & 0x7fffff));
  float result = 0;
  memcpy(&result, &narrow, sizeof result);
  return result;
}

size_t fk_count_labels(const char *call, const char *name, const char *labels) {
  size_t count = 1;
  bool blank = labels == NULL || labels[0] == '\0' || labels[0] == '|';
  for (const char *at = labels; !blank && *at != '\0'; at++) {
    count += *at == '|' ? 1 : 0;
    blank = *at == '|' && (at[1] == '|' || at[1] == '\0');
  }
  if (blank || count > 256) {
    fk_misused("%s(%s): give 1 to 256 labels, none empty, as in \"red|green\"", call,
               name != NULL ? name : "NULL");
  }
  return count;
}

void fk_add_label(const void *labels, size_t index, fk_bytes *out) {
  const char *label = (const char *)labels;
  for (size_t i = 0; i < index; i++) {
    label += strcspn(label, "|") + 1;
  }
  fk_bytes_add(out, label, strcspn(label, "|"));
}

size_t fk_private_choice(fk_test *t, const char *name, size_t count, fk_private_labeller label,
                         const void *context) {
  fk_draw_rule rule = {label, NULL, context};
  fk_draw draw = fk_new_draw(FK_DRAW_CHOICE, name, 0, count - 1);
  draw.rule = &rule;
  return (size_t)checked_draw(t, "fk_choice", draw);
}

size_t fk_choice(fk_test *t, const char *name, const char *labels) {
  return fk_private_choice(t, name, fk_count_labels("fk_choice", name, labels), fk_add_label,
                           labels);
}

const char *fk_private_data(fk_test *t, const char *name, size_t min_size, size_t max_size,
                            size_t *size) {
  fk_draw draw = fk_new_draw(FK_DRAW_DATA, name, min_size, max_size);
  fk_test_check(t, "fk_data", &draw);
  if (size == NULL) {
    fk_misused("fk_data(%s): size is NULL", name);
  }
  fk_test_draw(t, &draw);
  *size = draw.size;
  return draw.data;
}

const uint8_t *fk_data(fk_test *t, const char *name, size_t min_size, size_t max_size,
                       size_t *size) {
  const char *data = fk_private_data(t, name, min_size, max_size, size);
  return (const uint8_t *)fk_test_copy(t, data, *size);
}

static const char *draw_string(fk_test *t, const char *call, fk_draw draw) {
  fk_test_check(t, call, &draw);
  fk_test_draw(t, &draw);
  return (const char *)fk_test_copy(t, draw.data, (size_t)draw.size + 1);
}

const char *fk_string(fk_test *t, const char *name, size_t max_size) {
  return draw_string(t, "fk_string", fk_new_draw(FK_DRAW_STRING, name, 0, max_size));
}

const char *fk_utf8(fk_test *t, const char *name, size_t max_size) {
  return draw_string(t, "fk_utf8", fk_new_draw(FK_DRAW_UTF8, name, 0, max_size));
}
