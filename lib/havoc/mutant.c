#include "havoc/mutant.h"
#include "support/bytes.h"

#include <string.h>

static void copy_layout(fk_layout *to, const fk_layout *from) {
  for (to->count = 0; to->count < from->count; to->count++) {
    to->fields[to->count] = from->fields[to->count];
  }
}

void fk_restore(fk_mutant *mutant) {
  memcpy(mutant->data, mutant->base, mutant->size = mutant->base_size);
  copy_layout(&mutant->layout, &mutant->base_layout);
  mutant->spot = mutant->base_spot;
  mutant->growing = 0;
}

void fk_rebase(fk_mutant *mutant) {
  memcpy(mutant->base, mutant->data, mutant->base_size = mutant->size);
  copy_layout(&mutant->base_layout, &mutant->layout);
  fk_layout_verify(&mutant->base_layout, mutant->base, mutant->base_size);
}

size_t fk_replace(fk_mutant *mutant, size_t at, size_t removed, const void *bytes, size_t size) {
  size_t room = mutant->room - at;
  removed = FK_MIN(removed, mutant->size - at);
  size = FK_MIN(size, room);
  size_t rest = FK_MIN(mutant->size - at - removed, room - size);
  if (size != removed) {
    memmove(mutant->data + at + size, mutant->data + at + removed, rest);
  }
  if (bytes != NULL) {
    memcpy(mutant->data + at, bytes, size);
  }
  mutant->size = at + size + rest;
  mutant->spot = at + size;
  if (size != removed) {
    fk_layout_follow(&mutant->layout, mutant->data, mutant->size,
                     (fk_edit){at, removed, size, mutant->growing});
  }
  return size;
}

void fk_add_digits(fk_mutant *mutant) {
  fk_layout *layout = &mutant->layout;
  for (size_t i = 0; i < layout->count && mutant->size < mutant->room;) {
    fk_number_field field = layout->fields[i++];
    if (field.role == FK_OUTGROWN) {
      size_t spot = mutant->spot;
      fk_replace(mutant, field.at, field.width, NULL, field.width + 1U); /* which forgets it */
      field.width++;
      field.start++;
      field.end++;
      memset(mutant->data + field.at, '0', field.width);
      field.role =
          fk_write_field(&field, mutant->data, field.end - field.start) ? FK_SPAN : FK_OUTGROWN;
      layout->fields[layout->count++] = field;
      mutant->spot = spot + (spot > field.at);
      i = 0;
    }
  }
}

void fk_resize_span(fk_mutant *mutant, fk_number_field field, size_t wanted) {
  size_t span = field.end - field.start;
  size_t growing = mutant->growing;
  if (wanted <= span) {
    fk_replace(mutant, field.start + wanted, FK_MIN(span - wanted, mutant->size - 1), NULL, 0);
    return;
  }
  mutant->growing = field.width > 0 ? span : 0;
  size_t added =
      fk_replace(mutant, field.end, 0, NULL, FK_MIN(wanted - span, mutant->room - mutant->size));
  size_t way = fk_below(mutant->havoc, 4);
  for (size_t i = field.end; i < field.end + added; i++) {
    mutant->data[i] = way == 0               ? 0
                      : way == 1 && span > 0 ? mutant->data[i - span]
                                             : (uint8_t)fk_below(mutant->havoc, 256);
  }
  mutant->growing = growing;
}

size_t fk_some_place(fk_mutant *mutant) {
  const fk_havoc *havoc = mutant->havoc;
  size_t reach = (size_t)4 << 2 * fk_below(havoc, 3);
  size_t at = mutant->base_spot + fk_below(havoc, 2 * reach) - reach;
  if (fk_below(havoc, 8) > 2 || mutant->base_spot == 0 || at >= mutant->size) {
    size_t bound = fk_below(havoc, 4) == 0 ? (size_t)32 << fk_below(havoc, 4) : mutant->size;
    at = fk_below(havoc, FK_MIN(bound, mutant->size));
  }
  mutant->spot = at + 1;
  return at;
}

/* For a few bytes this is far quicker than memmem(). Zeros are common, so it looks for another. */
static size_t find_between(const fk_mutant *mutant, const uint8_t *bytes, size_t size, size_t from,
                           size_t to) {
  size_t key = 0;
  while (key + 1 < size && (bytes[key] == 0 || bytes[key] == UINT8_MAX)) {
    key++;
  }
  to = size <= mutant->size ? FK_MIN(to, mutant->size + 1 - size) : 0;
  for (const uint8_t *place = NULL; from < to && size > 0; from++) {
    if ((place = memchr(mutant->data + from + key, bytes[key], to - from)) == NULL) {
      break;
    }
    from = (size_t)(place - mutant->data) - key;
    size_t same = 0;
    while (same < size && mutant->data[from + same] == bytes[same]) {
      same++;
    }
    if (same == size) {
      return from;
    }
  }
  return SIZE_MAX;
}

size_t fk_find(const fk_mutant *mutant, const void *bytes, size_t size) {
  size_t way = fk_below(mutant->havoc, 8);
  size_t start = mutant->base_spot - fk_below(mutant->havoc, (size_t)1 << way);
  if (way > 3 || mutant->base_spot == 0 || start >= mutant->size) {
    start = way % 4 == 0 ? 0 : fk_below(mutant->havoc, mutant->size);
  }
  size_t at = find_between(mutant, bytes, size, start, mutant->size);
  return at != SIZE_MAX ? at : find_between(mutant, bytes, size, 0, start);
}
