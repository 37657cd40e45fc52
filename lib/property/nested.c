/* The draws that hold others: groups, lists and steps. */
#include "property/test.h"

#include <string.h>

static uint64_t unnamed_draw(fk_test *t, fk_draw_kind kind, uint64_t min, uint64_t max) {
  fk_draw draw = fk_new_draw(kind, "", min, max);
  return fk_test_draw(t, &draw);
}

static void open_value(fk_test *t, const char *call, fk_draw draw) {
  fk_test_check(t, call, &draw);
  fk_test_draw(t, &draw);
}

static bool is_innermost(const fk_test *t, fk_draw_kind kind) {
  return t->depth > 0 && t->open[t->depth - 1] == kind;
}

void fk_begin(fk_test *t, const char *name) {
  open_value(t, "fk_begin", fk_new_draw(FK_DRAW_GROUP, name, 0, 0));
}

void fk_end(fk_test *t) {
  fk_test_require(t, "fk_end", "");
  if (!is_innermost(t, FK_DRAW_GROUP)) {
    fk_misused("an fk_end() has no fk_begin()");
  }
  unnamed_draw(t, FK_DRAW_END, 0, 0);
}

void fk_private_list(fk_test *t, const char *name, size_t min_count, size_t max_count) {
  open_value(t, "fk_list", fk_new_draw(FK_DRAW_LIST, name, min_count, max_count));
}

bool fk_private_item(fk_test *t, bool needed, bool allowed) {
  return unnamed_draw(t, FK_DRAW_MORE, needed, allowed) != 0;
}

void fk_private_end_item(fk_test *t, const char *list) {
  if (!is_innermost(t, FK_DRAW_MORE)) {
    fk_misused("fk_list(%s): an fk_begin() in an item has no fk_end()", list);
  }
  unnamed_draw(t, FK_DRAW_END, 0, 0);
}

void *fk_list(fk_test *t, const char *name, size_t min_count, size_t max_count, size_t *count,
              size_t item_size, void (*draw_item)(fk_test *t, void *item, void *context),
              void *context) {
  fk_private_list(t, name, min_count, max_count);
  if (count == NULL || draw_item == NULL || item_size > SIZE_MAX / 2 / (max_count + 1)) {
    fk_misused("fk_list(%s): count or draw_item is NULL, or item_size is too large", name);
  }
  size_t used = 0;
  char *items = (char *)fk_memory(t, item_size);
  for (size_t room = 1; fk_private_item(t, used < min_count, used < max_count); used++) {
    if (used == room) {
      room *= 2;
      items = (char *)memcpy(fk_memory(t, room * item_size), items, used * item_size);
    }
    draw_item(t, items + used * item_size, context);
    fk_private_end_item(t, name);
  }
  *count = used;
  return fk_test_copy(t, items, used * item_size);
}

fk_private_mark fk_private_here(fk_test *t) {
  fk_test_require(t, "fk::draw", "");
  fk_private_mark mark = {t->count, t->depth, t->held};
  return mark;
}

static void remark(fk_test *t, fk_draw_kind kind, size_t count) {
  fk_draw draw = fk_new_draw(kind, "", 0, 0);
  draw.value = count;
  if (t->text.size > 0 && t->text.size < FK_MAX_DRAW_SIZE) {
    draw.data = t->text.data;
    draw.size = (uint32_t)t->text.size + 1;
  }
  if (t->observe != NULL) {
    t->observe(t->context, &draw);
  }
}

void fk_private_discard(fk_test *t, const fk_private_mark *mark, const char *why) {
  size_t count = t->count - mark->count;
  if (t->on_discard != NULL) {
    t->on_discard(t->source_context, why);
  }
  t->count = mark->count;
  t->text.size = 0;
  remark(t, FK_DRAW_DISCARD, count);
}

fk_private_mark fk_private_hold(fk_test *t) {
  fk_private_mark mark = fk_private_here(t);
  t->held++;
  return mark;
}

void fk_private_release(fk_test *t, const fk_private_mark *mark, fk_private_printer print,
                        const void *value) {
  if (t->result != FK_TEST_PASSED) {
    return;
  }
  while (print == NULL && t->depth > mark->depth) {
    unnamed_draw(t, is_innermost(t, FK_DRAW_LIST) ? FK_DRAW_MORE : FK_DRAW_END, 0, 0);
  }
  t->held = mark->held;
  if (t->shows && t->depth == mark->depth) {
    t->text.size = 0;
    if (print == NULL || !print(&t->text, value)) {
      t->text.size = 0;
    }
    remark(t, FK_DRAW_SHOW, t->count - mark->count);
  }
}

bool fk_private_for_record;

void fk_private_result(fk_test *t, const char *name, fk_private_describer describe,
                       const void *value) {
  if (t->on_result != NULL && t->held == 0 && t->result == FK_TEST_PASSED) {
    t->on_result(t->context, name, describe, value);
  }
}

void fk_private_steps(fk_test *t, const char *name, size_t max_count, size_t operations,
                      fk_private_labeller label, const void *labels,
                      bool (*step)(fk_test *t, size_t operation, void *context), void *context) {
  fk_draw list = fk_new_draw(FK_DRAW_LIST, name, 0, max_count);
  list.value = 1;
  open_value(t, "fk_steps", list);
  if (step == NULL) {
    fk_misused("fk_steps(%s): step is NULL", name);
  }
  size_t done = 0;
  for (fk_private_mark mark = fk_private_here(t); fk_private_item(t, false, done < max_count);
       mark = fk_private_here(t)) {
    bool applied = step(t, fk_private_choice(t, "operation", operations, label, labels), context);
    fk_private_end_item(t, name);
    if (applied) {
      done++;
    } else {
      fk_private_discard(t, &mark, "a step that does not apply");
    }
  }
}

void fk_steps(fk_test *t, const char *name, size_t max_count, const char *operations,
              bool (*step)(fk_test *t, size_t operation, void *context), void *context) {
  fk_private_steps(t, name, max_count, fk_count_labels("fk_steps", name, operations), fk_add_label,
                   operations, step, context);
}
