/* Chooses among mutators, and among numbers of changes, by what each has lately found. */
#ifndef FUZZKEEP_HAVOC_WEIGHTS_H
#define FUZZKEEP_HAVOC_WEIGHTS_H

#include "havoc/state.h"

enum {
  FK_LOTS = 256
};

/* Choices of one kind. They have the yields from `first` on, below FK_MOST_CHOICES. */
typedef struct fk_lottery {
  size_t first;
  size_t count;
  uint8_t lots[FK_LOTS];
} fk_lottery;

/* `weights` are the odds of the choices before anything is known. At least one is not 0. */
void fk_weigh(const fk_havoc *havoc, fk_lottery *lottery, const uint8_t *weights);

/* Returns the number of a choice. */
size_t fk_draw_lot(const fk_havoc *havoc, const fk_lottery *lottery);

/* Forgets what has been drawn, or tells how the mutant did for which it was. */
void fk_lots_begin(void);
void fk_lots_reward(fk_havoc *havoc, bool found);

#endif
