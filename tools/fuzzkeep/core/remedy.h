/* Guesses from its text what would take a branch the other way. */
#ifndef FUZZKEEP_CORE_REMEDY_H
#define FUZZKEEP_CORE_REMEDY_H

#include "support/bytes.h"

typedef enum fk_remedy {
  FK_REMEDY_UNKNOWN,
  FK_REMEDY_SEED,
  FK_REMEDY_DICTIONARY,
  FK_REMEDY_CHECKSUM,
  FK_REMEDY_MAX_LEN,
  FK_REMEDY_OPTION,
  FK_REMEDY_NONE /* it is about a failed allocation or the like, which no input causes */
} fk_remedy;

typedef struct fk_branch_text {
  const char *condition;
  const char *line;   /* on which it starts */
  const char *before; /* the few lines before that */
  const char *code;   /* in which to look for the values of constants */
  uint64_t max_len;   /* of generated inputs */
  bool always_true;
  uint64_t lines_behind;
  /* If each input calls its function once, the empty one too: that function's head, and its body up
   * to the branch. Otherwise NULL. */
  const char *head;
  const char *body;
} fk_branch_text;

/* Its name in reports; NULL for FK_REMEDY_UNKNOWN. */
const char *fk_remedy_word(fk_remedy remedy);

/* Sets `advice` to a phrase that the caller frees, or to NULL. */
fk_remedy fk_find_remedy(const fk_branch_text *branch, char **advice);

#endif
