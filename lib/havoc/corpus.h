/* Keeps the cheapest input for each feature. */
#ifndef FUZZKEEP_HAVOC_CORPUS_H
#define FUZZKEEP_HAVOC_CORPUS_H

#include "havoc/state.h"

/* What was new about an execution. */
typedef struct fk_news {
  bool edge;     /* or an extra counter */
  bool feature;  /* of any domain, or a range of times for one */
  bool edge_set; /* no input has taken just these edges, and allocated about as much */
} fk_news;

/* Keeps the input if it has a new feature, or is clearly the cheapest way to one. One that is
 * longer than usual needs a new edge.
 *
 * When memory runs out, the entries go that are not the cheapest for any feature. If that is not
 * enough, the largest go too, and page->counts.dropped counts them. Entries then get other numbers,
 * and turn->entry follows. */
fk_news fk_corpus_offer(fk_havoc *havoc, const fk_observed *seen, const uint8_t *data, size_t size,
                        uint64_t cost_ns);

/* The same for an input that must not be kept. No feature of it is new. */
fk_news fk_corpus_refuse(fk_havoc *havoc, const fk_observed *seen);

#endif
