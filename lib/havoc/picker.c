#include "havoc/picker.h"
#include "havoc/tuning.h"
#include "support/bytes.h"

/* About the square root. */
static uint64_t commonness(const fk_feature *feature) {
  return UINT64_C(1) << (32 - __builtin_clz(feature->hits | 1)) / 2;
}

uint32_t fk_pick(fk_havoc *havoc) {
  fk_havoc_state *state = havoc->state;
  size_t way = fk_below(havoc, 8);
  for (; way < 4 && state->first_unpicked < state->entry_count; state->first_unpicked++) {
    const fk_entry *entry = &state->entries[state->first_unpicked];
    if (entry->new_edge && entry->picks == 0) {
      return state->first_unpicked;
    }
  }
  bool by_feature = way % 4 != 0 && state->feature_count > 0 && fk_part_is_on(FK_PART_RARE);
  uint32_t best = 0;
  uint64_t lowest = UINT64_MAX;
  for (int i = 0; i < FK_CANDIDATES; i++) {
    const fk_feature *feature = by_feature ? fk_some_feature(havoc) : NULL;
    uint32_t index = by_feature ? feature->entry : (uint32_t)fk_below(havoc, state->entry_count);
    const fk_entry *entry = &state->entries[index];
    uint64_t score = (entry->spent_ns + FK_HEAD_START_NS) * (by_feature        ? commonness(feature)
                                                             : entry->new_edge ? 1
                                                             : entry->new_feature ? 2
                                                                                  : 16);
    best = score < lowest ? index : best;
    lowest = FK_MIN(score, lowest);
  }
  return best;
}
