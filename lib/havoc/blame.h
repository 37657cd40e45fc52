/* A known failure costs as much as a thousand executions. While such failures take more than their
 * share of the time, most mutants that resemble those which failed are left out. No kind of mutant
 * is ruled out, since it may also lead to another bug.
 *
 * A mutant's traits are the place at which it starts to differ from its base, and the pairs of
 * bytes in what differs. */
#ifndef FUZZKEEP_HAVOC_BLAME_H
#define FUZZKEEP_HAVOC_BLAME_H

#include "havoc/mutant.h"

/* Whether the mutant is to be the next execution. */
bool fk_blame_admits(const fk_mutant *mutant);
/* One of these follows each execution. */
void fk_blame_passed(fk_havoc *havoc, uint64_t cost_ns);
void fk_blame_failed(fk_havoc *havoc, uint64_t cost_ns);

#endif
