/* Gives the user a candidate's harness and its target. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_WRITE_H
#define FUZZKEEP_WORKFLOWS_NEW_WRITE_H

#include "workflows/new/candidates.h"

/* Writes the harness, unless that is there, and shows the lines of its target. With `declare`, adds
 * them to the root CMakeLists.txt if it is ready. A harness that is there and that the user's own
 * build refuses is then no longer ready. On false the session has its verdict. */
bool fk_offer(const fk_candidates *candidates, fk_candidate *candidate, bool declare);

#endif
