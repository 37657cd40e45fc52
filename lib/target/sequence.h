/* A sequence is several inputs in one file, which a harness runs in order in one process. This is a
 * stored format: see docs/reference.md. ISO C. */
#ifndef FUZZKEEP_TARGET_SEQUENCE_H
#define FUZZKEEP_TARGET_SEQUENCE_H

#include "support/bytes.h"

enum {
  FK_MAX_SEQUENCE_CALLS = 100 * 1000 * 1000
};

/* One input of a sequence. All zero is the place before the first. */
typedef struct fk_item {
  fk_bytes input; /* points into the file, and has no NUL after it */
  uint64_t times;
  size_t next; /* where the item after it starts */
} fk_item;

/* Whether a file starts as a sequence of any version does. */
bool fk_is_sequence(const fk_bytes *file);
/* Moves to the next item, unless there is none or it is damaged. Any other file has one: itself. */
bool fk_sequence_next(const fk_bytes *file, fk_item *item);
/* Counts the calls of the harness that a file stands for. Fails if it is a damaged sequence. */
bool fk_sequence_count(const fk_bytes *file, uint64_t *calls, fk_error *error);
fk_item fk_sequence_last(const fk_bytes *file);
/* Appends an item to a sequence, or begins one in an empty `file`. Returns false, and adds nothing,
 * if the file would be larger than FK_MAX_INPUT_SIZE. */
bool fk_sequence_add(fk_bytes *file, const fk_bytes *input, uint64_t times);
/* Appends a file as text for people: the first `limit` bytes of an input, and its size. */
void fk_describe_input(fk_bytes *out, const fk_bytes *file, size_t limit);

#endif
