/* The dictionary that a target's workers get. */
#ifndef FUZZKEEP_WORKFLOWS_SESSION_DICTIONARY_H
#define FUZZKEEP_WORKFLOWS_SESSION_DICTIONARY_H

#include "workflows/session/session.h"

/* Writes the target's dictionary for an engine, with the strings of the code under
 * test. The target's fork server should be running, to say which libraries those are. */
bool fk_write_dictionary(fk_session_target *target);
/* The file of a -dict= in ENGINE_ARGS, or else of DICTIONARY, or "". The caller frees it. */
char *fk_declared_dictionary(const fk_target *target);
/* Its path, or NULL if it would be empty. The caller frees it. */
char *fk_dictionary_path(const fk_session_target *target);

#endif
