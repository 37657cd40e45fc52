#include "workflows/corpus/redraw.h"
#include "draws/record.h"
#include "run/signals.h"
#include "workflows/session/property.h"

#include <stdlib.h>

enum {
  MOST_RUNS = 300,
  TRIED_CHOICES = 16
};

/* What the property makes of some values. */
typedef struct attempt {
  fk_bytes input;
  size_t distance; /* the parts of the recorded results that it lacks; SIZE_MAX if nothing fits */
  fk_error why;
  fk_error draw;   /* the name of the first result that differs */
  fk_error wanted; /* the first such part that is a scalar, then and now */
  fk_error given;
} attempt;

typedef struct redrawing {
  fk_session_target *target;
  fk_value values; /* of the best attempt */
  fk_value results;
  attempt best;
  size_t runs;
} redrawing;

static bool parse_lines(const json_t *lines, fk_value *group, fk_error *error) {
  bool ok = true;
  for (size_t i = 0; ok && i < json_array_size(lines); i++) {
    const char *line = json_string_value(json_array_get(lines, i));
    ok = fk_values_parse(group, line != NULL ? line : "", error);
  }
  return ok;
}

static size_t count_parts(const fk_value *value) {
  size_t count = 1;
  for (size_t i = 0; i < value->count; i++) {
    count += count_parts(&value->members[i]);
  }
  return count;
}

static void note_difference(void *context, fk_value *then, const fk_value *now) {
  attempt *tried = context;
  tried->distance += count_parts(then);
  if (tried->wanted.text[0] == '\0' && now != NULL && then->scalar != NULL && now->scalar != NULL) {
    fk_fail(&tried->wanted, "%s", then->scalar);
    fk_fail(&tried->given, "%s", now->scalar);
  }
}

static void compare_result(fk_value *then, fk_value *now, attempt *tried) {
  fk_value_compare(then, now, note_difference, tried);
  if (tried->distance > 0 && tried->draw.text[0] == '\0') {
    FK_BYTES(change);
    fk_value_quote(&change, then);
    fk_bytes_add_text(&change, " and is now ");
    fk_value_quote(&change, now);
    fk_fail(&tried->draw, "%s", then->name);
    fk_fail(&tried->why, "'%s' was %s", then->name, change.data);
  }
}

static attempt try_values(redrawing *self) {
  attempt tried = {0};
  fk_value now = {0};
  FK_STRINGS(lines);
  FK_STRINGS(results);
  self->runs++;
  fk_values_lines(&self->values, FK_FOR_RECORD, &lines);
  bool fits = fk_encode_recorded(self->target, &lines, &tried.input, &results, &tried.why);
  for (size_t i = 0; i < results.count; i++) {
    fk_values_parse(&now, results.items[i], FK_IGNORED);
  }
  for (size_t i = 0; fits && i < self->results.count; i++) {
    fk_value *then = &self->results.members[i];
    fk_value *result = fk_value_take(&now, then->name);
    if (result != NULL) {
      compare_result(then, result, &tried);
    } else if (self->runs > 1) { /* or a failure before that draw would count as progress */
      tried.distance += count_parts(then);
    }
  }
  tried.distance = fits ? tried.distance : SIZE_MAX;
  fk_value_free(&now);
  return tried;
}

/* Keeps `text` in place of the scalar if that brings the results nearer. */
static bool improves(redrawing *self, fk_value *scalar, const char *text) {
  char *before = scalar->scalar;
  if (text[0] == '\0' || fk_equal(text, before) || self->runs >= MOST_RUNS || fk_interrupts() > 0) {
    return false;
  }
  scalar->scalar = fk_copy(text);
  attempt tried = try_values(self);
  bool nearer = tried.distance < self->best.distance;
  free(nearer ? before : scalar->scalar);
  fk_bytes_free(nearer ? &self->best.input : &tried.input);
  if (nearer) {
    self->best = tried;
  } else {
    scalar->scalar = before;
  }
  return nearer;
}

static bool read_number(const char *text, long double *number) {
  char *end = NULL;
  *number = strtold(text, &end);
  return end != text && *end == '\0';
}

/* The wanted value itself; what a function that adds or multiplies would need; or, for a choice
 * that is known by its index, the others. */
static bool change_scalar(redrawing *self, fk_value *scalar) {
  const attempt *best = &self->best;
  const char *own = scalar->scalar;
  FK_STRINGS(texts);
  long double drawn = 0;
  long double wanted = 0;
  long double given = 0;
  fk_strings_add(&texts, best->wanted.text);
  if (read_number(own, &drawn) && read_number(best->wanted.text, &wanted) &&
      read_number(best->given.text, &given)) {
    fk_strings_printf(&texts, "%.20Lg", drawn + (wanted - given));
    fk_strings_printf(&texts, "%.20Lg", given != 0 ? drawn * wanted / given : drawn);
  }
  bool is_index = own[0] == '"' && own[1] != '"' && own[1 + strspn(own + 1, "0123456789")] == '"';
  for (int i = 0; is_index && i < TRIED_CHOICES; i++) {
    fk_strings_printf(&texts, "\"%d\"", i);
  }
  bool changed = false;
  for (size_t i = 0; !changed && i < texts.count; i++) {
    changed = improves(self, scalar, texts.items[i]);
  }
  return changed;
}

/* Changes one scalar. `concerned` is whether `value` is part of the draw whose result differs. */
static bool change_within(redrawing *self, fk_value *value, bool concerned) {
  bool changed = concerned && value->scalar != NULL && change_scalar(self, value);
  for (size_t i = 0; !changed && i < value->count; i++) {
    const char *draw = self->best.draw.text;
    changed = change_within(self, &value->members[i],
                            concerned || draw[0] == '\0' || fk_equal(value->members[i].name, draw));
  }
  return changed;
}

static fk_redrawn search(redrawing *self, fk_bytes *input, fk_error *why) {
  self->best = try_values(self);
  fk_redrawn first = self->best.distance == SIZE_MAX ? FK_NOT_REDRAWN : FK_REDRAWN_UNLIKE;
  *why = self->best.why;
  fk_bytes_set(input, self->best.input.data, self->best.input.size);
  while (self->results.count > 0 && self->best.distance > 0 &&
         change_within(self, &self->values, false)) {
  }
  if (self->best.distance > 0) {
    return first;
  }
  fk_bytes_set(input, self->best.input.data, self->best.input.size);
  return FK_REDRAWN;
}

fk_redrawn fk_redraw(fk_session_target *target, const json_t *record, fk_bytes *input,
                     fk_error *why) {
  const json_t *values = json_object_get(record, "values");
  redrawing self = {.target = target};
  if (values == NULL || json_object_get(record, FK_KEY_VALUES_CUT) != NULL) {
    fk_fail(why, "its record holds %s of the values that failed",
            values == NULL ? "none" : "only some");
    return FK_NOT_REDRAWN;
  }
  bool parsed = parse_lines(values, &self.values, why) &&
                parse_lines(json_object_get(record, FK_KEY_RESULTS), &self.results, why);
  fk_redrawn redrawn = parsed ? search(&self, input, why) : FK_NOT_REDRAWN;
  fk_value_free(&self.values);
  fk_value_free(&self.results);
  fk_bytes_free(&self.best.input);
  return redrawn;
}
