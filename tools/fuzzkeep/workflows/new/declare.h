/* Adds a target's lines to the user's CMakeLists.txt, unless they break the normal build. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_DECLARE_H
#define FUZZKEEP_WORKFLOWS_NEW_DECLARE_H

#include "workflows/new/lines.h"

#define FK_REFUSAL                                                                                 \
  "with those lines your own build does not make the harness; correct them, or put them where "    \
  "CMake reads them"

/* Appends the lines, and builds the harness. It sets what more they turn out to need. On false it
 * has taken them back, or the error says so. */
bool fk_declare_target(fk_session *session, const char *path, fk_lines *lines, fk_error *error);

#endif
