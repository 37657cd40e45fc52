/* Builds what a session's targets need. */
#ifndef FUZZKEEP_WORKFLOWS_SESSION_BUILD_H
#define FUZZKEEP_WORKFLOWS_SESSION_BUILD_H

#include "workflows/session/session.h"

/* The instrumented build with ASan and UBSan; see cmake/flavors. */
#define FK_ADDRESS_FLAVOR "libfuzzer"

/* Runs a build command under the build's deadline. On failure it prints the end of the output. */
bool fk_session_run_build(fk_session *session, fk_command *command, fk_error *error);
/* The same for cmake/scripts/<script>.cmake, with names and values of variables up to a NULL. The
 * progress that is shown is that in the file `log`, unless that is NULL. */
bool fk_session_run_script(fk_session *session, const char *script, const char *log,
                           fk_error *error, ...) __attribute__((sentinel));

/* Runs cmake/scripts/InstrumentedBuild.cmake for `names`, joined by commas, and loads its
 * `manifest` into the zeroed `tree`. A build that failed is no error here: see tree->build and
 * tree->problem. */
bool fk_session_instrument(fk_session *session, const char *flavors, const char *names,
                           const char *manifest, fk_instrumented *tree, fk_error *error);
/* Whether the tree was built. If not, the error says why, and `show` prints the build's output. */
bool fk_was_built(const fk_instrumented *tree, bool show, fk_error *error);
/* Brings the normal and the instrumented harness of each target up to date. One that cannot be
 * built is BLOCKED and not `ready`. */
void fk_session_build(fk_session *session);
void fk_build_target(fk_session_target *target);
/* The same unless that has been tried. Returns whether it is ready. */
bool fk_prepare_target(fk_session_target *target, fk_error *why);

/* A build during the run replaces the harness, so this sets its `image` to a link that stays. */
void fk_pin_harness(const fk_session *session, fk_target *built);

/* Brings the normal harnesses of the named targets up to date. Does nothing in a cross build. */
bool fk_build_normal(fk_session *session, const fk_strings *names, fk_error *error);

#endif
