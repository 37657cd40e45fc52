/* Whether the program that is fuzzed is the program that the user builds. */
#ifndef FUZZKEEP_WORKFLOWS_SESSION_DIFFERENCES_H
#define FUZZKEEP_WORKFLOWS_SESSION_DIFFERENCES_H

#include "workflows/session/session.h"

/* Compares what CMake generated for the normal tree and for that of the harness `built`: sources,
 * flags and generated code. Warns of each difference that FuzzKeep did not ask for, of each check
 * that is off, and of each library that is not instrumented. */
void fk_warn_about_differences(fk_session_target *target, const fk_target *built);

#endif
