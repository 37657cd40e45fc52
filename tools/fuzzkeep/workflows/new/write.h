/* Puts a new harness into the project. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_WRITE_H
#define FUZZKEEP_WORKFLOWS_NEW_WRITE_H

#include "workflows/new/candidates.h"

/* Writes fuzz/<name>_fuzz.c and prints its CMake lines. With `declare` it appends them to the root
 * CMakeLists.txt, unless the harness would break the build. On false the session has its verdict.
 */
bool fk_write_harness(fk_session *session, const fk_candidate *candidate, bool declare);

#endif
