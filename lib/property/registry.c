#include "property/registry.h"
#include "draws/scalar.h"

#include "target/manifest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  DEEPEST_RESULT = 24, /* pointers can form a cycle */
  MOST_RESULT_PARTS = 100000,
  LONGEST_RESULT_TEXT = 1024 * 1024
};

typedef struct registered_seed {
  const char *name; /* "<property>/<label>" */
  void (*give)(fk_seed *s);
} registered_seed;

struct fk_seed {
  const char *label;
  size_t depth;
  fk_value *open[FK_FREE_DEPTH];
  size_t parts; /* of a result */
};

static fk_property *properties;
static size_t property_count;
static registered_seed *seeds;
static size_t seed_count;
static const char *chosen_name = "";

/* A mark is "FuzzKeep <what> <name>". Discovery finds the marks in the executable. */
static const char *name_in(const char *mark) {
  return strrchr(mark, ' ') + 1;
}

void fk_register_property(const char *mark, fk_property property, const char *chosen) {
  property.name = name_in(mark);
  properties = (fk_property *)fk_resize(properties, property_count + 1, sizeof property);
  properties[property_count++] = property;
  chosen_name = chosen[0] != '\0' ? chosen : chosen_name;
}

void fk_private_seed(const char *mark, void (*give)(fk_seed *)) {
  registered_seed seed = {name_in(mark), give};
  seeds = (registered_seed *)fk_resize(seeds, seed_count + 1, sizeof seed);
  seeds[seed_count++] = seed;
}

/* The seed's label if it belongs to the property, otherwise NULL. */
static const char *label_for(const registered_seed *seed, const fk_property *property) {
  size_t size = strlen(property->name);
  return fk_starts_with(seed->name, property->name) && seed->name[size] == '/'
             ? seed->name + size + 1
             : NULL;
}

static void refuse_stray_seeds(void) {
  for (size_t i = 0; i < seed_count; i++) {
    size_t owner = 0;
    while (owner < property_count && label_for(&seeds[i], &properties[owner]) == NULL) {
      owner++;
    }
    if (owner == property_count) {
      fk_misused("the FK_SEED %s names no FK_PROPERTY of this harness", seeds[i].name);
    }
  }
}

const fk_property *fk_chosen_property(void) {
  static const fk_property *chosen;
  static fk_bytes names;
  if (chosen != NULL) {
    return chosen;
  }
  size_t matches = 0;
  bool any = fk_equal(chosen_name, "-"); /* ALL_PROPERTIES */
  if (any) {
    chosen_name = getenv(FK_CHOSEN_PROPERTY) != NULL ? getenv(FK_CHOSEN_PROPERTY) : "";
  }
  for (size_t i = 0; i < property_count; i++) {
    fk_bytes_printf(&names, "%s%s", i > 0 ? ", " : "", properties[i].name);
    if (chosen_name[0] == '\0' || fk_equal(chosen_name, properties[i].name)) {
      chosen = &properties[i];
      matches++;
    }
  }
  if (property_count == 0) {
    fk_misused("the harness has neither an LLVMFuzzerTestOneInput (in C++, extern \"C\") nor an "
               "FK_PROPERTY");
  } else if (matches != 1 && any) {
    fk_misused("the variable " FK_CHOSEN_PROPERTY "='%s' must name exactly one of the harness's "
               "properties: %s",
               chosen_name, names.data);
  } else if (matches != 1 && chosen_name[0] == '\0') {
    fk_misused(
        "the harness has several properties; add ALL_PROPERTIES to its add_fuzz_target(), or "
        "PROPERTY and one of these: %s",
        names.data);
  } else if (matches != 1) {
    fk_misused("PROPERTY %s must name exactly one of the harness's properties: %s", chosen_name,
               names.data);
  }
  refuse_stray_seeds();
  return chosen;
}

void fk_seed_labels(fk_strings *labels) {
  for (size_t i = 0; i < seed_count; i++) {
    const char *label = label_for(&seeds[i], fk_chosen_property());
    if (label != NULL) {
      fk_strings_add(labels, label);
    }
  }
}

void fk_seed_values(const char *label, fk_value *values) {
  fk_seed seed = {label, 0, {values}, 0};
  size_t matches = 0;
  for (size_t i = 0; i < seed_count; i++) {
    const char *own = label_for(&seeds[i], fk_chosen_property());
    if (own != NULL && fk_equal(own, label) && matches++ == 0) {
      seeds[i].give(&seed);
    }
  }
  if (matches != 1) {
    fk_misused("the property has %s FK_SEED '%s'", matches == 0 ? "no" : "more than one", label);
  }
  if (seed.depth != 0) {
    fk_misused("the seed '%s' lacks an fk_seed_end()", label);
  }
}

static fk_value *add_to_seed(fk_seed *s, fk_value_kind kind, const char *name, const char *scalar) {
  if (s == NULL) {
    fk_misused("an fk_seed_ function was called outside an FK_SEED");
  }
  if (name != NULL && !fk_is_draw_name(name)) {
    fk_misused("the seed '%s' has a value for '%s', which cannot name a draw", s->label, name);
  }
  return fk_value_add(s->open[s->depth], kind, name != NULL ? name : "", scalar);
}

static void seed_scalar(fk_seed *s, const char *name, fk_draw_kind kind, uint64_t value,
                        const void *data, size_t size) {
  fk_draw draw = {.kind = kind, .size = (uint32_t)size, .value = value, .data = (const char *)data};
  fk_bytes scalar = {NULL, 0, 0};
  if (size > FK_MAX_DRAW_SIZE || (data == NULL && (size > 0 || kind == FK_DRAW_STRING))) {
    fk_misused("a seed's value for '%s' is NULL, or longer than %d bytes", name != NULL ? name : "",
               FK_MAX_DRAW_SIZE);
  }
  fk_scalar_print(&scalar, &draw);
  add_to_seed(s, FK_VALUE_SCALAR, name, scalar.data);
  fk_bytes_free(&scalar);
}

void fk_seed_int(fk_seed *s, const char *name, int64_t value) {
  seed_scalar(s, name, FK_DRAW_INT, (uint64_t)value + FK_SIGNED_ZERO, NULL, 0);
}

void fk_seed_uint(fk_seed *s, const char *name, uint64_t value) {
  seed_scalar(s, name, FK_DRAW_UINT, value, NULL, 0);
}

void fk_seed_bool(fk_seed *s, const char *name, bool value) {
  seed_scalar(s, name, FK_DRAW_BOOL, value, NULL, 0);
}

void fk_seed_double(fk_seed *s, const char *name, double value) {
  seed_scalar(s, name, FK_DRAW_DOUBLE, fk_double_ordinal(value), NULL, 0);
}

void fk_seed_string(fk_seed *s, const char *name, const char *value) {
  seed_scalar(s, name, FK_DRAW_STRING, 0, value, value != NULL ? strlen(value) : 0);
}

void fk_seed_data(fk_seed *s, const char *name, const void *data, size_t size) {
  seed_scalar(s, name, FK_DRAW_DATA, 0, data, size);
}

void fk_private_seed_label(fk_seed *s, const char *name, fk_private_labeller label,
                           const void *context, size_t index) {
  fk_bytes text = {NULL, 0, 0};
  label(context, index, &text);
  fk_seed_data(s, name, text.data, text.size);
  fk_bytes_free(&text);
}

static void open_in_seed(fk_seed *s, fk_value_kind kind, const char *name) {
  fk_value *value = add_to_seed(s, kind, name, NULL);
  if (++s->depth == FK_FREE_DEPTH) {
    fk_misused("the seed '%s' nests deeper than the limit of %d", s->label, FK_FREE_DEPTH);
  }
  s->open[s->depth] = value;
}

void fk_seed_list(fk_seed *s, const char *name) {
  open_in_seed(s, FK_VALUE_LIST, name);
}

void fk_seed_begin(fk_seed *s, const char *name) {
  open_in_seed(s, FK_VALUE_GROUP, name);
}

void fk_seed_end(fk_seed *s) {
  if (s == NULL || s->depth == 0) {
    fk_misused("an fk_seed_end() has nothing to close");
  }
  s->depth--;
}

void fk_result_value(const char *name, fk_private_describer describe, const void *value,
                     fk_value *group) {
  fk_seed seed = {name, 0, {group}, 0};
  describe(&seed, name, value);
}

bool fk_private_seed_is_full(fk_seed *s) {
  return s->depth >= DEEPEST_RESULT || ++s->parts > MOST_RESULT_PARTS;
}

void fk_private_seed_any(fk_seed *s, const char *name) {
  add_to_seed(s, FK_VALUE_SCALAR, name, FK_ANY_VALUE);
}

void fk_private_seed_text(fk_seed *s, const char *name, const void *data, size_t size) {
  fk_seed_data(s, name, size > 0 ? data : "", FK_MIN(size, (size_t)LONGEST_RESULT_TEXT));
}

void fk_private_seed_rounded(fk_seed *s, const char *name, double value) {
  char text[64];
  snprintf(text, sizeof text, "%.6g", value);
  fk_seed_double(s, name, strtod(text, NULL));
}

/* Names do not count, since one build may know those of fields where another does not. */
static int order_values(const void *left, const void *right) {
  const fk_value *a = (const fk_value *)left;
  const fk_value *b = (const fk_value *)right;
  int order = strcmp(a->scalar != NULL ? a->scalar : "", b->scalar != NULL ? b->scalar : "");
  for (size_t i = 0; order == 0 && i < FK_MIN(a->count, b->count); i++) {
    order = order_values(&a->members[i], &b->members[i]);
  }
  return order != 0 ? order : (a->count > b->count) - (a->count < b->count);
}

void fk_private_seed_end_sorted(fk_seed *s) {
  fk_value *list = s->open[s->depth];
  if (list->count > 1) {
    qsort(list->members, list->count, sizeof *list->members, order_values);
  }
  fk_seed_end(s);
}
