/* Whether the corpora are whole, and fit to commit. It runs no input. */
#ifndef FUZZKEEP_WORKFLOWS_CHECK_CHECK_H
#define FUZZKEEP_WORKFLOWS_CHECK_CHECK_H

#include "workflows/session/session.h"

/* Needs a session that has just begun. Adds a step for each rule, with a line of evidence for each
 * file that breaks it. Deletions are sought since the revision `base`, or for NULL since HEAD. */
void fk_check(fk_session *session, const char *base);

#endif
