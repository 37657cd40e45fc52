/* What the parts of `check` share. Every path here is a real one, as git reports them. */
#ifndef FUZZKEEP_WORKFLOWS_CHECK_CHECKER_H
#define FUZZKEEP_WORKFLOWS_CHECK_CHECKER_H

#include "workflows/session/session.h"

typedef struct fk_checker {
  fk_session *session;
  char *source;
  char *top;              /* of the git working tree, or NULL */
  fk_strings corpora;     /* of the targets, each once */
  fk_strings places;      /* those, and the SEEDS */
  fk_strings unowned;     /* corpus folders that no target has */
  fk_strings regressions; /* all that some target replays */
  fk_strings orphans;     /* the regressions in those folders */
  fk_step *step;          /* the one at work */
  fk_strings retirements; /* a line for each regression that git had and that is retired */
} fk_checker;

/* Fills a zeroed checker from a session that has selected every target. */
bool fk_checker_open(fk_checker *checker, fk_session *session, fk_error *error);
void fk_checker_free(fk_checker *checker);

/* Adds a line of evidence about `path` to the step, and makes the target that has it FAIL. */
void fk_checker_reject(fk_checker *checker, const char *path, const char *format, ...)
    FK_PRINTF(3, 4);

/* Appends the paths of a corpus's records, or with `retired` those of its retired ones. */
void fk_list_records(const char *corpus, bool retired, fk_strings *paths);
/* The name of the input that a record is for. The caller frees it. */
char *fk_recorded_name(const char *record);

/* deletions.c: objects to each regression that is gone and not retired, going by the records and by
 * git's history since the commit `base`, which may be NULL. */
bool fk_check_deletions(fk_checker *checker, const char *base, fk_error *error);

#endif
