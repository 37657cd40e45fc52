/* Private to the shrinker: what its passes over draws share. */
#ifndef FUZZKEEP_SHRINK_SHRINKER_H
#define FUZZKEEP_SHRINK_SHRINKER_H

#include "shrink/draws.h"

typedef struct fk_draw_shrinker {
  fk_shrink_predicate predicate;
  fk_shrink_tracer tracer;
  void *context;
  fk_bytes *best_input;
  fk_trace best;
  fk_draw *edit; /* the candidate; its draws' `end` means nothing */
  size_t edit_count;
  fk_bytes candidate;
  uint64_t *tried; /* hashes of recent candidates */
  size_t improvements;
  size_t untried_draws; /* in the candidates since the predicate was last asked */
  bool all_zero;        /* the best has the simplest values that there are */
  bool stopped;
} fk_draw_shrinker;

/* draws.c */

/* Starts a candidate as a copy of the best, and returns its draws. */
fk_draw *fk_edit_start(fk_draw_shrinker *s);
/* Replaces the candidate's draws from `start` to before `end`. */
void fk_edit_replace(fk_draw_shrinker *s, size_t start, size_t end, const fk_draw *with,
                     size_t count);
/* Tests the candidate if it is simpler than the best. On true it is the best, and pointers into
 * the old one are void. */
bool fk_edit_try(fk_draw_shrinker *s);
/* Tests it in any case. Returns what it drew, or NULL if it became the best or was not tried. */
const fk_trace *fk_edit_trace(fk_draw_shrinker *s);

/* Each pass works at one index of the best trace, and does nothing where it does not apply. */

/* structure.c */
void fk_remove_items(fk_draw_shrinker *s, size_t at);
void fk_join_lists(fk_draw_shrinker *s, size_t at);
void fk_promote_descendant(fk_draw_shrinker *s, size_t at);
void fk_reset_group(fk_draw_shrinker *s, size_t at);
void fk_swap_siblings(fk_draw_shrinker *s, size_t at);
void fk_remove_indexed_item(fk_draw_shrinker *s, size_t at);
void fk_remove_counted_draws(fk_draw_shrinker *s, size_t at);
void fk_remove_draw_runs(fk_draw_shrinker *s, size_t at);
void fk_shrink_text(fk_draw_shrinker *s, size_t at);
void fk_shrink_equal_texts(fk_draw_shrinker *s, size_t at);

/* numbers.c */
void fk_zero_numbers(fk_draw_shrinker *s, size_t at);
void fk_zero_run(fk_draw_shrinker *s, size_t at);
void fk_choose_earlier(fk_draw_shrinker *s, size_t at);
void fk_lower_together(fk_draw_shrinker *s, size_t at);
void fk_lower_number(fk_draw_shrinker *s, size_t at);
void fk_lower_double(fk_draw_shrinker *s, size_t at);
void fk_move_amount(fk_draw_shrinker *s, size_t at);
void fk_jump_number(fk_draw_shrinker *s, size_t at);

#endif
