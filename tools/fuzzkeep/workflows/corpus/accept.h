/* Lets a user live with a failure that is not fixed yet, on the record. */
#ifndef FUZZKEEP_WORKFLOWS_CORPUS_ACCEPT_H
#define FUZZKEEP_WORKFLOWS_CORPUS_ACCEPT_H

#include "workflows/session/session.h"

/* A whole verb: accepts how each of the cases fails now, or takes that back if `reason` is NULL. If
 * it refuses one, it changes none. Returns the exit code. */
int fk_accept(const fk_settings *settings, const fk_strings *cases, const char *reason);

#endif
