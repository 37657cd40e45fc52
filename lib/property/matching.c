/* The draws of a string over an alphabet, or of one that matches a pattern. */
#include "draws/pattern.h"
#include "property/test.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum {
  KEPT_PATTERNS = 32
};

typedef struct alphabet {
  const char *letters;
  size_t size;
} alphabet;

static bool fit_alphabet(const void *context, fk_bytes *text) {
  const alphabet *to = (const alphabet *)context;
  bool has[256] = {false};
  bool changed = false;
  for (size_t i = 0; i < to->size; i++) {
    has[(uint8_t)to->letters[i]] = true;
  }
  for (size_t i = 0; to->size > 0 && i < text->size; i++) {
    if (!has[(uint8_t)text->data[i]]) {
      text->data[i] = to->letters[(uint8_t)text->data[i] % to->size];
      changed = true;
    }
  }
  return changed;
}

static const char *draw_fitted(fk_test *t, fk_draw draw, fk_draw_rule rule, size_t *size) {
  draw.rule = &rule;
  fk_test_draw(t, &draw);
  *size = draw.size;
  return draw.data;
}

const char *fk_private_string_of(fk_test *t, const char *name, const char *letters, size_t count,
                                 size_t min_size, size_t max_size, size_t *size) {
  alphabet from = {letters, count};
  fk_draw draw = fk_new_draw(FK_DRAW_DATA, name, min_size, max_size);
  fk_test_check(t, "fk_string_of", &draw);
  if (count == 0 || count > 256) {
    fk_misused("fk_string_of(%s): an alphabet has 1 to 256 bytes", name);
  }
  for (size_t i = 0; i < count; i++) {
    if ((uint8_t)letters[i] > 0x7f && fk_utf8_read(letters + i, count - i, &(uint32_t){0}) > 1) {
      fk_misused("fk_string_of(%s): an alphabet is bytes, and would cut up its UTF-8 characters; "
                 "put them in a class of a regular expression",
                 name);
    }
  }
  return draw_fitted(t, draw, (fk_draw_rule){NULL, fit_alphabet, &from}, size);
}

const char *fk_string_of(fk_test *t, const char *name, const char *letters, size_t min_size,
                         size_t max_size) {
  size_t size = 0;
  const char *text = fk_private_string_of(t, name, letters, letters != NULL ? strlen(letters) : 0,
                                          min_size, max_size, &size);
  return (const char *)fk_test_copy(t, text, size + 1);
}

static bool fit_pattern(const void *pattern, fk_bytes *text) {
  return fk_pattern_fit(*(fk_pattern *const *)pattern, text);
}

static fk_pattern *compiled(const char *name, const char *text) {
  static char *texts[KEPT_PATTERNS];
  static fk_pattern patterns[KEPT_PATTERNS];
  static size_t oldest;
  fk_error error;
  for (size_t i = 0; i < KEPT_PATTERNS; i++) {
    if (texts[i] != NULL && fk_equal(texts[i], text)) {
      return &patterns[i];
    }
  }
  size_t at = oldest++ % KEPT_PATTERNS;
  fk_string_free(&texts[at]);
  fk_pattern_free(&patterns[at]);
  if (!fk_pattern_compile(&patterns[at], text, &error)) {
    fk_misused("fk_regex(%s): cannot use the pattern: %s", name, error.text);
  }
  texts[at] = fk_copy(text);
  return &patterns[at];
}

const char *fk_private_regex(fk_test *t, const char *name, const char *text, size_t max_size,
                             size_t *size) {
  fk_draw draw = fk_new_draw(FK_DRAW_DATA, name, 0, max_size);
  fk_test_check(t, "fk_regex", &draw);
  if (text == NULL) {
    fk_misused("fk_regex(%s): the pattern is NULL", name);
  }
  fk_pattern *pattern = compiled(name, text);
  const fk_state *start = &pattern->states[pattern->start];
  draw.min = start->fewest;
  draw.max = FK_MIN(draw.max, start->most);
  if (draw.min > draw.max) {
    fk_misused("fk_regex(%s): the shortest match has %lu bytes, which is above max", name,
               (unsigned long)draw.min);
  }
  return draw_fitted(t, draw, (fk_draw_rule){NULL, fit_pattern, &pattern}, size);
}

const char *fk_regex(fk_test *t, const char *name, const char *pattern, size_t max_size) {
  size_t size = 0;
  const char *text = fk_private_regex(t, name, pattern, max_size, &size);
  return (const char *)fk_test_copy(t, text, size + 1);
}
