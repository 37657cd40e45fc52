/* One round of drafts, which are compiled together.
 *
 * Each differs from its candidate's best in one choice or one step, or joins the changes that paid
 * in the round before. A draft that fails but reaches more gets a round of repairs. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_ROUND_H
#define FUZZKEEP_WORKFLOWS_NEW_ROUND_H

#include "workflows/new/moves.h"

enum {
  FK_MOST_CLIMBERS = 60,
  FK_MOST_DRAFTS = 400, /* in a round */
  FK_LEAST_DRAFTS = 24,
  FK_MOST_ATTEMPTS = FK_MOST_DRAFTS + 2 * FK_MOST_CLIMBERS
};

/* A candidate, while it is improved. */
typedef struct fk_climber {
  fk_candidate *candidate;
  fk_pack failing; /* inputs on which any of its drafts failed */
  fk_pack known;   /* these two are as in its trials */
  size_t shown;
  json_t *losses;     /* by the name of each move */
  fk_moves next;      /* which the last round suggests */
  fk_moves crashing;  /* each has only a call or a constant, with which a draft crashed on a file */
  fk_moves displaced; /* drafts that crashed, and gave way to one that ignores the input */
  double hope;        /* the most that any of its drafts has reached */
  bool settled;
  bool confirmed;
} fk_climber;

typedef struct fk_attempt fk_attempt;

typedef struct fk_contest {
  fk_candidates *candidates;
  fk_climber *climbers;
  size_t count;
  fk_attempt *attempts[FK_MOST_ATTEMPTS]; /* of the next round */
  size_t attempt_count;
  size_t rounds;
  size_t quota; /* of drafts for a round */
} fk_contest;

fk_climber *fk_best_climber(const fk_contest *self);

/* Enters up to `quota` drafts for the next round. The best outline is tried again beside them,
 * since the known inputs have changed. */
void fk_propose(fk_contest *self, fk_climber *owner, size_t quota);
/* Tries what was entered, and gives each candidate its best. */
void fk_run_round(fk_contest *self, bool thorough);

#endif
