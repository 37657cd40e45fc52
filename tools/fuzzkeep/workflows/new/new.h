/* `fuzzkeep new`: lists the functions that are worth a harness, or writes one. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_NEW_H
#define FUZZKEEP_WORKFLOWS_NEW_NEW_H

#include "workflows/session/session.h"

/* Each text may be NULL. */
typedef struct fk_new_request {
  const char *library;
  const char *function; /* with or without its namespace and class */
  const char *json;
  bool write; /* append the CMake lines to the root CMakeLists.txt */
} fk_new_request;

/* On false the session has its verdict. */
bool fk_new(fk_session *session, const fk_new_request *request);

#endif
