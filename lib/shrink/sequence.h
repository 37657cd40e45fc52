/* Makes a failing sequence (target/sequence.h) simpler. The results are sequences too. */
#ifndef FUZZKEEP_SHRINK_SEQUENCE_H
#define FUZZKEEP_SHRINK_SEQUENCE_H

#include "shrink/shrink.h"

/* As fk_shrink(), but removes inputs and lowers how often each runs. */
bool fk_shrink_calls(fk_bytes *sequence, fk_shrink_predicate predicate, void *context);
/* The same, after it has shrunk each input. */
bool fk_shrink_items(fk_bytes *sequence, fk_shrink_predicate predicate, void *context);

#endif
