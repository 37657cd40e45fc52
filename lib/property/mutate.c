#include "property/mutate.h"
#include "draws/encoding.h"
#include "draws/generate.h"
#include "harness/harness.h"
#include "havoc/comparisons.h"

#include <string.h>

#if defined(__ELF__)
#pragma weak fk_recall_numbers /* which only havoc has */
#endif

enum {
  ZEROS_OF_AN_ITEM = 40
};

typedef struct mutation {
  const fk_trace *trace;
  size_t growth;
  uint64_t *random;
  fk_bytes *out;
} mutation;

static size_t below(const mutation *m, size_t count) {
  return (size_t)(fk_random(m->random) % count);
}

/* Encodes the trace with `count` draws in place of those from `start` to before `end`. */
static bool splice(const mutation *m, size_t start, size_t end, const fk_draw *with, size_t count) {
  fk_encode(m->out, m->trace->draws, start);
  fk_encode(m->out, with, count);
  fk_encode(m->out, m->trace->draws + end, m->trace->count - end);
  return true;
}

/* With a `size` of SIZE_MAX, the engine changes the text as it would an input. */
static bool change_text(const mutation *m, size_t at, size_t size) {
  static uint8_t *text;
  static size_t capacity;
  fk_draw draw = m->trace->draws[at];
  size_t room = size != SIZE_MAX ? size : (size_t)FK_MIN(draw.max, draw.size + m->growth);
  if (capacity <= FK_MAX(room, draw.size)) {
    text = (uint8_t *)fk_resize(text, capacity = FK_MAX(room, draw.size) + 1, 1);
  }
  memcpy(text, draw.size > 0 ? draw.data : "", draw.size);
  memset(text + draw.size, 'a', size != SIZE_MAX && size > draw.size ? size - draw.size : 0);
  if (size == SIZE_MAX) {
    size = room > 0 ? LLVMFuzzerMutate(text, draw.size, room) : 0;
  }
  draw.data = (char *)text;
  draw.size = (uint32_t)(draw.kind == FK_DRAW_DATA ? size : strnlen(draw.data, size));
  return fk_draw_allows(&draw, draw.size) && splice(m, at, at + 1, &draw, 1);
}

static bool change_number(const mutation *m, size_t at) {
  static fk_generator generator;
  fk_draw draw = m->trace->draws[at];
  fk_generator_start(&generator, (uint32_t)fk_random(m->random), 0);
  fk_generate(&generator, &draw, NULL);
  return splice(m, at, at + 1, &draw, 1);
}

/* `at` is an item, or the end of a list. */
static bool change_list(const mutation *m, size_t at) {
  static const char zeros[ZEROS_OF_AN_ITEM];
  const fk_draw *draws = m->trace->draws;
  if (draws[at].value != 0) {
    return below(m, 3) == 0 ? splice(m, at, draws[at].end, NULL, 0)
                            : splice(m, at, at, draws + at, draws[at].end - at);
  }
  /* Only the property knows how many bytes a first item takes. */
  fk_encode(m->out, draws, at);
  fk_bytes_add(m->out, "\1", 1);
  fk_bytes_add(m->out, zeros, below(m, sizeof zeros));
  fk_encode(m->out, draws + at, m->trace->count - at);
  return draws[at].max != 0;
}

/* Where a number or a text's size is one side of a comparison, makes it the other side. */
static bool satisfy_comparison(const mutation *m, size_t first) {
  bool (*volatile recall)(uint64_t *, uint64_t *, uint64_t *) = fk_recall_numbers;
  uint64_t seen = 0;
  uint64_t wanted = 0;
  if (recall == NULL || !recall(m->random, &seen, &wanted)) {
    return false;
  }
  uint64_t both = seen | wanted;
  uint64_t mask = both <= UINT8_MAX    ? UINT8_MAX
                  : both <= UINT16_MAX ? UINT16_MAX
                  : both <= UINT32_MAX ? UINT32_MAX
                                       : UINT64_MAX;
  for (size_t i = 0; i < m->trace->count; i++) {
    size_t at = (first + i) % m->trace->count;
    fk_draw draw = m->trace->draws[at];
    uint64_t zero = fk_draw_zero(&draw);
    if (fk_draw_is_text(&draw) && draw.size == seen && wanted <= seen + m->growth &&
        fk_draw_allows(&draw, wanted)) {
      return change_text(m, at, (size_t)wanted);
    }
    if (fk_draw_is_integer(&draw) && ((draw.value - zero) & mask) == seen) {
      bool negative = wanted > mask / 2 && draw.min < zero && below(m, 4) != 0;
      draw.value = zero + (negative ? wanted | ~mask : wanted);
      return fk_draw_allows(&draw, draw.value) && splice(m, at, at + 1, &draw, 1);
    }
  }
  return false;
}

bool fk_mutate_draws(const fk_trace *trace, size_t growth, uint64_t *random, fk_bytes *out) {
  mutation m = {.trace = trace, .growth = growth, .out = out};
  m.random = random;
  out->size = 0;
  if (trace->count == 0) {
    return false;
  }
  size_t at = below(&m, trace->count);
  if (below(&m, 3) == 0 && satisfy_comparison(&m, at)) {
    return true;
  }
  while (at < trace->count && trace->draws[at].kind >= FK_DRAW_LIST) {
    at++;
  }
  return at < trace->count && (fk_draw_is_text(&trace->draws[at]) ? change_text(&m, at, SIZE_MAX)
                               : trace->draws[at].kind == FK_DRAW_MORE ? change_list(&m, at)
                                                                       : change_number(&m, at));
}
