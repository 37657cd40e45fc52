/* Takes inputs from elsewhere into a target's corpus. */
#ifndef FUZZKEEP_WORKFLOWS_CORPUS_IMPORT_H
#define FUZZKEEP_WORKFLOWS_CORPUS_IMPORT_H

#include "workflows/session/session.h"

typedef struct fk_import_request {
  const char *target;
  fk_strings paths; /* see workflows/corpus/sources.h */
  bool regression;  /* inputs that pass failed once */
  bool raw;
  bool dry_run;
} fk_import_request;

/* Inputs that fail go through triage. Those that pass become seeds; or regressions, if the request
 * or their name says that they failed once. If any path is refused, nothing is imported. Needs a
 * session that has just begun. */
void fk_import(fk_session *session, const fk_import_request *request);

#endif
