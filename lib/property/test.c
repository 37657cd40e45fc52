#include "property/test.h"

#include "harness/ignored_blocks.h"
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

void fk_test_require(const fk_test *t, const char *call, const char *name) {
  if (t == NULL || t != running) {
    fk_misused("%s(%s) was called outside a property, or without the property's own fk_test", call,
               name != NULL ? name : "");
  }
}

void fk_private_fail(fk_test *t, const char *file, int line, const char *condition,
                     const char *format, ...) {
  fk_test_require(t, "FK_CHECK", condition);
  FK_ADD_FORMATTED(&t->message, format);
  fk_bytes_printf(&t->place, "%s:%d", file, line);
  t->condition = condition;
  end_run(t, FK_TEST_FAILED);
}

void fk_private_reject(fk_test *t, const char *condition, bool throws) {
  fk_test_require(t, "FK_ASSUME", condition);
  t->condition = condition;
  if (!throws || t->property->language != FK_PRIVATE_CXX) {
    if (t->property->language == FK_PRIVATE_CXX_WITHOUT_EXCEPTIONS) {
      fk_ignore_blocks();
    }
    end_run(t, FK_TEST_REJECTED);
  }
  t->result = FK_TEST_REJECTED;
  if (t->property->mute != NULL) {
    t->property->mute(true);
  }
}

const char *fk_test_rejecter(const fk_test *t) {
  static fk_error text;
  fk_fail(&text, "FK_ASSUME(%s)", t->condition);
  return t->skipped ? "a skip of the test framework" : text.text;
}

static void call_property(void *context) {
  fk_test *t = (fk_test *)context;
  if (setjmp(t->exit) == 0) {
    t->property->run(t);
  }
}

fk_test_result fk_test_run(fk_test *t, const fk_property *property) {
  t->property = property;
  t->result = FK_TEST_PASSED;
  t->condition = "";
  t->depth = t->count = t->held = 0;
  fk_bytes_set(&t->place, "", 0);
  fk_bytes_set(&t->message, "", 0);
  if (property->language == FK_PRIVATE_CXX_WITHOUT_EXCEPTIONS) {
    fk_watch_blocks();
  }
  running = t;
  t->skipped = false;
  if (property->call_skippable == NULL) {
    call_property(t);
  } else if (property->call_skippable(call_property, t) && t->result == FK_TEST_PASSED) {
    t->skipped = true;
    t->result = FK_TEST_REJECTED;
  }
  if (t->depth != 0 && t->result == FK_TEST_PASSED) {
    if (setjmp(t->exit) == 0) {
      fk_misused("an fk_begin() has no fk_end()");
    }
  }
  running = NULL;
  if (t->result == FK_TEST_REJECTED && property->mute != NULL) {
    property->mute(false);
  }
  for (void *block = NULL; t->blocks.size > 0; free(block)) {
    t->blocks.size -= sizeof block;
    memcpy(&block, t->blocks.data + t->blocks.size, sizeof block);
    memset(t->blocks.data + t->blocks.size, 0, sizeof block); /* or it could hide a later leak */
  }
  return t->result;
}

void *fk_memory(fk_test *t, size_t size) {
  fk_test_require(t, "fk_memory", "");
  /* ASan lets a program read one byte of malloc(0), so nothing is the end of a block. */
  size_t padding = size == 0 ? 16 : 0;
  char *block = (char *)fk_alloc(size + padding);
  fk_bytes_add(&t->blocks, &block, sizeof block);
  return block + padding;
}

void *fk_test_copy(fk_test *t, const void *data, size_t size) {
  return memcpy(fk_memory(t, size), data, size);
}

void fk_private_misuse(const char *name, const char *text) {
  fk_misused("fk::draw(%s): %s", name != NULL ? name : "item", text);
}

void fk_test_check(const fk_test *t, const char *call, const fk_draw *draw) {
  fk_test_require(t, call, draw->name);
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

uint64_t fk_test_draw(fk_test *t, fk_draw *draw) {
  t->text.size = 0;
  t->source(t->source_context, draw, &t->text);
  if (t->depth >= FK_FREE_DEPTH && fk_draw_is_number(draw)) {
    draw->value = fk_draw_simplest(draw);
  }
  if (draw->rule != NULL && draw->rule->fit != NULL) {
    draw->rule->fit(draw->rule->context, &t->text);
  } else if (draw->rule != NULL) {
    t->text.size = 0;
    if (t->observe != NULL) {
      draw->rule->label(draw->rule->context, (size_t)draw->value, &t->text);
    }
  }
  if (t->text.size > 0 && (draw->rule != NULL || fk_draw_is_text(draw))) {
    draw->data = t->text.data;
    draw->size = (uint32_t)t->text.size;
  }
  if (fk_draw_opens(draw)) {
    t->open[t->depth] = (uint8_t)draw->kind;
    if (++t->depth >= FK_MAX_DEPTH) {
      fk_misused("values nest %d deep; the simplest value of a draw must end a recursion",
                 FK_MAX_DEPTH);
    }
  }
  t->depth -= fk_draw_closes(draw) ? 1 : 0;
  t->count++;
  if (t->observe != NULL) {
    t->observe(t->context, draw);
  }
  return draw->value;
}
