/* Which inputs havoc keeps, and which it mutates next. */
#ifndef FUZZKEEP_HAVOC_CORPUS_H
#define FUZZKEEP_HAVOC_CORPUS_H

#include "havoc/state.h"

/* What the last input did. */
typedef struct fk_news {
  bool edge;
  bool feature;
  bool edge_set; /* no input has taken just these edges, and allocated about as much */
} fk_news;

/* Reads and clears the coverage counters. Keeps the input if it has a new feature, or is clearly
 * the cheapest way to an edge. */
fk_news fk_corpus_offer(fk_havoc *havoc, const uint8_t *data, size_t size, uint64_t cost_ns);

/* The same for an input that must not be kept. No feature of it is new. */
fk_news fk_corpus_refuse(fk_havoc *havoc);
/* Only clears them. */
void fk_corpus_discard(void);

/* Prefers entries that are new, that take rare edges, and that have had little time. */
uint32_t fk_corpus_pick(fk_havoc *havoc);

#endif
