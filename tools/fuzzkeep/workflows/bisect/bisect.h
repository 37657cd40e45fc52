/* Finds the commit that brought a failure. Each commit is built from nothing, with today's harness,
 * in a copy below the run's folder. */
#ifndef FUZZKEEP_WORKFLOWS_BISECT_BISECT_H
#define FUZZKEEP_WORKFLOWS_BISECT_BISECT_H

#include "workflows/session/session.h"

/* Needs a session that has just begun. `good` is a revision, or NULL. The verdict is PASS if one
 * commit is named, and INCONCLUSIVE if there is only a range or a bound. */
void fk_bisect(fk_session *session, const char *word, const char *good);

#endif
