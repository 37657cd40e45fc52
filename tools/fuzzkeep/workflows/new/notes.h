/* What the user is told of a candidate: why it does not work, and what it leaves untested. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_NOTES_H
#define FUZZKEEP_WORKFLOWS_NEW_NOTES_H

#include "workflows/new/candidates.h"

/* Why it is not ready, as the end of a sentence. */
const char *fk_fault_of(const fk_candidate *candidate);
/* Appends what keeps its draft from being ready, as tasks. */
void fk_list_todo(const fk_candidate *candidate, fk_strings *todo);
/* Gives the draft a note for each thing that it leaves out because of a failure. */
void fk_add_dropped_notes(const fk_candidate *candidate, fk_draft *draft);

/* Names the public function that leads to more other code than the chosen one's draft does, if
 * there is one. The line begins with `subject`. */
void fk_say_unreached(const fk_candidates *candidates, const fk_candidate *chosen,
                      const char *subject);
/* For the harness at `source`, which is ready and has the seeds of `sampled`. */
void fk_say_notes(const fk_candidates *candidates, const fk_candidate *candidate,
                  const fk_trial *sampled, const char *source);

#endif
