#include "havoc/weights.h"
#include "havoc/tuning.h"
#include "support/bytes.h"

static uint32_t drawn; /* a bit for each yield */

void fk_weigh(const fk_havoc *havoc, fk_lottery *lottery, const uint8_t *weights) {
  const fk_yield *yields = havoc->state->yields + lottery->first;
  double ends[FK_MOST_CHOICES] = {0};
  double uses = 1;
  double finds = 1;
  double sum = 0;
  for (size_t i = 0; i < lottery->count; i++) {
    uses += yields[i].uses;
    finds += yields[i].finds;
  }
  for (size_t i = 0; i < lottery->count; i++) {
    double luck = (yields[i].finds + (double)FK_ASSUMED_FINDS) /
                  (yields[i].uses * finds / uses + FK_ASSUMED_FINDS);
    double factor = FK_MIN(FK_MAX(luck * luck, 1.0 / FK_WEIGHT_RANGE), (double)FK_WEIGHT_RANGE);
    ends[i] = sum += weights[i] * (fk_part_is_on(FK_PART_WEIGHTS) ? factor : 1);
  }
  for (size_t lot = 0, i = 0; lot < FK_LOTS; lot++) {
    while (i + 1 < lottery->count && ends[i] < ((double)lot + 0.5) * sum / FK_LOTS) {
      i++;
    }
    lottery->lots[lot] = (uint8_t)i;
  }
}

size_t fk_draw_lot(const fk_havoc *havoc, const fk_lottery *lottery) {
  size_t choice = lottery->lots[fk_below(havoc, FK_LOTS)];
  drawn |= 1U << (lottery->first + choice);
  return choice;
}

void fk_lots_begin(void) {
  drawn = 0;
}

void fk_lots_reward(fk_havoc *havoc, bool found) {
  fk_havoc_state *state = havoc->state;
  bool fades = (state->finds += found) > FK_REMEMBERED_FINDS;
  for (; drawn != 0; drawn &= drawn - 1) {
    fk_yield *yield = &state->yields[__builtin_ctz(drawn)];
    fades |= ++yield->uses > UINT32_MAX / 2;
    yield->finds += found;
  }
  for (size_t i = 0; fades && i < FK_MOST_CHOICES; i++) {
    state->yields[i] = (fk_yield){state->yields[i].uses / 2, state->yields[i].finds / 2};
    state->finds = 0;
  }
}
