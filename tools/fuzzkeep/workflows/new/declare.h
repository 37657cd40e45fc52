/* Adds a target's lines to the user's CMakeLists.txt, unless they break the normal build. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_DECLARE_H
#define FUZZKEEP_WORKFLOWS_NEW_DECLARE_H

#include "workflows/session/session.h"

/* Appends the lines, and builds the harness. It may mend them. On false the file is as it was. */
bool fk_declare_target(fk_session *session, const char *path, const char *name, fk_bytes *lines,
                       fk_error *error);

#endif
