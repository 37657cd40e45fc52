/* The one way to remove a regression.
 *
 * A file that is already deleted is examined as it was last committed. One that was edited since
 * cannot be retired as wrong-assertion or duplicate. The record of a sensitive input keeps only its
 * kind, the reason, the note and the replacement. Saving the same input again removes the retired
 * record. */
#ifndef FUZZKEEP_WORKFLOWS_CORPUS_RETIRE_H
#define FUZZKEEP_WORKFLOWS_CORPUS_RETIRE_H

#include "workflows/session/session.h"

#define FK_RETIRE_REASONS                                                                          \
  "wrong-assertion, nondeterministic, sensitive, duplicate or target-removed"

typedef struct fk_retire_request {
  const char *test; /* or the path of the file */
  const char *reason;
  const char *note;        /* or NULL */
  const char *replacement; /* a file, or NULL */
  bool dry_run;
} fk_retire_request;

/* A whole verb; returns the exit code, which is FAIL's if it refuses a case that still fails. */
int fk_retire_regression(const fk_settings *settings, const fk_retire_request *request);

/* scrub.c: removes from the build tree what may hold a sensitive input or the values that it gave,
 * and says what. `record` is the input's, or NULL. */
bool fk_scrub(fk_session *session, const char *target, const fk_bytes *input, const json_t *record,
              bool dry_run, fk_error *error);

#endif
