#include "havoc/stages.h"
#include "support/bytes.h"

#include <string.h>

enum {
  LONGEST_TOKEN = 8,
  END_BITS = 6, /* the first and the last 32 bytes are an input's ends */
  STRETCHES_OF_A_PICK = 4,
  FIRST_LENGTH = 16 * 1024,
  FIRST_STRETCHES = 128 /* go no further than that, and most later ones do not */
};

/* Headers and trailers decide the most, and in a long input other mutations rarely hit them. */
static void change_an_end(fk_mutant *mutant) {
  const fk_havoc *havoc = mutant->havoc;
  size_t reach = (size_t)1 << fk_below(havoc, END_BITS);
  size_t offset = fk_below(havoc, FK_MIN(reach, mutant->size));
  mutant->data[fk_below(havoc, 4) != 0 ? offset : mutant->size - 1 - offset] =
      (uint8_t)fk_below(havoc, 256);
}

/* The part is a byte, a token or a record, and the result fills at least half of the room. */
static bool repeat_a_part(fk_mutant *mutant) {
  const fk_havoc *havoc = mutant->havoc;
  size_t start = fk_below(havoc, mutant->size);
  size_t rest = mutant->size - start;
  size_t longest[] = {1, 1, FK_MIN(rest, (size_t)LONGEST_TOKEN), rest};
  size_t part = 1 + fk_below(havoc, longest[fk_below(havoc, FK_COUNT(longest))]);
  size_t wanted = mutant->room - fk_below(havoc, mutant->room / 2 + 1) * fk_below(havoc, 2);
  size_t added = (wanted - FK_MIN(mutant->size, wanted)) / part * part;
  fk_replace(mutant, start + part, 0, NULL, added);
  for (size_t done = part; done < part + added; done *= 2) {
    memcpy(mutant->data + start + done, mutant->data + start, FK_MIN(done, part + added - done));
  }
  if (fk_below(havoc, 4) == 0) {
    change_an_end(mutant);
  }
  return added > 0;
}

void fk_stretch(fk_mutant *mutant) {
  fk_havoc *havoc = mutant->havoc;
  size_t room = mutant->room;
  for (int i = 0;
       i < STRETCHES_OF_A_PICK &&
       fk_can_afford(havoc, FK_PART_STRETCH, FK_STRETCHING_SHARE, havoc->state->usual_ns);
       i++) {
    bool far = havoc->state->parts[FK_PART_STRETCH].executions >= FIRST_STRETCHES &&
               fk_below(havoc, 8) == 0;
    mutant->room = far ? havoc->max_size : FK_MIN(FK_MAX(room, FIRST_LENGTH), havoc->max_size);
    fk_parts_begin(FK_PART_STRETCH);
    if (fk_apply(mutant, repeat_a_part)) {
      fk_run_mutant(mutant);
    }
  }
  mutant->room = room;
}
