/* Names the user's functions in raw stacks, through one llvm-symbolizer that stays running.
 *
 * A sanitizer takes a fifth of a second to symbolize a report. This takes that long once, and asks
 * about no address twice. */
#ifndef FUZZKEEP_ENGINES_SYMBOLIZER_H
#define FUZZKEEP_ENGINES_SYMBOLIZER_H

#include "run/runner.h"
#include "store/json.h"

/* All zero, with `path` set, is ready. */
typedef struct fk_symbolizer {
  const char *path;
  fk_process process;
  int requests;
  json_t *answers; /* by raw frame */
  json_t *flows;   /* likewise, its fk_flow */
  bool broken;     /* it failed to answer, so stacks may lack frames */
  bool warming_up;
} fk_symbolizer;

/* Has it start and load `module` in the background, ahead of the first failure. */
void fk_symbolizer_warm_up(fk_symbolizer *symbolizer, const char *module);

/* As fk_runner_init(), for a runner whose failures have their stacks from the symbolizer. */
void fk_runner_init_symbolized(fk_runner *runner, const fk_target *target,
                               fk_symbolizer *symbolizer);
/* Adds what one raw frame stands for: its function, after those that are inlined there. */
void fk_symbolize_frame(fk_symbolizer *symbolizer, const char *frame, fk_stack *stack);
/* The path of another tool of the symbolizer's LLVM. The caller frees it. */
char *fk_llvm_tool(const fk_symbolizer *symbolizer, const char *name);
void fk_symbolizer_free(fk_symbolizer *symbolizer);

#endif
