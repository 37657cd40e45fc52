#include "havoc/execute.h"
#include "havoc/stages.h"
#include "support/bytes.h"

enum {
  MOST_PLACES = 32,
  BLIND_STEPS = 96, /* after so many that change no operand, the input is taken to have no say */
  TARGET_CANDIDATES = 8
};

/* Each leads through another kind of computation. */
typedef enum measure {
  SAME_BITS,     /* masks and rotations */
  SAME_LOW_BITS, /* sums and products, whose carries go only upwards */
  DIFFERENCE,    /* anything that grows with its input */
  MEASURES
} measure;

/* The bytes that have changed an operand. */
static size_t places[MOST_PLACES];
static size_t place_count;
static size_t last_place;

/* Lower is closer. */
static uint64_t distance(const fk_comparison *comparison, measure by) {
  uint64_t a = comparison->numbers[0];
  uint64_t b = comparison->numbers[1];
  if (comparison->width != 0) {
    return by == SAME_BITS       ? (uint64_t)__builtin_popcountll(a ^ b)
           : by == SAME_LOW_BITS ? 64 - (uint64_t)__builtin_ctzll(a ^ b)
                                 : FK_MAX(a, b) - FK_MIN(a, b);
  }
  size_t same = 0;
  while (same + 1 < FK_LOGGED_TEXT && comparison->texts[0][same] == comparison->texts[1][same]) {
    same++;
  }
  return 16 * (FK_LOGGED_TEXT - same) +
         (uint64_t)__builtin_popcount(comparison->texts[0][same] ^ comparison->texts[1][same]);
}

static bool step(fk_mutant *mutant) {
  const fk_havoc *havoc = mutant->havoc;
  size_t way = place_count > 0 ? fk_below(havoc, 8) : 0;
  size_t near = way > 0 ? places[fk_below(havoc, place_count)] : 0;
  near += way == 1 ? fk_below(havoc, 3) - 1 : 0;
  last_place = way > 0 && near < mutant->size ? near : fk_some_place(mutant);
  uint8_t *byte = &mutant->data[last_place];
  way = fk_below(havoc, 4);
  *byte = (uint8_t)(way < 2    ? *byte ^ 1U << fk_below(havoc, 8)
                    : way == 2 ? *byte + fk_below(havoc, 9) - 4
                               : fk_below(havoc, 256));
  return true;
}

static void note_place(void) {
  size_t at = 0;
  while (at < place_count && places[at] != last_place) {
    at++;
  }
  if (at == place_count && at < MOST_PLACES) {
    places[place_count++] = last_place;
  }
}

/* Mutation reaches a single byte by chance. A comparison that has often been climbed waits longer.
 */
static const fk_comparison *choose_target(const fk_mutant *mutant) {
  fk_havoc *havoc = mutant->havoc;
  for (int i = 0; i < TARGET_CANDIDATES && mutant->log->count > 0; i++) {
    const fk_comparison *each = &mutant->log->items[fk_below(havoc, mutant->log->count)];
    uint8_t *climbs = &havoc->corpus->climbs[each->site * 0x9e3779b97f4a7c15U >> 48];
    bool wide = each->width == 0 || (each->numbers[0] | each->numbers[1]) > UINT8_MAX;
    if (wide && !fk_is_equal(each) && fk_below(havoc, 1 + *climbs / 2U) == 0) {
      *climbs = (uint8_t)(*climbs + (*climbs < UINT8_MAX));
      return each;
    }
  }
  return NULL;
}

static fk_aim run_aimed(const fk_mutant *mutant, const uint8_t *data, size_t size) {
  fk_parts_begin(FK_PART_CLIMB);
  fk_aim_begin(mutant->target->site);
  fk_run_new(mutant->havoc, data, size);
  return fk_aim_end();
}

void fk_climb(fk_mutant *mutant) {
  fk_havoc *havoc = mutant->havoc;
  uint64_t patience_ns = FK_CLIMBING_UNITS * fk_unit_ns(havoc);
  if (!fk_can_afford(havoc, FK_PART_CLIMB, FK_CLIMBING_SHARE, patience_ns) ||
      (mutant->target = choose_target(mutant)) == NULL) {
    return;
  }
  measure by = (measure)fk_below(havoc, MEASURES);
  uint64_t until_ns = havoc->state->searched_ns + patience_ns;
  fk_aim best = run_aimed(mutant, mutant->base, mutant->base_size);
  place_count = 0;
  for (int steps = 0; best.missed && havoc->state->searched_ns < until_ns &&
                      (place_count > 0 || steps < BLIND_STEPS) && fk_apply(mutant, step);
       steps++) {
    fk_aim now = run_aimed(mutant, mutant->data, mutant->size);
    if (now.equal > best.equal) {
      return;
    }
    if (!now.missed || now.equal < best.equal || fk_has_same_operands(&now.last, &best.last)) {
      continue;
    }
    note_place();
    uint64_t before = distance(&best.last, by);
    uint64_t after = distance(&now.last, by);
    if (after <= before) {
      until_ns = after < before - before / 128 ? havoc->state->searched_ns + patience_ns : until_ns;
      best = now;
      fk_rebase(mutant);
    }
  }
}
