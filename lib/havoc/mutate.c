#include "havoc/corpus.h"
#include "havoc/mutant.h"
#include "havoc/weights.h"
#include "support/bytes.h"

#include <stdio.h>
#include <string.h>

enum {
  LONGEST_PIECE = 1024
};

static bool on_text; /* the picked entry is one */

static size_t below(const fk_mutant *self, size_t bound) {
  return fk_below(self->havoc, bound);
}

/* From 1 to `most`, and usually small. */
static size_t some_length(const fk_mutant *self, size_t most) {
  size_t bound = (size_t)2 << below(self, below(self, 4) == 0 ? 10 : 4);
  return 1 + below(self, FK_MIN(bound, most));
}

/* Inserts, appends, overwrites, or replaces a piece of another length. */
static void put(fk_mutant *self, const void *bytes, size_t size) {
  size_t way = below(self, 8);
  fk_replace(self, way == 0 ? self->size : fk_some_place(self),
             way < 4   ? 0
             : way < 7 ? size
                       : some_length(self, 16),
             bytes, size);
}

static void flip_bit(fk_mutant *self) {
  self->data[fk_some_place(self)] ^= (uint8_t)(1 << below(self, 8));
}

static void set_byte(fk_mutant *self) {
  self->data[fk_some_place(self)] = (uint8_t)below(self, 256);
}

static void put_character(fk_mutant *self) {
  uint8_t byte = (uint8_t)(below(self, 4) == 0 ? below(self, 256) : ' ' + below(self, 95));
  put(self, &byte, 1);
}

static uint64_t notable_number(const fk_mutant *self, size_t width) {
  size_t way = below(self, 8);
  uint64_t power = UINT64_C(1) << (way < 5 ? 8 * width - 1 : below(self, 8 * width));
  return way < 2    ? below(self, 17)
         : way == 2 ? 0 - below(self, 3)
         : way == 3 ? below(self, self->size + 2)
                    : power - 1 + below(self, 3);
}

static void change_number(fk_mutant *self) {
  static const uint8_t widths[] = {1, 1, 1, 2, 2, 4, 4, 8};
  size_t width = widths[below(self, sizeof widths)];
  size_t at = fk_some_place(self);
  bool big_endian = below(self, 2) == 0;
  uint64_t value = 0;
  width = FK_MIN(width, self->size - at);
  for (size_t i = 0; i < width; i++) {
    value |= (uint64_t)self->data[at + (big_endian ? width - 1 - i : i)] << 8 * i;
  }
  uint64_t step = some_length(self, 32);
  value = below(self, 2) == 0   ? notable_number(self, width)
          : below(self, 2) == 0 ? value + step
                                : value - step;
  fk_spell(value, width, big_endian, self->data + at);
}

static bool is_digit_at(const fk_mutant *self, size_t at) {
  return at < self->size && self->data[at] >= '0' && self->data[at] <= '9';
}

static void change_digits(fk_mutant *self) {
  char text[32];
  size_t at = below(self, self->size);
  size_t digits = 0;
  for (size_t end = at + 64; at < end && at + 1 < self->size && !is_digit_at(self, at);) {
    at++;
  }
  while (is_digit_at(self, at + digits)) {
    digits++;
  }
  int size = snprintf(text, sizeof text, below(self, 8) == 0 ? "-%llu" : "%llu",
                      (unsigned long long)notable_number(self, (size_t)1 << below(self, 4)));
  fk_replace(self, at, digits, text, (size_t)size);
}

static void erase(fk_mutant *self) {
  size_t at = fk_some_place(self);
  size_t size = below(self, 8) == 0 ? self->size - at : some_length(self, self->size - at);
  fk_replace(self, at, size < self->size ? size : size - 1, NULL, 0);
}

static void put_filling(fk_mutant *self) {
  uint8_t bytes[LONGEST_PIECE];
  size_t size = some_length(self, 128);
  size_t way = below(self, 4);
  uint8_t byte = way == 0   ? 0
                 : way == 1 ? self->data[below(self, self->size)]
                            : (uint8_t)below(self, 256);
  for (size_t i = 0; i < size; i++) {
    bytes[i] = way == 3 ? (uint8_t)below(self, 256) : byte;
  }
  put(self, bytes, size);
}

static void copy_piece(fk_mutant *self) {
  uint8_t bytes[LONGEST_PIECE];
  size_t at = below(self, self->size);
  size_t size = some_length(self, self->size - at);
  put(self, memcpy(bytes, self->data + at, size), size);
}

/* Depths and counts overflow only long after they have stopped adding coverage. */
static void repeat_piece(fk_mutant *self) {
  size_t at = below(self, self->size);
  size_t size = some_length(self, self->size - at);
  size_t times = below(self, 16) == 0 ? (size_t)1 << below(self, 12) : 1 + below(self, 3);
  size_t added = fk_replace(self, at + size, 0, NULL, size * times);
  for (size_t i = at + size; i < at + size + added; i++) {
    self->data[i] = self->data[i - size];
  }
}

static void cross_over(fk_mutant *self) {
  fk_entry other = fk_some_entry(self->havoc);
  const uint8_t *bytes = self->havoc->corpus->arena + other.start;
  size_t from = below(self, 4) == 0 ? 0 : below(self, other.size);
  size_t way = below(self, 8);
  if (way < 2) { /* its end, in place of ours or after it */
    fk_replace(self, way == 0 ? below(self, self->size + 1) : self->size, self->size, bytes + from,
               other.size - from);
  } else if (way == 2 && from < self->size) {
    size_t size = some_length(self, other.size - from);
    fk_replace(self, from, size, bytes + from, size);
  } else {
    put(self, bytes + from,
        way == 3 ? FK_MIN(other.size - from, (size_t)64) : some_length(self, other.size - from));
  }
}

static void put_word(fk_mutant *self) {
  const fk_havoc *havoc = self->havoc;
  size_t learned = FK_MIN(havoc->corpus->word_count, (uint32_t)FK_MOST_WORDS);
  bool declared = havoc->dictionary_size > 0 && (learned == 0 || below(self, 2) == 0);
  if (declared || learned > 0) {
    const fk_word *word = declared ? &havoc->dictionary[below(self, havoc->dictionary_size)]
                                   : &havoc->corpus->words[below(self, learned)];
    if (on_text && below(self, 2) == 0) {
      fk_replace_token(self, word->bytes, word->size);
    } else {
      put(self, word->bytes, word->size);
    }
  }
}

static void resize_a_span(fk_mutant *self) {
  fk_number_field field = self->layout.fields[below(self, FK_MAX(self->layout.count, 1))];
  size_t span = field.end - field.start;
  size_t step = 1 + below(self, (size_t)2 << below(self, 9));
  if (self->layout.count > 0 && field.role == FK_SPAN && field.end <= self->size) {
    fk_resize_span(self, field, below(self, 3) == 0 ? span - FK_MIN(step, span) : span + step);
  }
}

static void use_comparison(fk_mutant *self) {
  for (int i = 0; i < 4 && self->log->count > 0; i++) {
    const fk_comparison *comparison = &self->log->items[below(self, self->log->count)];
    uint8_t byte = (uint8_t)comparison->numbers[0];
    if (comparison->constant && byte == comparison->numbers[0] && byte >= '\t' &&
        below(self, 2) == 0) {
      put(self, &byte, 1);
      return;
    }
    if (comparison->constant && comparison->numbers[0] > UINT8_MAX && below(self, 8) == 0) {
      uint8_t bytes[8];
      fk_spell(comparison->numbers[0], comparison->width, below(self, 2) == 0, bytes);
      put(self, bytes, comparison->width);
      return;
    }
    if (fk_substitute(self, comparison)) {
      return;
    }
  }
  set_byte(self);
}

typedef struct mutator {
  void (*change)(fk_mutant *self);
  uint8_t weight;
  fk_part part; /* FK_PARTS if it cannot be switched off */
} mutator;

static const mutator mutators[] = {{flip_bit, 2, FK_PARTS},
                                   {set_byte, 2, FK_PARTS},
                                   {put_character, 2, FK_PARTS},
                                   {change_number, 3, FK_PARTS},
                                   {change_digits, 1, FK_PARTS},
                                   {erase, 3, FK_PARTS},
                                   {put_filling, 1, FK_PARTS},
                                   {copy_piece, 2, FK_PARTS},
                                   {repeat_piece, 1, FK_PARTS},
                                   {resize_a_span, 1, FK_PARTS},
                                   {cross_over, 4, FK_PART_CROSS},
                                   {put_word, 4, FK_PART_WORDS},
                                   {use_comparison, 3, FK_PART_COMPARE},
                                   {fk_move_text, 8, FK_PART_TEXT}};

/* How many changes a mutant gets. */
static const uint8_t depths[] = {1, 2, 3, 4, 6, 8, 16};
static const uint8_t depth_weights[] = {4, 4, 2, 2, 2, 1, 1};

static fk_lottery mutator_lottery = {.count = FK_COUNT(mutators)};
static fk_lottery depth_lottery = {.first = FK_COUNT(mutators), .count = sizeof depths};
_Static_assert(FK_COUNT(mutators) + sizeof depths <= FK_MOST_CHOICES, "each needs a yield");

void fk_weigh_mutators(const fk_mutant *mutant) {
  uint8_t weights[FK_COUNT(mutators)];
  on_text = fk_is_text(mutant->base, mutant->base_size) && fk_part_is_on(FK_PART_TEXT);
  for (size_t i = 0; i < FK_COUNT(mutators); i++) {
    bool fits = (mutators[i].change != fk_move_text || on_text) &&
                (mutators[i].change != resize_a_span || mutant->base_layout.count > 0);
    weights[i] = fits && fk_part_is_on(mutators[i].part) ? mutators[i].weight : 0;
  }
  fk_weigh(mutant->havoc, &mutator_lottery, weights);
  fk_weigh(mutant->havoc, &depth_lottery, depth_weights);
}

bool fk_mutate(fk_mutant *mutant) {
  mutant->growing = below(mutant, 2) == 0 ? 0 : SIZE_MAX;
  for (size_t left = depths[fk_draw_lot(mutant->havoc, &depth_lottery)]; left > 0; left--) {
    const mutator *chosen = &mutators[fk_draw_lot(mutant->havoc, &mutator_lottery)];
    if (chosen->part != FK_PARTS) {
      fk_part_use(chosen->part);
    }
    chosen->change(mutant);
    mutant->size = FK_MAX(mutant->size, 1);
  }
  return true;
}
