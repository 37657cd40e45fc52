/* A value that stands in many places, as zero does, does not show where a comparison has it from.
 * So the bytes that do not matter yet get values of their own, as in RedQueen (Aschermann and
 * others, 2019). */
#include "havoc/stages.h"
#include "support/bytes.h"

enum {
  WINDOW = 1024,
  ATTEMPTS = 32
};

typedef struct range {
  size_t start;
  size_t end;
} range;

static uint64_t hash_of_edges(void) {
  const fk_observed *seen = fk_last_observed();
  uint64_t hash = 0;
  for (size_t i = 0; i < seen->count && seen->items[i] >> 8 < FK_DEPTH_FEATURES; i++) {
    hash = hash * 0x100000001b3U + (seen->items[i] >> 8);
  }
  return hash;
}

bool fk_colorize(fk_mutant *mutant) {
  size_t spot = FK_MIN(mutant->base_spot, mutant->base_size);
  size_t start = spot - FK_MIN(spot, (size_t)WINDOW / 2);
  range queue[2 * ATTEMPTS + 1] = {{start, FK_MIN(start + WINDOW, mutant->base_size)}};
  uint64_t edges = hash_of_edges();
  bool changed = false;
  for (size_t i = 0, count = 1; i < count && i < ATTEMPTS; i++) {
    range part = queue[i];
    size_t colored = 0;
    fk_restore(mutant);
    for (size_t at = FK_MAX(part.start, 1); at < part.end; at++) {
      if (mutant->base[at] == 0 || mutant->base[at] == mutant->base[at - 1]) {
        mutant->data[at] = (uint8_t)fk_below(mutant->havoc, 256);
        colored++;
      }
    }
    if (colored == 0) {
      continue;
    }
    fk_parts_begin(FK_PART_COLORIZE);
    if (fk_run_if_admitted(mutant) && hash_of_edges() == edges) {
      fk_rebase(mutant);
      changed = true;
    } else if (colored > 1) {
      queue[count++] = (range){part.start, (part.start + part.end) / 2};
      queue[count++] = (range){(part.start + part.end) / 2, part.end};
    }
  }
  return changed;
}
