/* A target's findings, and the files in the build tree that keep them from being lost. */
#ifndef FUZZKEEP_WORKFLOWS_TRIAGE_FINDINGS_H
#define FUZZKEEP_WORKFLOWS_TRIAGE_FINDINGS_H

#include "workflows/session/session.h"

/* The finding of a regression that still fails, and is the same bug as `failure`; or NULL. */
fk_finding *fk_known_finding(fk_session_target *target, const fk_failure *failure);

/* Whether a finding that is not reproducible is the same bug as `failure`. */
bool fk_was_not_reproducible(const fk_session_target *target, const fk_failure *failure);
/* For the sweep of a target under injection: whether the failure is neither, nor accepted. */
fk_sweep_judge fk_is_new_failure;
/* Whether the verdict is FAIL already. Otherwise there may be findings, and a PASS needs all its
 * evidence. */
bool fk_has_failed(const fk_session_target *target);
/* Whether it is not, or the session keeps going. */
bool fk_may_go_on(const fk_session_target *target);
bool fk_has_found_a_hang(const fk_session_target *target);

/* Adds a finding. Its output is kept as a log in the build tree. */
fk_finding *fk_add_finding(fk_session_target *target, fk_finding_state state,
                           const fk_failure *failure, const fk_bytes *input,
                           const fk_capture *output);
/* Adds a regression that did not fail to the target's `others`. */
const fk_finding *fk_note_regression(fk_session_target *target, fk_finding_state state,
                                     const char *test);
/* Sets its CTest case, and the commands for that. */
void fk_finding_set_test(const fk_session_target *target, fk_finding *finding, const char *test);
/* Prints a finding that is now complete, and makes the target FAIL unless that waits for the base.
 */
void fk_announce_finding(fk_session_target *target, const fk_finding *finding);
/* `start` comes first in the reason. */
void fk_fail_for_finding(fk_target_result *target, const fk_finding *finding, const char *start);

/* Keeps an input in the build tree under its hash. Returns its path, or NULL on a full disk. */
char *fk_keep_input(fk_session_target *target, const fk_failure *failure, const fk_bytes *input);

/* A new path for a failing input that awaits triage. What a killed run leaves there, the next
 * finds. */
char *fk_pending_path(fk_session_target *target);
/* The input is in memory too, so an error is not reported. */
void fk_write_pending(fk_session_target *target, const char *path, const fk_bytes *input);
/* Where its record is, which says at least how to run it. The caller frees that. */
char *fk_pending_record_path(const char *path);
/* NULL if it has none. */
json_t *fk_pending_record(const char *path);
void fk_remove_pending(const char *path);
/* Appends the inputs that runs which are no longer alive have left waiting. */
void fk_pending_inputs(const fk_session_target *target, fk_strings *paths);

#endif
