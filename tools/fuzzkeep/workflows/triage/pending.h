/* Takes up inputs that failed in an earlier run, or on another machine. */
#ifndef FUZZKEEP_WORKFLOWS_TRIAGE_PENDING_H
#define FUZZKEEP_WORKFLOWS_TRIAGE_PENDING_H

#include "workflows/session/session.h"

/* Runs such an input as its `record` says, and gives it to triage if it fails. If it passes, or has
 * no record, it is tried under each of the run's sanitizers, and with calls made to fail. */
fk_input_status fk_confirm_input(fk_session_target *target, const fk_bytes *input,
                                 const json_t *record);
/* For one that has passed: keeps it in the build tree, and warns that `source` left it. */
void fk_keep_passing_input(fk_session_target *target, const fk_bytes *input, const char *source);

/* Does both for what runs that are no longer alive have left waiting. Returns whether the work may
 * go on. */
bool fk_check_pending(fk_session_target *target);

#endif
