/* What could become a target: the project's own harnesses that none uses, and the public functions
 * that could take an input. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_CANDIDATES_H
#define FUZZKEEP_WORKFLOWS_NEW_CANDIDATES_H

#include "workflows/draft/draft.h"
#include "workflows/new/rig.h"

enum {
  FK_LEAST_REACH = 25, /* below which a draft is shallow */
  FK_OUTDOING_FACTOR = 3
};

typedef struct fk_candidate {
  fk_library *library;
  const fk_function *function; /* NULL for a harness that is there */
  bool covered;                /* a target reaches the function */
  double promise;              /* before any trial */

  fk_outline outline; /* the best so far */
  fk_trial trial;     /* its last */
  fk_intake intake;
  size_t drafts; /* that were tried */
  json_t
      *dropped; /* how a draft failed that differed from a passing one, by its call or constant */

  /* Of a harness that is there. */
  fk_strings sources; /* it is the first */
  fk_strings libraries;
  fk_strings folders; /* in which it may need to find headers */
  fk_strings definitions;
} fk_candidate;

/* All zero is empty. */
typedef struct fk_candidates {
  fk_instrumented tree;
  fk_repository repository;
  fk_rig rig;
  fk_strings used;     /* the sources of the targets */
  fk_strings programs; /* executables that none fuzzes */
  fk_strings others;   /* libraries that were not looked at */
  fk_library *libraries;
  size_t library_count;
  fk_candidate *items; /* also those functions that are covered, or take no input */
  size_t count;
  bool has_drafts; /* they have been tried */
} fk_candidates;

/* Builds `library`, or the project's own libraries if it is NULL, and lists their functions. On
 * false the session has its verdict. Free the candidates even then. */
bool fk_find_candidates(fk_session *session, const char *library, fk_candidates *candidates);
fk_candidate *fk_add_candidate(fk_candidates *candidates, fk_library *library);
void fk_candidates_free(fk_candidates *candidates);

/* Whether its draft works as it is. */
bool fk_is_ready(const fk_candidate *candidate);
/* A factor for how the draft gets the input. A file is slow, and a C string ends at a zero. */
double fk_speed_of(fk_intake intake);
/* What the candidate is worth by its trial. It is lower for a draft that is not ready. */
double fk_worth(const fk_candidate *candidate);
/* Those that are there come first, then those that are ready. */
void fk_sort_candidates(fk_candidates *candidates);

void fk_note_dropped(fk_candidate *candidate, const char *word, const char *why);

/* Fills a zeroed draft. `number` is as in that. */
void fk_write_draft(const fk_candidate *candidate, const fk_outline *outline, size_t number,
                    fk_draft *draft);

#endif
