/* Finds out whether two processes of a harness would write the same file. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_COLLISION_H
#define FUZZKEEP_WORKFLOWS_FUZZ_COLLISION_H

#include "workflows/session/session.h"
#include "workflows/triage/triage.h"

/* Whether `inputs` create, replace or remove any file. */
bool fk_creates_files(fk_session_target *target, const fk_bytes *inputs);

/* Runs `inputs` in two processes, one after the other. Returns the path of a file that both of them
 * created or replaced, or NULL. The caller frees it. */
char *fk_fixed_file(fk_session_target *target, const fk_bytes *inputs);

/* A list of failures that wait until no other worker can be in their way. NULL is empty. */
typedef struct fk_postponed fk_postponed;

void fk_postpone(fk_postponed **list, fk_session_target *target, const fk_failing_input *failing);

/* Takes them up and empties the list. Returns whether any was a failure of the target. */
bool fk_try_postponed(fk_postponed **list, fk_session_target *target);

#endif
