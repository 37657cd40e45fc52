#include "havoc/fields.h"

static unsigned digit_value(uint8_t digit) {
  unsigned letter = (digit | 32U) - 'a';
  return digit >= '0' && digit <= '9' ? digit - 48U : letter < 6 ? letter + 10 : UINT8_MAX;
}

static unsigned base_of(const fk_number_field *field) {
  return field->form >= FK_OCTAL ? field->form & ~1U : 256;
}

uint64_t fk_read_field(const fk_number_field *field, const uint8_t *data) {
  uint64_t value = 0;
  for (size_t i = 0; i < field->width; i++) {
    uint8_t byte = data[field->at + (field->form == FK_LITTLE_ENDIAN ? field->width - 1 - i : i)];
    unsigned digit = field->form >= FK_OCTAL ? digit_value(byte) : byte;
    if (digit >= base_of(field)) {
      return UINT64_MAX;
    }
    value = value * base_of(field) + digit;
  }
  return value;
}

bool fk_write_field(const fk_number_field *field, uint8_t *data, uint64_t value) {
  const char *digits =
      field->form == FK_CAPITAL_HEXADECIMAL ? "0123456789ABCDEF" : "0123456789abcdef";
  unsigned base = base_of(field);
  uint64_t rest = value;
  for (size_t i = 0; i < field->width; i++) {
    rest /= base;
  }
  for (size_t i = 0; rest == 0 && i < field->width; i++, value /= base) {
    data[field->at + (field->form == FK_LITTLE_ENDIAN ? i : field->width - 1 - i)] =
        (uint8_t)(base == 256 ? value : (uint64_t)digits[value % base]);
  }
  return rest == 0;
}

static bool is_within(const fk_number_field *field, size_t size) {
  return (uint64_t)field->at + field->width <= size && field->start <= field->end &&
         field->end <= size;
}

void fk_layout_verify(fk_layout *layout, const uint8_t *data, size_t size) {
  size_t kept = 0;
  for (size_t i = 0; i < layout->count; i++) {
    const fk_number_field *field = &layout->fields[i];
    if (is_within(field, size) &&
        (field->role > FK_OUTGROWN ||
         fk_read_field(field, data) << field->shift == field->end - field->start)) {
      layout->fields[kept++] = *field;
    }
  }
  layout->count = kept;
}

/* `pushed` says whether what is added right at the place comes before it. */
static uint32_t moved(uint32_t place, fk_edit edit, bool pushed) {
  if (place < edit.at || (place == edit.at && !pushed)) {
    return place;
  }
  return (uint32_t)((place > edit.at + edit.removed ? place - edit.removed : edit.at) + edit.added);
}

/* Returns whether the field is still of use. `span` is what it had. */
static bool correct(fk_number_field *field, uint8_t *data, uint32_t span) {
  uint32_t now = field->end - field->start;
  if (now == span) {
    return true;
  }
  if ((field->role != FK_OUTGROWN && fk_read_field(field, data) << field->shift != span) ||
      now % (1U << field->shift) != 0) {
    return false;
  }
  field->role = fk_write_field(field, data, now >> field->shift) ? FK_SPAN : FK_OUTGROWN;
  return field->role == FK_SPAN || field->form == FK_DECIMAL;
}

void fk_layout_follow(fk_layout *layout, uint8_t *data, size_t size, fk_edit edit) {
  size_t kept = 0;
  for (size_t i = 0; i < layout->count; i++) {
    fk_number_field field = layout->fields[i];
    uint32_t span = field.end - field.start;
    bool cut = field.at < edit.at + edit.removed && edit.at < field.at + field.width;
    bool is_offset = field.start < field.at;
    bool follows_offset = field.start > field.at + field.width;
    bool counts_itself = field.start == field.at;
    field.at = moved(field.at, edit, true);
    field.start = moved(field.start, edit, counts_itself || (follows_offset && edit.removed == 0));
    field.end = moved(field.end, edit,
                      edit.removed == 0 && field.role <= FK_OUTGROWN &&
                          (is_offset || span >= edit.growing));
    if (!cut && is_within(&field, size) && correct(&field, data, span)) {
      layout->fields[kept++] = field;
    }
  }
  layout->count = kept;
}
