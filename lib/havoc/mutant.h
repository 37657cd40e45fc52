/* An input that is being changed. */
#ifndef FUZZKEEP_HAVOC_MUTANT_H
#define FUZZKEEP_HAVOC_MUTANT_H

#include "havoc/comparisons.h"
#include "havoc/state.h"

typedef struct fk_mutant {
  fk_havoc *havoc;
  const fk_comparison_log *log; /* of the entry that was picked */
  const fk_comparison *target;  /* the one that a stage is working on */
  uint8_t *base;                /* what each change starts from: at first that entry */
  size_t base_size;
  uint8_t *data; /* it and `base` are blocks of havoc->max_size bytes */
  size_t size;
  size_t room; /* the size that a change may give it */
} fk_mutant;

/* Changes a mutant that is not empty, and leaves it so. Returns false if it found nothing to do. */
typedef bool fk_change(fk_mutant *mutant);

/* custom.c */

/* Makes the mutant anew from its base. If the harness has LLVMFuzzerCustomMutator, only that makes
 * inputs, and `change` is what LLVMFuzzerMutate then does. Returns whether there is one to run. */
bool fk_apply(fk_mutant *mutant, fk_change *change);
/* The same with LLVMFuzzerCustomCrossOver, if the harness has that. */
bool fk_apply_custom_cross_over(fk_mutant *mutant);

/* mutate.c */

/* Puts `size` bytes in place of `removed` bytes at `at`, as far as there is room. With NULL they
 * are left for the caller to fill. Returns how many it put. */
size_t fk_replace(fk_mutant *mutant, size_t at, size_t removed, const void *bytes, size_t size);
/* A place in it. In a long input, the header decides the most. */
size_t fk_some_place(const fk_mutant *mutant);
/* Makes a few random changes. */
fk_change fk_mutate;

/* substitute.c */

/* Where one side of a comparison stands in the mutant, puts the other. False if it stands nowhere.
 */
bool fk_substitute(fk_mutant *mutant, const fk_comparison *comparison);
/* Learns from a comparison of the unchanged mutant. Returns whether it is worth trying to solve. */
bool fk_study(fk_mutant *mutant, const fk_comparison *comparison);

#endif
