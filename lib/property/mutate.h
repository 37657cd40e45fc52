/* Mutates an input by its draws. A change of bytes alone seldom leaves the later draws as they
 * were: a text that grows needs another size, and an item needs its flag. */
#ifndef FUZZKEEP_PROPERTY_MUTATE_H
#define FUZZKEEP_PROPERTY_MUTATE_H

#include "draws/draw.h"

/* Sets `out` to the encoding of the trace after one change, in which a text may gain `growth`
 * bytes. Returns false if it made none. */
bool fk_mutate_draws(const fk_trace *trace, size_t growth, uint64_t *random, fk_bytes *out);

#endif
