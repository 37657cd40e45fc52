/* Makes a failing input smaller. Knows only a predicate, which also holds the budget.
 *
 * Inputs are ordered shorter first, then bytewise smaller. Every accepted candidate is earlier in
 * that order than the best so far, so shrinking always ends. */
#ifndef FUZZKEEP_SHRINK_SHRINK_H
#define FUZZKEEP_SHRINK_SHRINK_H

#include "support/bytes.h"

typedef enum fk_shrink_answer {
  FK_SHRINK_REJECT, /* it passes, or fails in another way */
  FK_SHRINK_ACCEPT, /* it fails in the same way */
  FK_SHRINK_STOP    /* the budget is spent; the candidate was not tried */
} fk_shrink_answer;

typedef fk_shrink_answer (*fk_shrink_predicate)(void *context, const fk_bytes *candidate);

/* Replaces `input`, which fails, with the best input found. Returns false if the predicate said to
 * stop; otherwise no single byte of the result can be removed. */
bool fk_shrink(fk_bytes *input, fk_shrink_predicate predicate, void *context);

#endif
