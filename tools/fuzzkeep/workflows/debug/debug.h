/* `fuzzkeep debug`: one case in gdb or lldb. */
#ifndef FUZZKEEP_WORKFLOWS_DEBUG_DEBUG_H
#define FUZZKEEP_WORKFLOWS_DEBUG_DEBUG_H

#include "workflows/session/session.h"

/* How to start the debugger. All zero is empty. */
typedef struct fk_debugging {
  fk_strings arguments;
  fk_strings environment;
  char *directory;
} fk_debugging;

/* For a session with the one target of `test`. `debugger` is NULL for gdb, or else lldb. On false
 * the session has its verdict. */
bool fk_plan_debugging(fk_session *session, const char *test, const char *debugger,
                       fk_debugging *plan);
/* Becomes the debugger. It returns only on an error. */
void fk_start_debugging(const fk_debugging *plan, fk_error *error);
void fk_debugging_free(fk_debugging *plan);

#endif
