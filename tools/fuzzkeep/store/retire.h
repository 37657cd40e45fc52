/* What is left of a regression that was removed on purpose. docs/reference.md has the format. */
#ifndef FUZZKEEP_STORE_RETIRE_H
#define FUZZKEEP_STORE_RETIRE_H

#include "support/bytes.h"

/* The reason after which nothing that came from the input is kept. */
#define FK_REASON_SENSITIVE "sensitive"

typedef struct fk_retirement {
  const char *reason;
  const char *note;        /* or NULL */
  const char *replacement; /* the name of the file that takes its place, or NULL */
  bool keep_input;         /* the record gets the bytes, as "input_hex" */
} fk_retirement;

/* Writes the retired record, removes the old record, and removes `input`, in that order. Being
 * killed at any point loses nothing, and calling again finishes the job. Either file may be gone
 * already. */
bool fk_retire(const char *corpus, const char *input, const fk_retirement *retirement,
               fk_error *error);

#endif
