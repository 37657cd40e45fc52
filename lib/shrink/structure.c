/* Passes that remove and move draws. */
#include "shrink/shrinker.h"

#include <string.h>

enum {
  NEARBY_SIBLINGS = 8,
  LONGEST_DRAW_RUN = 4
};

static bool is_kind(const fk_draw_shrinker *s, size_t at, fk_draw_kind kind) {
  return at < s->best.count && s->best.draws[at].kind == (uint32_t)kind;
}

static bool is_item(const fk_draw_shrinker *s, size_t at) {
  return is_kind(s, at, FK_DRAW_MORE) && s->best.draws[at].value != 0;
}

/* The index of item number `item` of a list, or of what follows its last. */
static size_t item_index(const fk_draw_shrinker *s, size_t list, size_t item) {
  size_t at = list + 1;
  for (; item > 0 && is_item(s, at); item--) {
    at = s->best.draws[at].end;
  }
  return at;
}

static size_t item_count(const fk_draw_shrinker *s, size_t list) {
  size_t count = 0;
  for (size_t at = list + 1; is_kind(s, list, FK_DRAW_LIST) && is_item(s, at); count++) {
    at = s->best.draws[at].end;
  }
  return count;
}

/* A list at its least length can lose items only if the draw of that length is lowered too. */
static bool lower_length(fk_draw *draws, size_t list, size_t removed) {
  for (size_t at = list; at-- > 0;) {
    if (fk_draw_is_integer(&draws[at]) &&
        draws[at].value - fk_draw_zero(&draws[at]) == draws[list].min) {
      draws[at].value -= removed;
      return fk_draw_allows(&draws[at], draws[at].value);
    }
  }
  return false;
}

static bool try_removing_items(fk_draw_shrinker *s, size_t list, size_t first, size_t count) {
  fk_draw *draws = fk_edit_start(s);
  if (item_count(s, list) - count < draws[list].min && !lower_length(draws, list, count)) {
    return false;
  }
  fk_edit_replace(s, item_index(s, list, first), item_index(s, list, first + count), NULL, 0);
  return fk_edit_try(s);
}

void fk_remove_items(fk_draw_shrinker *s, size_t at) {
  for (size_t block = item_count(s, at); block > 0; block = block == 1 ? 0 : (block + 1) / 2) {
    for (size_t end = item_count(s, at); end > 0 && !s->stopped;) {
      size_t count = FK_MIN(block, end);
      try_removing_items(s, at, end - count, count);
      end = FK_MIN(end - count, item_count(s, at));
    }
  }
}

/* [[a], [b]] becomes [[a, b]]. */
void fk_join_lists(fk_draw_shrinker *s, size_t at) {
  while (is_kind(s, at, FK_DRAW_MORE) && !is_item(s, at) && is_kind(s, at + 1, FK_DRAW_END) &&
         is_item(s, at + 2) && is_kind(s, at + 3, FK_DRAW_LIST)) {
    fk_edit_start(s);
    fk_edit_replace(s, at, at + 4, NULL, 0);
    if (!fk_edit_try(s)) {
      return;
    }
  }
}

/* Whether two values were probably drawn by the same code. */
static bool are_alike(const fk_draw_shrinker *s, size_t a, size_t b) {
  const fk_draw *draws = s->best.draws;
  if (draws[a].kind != draws[b].kind || fk_draw_closes(&draws[a]) || fk_draw_closes(&draws[b])) {
    return false;
  }
  return draws[a].kind != FK_DRAW_GROUP ||
         (b + 1 < s->best.count && fk_equal(draws[a + 1].name, draws[b + 1].name));
}

/* Whether an item of a list holds what a group or another item does. */
static bool start_alike(const fk_draw_shrinker *s, size_t a, size_t b) {
  const fk_draw *draws = s->best.draws;
  return (is_item(s, a) || is_kind(s, a, FK_DRAW_GROUP)) &&
         (is_item(s, b) || is_kind(s, b, FK_DRAW_GROUP)) &&
         is_kind(s, b + 1, (fk_draw_kind)draws[a + 1].kind) &&
         fk_equal(draws[a + 1].name, draws[b + 1].name);
}

/* Replaces a node of a tree with one below it. */
void fk_promote_descendant(fk_draw_shrinker *s, size_t at) {
  for (size_t inner = at + 1; at < s->best.count && inner < s->best.draws[at].end && !s->stopped;
       inner++) {
    const fk_draw *draws = s->best.draws;
    bool recursive =
        draws[at].kind == FK_DRAW_GROUP ||
        (draws[at].kind == FK_DRAW_LIST && fk_equal(draws[at].name, draws[inner].name));
    if ((recursive && are_alike(s, at, inner)) || start_alike(s, at, inner)) {
      fk_edit_start(s);
      fk_edit_replace(s, at + 1, draws[at].end, draws + inner + 1, draws[inner].end - inner - 1);
      inner = fk_edit_try(s) ? at : inner;
    }
  }
}

/* Only the property knows the simplest form of a group: it draws it when the input ends there. */
void fk_reset_group(fk_draw_shrinker *s, size_t at) {
  if (!is_kind(s, at, FK_DRAW_GROUP) && !is_item(s, at)) {
    return;
  }
  const fk_draw *first = &s->best.draws[FK_MIN(at + 1, s->best.count - 1)];
  if ((first->kind != FK_DRAW_CHOICE && first->kind != FK_DRAW_BOOL) || first->value == 0) {
    return;
  }
  fk_edit_start(s);
  s->edit_count = at + 1;
  const fk_trace *simplest = fk_edit_trace(s);
  if (simplest != NULL && at < simplest->count) {
    fk_edit_start(s);
    fk_edit_replace(s, at, s->best.draws[at].end, simplest->draws + at,
                    simplest->draws[at].end - at);
    fk_edit_try(s);
  }
}

void fk_swap_siblings(fk_draw_shrinker *s, size_t at) {
  size_t other = at;
  for (int i = 0; i < NEARBY_SIBLINGS && !fk_draw_closes(&s->best.draws[other]); i++) {
    const fk_draw *draws = s->best.draws;
    other = draws[other].end;
    if (other >= s->best.count) {
      return;
    }
    if (are_alike(s, at, other)) {
      fk_edit_start(s);
      fk_edit_replace(s, other, draws[other].end, draws + at, draws[at].end - at);
      fk_edit_replace(s, at, draws[at].end, draws + other, draws[other].end - other);
      if (fk_edit_try(s)) {
        return;
      }
    }
  }
}

/* Removes an item, and lowers the numbers that could be indexes of those after it. */
void fk_remove_indexed_item(fk_draw_shrinker *s, size_t at) {
  for (size_t item = item_count(s, at); item-- > 0 && !s->stopped;) {
    size_t count = item_count(s, at);
    fk_draw *draws = fk_edit_start(s);
    for (size_t i = 0; i < s->edit_count; i++) {
      uint64_t index = draws[i].value - fk_draw_zero(&draws[i]);
      if (fk_draw_is_integer(&draws[i]) && index > item && index < count &&
          draws[i].value > draws[i].min) {
        draws[i].value--;
      }
    }
    if (item < count && count > draws[at].min) {
      fk_edit_replace(s, item_index(s, at, item), item_index(s, at, item + 1), NULL, 0);
      fk_edit_try(s);
    }
  }
}

/* For a loop of the property's own: lowers its count, sees how many draws that saves, and removes
 * as many at each later place. */
void fk_remove_counted_draws(fk_draw_shrinker *s, size_t at) {
  const fk_draw *count = &s->best.draws[at];
  if (!fk_draw_is_integer(count) || count->value <= fk_draw_simplest(count) ||
      count->value - fk_draw_zero(count) >= s->best.count - at) {
    return;
  }
  fk_edit_start(s)[at].value--;
  const fk_trace *fewer = fk_edit_trace(s);
  size_t saved = fewer != NULL && fewer->count < s->best.count ? s->best.count - fewer->count : 0;
  for (size_t start = at + 1; saved > 0 && start + saved <= s->best.count && !s->stopped &&
                              s->best.draws[at].value > s->best.draws[at].min;) {
    fk_edit_start(s)[at].value--;
    fk_edit_replace(s, start, start + saved, NULL, 0);
    start += fk_edit_try(s) ? 0 : 1;
  }
}

/* For a loop that goes on while a draw says so: removes one round of it. */
void fk_remove_draw_runs(fk_draw_shrinker *s, size_t at) {
  size_t next = at;
  for (int i = 0; i < LONGEST_DRAW_RUN && next < s->best.count; i++) {
    const fk_draw *draws = s->best.draws;
    if (fk_draw_closes(&draws[next]) || draws[next].kind == FK_DRAW_MORE) {
      return;
    }
    next = draws[next].end;
    if (next < s->best.count && fk_equal(draws[next].name, draws[at].name)) {
      fk_edit_start(s);
      fk_edit_replace(s, at, next, NULL, 0);
      if (fk_edit_try(s)) {
        next = at;
        i = -1;
      }
    }
  }
}

typedef struct text_edit {
  fk_draw_shrinker *shrinker;
  size_t at;
  size_t equal; /* a later draw that is kept equal, or `at` */
} text_edit;

static fk_shrink_answer test_text(void *context, const fk_bytes *text) {
  const text_edit *edit = (const text_edit *)context;
  fk_draw_shrinker *s = edit->shrinker;
  if (s->stopped || edit->equal >= s->best.count || !fk_draw_is_text(&s->best.draws[edit->at])) {
    return FK_SHRINK_STOP;
  }
  fk_draw *draws = fk_edit_start(s);
  fk_draw *draw = &draws[edit->at];
  draw->data = draws[edit->equal].data = fk_bytes_text(text);
  draw->size = draws[edit->equal].size = (uint32_t)text->size;
  if (text->size < draw->min && !lower_length(draws, edit->at, (size_t)draw->min - text->size)) {
    return FK_SHRINK_REJECT;
  }
  bool whole = draw->kind == FK_DRAW_DATA || strlen(draw->data) == text->size;
  return whole && fk_edit_try(s) ? FK_SHRINK_ACCEPT : FK_SHRINK_REJECT;
}

/* The passes for raw bytes do the work. */
static void shrink_texts(fk_draw_shrinker *s, size_t at, size_t equal) {
  text_edit edit = {s, at, equal};
  fk_bytes text = {NULL, 0, 0};
  fk_bytes_set(&text, s->best.draws[at].data, s->best.draws[at].size);
  fk_shrink(&text, test_text, &edit);
  fk_bytes_free(&text);
}

void fk_shrink_text(fk_draw_shrinker *s, size_t at) {
  if (fk_draw_is_text(&s->best.draws[at]) && s->best.draws[at].size > 0) {
    shrink_texts(s, at, at);
  }
}

void fk_shrink_equal_texts(fk_draw_shrinker *s, size_t at) {
  const fk_draw *draw = &s->best.draws[at];
  for (size_t equal = at + 1; fk_draw_is_text(draw) && draw->size > 0 && equal < s->best.count;
       equal++) {
    const fk_draw *other = &s->best.draws[equal];
    if (fk_draw_is_text(other) && other->size == draw->size &&
        memcmp(other->data, draw->data, draw->size) == 0) {
      shrink_texts(s, at, equal);
      return;
    }
  }
}
