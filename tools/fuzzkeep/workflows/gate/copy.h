/* The gate's clean copies of a commit. */
#ifndef FUZZKEEP_WORKFLOWS_GATE_COPY_H
#define FUZZKEEP_WORKFLOWS_GATE_COPY_H

#include "workflows/session/session.h"

/* A checkout with a build tree, below <build>/_fuzzkeep/gate. */
typedef struct fk_clean_copy {
  fk_session *outer; /* of the user's own build tree */
  const char *top;   /* of the user's working tree */
  const char *commit;
  char *folder; /* holds the next two */
  char *checkout;
  char *tree;
} fk_clean_copy;

/* Only names the places. */
fk_clean_copy fk_copy_named(fk_session *outer, const char *top, const char *commit,
                            const char *name);
/* The same for one in any other folder. */
fk_clean_copy fk_copy_in(fk_session *outer, const char *top, const char *commit, const char *named);
bool fk_copy_check_out(const fk_clean_copy *copy, fk_error *error);
/* Configures the tree with the settings of the user's. */
bool fk_copy_configure(const fk_clean_copy *copy, fk_error *error);
/* Begins a session in the tree. Finish it with fk_copy_leave() whatever this returns. */
bool fk_copy_enter(const fk_clean_copy *copy, fk_session *inner);
/* Moves the concluded result to the zeroed `result`, unless that is NULL, and ends the session. */
void fk_copy_leave(fk_session *inner, fk_result *result);

/* Where a file of the checkout, or a finding in the tree, belongs once the copy is gone; NULL for
 * any other path. The caller frees it. */
char *fk_copy_home(const fk_clean_copy *copy, const char *path);
/* From now on, paths and commands are shown for the user's working tree and build tree. */
void fk_copy_show_as_home(const fk_clean_copy *copy);
/* Copies home what was found there, also by a gate that was killed, and then removes the copy. On
 * an error it stays. */
bool fk_copy_remove(const fk_clean_copy *copy, fk_error *error);
void fk_copy_free(fk_clean_copy *copy);

#endif
