/* Which targets a change can affect. It does, unless the build's dependencies prove otherwise. */
#ifndef FUZZKEEP_WORKFLOWS_CHANGE_AFFECTED_H
#define FUZZKEEP_WORKFLOWS_CHANGE_AFFECTED_H

#include "workflows/change/diff.h"
#include "workflows/session/session.h"

/* Appends each of the session's targets to one of the lists, and says why it is affected.
 * It may build the targets for coverage. */
void fk_sort_targets(fk_session *session, const fk_changed_files *changed, fk_strings *affected,
                     fk_strings *unaffected);

#endif
