/* What fuzzkeep/inject.h reads and writes. Every build has it, and only inject/inject.c sets it. */
#ifndef FUZZKEEP_HARNESS_INJECTED_H
#define FUZZKEEP_HARNESS_INJECTED_H

#include <stdbool.h>

typedef struct fk_injected_state {
  unsigned pauses;
  unsigned failures;
  bool disturbed; /* a call has failed, or was short or interrupted */
} fk_injected_state;

extern fk_injected_state fk_injected; /* of this input */

#endif
