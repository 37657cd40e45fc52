/* Names the user's functions in raw stacks, through one llvm-symbolizer that stays running.
 *
 * A sanitizer takes a fifth of a second to symbolize a report. This takes that long once, and asks
 * about no address twice. */
#ifndef FUZZKEEP_ENGINES_SYMBOLIZER_H
#define FUZZKEEP_ENGINES_SYMBOLIZER_H

#include "run/failure.h"
#include "run/process.h"
#include "store/json.h"

/* All zero, with `path` set, is ready. */
typedef struct fk_symbolizer {
  const char *path;
  fk_process process;
  int requests;
  json_t *answers; /* by raw frame */
  bool broken;     /* it failed to answer, so stacks may lack frames */
  bool warming_up;
} fk_symbolizer;

/* Has it start and load `module` in the background, ahead of the first failure. */
void fk_symbolizer_warm_up(fk_symbolizer *symbolizer, const char *module);

/* Appends the frames of the user's code in `raw` to `stack`. */
void fk_symbolize(fk_symbolizer *symbolizer, const fk_strings *raw, fk_stack *stack);
void fk_symbolizer_free(fk_symbolizer *symbolizer);

#endif
