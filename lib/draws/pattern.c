#include "draws/pattern.h"

#include <stdlib.h>
#include <string.h>

/* Past the limit it adds nothing, and the caller's result is of no use. */
static uint32_t add_state(fk_pattern *p, uint32_t term, uint32_t next, uint32_t other) {
  if (p->state_count == FK_MAX_STATES) {
    return 0;
  }
  if ((p->state_count & (p->state_count - 1)) == 0) {
    p->states = (fk_state *)fk_resize(p->states, (size_t)p->state_count * 2, sizeof(fk_state));
  }
  uint32_t step = term != 0 ? 1 : 0;
  uint32_t most = FK_MAX(p->states[next].most, p->states[other].most);
  fk_state state = {term, next, other, 0, most == FK_UNBOUNDED ? most : most + step, 0};
  state.fewest = FK_MIN(p->states[next].fewest, p->states[other].fewest) + step;
  p->states[p->state_count] = state;
  return p->state_count++;
}

static uint32_t add_term(fk_pattern *p, uint32_t index, uint32_t next);

static uint32_t add_repeat(fk_pattern *p, const fk_term *term, uint32_t next) {
  uint32_t start = next;
  if (term->max == FK_UNBOUNDED) {
    start = add_state(p, 0, next, next);
    p->states[start].most = FK_UNBOUNDED;
    uint32_t body = add_term(p, term->first, start);
    p->states[start].other = body;
  }
  for (uint32_t i = term->min; term->max != FK_UNBOUNDED && i < term->max; i++) {
    start = add_state(p, 0, next, add_term(p, term->first, start));
  }
  for (uint32_t i = 0; i < term->min; i++) {
    start = add_term(p, term->first, start);
  }
  return start;
}

/* Returns the state from which the term leads to `next`. */
static uint32_t add_term(fk_pattern *p, uint32_t index, uint32_t next) {
  const fk_term *term = &p->terms[index];
  for (; term->kind == FK_TERM_BOTH; term = &p->terms[index]) { /* a long chain, to the left */
    next = add_term(p, term->second, next);
    index = term->first;
  }
  if (p->state_count == FK_MAX_STATES) {
    return 0;
  }
  if (term->kind == FK_TERM_EITHER) {
    uint32_t first = add_term(p, term->first, next);
    return add_state(p, 0, first, add_term(p, term->second, next));
  }
  return term->kind == FK_TERM_REPEAT
             ? add_repeat(p, term, next)
             : add_state(p, term->kind == FK_TERM_BYTE ? index : 0, next, next);
}

bool fk_pattern_compile(fk_pattern *pattern, const char *text, fk_error *error) {
  uint32_t root = 0;
  if (!fk_pattern_parse(pattern, text, &root, error)) {
    return false;
  }
  pattern->states = (fk_state *)fk_alloc(sizeof(fk_state));
  pattern->state_count = 1;
  pattern->start = add_term(pattern, root, 0);
  pattern->scratch =
      (uint32_t *)fk_resize(NULL, (size_t)pattern->state_count * 4, sizeof(uint32_t));
  return pattern->state_count < FK_MAX_STATES ||
         fk_fail(error, "with its repeats written out, it has more than %d parts", FK_MAX_STATES);
}

void fk_pattern_free(fk_pattern *pattern) {
  free(pattern->terms);
  free(pattern->states);
  free(pattern->scratch);
  memset(pattern, 0, sizeof *pattern);
}

static bool has_byte(const fk_term *term, unsigned byte) {
  return (term->bytes[byte / 8] >> byte % 8 & 1) != 0;
}

/* Follows the forks from the states in `pending`, which has room for three times all states. Lists
 * in `takers` those that take a byte and can end a match within `room` bytes. */
static size_t find_takers(fk_pattern *p, uint32_t *pending, size_t count, size_t room,
                          uint32_t *takers) {
  size_t found = 0;
  if (++p->visit == 0) {
    for (uint32_t i = 0; i < p->state_count; i++) {
      p->states[i].visit = 0;
    }
    p->visit = 1;
  }
  while (count > 0) {
    uint32_t index = pending[--count];
    fk_state *state = &p->states[index];
    if (index == 0 || state->visit == p->visit || state->fewest > room) {
      continue;
    }
    state->visit = p->visit;
    if (state->term != 0) {
      takers[found++] = index;
    } else {
      pending[count++] = state->other;
      pending[count++] = state->next;
    }
  }
  return found;
}

static size_t take_byte(const fk_pattern *p, const uint32_t *takers, size_t count, unsigned byte,
                        uint32_t *next) {
  size_t found = 0;
  for (size_t i = count; i-- > 0;) {
    if (has_byte(&p->terms[p->states[takers[i]].term], byte)) {
      next[found++] = p->states[takers[i]].next;
    }
  }
  return found;
}

static unsigned nth_byte(const fk_term *term, size_t number) {
  unsigned byte = 0;
  for (number %= term->count; !has_byte(term, byte) || number-- > 0;) {
    byte++;
  }
  return byte;
}

bool fk_pattern_fit(fk_pattern *pattern, fk_bytes *text) {
  uint32_t *takers = pattern->scratch;
  uint32_t *pending = takers + pattern->state_count;
  size_t count = 1;
  bool changed = false;
  pending[0] = pattern->start;
  for (size_t at = 0; at < text->size; at++) {
    size_t ways = find_takers(pattern, pending, count, text->size - at, takers);
    unsigned byte = (uint8_t)text->data[at];
    if (ways == 0) {
      text->data[text->size = at] = '\0';
      return true;
    }
    count = take_byte(pattern, takers, ways, byte, pending);
    if (count == 0) {
      byte = nth_byte(&pattern->terms[pattern->states[takers[byte % ways]].term], byte / ways);
      text->data[at] = (char)byte;
      count = take_byte(pattern, takers, ways, byte, pending);
      changed = true;
    }
  }
  return changed;
}
