/* What a failure is known by from one version of the source to the next: the parts of its
 * signature. Within one version, fk_failure_same() is more exact. */
#ifndef FUZZKEEP_RUN_BUG_H
#define FUZZKEEP_RUN_BUG_H

#include "run/failure.h"

/* All zero is empty. */
typedef struct fk_bug {
  char *kind;
  char *check;          /* of UBSan, or empty */
  fk_strings functions; /* innermost first, without scopes and parameters */
  fk_strings quote;     /* of the faulty line; empty if there is none, or it cannot be read */
} fk_bug;

/* Reads the faulty line from its file, and puts it into the signature, unless the text of an
 * assertion tells it already. */
void fk_failure_quote(fk_failure *failure);

/* Fills the zeroed `bug`. The source must be as it was when the code failed. */
void fk_bug_of(const fk_failure *failure, fk_bug *bug);
void fk_bug_free(fk_bug *bug);
#define FK_BUG(name) __attribute__((cleanup(fk_bug_free))) fk_bug name = {0}

/* Whether `failure` has the bug's kind and faulty line, by whatever names and callers. Once
 * that line has been copied within its function, it is not known which of the two is meant. */
bool fk_bug_is_at_fault(const fk_bug *bug, const fk_failure *failure);
/* Whether it also has its check and its functions. */
bool fk_bug_matches(const fk_bug *bug, const fk_failure *failure);
/* Whether two failures, each with its own copy of the source, are one bug. The faulty line may have
 * been reworded in between. */
bool fk_same_bug(const fk_failure *a, const fk_failure *b);

#endif
