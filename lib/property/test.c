#include "property/test.h"

#include "run/protocol.h"
#include "support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fk_test *running;

#if defined(__GNUC__)
__attribute__((noreturn))
#endif
static void
end_run(fk_test *t, fk_test_result result) {
  if (t->result == FK_TEST_PASSED) { /* or else a catch (...) has swallowed a rejection */
    t->result = result;
    if (result != FK_TEST_REJECTED && t->on_failure != NULL) {
      t->on_failure(t->context, t);
    }
  }
  longjmp(t->exit, 1);
}

void fk_misused(const char *format, ...) {
  static fk_bytes text;
  static fk_bytes safe;
  text.size = 0;
  FK_ADD_FORMATTED(&text, format);
  fk_text_line(running != NULL ? &running->message : &safe, text.data, text.size);
  if (running != NULL) {
    end_run(running, FK_TEST_MISUSED);
  }
  fflush(stdout);
  fprintf(stderr, "\n" FK_MARK_ERROR "misuse: %s\n", safe.data);
  fflush(stderr);
  _Exit(EXIT_FAILURE);
}

static void require_running(const fk_test *t, const char *call, const char *name) {
  if (t == NULL || t != running) {
    fk_misused("%s(%s) was called outside a property, or without the property's own fk_test", call,
               name != NULL ? name : "");
  }
}

void fk_private_fail(fk_test *t, const char *file, int line, const char *condition,
                     const char *format, ...) {
  require_running(t, "FK_CHECK", condition);
  FK_ADD_FORMATTED(&t->message, format);
  fk_bytes_printf(&t->place, "%s:%d", file, line);
  t->condition = condition;
  end_run(t, FK_TEST_FAILED);
}

void fk_private_reject(fk_test *t, const char *condition, bool throws) {
  require_running(t, "FK_ASSUME", condition);
  t->condition = condition;
  if (!throws || !t->property->catches) {
    end_run(t, FK_TEST_REJECTED);
  }
  t->result = FK_TEST_REJECTED;
}

fk_test_result fk_test_run(fk_test *t, const fk_property *property) {
  t->property = property;
  t->result = FK_TEST_PASSED;
  t->condition = "";
  t->depth = t->floor = 0;
  fk_bytes_set(&t->place, "", 0);
  fk_bytes_set(&t->message, "", 0);
  running = t;
  if (setjmp(t->exit) == 0) {
    property->run(t);
    if (t->depth != 0 && t->result == FK_TEST_PASSED) {
      fk_misused("an fk_begin() has no fk_end()");
    }
  }
  running = NULL;
  for (void *block = NULL; t->blocks.size > 0; free(block)) {
    t->blocks.size -= sizeof block;
    memcpy(&block, t->blocks.data + t->blocks.size, sizeof block);
    memset(t->blocks.data + t->blocks.size, 0, sizeof block); /* or it could hide a later leak */
  }
  return t->result;
}

void *fk_memory(fk_test *t, size_t size) {
  require_running(t, "fk_memory", "");
  /* ASan lets a program read one byte of malloc(0), so nothing is the end of a block. */
  size_t padding = size == 0 ? 16 : 0;
  char *block = (char *)fk_alloc(size + padding);
  fk_bytes_add(&t->blocks, &block, sizeof block);
  return block + padding;
}

static void *owned_copy(fk_test *t, const void *data, size_t size) {
  return memcpy(fk_memory(t, size), data, size);
}

static fk_draw new_draw(fk_draw_kind kind, const char *name, uint64_t min, uint64_t max) {
  fk_draw draw = {(uint32_t)kind, 0, min, max, 0, name, "", 0};
  return draw;
}

static void check_draw(const fk_test *t, const char *call, const fk_draw *draw) {
  require_running(t, call, draw->name);
  if (!fk_is_draw_name(draw->name)) {
    fk_misused("%s(%s): a name is 1 to 64 characters of printable ASCII without = , \" [ ] { }",
               call, draw->name != NULL ? draw->name : "NULL");
  }
  if (draw->min > draw->max) {
    fk_misused("%s(%s): min is above max", call, draw->name);
  }
  if (!fk_draw_is_number(draw) && draw->max > FK_MAX_DRAW_SIZE) {
    fk_misused("%s(%s): max is above the limit of %d", call, draw->name, FK_MAX_DRAW_SIZE);
  }
}

static uint64_t make_draw(fk_test *t, fk_draw *draw) {
  t->text.size = 0;
  t->source(t->source_context, draw, &t->text);
  if (t->depth >= FK_FREE_DEPTH && fk_draw_is_number(draw)) {
    draw->value = fk_draw_simplest(draw);
  }
  if (draw->kind == FK_DRAW_CHOICE) {
    for (uint64_t i = 0; i < draw->value; i++) {
      draw->data += strcspn(draw->data, "|") + 1;
    }
    draw->size = (uint32_t)strcspn(draw->data, "|");
  } else if (fk_draw_is_text(draw)) {
    draw->data = t->text.size > 0 ? t->text.data : "";
    draw->size = (uint32_t)t->text.size;
  }
  if (fk_draw_opens(draw) && ++t->depth >= FK_MAX_DEPTH) {
    fk_misused("values nest %d deep; the simplest value of a draw must end a recursion",
               FK_MAX_DEPTH);
  }
  t->depth -= fk_draw_closes(draw) ? 1 : 0;
  if (t->observe != NULL) {
    t->observe(t->context, draw);
  }
  return draw->value;
}

static uint64_t checked_draw(fk_test *t, const char *call, fk_draw draw) {
  check_draw(t, call, &draw);
  return make_draw(t, &draw);
}

int64_t fk_int(fk_test *t, const char *name, int64_t min, int64_t max) {
  uint64_t ordinal = checked_draw(
      t, "fk_int",
      new_draw(FK_DRAW_INT, name, (uint64_t)min + FK_SIGNED_ZERO, (uint64_t)max + FK_SIGNED_ZERO));
  return ordinal >= FK_SIGNED_ZERO ? (int64_t)(ordinal - FK_SIGNED_ZERO)
                                   : (int64_t)ordinal + INT64_MIN;
}

uint64_t fk_uint(fk_test *t, const char *name, uint64_t min, uint64_t max) {
  return checked_draw(t, "fk_uint", new_draw(FK_DRAW_UINT, name, min, max));
}

bool fk_bool(fk_test *t, const char *name) {
  return checked_draw(t, "fk_bool", new_draw(FK_DRAW_BOOL, name, 0, 1)) != 0;
}

double fk_double(fk_test *t, const char *name, double min, double max) {
  fk_draw draw = new_draw(FK_DRAW_DOUBLE, name, fk_double_ordinal(min), fk_double_ordinal(max));
  if (draw.min == FK_ORDINAL_NAN || draw.max == FK_ORDINAL_NAN) {
    fk_misused("fk_double(%s): a bound is NaN; fk_any_double() draws NaN",
               name != NULL ? name : "");
  }
  return fk_ordinal_double(checked_draw(t, "fk_double", draw));
}

double fk_any_double(fk_test *t, const char *name) {
  return fk_ordinal_double(checked_draw(
      t, "fk_any_double", new_draw(FK_DRAW_DOUBLE, name, ~FK_ORDINAL_INFINITY, FK_ORDINAL_NAN)));
}

size_t fk_choice(fk_test *t, const char *name, const char *labels) {
  fk_draw draw = new_draw(FK_DRAW_CHOICE, name, 0, 0);
  check_draw(t, "fk_choice", &draw);
  draw.data = labels != NULL ? labels : "";
  bool blank = draw.data[0] == '\0' || draw.data[0] == '|';
  for (const char *at = draw.data; *at != '\0'; at++) {
    draw.max += *at == '|' ? 1 : 0;
    blank = blank || (*at == '|' && (at[1] == '|' || at[1] == '\0'));
  }
  if (blank || draw.max > 255) {
    fk_misused("fk_choice(%s): give 1 to 256 labels, none empty, as in \"red|green\"", name);
  }
  return (size_t)make_draw(t, &draw);
}

const uint8_t *fk_data(fk_test *t, const char *name, size_t min_size, size_t max_size,
                       size_t *size) {
  fk_draw draw = new_draw(FK_DRAW_DATA, name, min_size, max_size);
  check_draw(t, "fk_data", &draw);
  if (size == NULL) {
    fk_misused("fk_data(%s): size is NULL", name);
  }
  make_draw(t, &draw);
  *size = draw.size;
  return (const uint8_t *)owned_copy(t, draw.data, draw.size);
}

static const char *draw_string(fk_test *t, const char *call, fk_draw draw) {
  check_draw(t, call, &draw);
  make_draw(t, &draw);
  return (const char *)owned_copy(t, draw.data, (size_t)draw.size + 1);
}

const char *fk_string(fk_test *t, const char *name, size_t max_size) {
  return draw_string(t, "fk_string", new_draw(FK_DRAW_STRING, name, 0, max_size));
}

const char *fk_utf8(fk_test *t, const char *name, size_t max_size) {
  return draw_string(t, "fk_utf8", new_draw(FK_DRAW_UTF8, name, 0, max_size));
}

void fk_begin(fk_test *t, const char *name) {
  checked_draw(t, "fk_begin", new_draw(FK_DRAW_GROUP, name, 0, 0));
}

static uint64_t unnamed_draw(fk_test *t, fk_draw_kind kind, uint64_t min, uint64_t max) {
  fk_draw draw = new_draw(kind, "", min, max);
  return make_draw(t, &draw);
}

void fk_end(fk_test *t) {
  require_running(t, "fk_end", "");
  if (t->depth == t->floor) {
    fk_misused("an fk_end() has no fk_begin()");
  }
  unnamed_draw(t, FK_DRAW_END, 0, 0);
}

void *fk_list(fk_test *t, const char *name, size_t min_count, size_t max_count, size_t *count,
              size_t item_size, void (*draw_item)(fk_test *t, void *item, void *context),
              void *context) {
  checked_draw(t, "fk_list", new_draw(FK_DRAW_LIST, name, min_count, max_count));
  if (count == NULL || draw_item == NULL || item_size > SIZE_MAX / 2 / (max_count + 1)) {
    fk_misused("fk_list(%s): count or draw_item is NULL, or item_size is too large", name);
  }
  size_t outer_floor = t->floor;
  size_t used = 0;
  char *items = (char *)fk_memory(t, item_size);
  for (size_t room = 1; unnamed_draw(t, FK_DRAW_MORE, used < min_count, used < max_count); used++) {
    if (used == room) {
      room *= 2;
      items = (char *)memcpy(fk_memory(t, room * item_size), items, used * item_size);
    }
    t->floor = t->depth;
    draw_item(t, items + used * item_size, context);
    if (t->depth != t->floor) {
      fk_misused("fk_list(%s): an fk_begin() in an item has no fk_end()", name);
    }
    unnamed_draw(t, FK_DRAW_END, 0, 0);
    t->floor = outer_floor;
  }
  *count = used;
  return owned_copy(t, items, used * item_size);
}
