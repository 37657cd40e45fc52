/* Finds out whether two processes of a harness would write the same file. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_COLLISION_H
#define FUZZKEEP_WORKFLOWS_FUZZ_COLLISION_H

#include "workflows/session/session.h"

/* Runs `inputs` in two processes, one after the other. Returns the path of a file that both of them
 * created or replaced, or NULL. The caller frees it. */
char *fk_fixed_file(fk_session_target *target, const fk_bytes *inputs);

#endif
