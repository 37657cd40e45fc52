/* An input that is being changed. */
#ifndef FUZZKEEP_HAVOC_MUTANT_H
#define FUZZKEEP_HAVOC_MUTANT_H

#include "harness/operands.h"
#include "havoc/state.h"

typedef struct fk_mutant {
  fk_havoc *havoc;
  const fk_operand_log *log; /* of the entry that it began as */
  uint8_t *data;             /* has room for havoc->max_size bytes */
  size_t size;
} fk_mutant;

/* mutate.c */

/* Puts `size` bytes in place of `removed` bytes at `at`, as far as there is room. With NULL they
 * are left for the caller to fill. Returns how many it put. */
size_t fk_replace(fk_mutant *mutant, size_t at, size_t removed, const void *bytes, size_t size);
/* Makes a few random changes. It never leaves the mutant empty. */
void fk_mutate(fk_mutant *mutant);

/* substitute.c */

/* Where one side of a comparison stands in the mutant, puts the other. False if it stands nowhere.
 */
bool fk_substitute(fk_mutant *mutant, const fk_comparison *comparison);
/* Learns from a comparison of the unchanged mutant. Returns whether it is worth trying to solve. */
bool fk_study(fk_mutant *mutant, const fk_comparison *comparison);

#endif
