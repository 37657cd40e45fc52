/* Tries a failing input of the working tree on commits. */
#ifndef FUZZKEEP_WORKFLOWS_BISECT_PROBE_H
#define FUZZKEEP_WORKFLOWS_BISECT_PROBE_H

#include "store/json.h"
#include "workflows/session/session.h"

/* As `git bisect` has them. */
typedef enum fk_mark {
  FK_GOOD, /* the input passes, or fails with another bug */
  FK_BAD,
  FK_SKIP /* it cannot be run */
} fk_mark;

extern const char *const fk_mark_words[3];

typedef struct fk_probe {
  fk_session_target *target;
  char *top; /* of the working tree */
  json_t *record;
  fk_bytes input;
  fk_failure failure; /* today */
  json_t *marks;      /* of each commit that was tried */
  json_t *notes;      /* what happened there, unless it passed or had the bug */
} fk_probe;

/* Tries a commit once, and prints the outcome. After an interrupt it gives FK_SKIP. */
fk_mark fk_probe_commit(fk_probe *probe, const char *commit);
/* "<short id> <subject>". The caller frees it. */
char *fk_commit_title(const fk_probe *probe, const char *commit);
void fk_probe_free(fk_probe *probe);

#endif
