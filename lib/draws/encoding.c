#include "draws/encoding.h"
#include "support/text.h"

#define WHOLE_LIMIT (UINT64_C(1) << 53) /* every integer below it is a double */

static void skip_bytes(fk_decoder *from, size_t count) {
  if (from->size > 0) {
    count = FK_MIN(count, from->size);
    from->data += count;
    from->size -= count;
  }
}

static uint64_t take_bytes(fk_decoder *from, size_t width) {
  uint64_t value = 0;
  for (size_t i = 0; i < width; i++) {
    value = value << 8 | (i < from->size ? from->data[i] : 0U);
  }
  skip_bytes(from, width);
  return value;
}

static void put_bytes(fk_bytes *out, uint64_t value, size_t width) {
  uint8_t bytes[8];
  for (size_t i = 0; i < width; i++) {
    bytes[i] = (uint8_t)(value >> 8 * (width - 1 - i));
  }
  fk_bytes_add(out, bytes, width);
}

static uint64_t magnitude_of(const fk_draw *draw, uint64_t ordinal) {
  uint64_t zero = fk_draw_zero(draw);
  return ordinal >= zero ? ordinal - zero : zero - ordinal;
}

/* An engine replaces the operand of a comparison only where the input holds all 8 bytes of it. */
static size_t width_of(const fk_draw *draw) {
  return magnitude_of(draw, draw->min) <= 255 && magnitude_of(draw, draw->max) <= 255 ? 1 : 8;
}

static bool has_sign(const fk_draw *draw) {
  return draw->min < fk_draw_zero(draw);
}

static uint64_t fit_bounds(const fk_draw *draw, uint64_t ordinal) {
  uint64_t zero = fk_draw_zero(draw);
  if (fk_draw_allows(draw, ordinal)) {
    return ordinal;
  }
  if (ordinal < draw->min ? ordinal >= zero : ordinal <= zero) {
    return fk_draw_simplest(draw);
  }
  return draw->min + (ordinal - draw->min) % (draw->max - draw->min + 1);
}

static uint64_t decode_integer(fk_decoder *from, const fk_draw *draw) {
  uint64_t number = take_bytes(from, width_of(draw));
  bool negate = has_sign(draw) && take_bytes(from, 1) % 2 != 0;
  return fit_bounds(draw, fk_draw_zero(draw) + (negate ? 0 - number : number));
}

static uint64_t decode_double(fk_decoder *from, const fk_draw *draw) {
  bool whole = take_bytes(from, 1) % 2 == 0;
  uint64_t number = take_bytes(from, 8);
  bool negate = take_bytes(from, 1) % 2 != 0;
  uint64_t ordinal = whole ? fk_double_ordinal((double)(number % WHOLE_LIMIT))
                           : FK_MIN(number | FK_SIGNED_ZERO, FK_ORDINAL_NAN);
  return fit_bounds(draw, negate && ordinal != FK_ORDINAL_NAN ? ~ordinal : ordinal);
}

static void encode_double(fk_bytes *out, uint64_t ordinal) {
  bool negative = ordinal < FK_SIGNED_ZERO;
  uint64_t positive = negative ? ~ordinal : ordinal;
  uint64_t number =
      positive < fk_double_ordinal((double)WHOLE_LIMIT) ? (uint64_t)fk_ordinal_double(positive) : 0;
  bool whole = fk_double_ordinal((double)number) == positive;
  put_bytes(out, !whole, 1);
  put_bytes(out, whole ? number : positive - FK_SIGNED_ZERO, 8);
  put_bytes(out, negative, 1);
}

static void decode_data(fk_decoder *from, const fk_draw *draw, fk_bytes *text) {
  size_t wanted = (size_t)decode_integer(from, draw);
  fk_bytes_add(text, from->data, FK_MIN(wanted, from->size));
  skip_bytes(from, wanted);
  while (text->size < draw->min) {
    put_bytes(text, 0, 1);
  }
}

static void decode_string(fk_decoder *from, const fk_draw *draw, fk_bytes *text) {
  size_t size = 0;
  while (size < draw->max && size < from->size && from->data[size] != 0) {
    size++;
  }
  fk_bytes_add(text, from->data, size);
  for (size_t at = 0; draw->kind == FK_DRAW_UTF8 && at < size;) {
    size_t length = fk_utf8_read(text->data + at, size - at, &(uint32_t){0});
    if (length == 0) {
      text->data[at++] = '?';
    }
    at += length;
  }
  skip_bytes(from, size + 1);
}

void fk_decode(void *decoder, fk_draw *draw, fk_bytes *text) {
  fk_decoder *from = (fk_decoder *)decoder;
  if (draw->kind == FK_DRAW_DOUBLE) {
    draw->value = decode_double(from, draw);
  } else if (fk_draw_is_number(draw)) {
    draw->value = decode_integer(from, draw);
  } else if (draw->kind == FK_DRAW_DATA) {
    decode_data(from, draw, text);
  } else if (fk_draw_is_text(draw)) {
    decode_string(from, draw, text);
  }
}

void fk_encode(fk_bytes *out, const fk_draw *draws, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const fk_draw *draw = &draws[i];
    if (draw->kind == FK_DRAW_DOUBLE) {
      encode_double(out, draw->value);
    } else if (fk_draw_is_number(draw)) {
      put_bytes(out, magnitude_of(draw, draw->value), width_of(draw));
      put_bytes(out, draw->value < fk_draw_zero(draw), has_sign(draw) ? 1 : 0);
    } else if (draw->kind == FK_DRAW_DATA) {
      put_bytes(out, draw->size, width_of(draw));
      fk_bytes_add(out, draw->data, draw->size);
    } else if (fk_draw_is_text(draw)) {
      fk_bytes_add(out, draw->data, draw->size);
      put_bytes(out, 0, 1);
    }
  }
}
