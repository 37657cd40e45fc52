/* The last steps of triage: from a confirmed input to a regression in the corpus. */
#ifndef FUZZKEEP_WORKFLOWS_TRIAGE_SAVE_H
#define FUZZKEEP_WORKFLOWS_TRIAGE_SAVE_H

#include "workflows/triage/findings.h"

/* Whether the CTest case of this input, if it were a regression, would fail. */
fk_input_status fk_run_as_case(fk_session_target *target, const fk_bytes *input, unsigned repeats,
                               unsigned inject, fk_error *error);

/* Saves the finding's input in the corpus, with its record, and sets its state and file. */
void fk_save_finding(fk_session_target *target, const char *origin, fk_finding *finding);

#endif
