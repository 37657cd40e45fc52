/* `fuzzkeep run --base`: fuzzes what a change can affect. */
#ifndef FUZZKEEP_WORKFLOWS_CHANGE_CHANGE_H
#define FUZZKEEP_WORKFLOWS_CHANGE_CHANGE_H

#include "workflows/session/session.h"

/* Keeps those of the matching targets that the change since `revision` can affect, gives them their
 * verdicts, and adds the step "change". */
void fk_fuzz_change(fk_session *session, const fk_strings *patterns, const char *revision);

#endif
