/* The functions of a project that could take a harness, best first.
 *
 * A function ranks high if it can reach much code, takes bytes, has a name such as `parse` or
 * `decode`, and needs no filling in. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_CANDIDATES_H
#define FUZZKEEP_WORKFLOWS_NEW_CANDIDATES_H

#include "workflows/new/draft.h"
#include "workflows/new/library.h"

typedef struct fk_candidate {
  const fk_library *library;
  fk_draft draft;
  json_t *reached;
  size_t functions; /* that it reaches, and no target does */
  bool covered;     /* a target reaches it */
  double score;
} fk_candidate;

/* All zero is empty. */
typedef struct fk_candidates {
  fk_instrumented tree;
  fk_library *libraries;
  fk_api *apis; /* one for each library */
  size_t library_count;
  fk_candidate *items; /* also those that are covered, or take no input */
  size_t count;
} fk_candidates;

/* Builds `library`, or the project's own libraries if it is NULL, and reads them. On false
 * the session has its verdict. Free the candidates even then. */
bool fk_find_candidates(fk_session *session, const char *library, fk_candidates *candidates);
void fk_candidates_free(fk_candidates *candidates);

/* Appends its harness, with an entry point of that name. */
void fk_print_harness(const fk_candidate *candidate, const char *entry, fk_bytes *out);

#endif
