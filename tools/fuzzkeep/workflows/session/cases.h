/* Finds the case that a user means: by its name, by the path of its file, or by the start of a
 * regression's hash, with or without "<target>/" and "crash-" before it. */
#ifndef FUZZKEEP_WORKFLOWS_SESSION_CASES_H
#define FUZZKEEP_WORKFLOWS_SESSION_CASES_H

#include "workflows/session/session.h"

/* Appends the name of each case with a file, in the session's targets, that `word` may mean. */
void fk_match_cases(const fk_session *session, const char *word, fk_strings *tests);

/* The name of the one case that it means, which the caller frees. A name that starts with
 * "<target>/@" is taken as it is. Otherwise complains, and returns NULL. */
char *fk_find_case(fk_session *session, const char *word);
fk_session_target *fk_target_of_case(const fk_session *session, const char *test);

/* As fk_find_case(), for a session that has just begun. Selects the target of that case. */
char *fk_select_case(fk_session *session, const char *word);

/* Reads the input of a case with a file, or of @empty. Sets `path`, which the caller frees, to that
 * file or to NULL. Complains of any other case. */
bool fk_read_case(fk_session *session, const char *test, char **path, fk_bytes *input);

#endif
