/* Keeps the cheapest input for each feature. */
#ifndef FUZZKEEP_HAVOC_CORPUS_H
#define FUZZKEEP_HAVOC_CORPUS_H

#include "havoc/state.h"

/* What was new about an execution. */
typedef struct fk_news {
  bool edge;      /* or an extra counter */
  bool feature;   /* of any domain but the tables, or a range of times for one */
  bool edge_set;  /* no input has taken just these edges, and allocated about as much */
  bool kept;      /* the input has become */
  uint32_t entry; /* this one, */
  uint32_t edges; /* and is the first with so many edges */
} fk_news;

/* Keeps the input if it has a new feature or value of a table, or is clearly the cheapest way to
 * one. One that is longer than usual needs a new edge. A new range of times does not count if it
 * costs far more than the feature did.
 *
 * When memory runs out, the entries go that are not the cheapest for any feature. If that is not
 * enough, the largest go too, and page->counts.dropped counts them. Entries then get other numbers,
 * and turn->entry follows. */
fk_news fk_corpus_offer(fk_havoc *havoc, const fk_observed *seen, const uint8_t *data, size_t size,
                        uint64_t cost_ns);

/* The same for an input that must not be kept. No feature of it is new. */
fk_news fk_corpus_refuse(fk_havoc *havoc, const fk_observed *seen);

/* Puts the bytes of an entry, or of another if it has been evicted, into a block of max_size. */
fk_entry fk_corpus_copy(fk_havoc *havoc, uint32_t entry, uint8_t *data);

/* Any entry, but most often one that a feature needs. Another worker may be moving its bytes. */
fk_entry fk_some_entry(const fk_havoc *havoc);

/* What is known of an entry's fields. Those of old entries may have been forgotten. */
void fk_corpus_layout(const fk_havoc *havoc, const fk_entry *entry, const uint8_t *data,
                      fk_layout *layout);
void fk_corpus_set_layout(fk_havoc *havoc, uint32_t entry, const fk_layout *layout);

typedef struct fk_corpus_size {
  uint32_t edges;
  uint32_t entries;
} fk_corpus_size;

/* Both at one moment, since an entry without an edge means that nothing is instrumented. */
fk_corpus_size fk_measure_corpus(const fk_havoc *havoc);

#endif
