/* Makes up values, favouring those where bugs gather. A seed gives the same values everywhere.
 *
 * It favours bounds, powers of two and repeated values. A text has at most `min` + 65,536 bytes,
 * and a list `min` + 256 items. */
#ifndef FUZZKEEP_DRAWS_GENERATE_H
#define FUZZKEEP_DRAWS_GENERATE_H

#include "draws/draw.h"

enum {
  FK_REMEMBERED_NUMBERS = 8
};

typedef struct fk_generator {
  uint64_t state;
  uint64_t scale; /* the usual size of a list or a text in this input */
  size_t draws;
  size_t depth;
  size_t numbers;
  uint64_t recent[FK_REMEMBERED_NUMBERS];
  size_t wanted[FK_MAX_DEPTH + 1]; /* at the depth of a list, the items still to come */
} fk_generator;

/* Prepares input number `index` of the sequence that `seed` stands for. */
void fk_generator_start(fk_generator *generator, uint32_t seed, uint64_t index);

/* An fk_source whose context is an fk_generator. */
void fk_generate(void *generator, fk_draw *draw, fk_bytes *text);

#endif
