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
  size_t base_spot; /* as in fk_entry */
  uint8_t *data;    /* it and `base` are blocks of havoc->max_size bytes */
  size_t size;
  size_t spot;
  size_t room;    /* the size that a change may give it */
  size_t growing; /* as in fk_edit */
  fk_layout base_layout;
  fk_layout layout;
} fk_mutant;

/* Changes a mutant that is not empty, and leaves it so. Returns false if it found nothing to do. */
typedef bool fk_change(fk_mutant *mutant);

/* Make the mutant the same as its base, and the base the same as the mutant. */
void fk_restore(fk_mutant *mutant);
void fk_rebase(fk_mutant *mutant);

/* Puts `size` bytes in place of `removed` bytes at `at`, as far as there is room, and keeps the
 * fields true. With NULL the bytes are left for the caller to fill. Returns how many it put. */
size_t fk_replace(fk_mutant *mutant, size_t at, size_t removed, const void *bytes, size_t size);
/* Makes room in the lengths that have outgrown their digits, which moves what follows them. */
void fk_add_digits(fk_mutant *mutant);
/* Adds or removes bytes at the end of a field's span. With a width of 0 that is the whole input. */
void fk_resize_span(fk_mutant *mutant, fk_number_field field, size_t wanted);

/* A place to change. The header decides the most, and so do the bytes around the base's spot. */
size_t fk_some_place(fk_mutant *mutant);
/* Returns one of the places of `bytes`, often one near that spot, or SIZE_MAX. */
size_t fk_find(const fk_mutant *mutant, const void *bytes, size_t size);

/* custom.c */

/* Whether havoc may make inputs by itself, which it may not if the harness has a mutator. */
bool fk_may_edit(void);

/* Makes the mutant anew from its base. If the harness has LLVMFuzzerCustomMutator, only that makes
 * inputs, and `change` is what LLVMFuzzerMutate then does. Returns whether there is one to run. */
bool fk_apply(fk_mutant *mutant, fk_change *change);
/* The same with LLVMFuzzerCustomCrossOver, if the harness has that. */
bool fk_apply_custom_cross_over(fk_mutant *mutant);

/* mutate.c */

/* Call for each entry that is picked, before the next. */
void fk_weigh_mutators(const fk_mutant *mutant);
/* Makes a few random changes. */
fk_change fk_mutate;

/* pieces.c */

bool fk_is_text(const uint8_t *data, size_t size);
/* Removes a piece, or puts in one of another entry. */
void fk_move_text(fk_mutant *mutant);
void fk_replace_token(fk_mutant *mutant, const uint8_t *bytes, size_t size);

/* substitute.c */

/* Where one side of a comparison stands in the mutant, puts the other. False if it stands nowhere.
 */
bool fk_substitute(fk_mutant *mutant, const fk_comparison *comparison);
/* Learns from a comparison of the unchanged mutant. Returns whether it is worth trying to solve. */
bool fk_study(fk_mutant *mutant, const fk_comparison *comparison);

#endif
