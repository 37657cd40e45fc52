/* Sets of edges, and the choice of few, small inputs that reach them all. */
#ifndef FUZZKEEP_CORE_COVER_H
#define FUZZKEEP_CORE_COVER_H

#include "support/bytes.h"

/* Sorted and without repeats. All zero is empty. */
typedef struct fk_edges {
  uint64_t *items;
  size_t count;
} fk_edges;

/* Adds `count` edges, which may be in any order. */
void fk_edges_add(fk_edges *edges, const uint64_t *more, size_t count);
void fk_edges_subtract(fk_edges *edges, const fk_edges *known);
/* How many of `edges` are not in `known`. */
size_t fk_edges_beyond(const fk_edges *edges, const fk_edges *known);
void fk_edges_free(fk_edges *edges);
#define FK_EDGES(name) __attribute__((cleanup(fk_edges_free))) fk_edges name = {0}

/* An input and what it reaches. */
typedef struct fk_sample {
  char *path;
  size_t size;
  fk_edges edges;
  bool usable; /* it passes, so its edges count */
  bool chosen;
} fk_sample;

/* All zero is empty. */
typedef struct fk_samples {
  fk_sample *items;
  size_t count;
} fk_samples;

/* The pointer holds until the next one is added. */
fk_sample *fk_samples_add(fk_samples *samples, const char *path);
void fk_samples_free(fk_samples *samples);
#define FK_SAMPLES(name) __attribute__((cleanup(fk_samples_free))) fk_samples name = {0}

/* Sorts the samples by size, and sets `chosen` so that the chosen ones reach every edge that a
 * usable one does, and none of them could be left out. Returns the number of those edges. */
size_t fk_choose_cover(fk_samples *samples);

#endif
