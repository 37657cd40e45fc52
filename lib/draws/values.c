#include "draws/values.h"
#include "draws/scalar.h"

#include <stdlib.h>
#include <string.h>

enum {
  QUOTED_SIZE = 120
};

static fk_value *add_member(fk_value *parent) {
  if ((parent->count & (parent->count - 1)) == 0) {
    parent->members = (fk_value *)fk_resize(parent->members, parent->count * 2, sizeof *parent);
  }
  return (fk_value *)memset(&parent->members[parent->count++], 0, sizeof *parent);
}

fk_value *fk_value_add(fk_value *parent, fk_value_kind kind, const char *name, const char *scalar) {
  if (parent->kind == FK_VALUE_LIST && kind != FK_VALUE_GROUP) {
    parent = fk_value_add(parent, FK_VALUE_GROUP, "", NULL);
  }
  fk_value *value = add_member(parent);
  value->kind = kind;
  value->name = fk_copy(name);
  value->scalar = scalar != NULL ? fk_copy(scalar) : NULL;
  return value;
}

static bool is_field(const char *name) {
  return name[0] == FK_FIELD_MARK[0];
}

static bool may_name(const char *vague, const char *name) {
  bool is_place = fk_equal(vague, FK_FIELD_MARK) || vague[strspn(vague, "0123456789")] == '\0';
  return vague[0] == '\0' || (is_field(name) && is_place);
}

fk_value *fk_value_take(fk_value *parent, const char *name) {
  while (parent->cursor < parent->count && parent->members[parent->cursor].taken) {
    parent->cursor++;
  }
  for (size_t i = parent->cursor; i < parent->count; i++) {
    fk_value *member = &parent->members[i];
    if (!member->taken && (fk_equal(member->name, name) || may_name(name, member->name) ||
                           may_name(member->name, name))) {
      member->taken = true;
      return member;
    }
  }
  return NULL;
}

void fk_value_free(fk_value *value) {
  for (size_t i = 0; i < value->count; i++) {
    fk_value_free(&value->members[i]);
  }
  free(value->members);
  free(value->name);
  free(value->scalar);
  free(value->shown);
  memset(value, 0, sizeof *value);
}

/* An operator<< may print anything. */
static char *printable_copy(const char *text) {
  fk_bytes copy = {NULL, 0, 0};
  for (; *text != '\0'; text++) {
    if (*text >= ' ' && *text <= '~') {
      fk_bytes_add(&copy, text, 1);
    } else {
      fk_bytes_printf(&copy, *text == '\n' ? "\\n" : "\\x%02x", (uint8_t)*text);
    }
  }
  return fk_bytes_take(&copy);
}

/* Adds the draws from `at` to `end`, and returns whether the last of them closes `parent`. */
static bool add_draws(fk_value *parent, const fk_trace *trace, size_t at, size_t end) {
  for (; at < end; at = trace->draws[at].end) {
    const fk_draw *draw = &trace->draws[at];
    fk_value *value = NULL;
    if (fk_draw_closes(draw)) {
      return true;
    }
    if (fk_draw_opens(draw)) {
      fk_value_kind kind = draw->kind == FK_DRAW_LIST ? FK_VALUE_LIST : FK_VALUE_GROUP;
      value = fk_value_add(parent, kind, draw->name, NULL);
      value->steps = kind == FK_VALUE_LIST && draw->value != 0;
      value->unfinished = !add_draws(value, trace, at + 1, draw->end);
    } else {
      fk_bytes scalar = {NULL, 0, 0};
      fk_scalar_print(&scalar, draw);
      value = fk_value_add(parent, FK_VALUE_SCALAR, draw->name, scalar.data);
      fk_bytes_free(&scalar);
    }
    value->shown = draw->shown != NULL ? printable_copy(draw->shown) : NULL;
  }
  return false;
}

void fk_values_from_trace(fk_value *group, const fk_trace *trace) {
  add_draws(group, trace, 0, trace->count);
}

static void print_name(fk_bytes *out, const fk_value *value) {
  fk_bytes_printf(out, "%s%s", value->name, value->name[0] != '\0' ? " = " : "");
}

typedef enum value_style {
  AS_RECORDED,
  BRIEF,
  AS_SHOWN /* brief, and C++ values as C++ */
} value_style;

static void print_value(fk_bytes *out, const fk_value *value, value_style style) {
  bool list = value->kind == FK_VALUE_LIST;
  const char *text = style == AS_SHOWN && value->shown != NULL ? value->shown : value->scalar;
  if (text != NULL) {
    fk_bytes_add_text(out, text);
    return;
  }
  fk_bytes_add_text(out, list ? "[" : "{");
  for (size_t i = 0; i < value->count; i++) {
    const fk_value *member = &value->members[i];
    bool single = style != AS_RECORDED && list && member->count == 1 && !member->unfinished &&
                  member->members[0].kind != FK_VALUE_GROUP;
    fk_bytes_add_text(out, i > 0 ? ", " : "");
    if (!list) {
      print_name(out, member);
    }
    print_value(out, single ? member->members : member, style);
  }
  if (value->unfinished) {
    fk_bytes_add_text(out, value->count > 0 ? ", ..." : "...");
  }
  fk_bytes_add_text(out, list ? "]" : "}");
}

static void print_cut(fk_bytes *out, const fk_value *value, size_t limit, value_style style) {
  size_t start = out->size;
  print_value(out, value, style);
  if (limit != FK_FOR_RECORD && out->size - start > limit) {
    unsigned long excess = (unsigned long)(out->size - start - limit);
    out->size = start + limit;
    fk_bytes_printf(out, "... (%lu more characters)", excess);
  }
}

void fk_value_quote(fk_bytes *out, const fk_value *value) {
  print_cut(out, value, QUOTED_SIZE, BRIEF);
}

static void add_line(const fk_value *value, const char *margin, size_t limit, fk_strings *lines) {
  fk_bytes line = {NULL, 0, 0};
  fk_bytes_add_text(&line, margin);
  print_name(&line, value);
  print_cut(&line, value, limit, limit == FK_FOR_RECORD ? AS_RECORDED : AS_SHOWN);
  fk_strings_adopt(lines, fk_bytes_take(&line));
}

char *fk_step_line(const char *steps, size_t index, const fk_value *operation) {
  const char *label = operation->scalar != NULL ? operation->scalar : "?";
  int quoted = label[0] == '"' ? 1 : 0;
  return fk_format("%s[%lu] = %.*s", steps, (unsigned long)index, (int)strlen(label) - 2 * quoted,
                   label + quoted);
}

static void add_steps(const fk_value *list, size_t limit, fk_strings *lines) {
  for (size_t i = 0; i < list->count && list->members[i].count > 0; i++) {
    const fk_value *step = &list->members[i];
    fk_strings_adopt(lines, fk_step_line(list->name, i, step->members));
    for (size_t k = 1; k < step->count; k++) {
      add_line(&step->members[k], FK_STEP_MARGIN, limit, lines);
    }
  }
}

void fk_values_lines(const fk_value *group, size_t limit, fk_strings *lines) {
  for (size_t i = 0; i < group->count; i++) {
    const fk_value *value = &group->members[i];
    if (value->steps && value->count > 0 && limit != FK_FOR_RECORD) {
      add_steps(value, limit, lines);
    } else {
      add_line(value, "", limit, lines);
    }
  }
}

void fk_trace_lines(const fk_trace *trace, size_t limit, fk_strings *lines) {
  fk_value values;
  memset(&values, 0, sizeof values);
  fk_values_from_trace(&values, trace);
  fk_values_lines(&values, limit, lines);
  fk_value_free(&values);
}

/* The field at `index`, if it has a name that `then` does not know. */
static fk_value *take_renamed(const fk_value *then, fk_value *now, size_t index) {
  bool renamed = index < now->count && now->count == then->count &&
                 is_field(then->members[index].name) && is_field(now->members[index].name);
  for (size_t i = 0; renamed && i < then->count; i++) {
    renamed = !fk_equal(then->members[i].name, now->members[index].name);
  }
  return renamed ? fk_value_take(now, now->members[index].name) : NULL;
}

static bool is_any(const fk_value *value) {
  return value->kind == FK_VALUE_SCALAR && fk_equal(value->scalar, FK_ANY_VALUE);
}

/* An item that is a group has its members in the item itself, so "any" may stand for them all. */
static bool is_any_item(const fk_value *item) {
  return item->count == 1 && item->members->name[0] == '\0' && is_any(item->members);
}

void fk_value_compare(fk_value *then, fk_value *now, fk_difference differs, void *context) {
  if (is_any(then) || is_any(now)) {
    return;
  }
  if (then->kind != now->kind ||
      (then->kind == FK_VALUE_SCALAR && !fk_equal(then->scalar, now->scalar)) ||
      (then->kind == FK_VALUE_LIST && !then->unfinished && then->count != now->count)) {
    differs(context, then, now);
    return;
  }
  for (size_t i = 0; i < then->count; i++) {
    fk_value *member = fk_value_take(now, then->members[i].name);
    member = member != NULL ? member : take_renamed(then, now, i);
    if (member == NULL) {
      differs(context, &then->members[i], NULL);
    } else if (then->kind != FK_VALUE_LIST ||
               !(is_any_item(&then->members[i]) || is_any_item(member))) {
      fk_value_compare(&then->members[i], member, differs, context);
    }
  }
}

static void note_loss(void *kept, fk_value *then, const fk_value *now) {
  (void)then;
  (void)now;
  *(bool *)kept = false;
}

bool fk_value_kept(fk_value *then, fk_value *now) {
  bool kept = true;
  fk_value_compare(then, now, note_loss, &kept);
  return kept;
}
