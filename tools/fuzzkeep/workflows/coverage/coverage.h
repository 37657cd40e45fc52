/* Source-based coverage of the user's code, through llvm-profdata and llvm-cov.
 *
 * A file of a linked library counts even if the linker drops it. */
#ifndef FUZZKEEP_WORKFLOWS_COVERAGE_COVERAGE_H
#define FUZZKEEP_WORKFLOWS_COVERAGE_COVERAGE_H

#include "workflows/session/session.h"

typedef struct fk_coverage_request {
  bool with_cache;
  bool explains;        /* print the blockers, in place of the table */
  double least_percent; /* of lines, over all targets together */
  const char *exclude;  /* a regular expression for paths, or NULL */
  const char *html;     /* a folder; NULL for one in the build tree */
  const char *lcov;     /* a file; NULL likewise */
} fk_coverage_request;

/* Sets the minimum from a text such as "80", "80%" or "72.5", and `exclude`. Either may be NULL. */
bool fk_coverage_request_read(fk_coverage_request *request, const char *least, const char *exclude,
                              fk_error *error);

/* Gives each target its verdict, prints the table, and adds the step "coverage". */
void fk_coverage(fk_session *session, const fk_coverage_request *request);

#endif
