/* Builds the harness that an engine runs. */
#ifndef FUZZKEEP_WORKFLOWS_SESSION_ENGINE_BUILD_H
#define FUZZKEEP_WORKFLOWS_SESSION_ENGINE_BUILD_H

#include "workflows/session/session.h"

/* Brings it up to date as target->searched[engine], for a target that is ready. `show` prints the
 * output of a build that fails. */
bool fk_build_for_engine(fk_session_target *target, fk_engine_id engine, bool show,
                         fk_error *error);

/* For an engine with a flavor: whether its tree has been made. */
bool fk_has_tree(const fk_session_target *target, fk_engine_id engine);

#endif
