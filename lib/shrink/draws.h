/* Shrinks a property's input by its draws. */
#ifndef FUZZKEEP_SHRINK_DRAWS_H
#define FUZZKEEP_SHRINK_DRAWS_H

#include "draws/draw.h"
#include "shrink/shrink.h"

/* The draws of the input that ran last, whether or not it failed. Valid until the next one runs. */
typedef const fk_trace *(*fk_shrink_tracer)(void *context);

/* As fk_shrink() for a property, whose failing input has just run: edits whole draws, and sets
 * `input` to the encoding of the best that it finds. The order is that of these encodings. The last
 * candidate accepted need not be the best. */
bool fk_shrink_draws(fk_bytes *input, fk_shrink_predicate predicate, fk_shrink_tracer tracer,
                     void *context);

#endif
