/* Holds the files of lib/havoc/state.h for one build, between the turns of its workers. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_MEMORY_H
#define FUZZKEEP_WORKFLOWS_FUZZ_MEMORY_H

#include "engines/worker.h"
#include "run/memory_file.h"

typedef struct fk_lent_state {
  fk_memory_file file;
  const fk_worker *user; /* or NULL */
  bool current;          /* the user has the present corpus */
} fk_lent_state;

/* All zero is empty. */
typedef struct fk_havoc_memory {
  fk_memory_file corpus; /* is open if there is a state */
  fk_lent_state *states;
  size_t state_count;
} fk_havoc_memory;

/* Gives the plan the corpus, and a state that no other worker has. */
void fk_memory_lend(fk_havoc_memory *memory, const fk_worker *worker, fk_plan *plan);

/* A worker that has not ended well may have damaged both, so later workers start anew. */
void fk_memory_take_back(fk_havoc_memory *memory, const fk_worker *worker, bool ended_well);

void fk_memory_free(fk_havoc_memory *memory);

#endif
