#include "core/budget.h"
#include "draws/encoding.h"
#include "shrink/shrink.h"
#include "support/text.h"

#include <fuzzkeep/fuzzkeep.h>
#include <string.h>

/* Any bytes decode to a number within any bounds, and that number's own encoding gives it again. */
FK_PROPERTY(integer_encoding, t) {
  fk_draw draw = {.kind = fk_bool(t, "signed") ? FK_DRAW_INT : FK_DRAW_UINT};
  uint64_t a = (uint64_t)fk_int(t, "a", INT64_MIN, INT64_MAX) + fk_draw_zero(&draw);
  uint64_t b = (uint64_t)fk_int(t, "b", INT64_MIN, INT64_MAX) + fk_draw_zero(&draw);
  fk_decoder decoder;
  decoder.data = fk_data(t, "input", 0, 9, &decoder.size);
  draw.min = FK_MIN(a, b);
  draw.max = FK_MAX(a, b);
  fk_decode(&decoder, &draw, NULL);
  FK_CHECK(t, fk_draw_allows(&draw, draw.value));

  FK_BYTES(encoded);
  fk_draw again = draw;
  fk_encode(&encoded, &draw, 1);
  decoder = (fk_decoder){(const uint8_t *)encoded.data, encoded.size};
  fk_decode(&decoder, &again, NULL);
  FK_CHECK(t, again.value == draw.value && decoder.size == 0);
}

static fk_shrink_answer holds_needle(void *context, const fk_bytes *candidate) {
  const fk_bytes *needle = context;
  return memmem(fk_bytes_text(candidate), candidate->size, needle->data, needle->size) != NULL
             ? FK_SHRINK_ACCEPT
             : FK_SHRINK_REJECT;
}

static void add_drawn(fk_test *t, const char *name, size_t min, size_t max, fk_bytes *to) {
  size_t size = 0;
  const uint8_t *data = fk_data(t, name, min, max, &size);
  fk_bytes_add(to, data, size);
}

/* If a failure needs one run of bytes, shrinking leaves that run and nothing else. */
FK_PROPERTY(shrinking, t) {
  FK_BYTES(needle);
  FK_BYTES(input);
  add_drawn(t, "needle", 1, 6, &needle);
  add_drawn(t, "before", 0, 100, &input);
  fk_bytes_add(&input, needle.data, needle.size);
  add_drawn(t, "after", 0, 100, &input);
  FK_CHECK(t, fk_shrink(&input, holds_needle, &needle));
  FK_CHECK(t, fk_bytes_equal(&input, &needle));
}

/* Showing text a second time changes nothing, and what is shown is one line of valid UTF-8. */
FK_PROPERTY(shown_text, t) {
  FK_BYTES(text);
  FK_BYTES(once);
  FK_BYTES(twice);
  fk_bytes_add_text(&text, fk_utf8(t, "text", 40));
  add_drawn(t, "tail", 0, 8, &text);
  fk_text_line(&once, text.data, text.size);
  fk_text_line(&twice, once.data, once.size);
  FK_CHECK(t, fk_bytes_equal(&once, &twice));
  for (size_t at = 0, size = 0; at < once.size; at += size) {
    size = fk_utf8_read(once.data + at, once.size - at, &(uint32_t){0});
    FK_CHECK(t, size > 0 && (uint8_t)once.data[at] >= ' ');
  }
}

FK_SEED(shown_text, escape_and_line_separator, s) {
  fk_seed_string(s, "text", "\033[31m\xe2\x80\xa8");
  fk_seed_data(s, "tail", "\0\xff", 2);
}

/* A duration is the sum of its parts. */
FK_PROPERTY(duration, t) {
  unsigned hours = (unsigned)fk_uint(t, "hours", 0, 999999999);
  unsigned minutes = (unsigned)fk_uint(t, "minutes", 0, 999);
  unsigned milliseconds = (unsigned)fk_uint(t, "milliseconds", 0, 999999);
  FK_AUTO char *text =
      fk_format("%uh%um%u.%03us", hours, minutes, milliseconds / 1000, milliseconds % 1000);
  fk_budget budget;
  FK_CHECK_MSG(t, fk_budget_parse(text, &budget), "%s", text);
  FK_CHECK(t, budget.unit == FK_BUDGET_MILLISECONDS);
  FK_CHECK(t, budget.amount == ((uint64_t)hours * 60 + minutes) * 60000 + milliseconds);
}
