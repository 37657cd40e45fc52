/* Solves comparisons whose operands come straight from the input. */
#include "havoc/mutant.h"
#include "havoc/tuning.h"
#include "support/bytes.h"

#include <stdio.h>
#include <string.h>

enum {
  LONGEST_HEADER = 24
};

/* The bytes that a number of `width` needs, if it may have been widened with or without its sign.
 */
static size_t needed_width(uint64_t value, size_t width) {
  bool negative = (value >> (8 * width - 1) & 1) != 0;
  uint64_t bits = negative ? (~value & UINT64_MAX >> (64 - 8 * width)) << 1 : value;
  return 8 - (size_t)__builtin_clzll(bits | 1) / 8;
}

static bool swap(fk_mutant *mutant, const void *seen, size_t seen_size, const void *wanted,
                 size_t size) {
  size_t at = seen_size > 0 ? fk_find(mutant, seen, seen_size) : SIZE_MAX;
  if (at != SIZE_MAX) {
    fk_replace(mutant, at, seen_size, wanted, size);
  }
  return at != SIZE_MAX;
}

static bool substitute_digits(fk_mutant *mutant, uint64_t seen, uint64_t wanted) {
  char from[24];
  char to[24];
  return swap(mutant, from, (size_t)sprintf(from, "%llu", (unsigned long long)seen), to,
              (size_t)sprintf(to, "%llu", (unsigned long long)wanted));
}

/* The number may be the length of the input or of a span. Less often it is that give or take a
 * header, or anything that grows with it. */
static bool substitute_length(fk_mutant *mutant, uint64_t seen, uint64_t wanted) {
  const fk_layout *layout = &mutant->layout;
  size_t first = fk_below(mutant->havoc, layout->count + 1);
  size_t way = fk_below(mutant->havoc, 16);
  uint64_t slack = way > 2 ? 0 : way > 0 || layout->count == 0 ? LONGEST_HEADER : UINT64_MAX;
  for (size_t i = 0; i <= layout->count; i++) {
    size_t number = (first + i) % (layout->count + 1);
    fk_number_field field = number < layout->count
                                ? layout->fields[number]
                                : (fk_number_field){.end = (uint32_t)mutant->size};
    uint64_t span = field.end - field.start;
    if (field.role == FK_SPAN && field.end <= mutant->size &&
        FK_MAX(seen, span) - FK_MIN(seen, span) <= slack && span + wanted - seen <= mutant->room) {
      bool chosen = fk_below(mutant->havoc, 2) == 0;
      if (chosen) {
        fk_resize_span(mutant, field, (size_t)(span + wanted - seen));
      }
      return chosen;
    }
  }
  return false;
}

static bool substitute_number(fk_mutant *mutant, uint64_t seen, uint64_t wanted, size_t width) {
  static const int nudges[] = {0, 0, 0, 0, 0, 0, 1, -1}; /* for < and > */
  const fk_havoc *havoc = mutant->havoc;
  size_t least = FK_MAX(needed_width(seen, width), needed_width(wanted, width));
  bool big_endian = fk_below(havoc, 2) == 0;
  uint8_t from[8];
  uint8_t to[8];
  wanted += (uint64_t)nudges[fk_below(havoc, FK_COUNT(nudges))];
  if (substitute_length(mutant, seen, wanted)) {
    return true;
  }
  for (size_t size = fk_below(havoc, 2) == 0 ? width : least;; size = FK_MAX(size / 2, least)) {
    for (int order = 0; order < (size > 1 ? 2 : 1); order++, big_endian = !big_endian) {
      fk_spell(seen, size, big_endian, from);
      fk_spell(wanted, size, big_endian, to);
      if (swap(mutant, from, size, to, size)) {
        return true;
      }
    }
    if (size == least) {
      return width >= 4 && fk_below(havoc, 2) == 0 && substitute_digits(mutant, seen, wanted);
    }
  }
}

/* What was compared may run past the end of the input, or of the word that is to be replaced. */
static bool substitute_text(fk_mutant *mutant, const fk_comparison *comparison, size_t side) {
  const uint8_t *seen = comparison->texts[side];
  const uint8_t *wanted = comparison->texts[1 - side];
  size_t size = comparison->sizes[1 - side];
  return swap(mutant, seen, comparison->sizes[side], wanted, size) ||
         (comparison->sizes[side] > 2 && swap(mutant, seen, 2, wanted, size));
}

bool fk_substitute(fk_mutant *mutant, const fk_comparison *comparison) {
  size_t side = comparison->constant ? 1 : fk_below(mutant->havoc, 2);
  for (int i = 0; i < (comparison->constant ? 1 : 2) && !fk_is_equal(comparison);
       i++, side = 1 - side) {
    if (comparison->width == 0
            ? substitute_text(mutant, comparison, side)
            : substitute_number(mutant, comparison->numbers[side], comparison->numbers[1 - side],
                                comparison->width)) {
      return true;
    }
  }
  return false;
}

static void learn_word(fk_corpus *corpus, const uint8_t *bytes, size_t size) {
  if (size >= 2 && fk_set_add(&corpus->known_words, fk_hash(bytes, size))) {
    fk_word *word = &corpus->words[corpus->word_count++ % FK_MOST_WORDS];
    word->size = (uint8_t)size;
    memcpy(word->bytes, bytes, size);
  }
}

bool fk_study(fk_mutant *mutant, const fk_comparison *comparison) {
  fk_corpus *corpus = mutant->havoc->corpus;
  uint64_t key = comparison->site;
  if (comparison->width == 0) { /* each word of a table is a comparison of its own */
    size_t side = fk_find(mutant, comparison->texts[0], comparison->sizes[0]) == SIZE_MAX ? 0 : 1;
    key += fk_hash(comparison->texts[side], comparison->sizes[side]);
    if (fk_is_equal(comparison) ||
        (side == 1) != (fk_find(mutant, comparison->texts[1], comparison->sizes[1]) != SIZE_MAX)) {
      learn_word(corpus, comparison->texts[side], comparison->sizes[side]);
    }
  } else if (!comparison->constant && comparison->numbers[0] < 256 &&
             comparison->numbers[1] < 256) {
    key += (comparison->numbers[0] ^ comparison->numbers[1]) << 20;
  }
  uint8_t *tries = &corpus->tries[key * 0x9e3779b97f4a7c15U >> 48];
  *tries = fk_is_equal(comparison) ? UINT8_MAX : *tries;
  size_t odds = (size_t)*tries * *tries / 16;
  if (*tries < UINT8_MAX && fk_is_stuck(mutant->havoc)) {
    odds = FK_MIN(odds, mutant->log->count / FK_STUCK_COMPARISONS);
  }
  bool worth = !fk_is_equal(comparison) && fk_below(mutant->havoc, 1 + odds) == 0;
  *tries = (uint8_t)(*tries + (worth && *tries < UINT8_MAX - 1));
  return worth;
}
