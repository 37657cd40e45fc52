#include "havoc/stages.h"
#include "support/bytes.h"

static uint8_t swept_byte;
static size_t swept_place; /* past the end for the end */
static size_t swept_over;

static bool put_swept_byte(fk_mutant *mutant) {
  return fk_replace(mutant, FK_MIN(swept_place, mutant->size), swept_over, &swept_byte, 1) > 0;
}

void fk_sweep(fk_mutant *mutant) {
  size_t way = fk_below(mutant->havoc, 8);
  fk_restore(mutant);
  swept_over = way % 2;
  swept_place = way < 5 && mutant->base_spot > 0 ? mutant->base_spot
                : way < 6                        ? SIZE_MAX
                                                 : fk_some_place(mutant);
  for (unsigned byte = 0; byte <= UINT8_MAX; byte++) {
    swept_byte = (uint8_t)byte;
    fk_parts_begin(FK_PART_TABLES);
    if (fk_apply(mutant, put_swept_byte)) {
      fk_run_mutant(mutant);
    }
  }
}
