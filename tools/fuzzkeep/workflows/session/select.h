/* Chooses the targets that a session works on. Each function returns whether to go on. */
#ifndef FUZZKEEP_WORKFLOWS_SESSION_SELECT_H
#define FUZZKEEP_WORKFLOWS_SESSION_SELECT_H

#include "workflows/session/build.h"

/* Lets CMake regenerate, and adds each target that matches; all, if no pattern. */
bool fk_session_select(fk_session *session, const fk_strings *patterns);
/* The same for all, but a project may have no target: removing the last one must not put its
 * regressions out of sight. Fails if any target's manifest cannot be read. */
bool fk_select_every_target(fk_session *session);

/* Replaces the session's targets. */
void fk_session_set_targets(fk_session *session, const fk_strings *names);

/* Call before the targets are set. One that is assigned any sanitizers has only those. */
void fk_assign_sanitizer(fk_session *session, const char *name, fk_sanitizer sanitizer);
/* A bit for each fk_sanitizer that is assigned, or else that --sanitizers or the target names. */
unsigned fk_listed_sanitizers(const fk_session_target *target);

/* Fills in a target. One that is its own `first` takes its first listed sanitizer in place of
 * `sanitizer`. On false it has its verdict. */
bool fk_open_target(fk_session_target *target, fk_session *session, fk_target_result *result,
                    fk_session_target *first, fk_sanitizer sanitizer);

#endif
