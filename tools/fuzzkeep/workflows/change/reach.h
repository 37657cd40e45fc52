/* Follows which of a target's inputs reach the changed lines.
 *
 * That takes a coverage build, and time beyond the budget. An input that fails counts only for the
 * lines on its stack. */
#ifndef FUZZKEEP_WORKFLOWS_CHANGE_REACH_H
#define FUZZKEEP_WORKFLOWS_CHANGE_REACH_H

#include "workflows/coverage/profile.h"

/* Must not move once it is open. */
typedef struct fk_change_reach {
  fk_coverage_runner coverage;
  fk_session_target measured; /* a view of the target with a result of its own, so that measuring
                                 decides no verdict */
  fk_target_result result;
  fk_edges wanted;     /* those that hold changed lines */
  json_t *seen;        /* the set of the inputs that have run */
  fk_strings reaching; /* those of them that have a wanted edge */
} fk_change_reach;

/* `lines` has the set of changed lines for each real path. Gives the target its focus. Close it
 * even after an error. */
void fk_change_reach_open(fk_change_reach *reach, fk_session_target *target, const json_t *lines);
/* Runs the inputs that have not run yet, and adds all to the profile. */
bool fk_change_reach_finish(fk_change_reach *reach, fk_profile *profile, fk_error *error);
void fk_change_reach_close(fk_change_reach *reach);

#endif
