#include "workflows/draft/ways.h"
#include "core/words.h"

#include <string.h>

#define LENGTH_WORDS "*len *length *size *sz siz count cnt bytes nbytes cb cap *capacity avail* max"
#define PATH_WORDS "*filename fname *path pathname *file fn"

enum {
  MOST_CALLBACKS = 16 /* a struct with more fields is the library's to fill */
};

void fk_add_way(fk_ways *self, fk_way found) {
  size_t at = self->count;
  for (; at > 0 && self->items[at - 1].score < found.score; at--) {
    self->items[at] = self->items[at - 1];
  }
  self->items[at] = found;
  self->count = FK_MIN(self->count + 1, (size_t)FK_MOST_WAYS);
}

bool fk_is_buffer(const fk_parameter *parameter) {
  const fk_type *type = &parameter->type;
  return fk_is_bytes(type) && type->pointers >= 1 && type->pointers + type->reference <= 2;
}

bool fk_is_stream_type(const fk_type *type) {
  return (type->base == FK_TYPE_ISTREAM || type->base == FK_TYPE_FILE) &&
         type->pointers + type->reference == 1;
}

int fk_likelihood_of_length(fk_slots in, size_t buffer, size_t index) {
  const fk_parameter *of = &in.at[buffer];
  const fk_parameter *length = &in.at[index];
  const fk_type *type = &length->type;
  int distance = index > buffer ? 2 * (int)(index - buffer) - 2 : 2 * (int)(buffer - index) - 1;
  bool named = fk_has_word(length->name, LENGTH_WORDS) || fk_is_one_of(length->name, "n nb l num");
  if (index == buffer + 1 && fk_is_buffer(length) && fk_equal(type->written, of->type.written)) {
    return fk_has_word(length->name, "end last stop limit")
               ? 20
               : length->name[0] == '\0' || (type->constant && type->base == FK_TYPE_BYTE);
  }
  bool is_number = type->pointers == 0
                       ? type->base == FK_TYPE_INTEGER || (type->base == FK_TYPE_BYTE && named)
                       : type->base == FK_TYPE_INTEGER && type->pointers == 1 && named;
  bool is_plain =
      distance < 2 &&
      !fk_has_word(length->name,
                   "fl*g* opt* mask mode depth level off* pos* index start width height stride");
  bool is_of_output = of->type.constant && fk_has_word(length->name, "out* dst* dest*");
  bool is_of_another = index < buffer && index > 0 && fk_is_buffer(length - 1) &&
                       length[-1].type.base != FK_TYPE_VOID;
  if (!is_number || distance > 4 || !(named || is_plain) || is_of_output || is_of_another) {
    return 0;
  }
  bool other_side = fk_has_word(length->name, FK_OUTPUT_WORDS) !=
                    (fk_has_word(of->name, FK_OUTPUT_WORDS) || !of->type.constant);
  bool is_named_otherwise = !named && strlen(length->name) > 3;
  return 9 + 8 * named - 2 * is_named_otherwise + 3 * fk_contains(type->name, "size_t") - distance -
         3 * other_side - 2 * (int)type->pointers;
}

static void add_buffer_ways(fk_ways *self, fk_slots in, size_t buffer, fk_way base) {
  const fk_parameter *parameter = &in.at[buffer];
  base.score += 6 * parameter->type.constant - 4 * (int)(parameter->type.pointers - 1);
  for (size_t i = 0; i < in.count; i++) {
    int likelihood = i != buffer ? fk_likelihood_of_length(in, buffer, i) : 0;
    if (likelihood > 0 && (base.field == FK_NO_SLOT || in.count == 2 ||
                           (likelihood > 15 && i + 1 >= buffer && i <= buffer + 1))) {
      fk_add_way(self,
                 (fk_way){FK_INTAKE_BYTES, base.parameter, base.field, i, base.score + likelihood});
    }
  }
}

bool fk_has_length(const fk_function *function, size_t index) {
  const fk_parameter *next = &function->parameters[index + 1];
  return index + 1 < function->parameter_count && fk_is_buffer(next - 1) &&
         next->type.base == FK_TYPE_INTEGER && next->type.pointers == 0 && !next->type.reference &&
         !next->has_default && fk_has_word(next->name, "*len *length *size *sz") &&
         !fk_has_word(next->name, FK_OUTPUT_WORDS);
}

static void add_ways_of(fk_ways *self, fk_api *api, const fk_function *function, size_t index) {
  const fk_parameter *parameter = &function->parameters[index];
  const fk_type *type = &parameter->type;
  bool value = type->pointers == 0 && (type->constant || !type->reference || type->temporary);
  bool is_text =
      type->base == FK_TYPE_CHAR && type->pointers == 1 && !type->reference && !parameter->is_array;
  bool is_string =
      value && (type->base == FK_TYPE_STRING || type->base == FK_TYPE_VIEW ||
                (function->is_template && type->base == FK_TYPE_UNKNOWN && index <= 1));
  fk_way base = {FK_INTAKE_BYTES, index, FK_NO_SLOT, FK_NO_SLOT, -(int)index};
  if (fk_has_word(parameter->name, type->constant || value ? "mode access" : FK_OUTPUT_WORDS)) {
    return;
  }
  if (fk_is_buffer(parameter)) {
    add_buffer_ways(self, (fk_slots){function->parameters, function->parameter_count}, index, base);
  }
  if (is_text || is_string) {
    int named = 12 * fk_has_word(parameter->name, PATH_WORDS) +
                8 * fk_has_word(function->name, "*file path");
    int path = api->may_open_files ? named : 0; /* or else the library parses paths */
    /* The first would open what the input names, and the second get a wrong length. */
    if (path < 12 && !fk_has_length(function, index)) {
      fk_add_way(self,
                 (fk_way){is_text ? FK_INTAKE_TEXT : FK_INTAKE_BYTES, index, FK_NO_SLOT, FK_NO_SLOT,
                          base.score + (type->constant || is_string ? 14 : 6) - path});
    }
    if (self->opens_files || named > 0 || function->has_body) {
      fk_add_way(self,
                 (fk_way){FK_INTAKE_PATH, index, FK_NO_SLOT, FK_NO_SLOT, base.score + 5 + path});
    }
  }
  base.intake = (value && (type->base == FK_TYPE_VECTOR || type->base == FK_TYPE_SPAN)) ||
                        fk_is_reader(api, parameter)
                    ? FK_INTAKE_BYTES
                : value && type->base == FK_TYPE_PATH ? FK_INTAKE_PATH
                : fk_is_stream_type(type)
                    ? (type->base == FK_TYPE_FILE ? FK_INTAKE_FILE : FK_INTAKE_STREAM)
                : value && type->base == FK_TYPE_INTEGER && fk_has_word(parameter->name, "fd")
                    ? FK_INTAKE_FILE
                    : FK_INTAKE_NONE;
  if (base.intake != FK_INTAKE_NONE) {
    base.score += 15;
    fk_add_way(self, base);
  }
  fk_parameter fields[FK_MOST_FIELDS];
  size_t count = type->pointers <= 1 && fk_can_declare(type) ? fk_fields(api, type, fields) : 0;
  for (size_t i = 0; i < count; i++) {
    if (count <= MOST_CALLBACKS && fk_is_reader(api, &fields[i])) {
      fk_add_way(self, (fk_way){FK_INTAKE_BYTES, index, i, FK_NO_SLOT, 15});
    } else if (fk_is_buffer(&fields[i]) && fields[i].type.pointers == 1 &&
               (fields[i].type.constant || count == 2 || fk_has_word(fields[i].name, "in src"))) {
      add_buffer_ways(self, (fk_slots){fields, count}, i,
                      (fk_way){FK_INTAKE_BYTES, index, i, FK_NO_SLOT,
                               value || type->constant ? 0
                               : count == 2            ? -24
                                                       : -8});
    }
  }
}

fk_ways fk_list_ways(fk_api *api, const fk_function *function, bool opens_files) {
  fk_ways found = {.opens_files = opens_files};
  for (size_t i = 0; i < function->parameter_count; i++) {
    add_ways_of(&found, api, function, i);
  }
  return found;
}

double fk_fitness_for_input(fk_api *api, const fk_function *function) {
  fk_ways found = fk_list_ways(api, function, function->opens_files);
  int score = FK_MAX(FK_MIN(found.items[0].score, 24), 3);
  return found.count > 0 ? score * score / (24.0 * 24) : 0;
}
