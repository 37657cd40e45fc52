/* Puts today's harness into an earlier commit. */
#ifndef FUZZKEEP_WORKFLOWS_GATE_TRANSPLANT_H
#define FUZZKEEP_WORKFLOWS_GATE_TRANSPLANT_H

#include "workflows/gate/copy.h"

/* Checks the commit out, and makes it declare `target`, of the working tree `today`, with today's
 * FuzzKeep. The commit keeps its own code and build files. It gets the harness, the folder of that
 * if it has none, and those of today's files that are no C or C++ and that it lacks: it may be
 * older than its CMakeLists.txt. cmake/scripts/OldCommit.cmake does the rest. */
bool fk_check_out_with_harness(const fk_clean_copy *copy, const char *today,
                               const fk_session_target *target, fk_error *error);

#endif
