#include "havoc/picker.h"
#include "havoc/tuning.h"
#include "support/bytes.h"

/* About the square root. */
static uint64_t commonness(const fk_feature *feature) {
  return UINT64_C(1) << (32 - __builtin_clz(feature->hits | 1)) / 2;
}

/* More often a late one. */
static const fk_feature *some_value(const fk_havoc *havoc) {
  const fk_corpus *corpus = havoc->corpus;
  size_t count = corpus->value_count;
  size_t back = fk_below(havoc, 1 + ((count - 1) >> fk_below(havoc, 8)));
  return &corpus->features[corpus->reached[FK_TABLE_FEATURES + count - 1 - back]];
}

/* With NULL, the candidates are any entries. */
static uint32_t least_worked(const fk_havoc *havoc,
                             const fk_feature *(*candidate)(const fk_havoc *havoc)) {
  const fk_corpus *corpus = havoc->corpus;
  uint32_t best = 0;
  uint64_t lowest = UINT64_MAX;
  for (int i = 0; i < FK_CANDIDATES; i++) {
    const fk_feature *feature = candidate != NULL ? candidate(havoc) : NULL;
    uint32_t index =
        feature != NULL ? feature->entry : (uint32_t)fk_below(havoc, corpus->entry_count);
    const fk_entry *entry = &corpus->entries[index];
    uint64_t score = (entry->spent_ns + FK_HEAD_START_NS) * (feature != NULL   ? commonness(feature)
                                                             : entry->new_edge ? 1
                                                             : entry->new_feature ? 2
                                                                                  : 16);
    best = score < lowest ? index : best;
    lowest = FK_MIN(score, lowest);
  }
  return best;
}

uint32_t fk_pick(fk_havoc *havoc) {
  fk_corpus *corpus = havoc->corpus;
  size_t way = fk_below(havoc, 8);
  for (uint32_t i = corpus->first_unpicked; way < 4 && i < corpus->entry_count;
       corpus->first_unpicked = ++i) {
    if (corpus->entries[i].new_edge && corpus->entries[i].picks == 0) {
      return i;
    }
  }
  bool by_feature = way % 4 != 0 && corpus->feature_count > 0 && fk_part_is_on(FK_PART_RARE);
  return least_worked(havoc, by_feature ? fk_some_feature : NULL);
}

uint32_t fk_pick_for_a_value(fk_havoc *havoc) {
  return least_worked(havoc, some_value);
}
