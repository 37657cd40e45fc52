/* Whether the program that is fuzzed is the program that the user builds.
 *
 * The comparison covers sources; definitions, include folders, language standards, -m and -f flags;
 * and generated files, apart from comments and the tree's own path. It misses the flags of a CMake
 * target that has an alias of the same name. If the project makes its own compile_commands.json,
 * that stays as it is, and the targets that it lacks get a warning. */
#ifndef FUZZKEEP_WORKFLOWS_SESSION_DIFFERENCES_H
#define FUZZKEEP_WORKFLOWS_SESSION_DIFFERENCES_H

#include "workflows/session/session.h"

/* Compares what CMake generated for the normal tree and for that of the harness `built`: sources,
 * flags and generated code. Warns of each difference that FuzzKeep did not ask for, of each check
 * that is off, and of each library that is not instrumented. */
void fk_warn_about_differences(fk_session_target *target, const fk_target *built);

#endif
