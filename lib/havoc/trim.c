#include "havoc/stages.h"
#include "support/bytes.h"

enum {
  MOST_NEEDED = 256,
  SHORTEST_TRIMMED = 16
};

static uint32_t needed[MOST_NEEDED]; /* in the order in which they are observed */
static size_t needed_count;

bool fk_choose_what_to_keep(const fk_mutant *mutant) {
  const fk_havoc *havoc = mutant->havoc;
  const fk_observed *seen = fk_last_observed();
  if (!fk_may_edit() || mutant->base_size <= SHORTEST_TRIMMED ||
      !fk_can_afford(havoc, FK_PART_TRIM, FK_TRIMMING_SHARE, 0)) {
    return false;
  }
  needed_count = 0;
  for (size_t i = 0; i < seen->count && needed_count < MOST_NEEDED; i++) {
    needed[needed_count] = seen->items[i] >> 8;
    needed_count += havoc->corpus->features[seen->items[i] >> 8].entry == havoc->turn->entry;
  }
  return needed_count > 0;
}

static bool had_all_needed(void) {
  const fk_observed *seen = fk_last_observed();
  size_t had = 0;
  for (size_t i = 0; i < seen->count && had < needed_count; i++) {
    had += seen->items[i] >> 8 == needed[had];
  }
  return had == needed_count;
}

void fk_trim(fk_mutant *mutant) {
  size_t least = FK_MAX(mutant->base_size / FK_TRIMMED_PIECES, 1);
  for (size_t piece = mutant->base_size / 2; piece >= least; piece /= 2) {
    for (size_t end = mutant->base_size; end >= piece && piece < mutant->base_size; end -= piece) {
      size_t spot = mutant->base_spot;
      fk_restore(mutant);
      fk_replace(mutant, end - piece, piece, NULL, 0);
      mutant->spot = spot >= end ? spot - piece : FK_MIN(spot, end - piece);
      fk_parts_begin(FK_PART_TRIM);
      if (fk_run_if_admitted(mutant) && had_all_needed()) {
        fk_rebase(mutant);
        mutant->base_spot = mutant->spot;
      }
    }
  }
}
