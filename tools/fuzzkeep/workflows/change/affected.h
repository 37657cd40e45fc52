/* Which targets a change can affect. It does, unless the build's dependencies prove otherwise.
 *
 * Every change affects a target that has generated sources or add_dependencies(), and every change
 * in its WORKING_DIRECTORY does. A submodule or a removed source affects all targets. So does every
 * change, if the project's CMake code can read files without depending on them, as with file(READ)
 * or execute_process(). */
#ifndef FUZZKEEP_WORKFLOWS_CHANGE_AFFECTED_H
#define FUZZKEEP_WORKFLOWS_CHANGE_AFFECTED_H

#include "workflows/change/diff.h"
#include "workflows/session/session.h"

/* Appends each of the session's targets to one of the lists, and says why it is affected.
 * It may build the targets for coverage. */
void fk_sort_targets(fk_session *session, const fk_changed_files *changed, fk_strings *affected,
                     fk_strings *unaffected);

#endif
