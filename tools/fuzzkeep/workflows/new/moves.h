/* The outlines that differ from another by one change. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_MOVES_H
#define FUZZKEEP_WORKFLOWS_NEW_MOVES_H

#include "workflows/new/candidates.h"

typedef struct fk_move {
  fk_outline outline;
  char *name; /* the same for the same change to any outline */
  double promise;
  size_t losses;
} fk_move;

/* All zero is empty. */
typedef struct fk_moves {
  fk_move *items;
  size_t count;
} fk_moves;

/* A name for a move that is more than one change. The caller frees it. */
char *fk_outline_name(const fk_outline *outline);
/* Takes `name` over, and returns the move's own copy of the outline. */
fk_outline *fk_add_move(fk_moves *moves, const fk_outline *outline, char *name, double promise);
void fk_moves_free(fk_moves *moves);

/* Appends the moves that could help an outline with that grade. */
void fk_list_moves(const fk_candidate *candidate, const fk_outline *outline, fk_grade grade,
                   fk_moves *moves);
/* Appends the move that gives the candidate the steps of another whose objects it has too. */
void fk_borrow_steps(const fk_candidate *candidate, const fk_candidate *other, fk_moves *moves);
/* Appends the move that gives the outline the path of a file with the input, in place of the input.
 */
void fk_pass_a_path(const fk_outline *outline, fk_moves *moves);
/* Makes to `outline` the changes by which `changed` differs from `base`. */
void fk_merge_outlines(fk_outline *outline, const fk_outline *base, const fk_outline *changed);

#endif
