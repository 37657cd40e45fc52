#include "property/feed.h"
#include "draws/encoding.h"
#include "draws/scalar.h"
#include "property/test.h"

void fk_feeder_start(fk_feeder *feeder, fk_value *values, const char *origin, bool fills) {
  feeder->origin = origin;
  feeder->fills = fills;
  feeder->depth = 0;
  feeder->retries = false;
  fk_generator_start(&feeder->generator, 1, 0);
  feeder->open[0] = values;
}

/* A misuse does not return, so the texts for one are kept here. */
static const char *quoted(const fk_value *value) {
  static fk_bytes text;
  text.size = 0;
  fk_value_quote(&text, value);
  return text.data;
}

static void refuse_value(const fk_feeder *feeder, const fk_draw *draw, const fk_value *value,
                         const char *wanted) {
  fk_misused("%s does not fit the draw '%s', which takes %s, not %s", feeder->origin, draw->name,
             wanted, quoted(value));
}

static void refuse_leftovers(const fk_feeder *feeder, fk_value *parent) {
  const fk_value *left = parent != NULL ? fk_value_take(parent, "") : NULL;
  if (left != NULL) {
    fk_misused("%s has a value that the property does not draw: %s%s%s", feeder->origin, left->name,
               left->name[0] != '\0' ? " = " : "", quoted(left));
  }
}

void fk_feeder_finish(const fk_feeder *feeder) {
  refuse_leftovers(feeder, feeder->open[0]);
}

static void feed_value(const fk_feeder *feeder, fk_draw *draw, const fk_value *value,
                       fk_bytes *text) {
  const char *wanted = NULL;
  if (draw->kind == FK_DRAW_LIST) {
    bool fits = value->kind == FK_VALUE_LIST && value->count <= draw->max &&
                (value->count >= draw->min || value->unfinished);
    wanted = fits ? NULL : "a list of a length within its bounds";
  } else if (draw->kind == FK_DRAW_GROUP) {
    wanted = value->kind == FK_VALUE_GROUP ? NULL : "a group of values";
  } else {
    wanted = fk_scalar_assign(value->kind == FK_VALUE_SCALAR ? value->scalar : "?", draw, text);
  }
  if (wanted != NULL) {
    refuse_value(feeder, draw, value, wanted);
  }
}

void fk_feed(void *feeder, fk_draw *draw, fk_bytes *text) {
  fk_feeder *self = (fk_feeder *)feeder;
  fk_value *parent = self->open[self->depth];
  fk_value *value =
      parent != NULL && draw->kind != FK_DRAW_END ? fk_value_take(parent, draw->name) : NULL;
  if (draw->kind == FK_DRAW_END) {
    refuse_leftovers(self, parent);
  } else if (self->retries && (draw->kind != FK_DRAW_MORE || self->depth > self->retry_depth)) {
    self->generator.depth = self->depth;
    fk_generate(&self->generator, draw, text);
  } else if (draw->kind == FK_DRAW_MORE) {
    draw->value = value != NULL ? 1 : draw->min;
  } else if (value != NULL) {
    feed_value(self, draw, value, text);
  } else if (self->fills) {
    fk_decoder nothing = {NULL, 0};
    fk_decode(&nothing, draw, text);
  } else {
    fk_misused("%s has no value for the draw '%s'", self->origin, draw->name);
  }
  if (self->depth >= FK_FREE_DEPTH && fk_draw_is_number(draw) &&
      draw->value != fk_draw_simplest(draw)) {
    fk_misused("%s nests deeper than the limit of %d", self->origin, FK_FREE_DEPTH);
  }
  if (fk_draw_opens(draw)) {
    self->open[++self->depth] = value;
  }
  self->depth -= fk_draw_closes(draw) ? 1 : 0;
  self->was_given = (fk_draw_closes(draw) ? parent : value) != NULL;
  self->retries = self->retries && self->depth > self->retry_depth;
}

/* The simplest value would be refused again, so the next one that is filled in is random. */
void fk_feeder_discard(void *feeder, const char *why) {
  fk_feeder *self = (fk_feeder *)feeder;
  if (self->was_given) {
    fk_misused("%s has %s", self->origin, why);
  }
  self->retries = true;
  self->retry_depth = self->depth;
}
