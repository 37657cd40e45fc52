/* No expression here takes two random numbers: compilers differ in the order of evaluation. */
#include "draws/generate.h"

#include "support/text.h"
#include <float.h>

enum {
  DRAW_BUDGET = 2000, /* after this many draws, lists and recursions end as soon as they can */
  LONGEST_LIST = 256,
  LONGEST_TEXT = 65536
};

static uint64_t up_to(fk_generator *g, uint64_t max) {
  uint64_t number = fk_random(&g->state);
  return max == UINT64_MAX ? number : number % (max + 1);
}

static bool one_in(fk_generator *g, uint64_t count) {
  return up_to(g, count - 1) == 0;
}

void fk_generator_start(fk_generator *generator, uint32_t seed, uint64_t index) {
  generator->state = seed;
  generator->state = fk_random(&generator->state) ^ index;
  generator->state = fk_random(&generator->state);
  generator->scale = UINT64_C(2) << up_to(generator, 3);
  generator->draws = generator->depth = generator->numbers = 0;
}

static uint64_t either_side(fk_generator *g, uint64_t centre, uint64_t distance) {
  return one_in(g, 2) ? centre + distance : centre - distance;
}

static uint64_t near_bound(fk_generator *g, const fk_draw *draw) {
  uint64_t step = one_in(g, 4) ? 1 : 0;
  uint64_t pick = up_to(g, 2);
  return pick == 0   ? draw->min + step
         : pick == 1 ? draw->max - step
                     : either_side(g, fk_draw_simplest(draw), step);
}

/* A proposal may lie outside the bounds. */
static uint64_t propose_integer(fk_generator *g, const fk_draw *draw) {
  uint64_t zero = fk_draw_zero(draw);
  uint64_t pick = up_to(g, 15);
  if (pick < 4) {
    return near_bound(g, draw);
  }
  if (pick < 7 && g->numbers > 0) {
    uint64_t earlier = g->recent[up_to(g, FK_MIN(g->numbers, (size_t)FK_REMEMBERED_NUMBERS) - 1)];
    return either_side(g, zero + earlier, one_in(g, 2) ? 0 : up_to(g, 2) + 1);
  }
  if (pick < 9) {
    return either_side(g, fk_draw_simplest(draw), up_to(g, g->scale));
  }
  unsigned bits = 1;
  for (uint64_t rest = (draw->max - draw->min) >> 1; rest != 0; rest >>= 1) {
    bits++;
  }
  if (pick < 11) { /* around the ends of the integer types, and other powers of two */
    static const unsigned type_bits[] = {7, 8, 15, 16, 31, 32};
    uint64_t power = UINT64_C(1) << (pick == 9 ? type_bits[up_to(g, 5)] : up_to(g, bits - 1));
    return either_side(g, zero, power - 1 + up_to(g, 2));
  }
  uint64_t any = up_to(g, draw->max - draw->min);
  return pick < 13 ? either_side(g, fk_draw_simplest(draw), any >> up_to(g, bits - 1))
                   : draw->min + any;
}

static uint64_t propose_double(fk_generator *g, const fk_draw *draw) {
  static const double notable[] = {0,       1,       0.5,         0.1,
                                   DBL_MIN, DBL_MAX, DBL_EPSILON, 9007199254740992.0};
  uint64_t pick = up_to(g, 7);
  uint64_t ordinal = 0;
  if (pick < 2) {
    return near_bound(g, draw);
  }
  if (pick < 5) { /* evenly spread; volatile keeps each step a plain double operation */
    volatile double share = (double)up_to(g, UINT32_MAX) / 4294967296.0;
    volatile double low = fk_ordinal_double(draw->min) * (1 - share);
    volatile double high = fk_ordinal_double(draw->max) * share;
    ordinal = fk_double_ordinal(low + high);
    return ordinal != FK_ORDINAL_NAN ? ordinal : fk_double_ordinal((share - 0.5) * 2048);
  }
  if (pick == 5) {
    uint64_t which = up_to(g, FK_COUNT(notable));
    ordinal =
        which < FK_COUNT(notable) ? fk_double_ordinal((double)notable[which]) : FK_ORDINAL_INFINITY;
  } else if (pick == 6) {
    ordinal = fk_double_ordinal((double)up_to(g, g->scale * 8) / 4);
  } else {
    return draw->min + up_to(g, draw->max - draw->min);
  }
  return one_in(g, 2) ? ordinal : ~ordinal;
}

static uint64_t generate_number(fk_generator *g, const fk_draw *draw) {
  for (int tries = 0; tries < 3; tries++) {
    uint64_t value =
        draw->kind == FK_DRAW_DOUBLE ? propose_double(g, draw) : propose_integer(g, draw);
    if (fk_draw_allows(draw, value)) {
      return value;
    }
  }
  return draw->min + up_to(g, draw->max - draw->min);
}

/* Deep in a value, the simplest alternative grows likely, so that trees stay small. */
static bool should_wind_down(fk_generator *g) {
  return g->depth > 0 && (g->draws > DRAW_BUDGET || (g->depth > 3 && up_to(g, 11) + 4 < g->depth));
}

static size_t generate_size(fk_generator *g, const fk_draw *draw, uint64_t longest) {
  uint64_t room = FK_MIN(draw->max - draw->min, longest);
  uint64_t pick = up_to(g, 15);
  uint64_t more = pick < 2                   ? pick
                  : pick > 5 || g->depth > 1 ? up_to(g, FK_MIN(room, g->scale))
                  : pick < 4                 ? room
                  : pick == 4                ? room - 1
                                             : up_to(g, room);
  return (size_t)(draw->min + FK_MIN(more, room));
}

static uint32_t generate_byte(fk_generator *g, uint64_t alphabet) {
  static const char marks[] = " \t\r\n\"'\\/:;,.=%#&<>[]{}()-+*0\x7f\x80\xff";
  switch (alphabet) {
  case 0:
    return 'a' + (uint32_t)up_to(g, 2);
  case 1:
    return ' ' + (uint32_t)up_to(g, '~' - ' ');
  case 2:
    return one_in(g, 2) ? (uint8_t)marks[up_to(g, sizeof marks - 1)] : 'a' + (uint32_t)up_to(g, 25);
  default:
    return (uint32_t)up_to(g, 255);
  }
}

static uint32_t generate_code_point(fk_generator *g) {
  static const uint32_t edges[] = {0x7f,   0x80,   0x7ff,  0x800,   0xd7ff,  0xe000,
                                   0xfeff, 0xfffd, 0xffff, 0x10000, 0x10ffff};
  static const uint32_t tops[] = {0x7f, 0x7ff, 0xffff, 0x10ffff};
  uint32_t code = one_in(g, 3) ? edges[up_to(g, FK_COUNT(edges) - 1)]
                               : (uint32_t)up_to(g, tops[up_to(g, FK_COUNT(tops) - 1)]);
  return code >= 0xd800 && code <= 0xdfff ? code - 0x800 : code;
}

static void generate_text(fk_generator *g, const fk_draw *draw, fk_bytes *text) {
  size_t size = generate_size(g, draw, LONGEST_TEXT);
  uint64_t alphabet = up_to(g, 4);
  bool repeats = one_in(g, 8);
  bool unicode = draw->kind == FK_DRAW_UTF8;
  uint32_t code = 0;
  while (text->size < size) {
    if (!repeats || text->size == 0) {
      code = unicode && alphabet > 2 ? generate_code_point(g) : generate_byte(g, alphabet);
    }
    char bytes[4] = {(char)code};
    size_t length = unicode ? fk_utf8_write(bytes, code) : 1;
    if (length > size - text->size || (code == 0 && draw->kind != FK_DRAW_DATA)) {
      fk_bytes_add_text(text, "a");
    } else {
      fk_bytes_add(text, bytes, length);
    }
  }
}

void fk_generate(void *generator, fk_draw *draw, fk_bytes *text) {
  fk_generator *g = (fk_generator *)generator;
  g->draws++;
  if (draw->kind == FK_DRAW_LIST) {
    g->wanted[g->depth + 1] = should_wind_down(g) ? 0 : generate_size(g, draw, LONGEST_LIST);
  } else if (draw->kind == FK_DRAW_MORE) {
    bool more = g->wanted[g->depth] > 0 && g->draws <= DRAW_BUDGET && g->depth < FK_FREE_DEPTH;
    g->wanted[g->depth] -= more ? 1 : 0;
    draw->value = more ? draw->max : draw->min;
  } else if (draw->kind == FK_DRAW_BOOL || draw->kind == FK_DRAW_CHOICE) {
    draw->value = should_wind_down(g) ? 0 : up_to(g, draw->max);
  } else if (fk_draw_is_number(draw)) {
    draw->value = generate_number(g, draw);
    g->recent[g->numbers++ % FK_REMEMBERED_NUMBERS] = draw->value - fk_draw_zero(draw);
  } else if (fk_draw_is_text(draw)) {
    generate_text(g, draw, text);
  }
  g->depth += fk_draw_opens(draw) ? 1 : 0;
  g->depth -= fk_draw_closes(draw) ? 1 : 0;
}
