/* The ways in which a function could take the input, and the buffers for its output. */
#include "core/words.h"
#include "workflows/draft/draft.h"
#include "workflows/draft/examples.h"

#include <string.h>

#define LENGTH_WORDS "*len *length *size *sz siz count cnt bytes nbytes cb cap *capacity avail* max"
#define OUTPUT_WORDS "out* dst* dest* result cap *capacity max err* decoded"
#define PATH_WORDS "*filename fname *path pathname *file fn"

enum {
  NONE = FK_MOST_FIELDS,
  MOST_WAYS = 4,
  MOST_CALLBACKS = 16, /* a struct with more fields is the library's to fill */
  OUTPUT_BYTES = 65536,
  OUTPUT_ITEMS = 1024
};

/* The parameters of a function, or the fields of a record. */
typedef struct slots {
  const fk_parameter *at;
  size_t count;
} slots;

typedef struct way {
  fk_intake intake;
  size_t parameter;
  size_t field;  /* of that parameter, or NONE */
  size_t length; /* the parameter or field that says where the input ends, or NONE */
  int score;
} way;

typedef struct ways {
  way items[MOST_WAYS + 1];
  size_t count;
  bool opens_files; /* the function can, or a later one that it leaves the path to */
} ways;

static void add_way(ways *self, way found) {
  size_t at = self->count;
  for (; at > 0 && self->items[at - 1].score < found.score; at--) {
    self->items[at] = self->items[at - 1];
  }
  self->items[at] = found;
  self->count = FK_MIN(self->count + 1, (size_t)MOST_WAYS);
}

/* It may be behind another pointer, through which the function moves it on. */
static bool is_buffer(const fk_parameter *parameter) {
  const fk_type *type = &parameter->type;
  return fk_is_bytes(type) && type->pointers >= 1 && type->pointers + type->reference <= 2;
}

static bool is_stream(const fk_type *type) {
  return (type->base == FK_TYPE_ISTREAM || type->base == FK_TYPE_FILE) &&
         type->pointers + type->reference == 1;
}

/* How likely it is that one slot says where the buffer in another ends; 0 if it cannot. */
static int likelihood_of_length(slots in, size_t buffer, size_t index) {
  const fk_parameter *of = &in.at[buffer];
  const fk_parameter *length = &in.at[index];
  const fk_type *type = &length->type;
  int distance = index > buffer ? 2 * (int)(index - buffer) - 2 : 2 * (int)(buffer - index) - 1;
  bool named = fk_has_word(length->name, LENGTH_WORDS) || fk_is_one_of(length->name, "n nb l num");
  if (index == buffer + 1 && is_buffer(length) && fk_equal(type->written, of->type.written)) {
    return fk_has_word(length->name, "end last stop limit")
               ? 20
               : length->name[0] == '\0' || (type->constant && type->base == FK_TYPE_BYTE);
  }
  bool is_number = type->pointers == 0
                       ? type->base == FK_TYPE_INTEGER || (type->base == FK_TYPE_BYTE && named)
                       : type->base == FK_TYPE_INTEGER && type->pointers == 1 && named;
  bool is_plain =
      distance < 2 &&
      !fk_has_word(length->name, "fl*g* opt* mask mode depth level off* pos* index start");
  bool is_of_output = of->type.constant && fk_has_word(length->name, "out* dst* dest*");
  bool is_of_another =
      index < buffer && index > 0 && is_buffer(length - 1) && length[-1].type.base != FK_TYPE_VOID;
  if (!is_number || distance > 4 || !(named || is_plain) || is_of_output || is_of_another) {
    return 0;
  }
  bool other_side = fk_has_word(length->name, OUTPUT_WORDS) !=
                    (fk_has_word(of->name, OUTPUT_WORDS) || !of->type.constant);
  return 9 + 8 * named + 3 * fk_contains(type->name, "size_t") - distance - 3 * other_side -
         2 * (int)type->pointers;
}

static void add_buffer_ways(ways *self, slots in, size_t buffer, way base) {
  const fk_parameter *parameter = &in.at[buffer];
  base.score += 6 * parameter->type.constant - 4 * (int)(parameter->type.pointers - 1);
  for (size_t i = 0; i < in.count; i++) {
    int likelihood = i != buffer ? likelihood_of_length(in, buffer, i) : 0;
    if (likelihood > 0 &&
        (base.field == NONE || (likelihood > 15 && i + 1 >= buffer && i <= buffer + 1))) {
      add_way(self, (way){FK_INTAKE_BYTES, base.parameter, base.field, i, base.score + likelihood});
    }
  }
}

static bool has_length(const fk_function *function, size_t index) {
  const fk_parameter *next = &function->parameters[index + 1];
  return index + 1 < function->parameter_count && next->type.base == FK_TYPE_INTEGER &&
         next->type.pointers == 0 && !next->type.reference && !next->has_default &&
         fk_has_word(next->name, "*len *length *size *sz") &&
         !fk_has_word(next->name, OUTPUT_WORDS);
}

static void add_ways_of(ways *self, fk_api *api, const fk_function *function, size_t index) {
  const fk_parameter *parameter = &function->parameters[index];
  const fk_type *type = &parameter->type;
  bool value = type->pointers == 0 && (type->constant || !type->reference || type->temporary);
  bool is_text =
      type->base == FK_TYPE_CHAR && type->pointers == 1 && !type->reference && !parameter->is_array;
  bool is_string =
      value && (type->base == FK_TYPE_STRING || type->base == FK_TYPE_VIEW ||
                (function->is_template && type->base == FK_TYPE_UNKNOWN && index <= 1));
  way base = {FK_INTAKE_BYTES, index, NONE, NONE, -(int)index};
  if (fk_has_word(parameter->name, type->constant || value ? "mode access" : OUTPUT_WORDS)) {
    return;
  }
  if (is_buffer(parameter)) {
    add_buffer_ways(self, (slots){function->parameters, function->parameter_count}, index, base);
  }
  if (is_text || is_string) {
    int named = 12 * fk_has_word(parameter->name, PATH_WORDS) +
                8 * fk_has_word(function->name, "*file path");
    int path = api->may_open_files ? named : 0; /* or else the library parses paths */
    /* The first would open what the input names, and the second get a wrong length. */
    if (path < 12 && !(is_text && has_length(function, index))) {
      add_way(self, (way){is_text ? FK_INTAKE_TEXT : FK_INTAKE_BYTES, index, NONE, NONE,
                          base.score + (type->constant || is_string ? 14 : 6) - path});
    }
    if (self->opens_files || named > 0 || function->has_body) {
      add_way(self, (way){FK_INTAKE_PATH, index, NONE, NONE, base.score + 5 + path});
    }
  }
  base.intake = (value && (type->base == FK_TYPE_VECTOR || type->base == FK_TYPE_SPAN)) ||
                        fk_is_reader(api, parameter)
                    ? FK_INTAKE_BYTES
                : value && type->base == FK_TYPE_PATH ? FK_INTAKE_PATH
                : is_stream(type) ? (type->base == FK_TYPE_FILE ? FK_INTAKE_FILE : FK_INTAKE_STREAM)
                : value && type->base == FK_TYPE_INTEGER && fk_has_word(parameter->name, "fd")
                    ? FK_INTAKE_FILE
                    : FK_INTAKE_NONE;
  if (base.intake != FK_INTAKE_NONE) {
    base.score += 15;
    add_way(self, base);
  }
  fk_parameter fields[FK_MOST_FIELDS];
  size_t count = type->pointers <= 1 && fk_can_declare(type) ? fk_fields(api, type, fields) : 0;
  for (size_t i = 0; i < count; i++) {
    if (count <= MOST_CALLBACKS && fk_is_reader(api, &fields[i])) {
      add_way(self, (way){FK_INTAKE_BYTES, index, i, NONE, 15});
    } else if (is_buffer(&fields[i]) && fields[i].type.pointers == 1 &&
               (fields[i].type.constant || count == 2 || fk_has_word(fields[i].name, "in src"))) {
      add_buffer_ways(self, (slots){fields, count}, i,
                      (way){FK_INTAKE_BYTES, index, i, NONE,
                            value || type->constant ? 0
                            : count == 2            ? -24
                                                    : -8});
    }
  }
}

static ways list_ways(fk_api *api, const fk_function *function, bool opens_files) {
  ways found = {.opens_files = opens_files};
  for (size_t i = 0; i < function->parameter_count; i++) {
    add_ways_of(&found, api, function, i);
  }
  return found;
}

double fk_fitness_for_input(fk_api *api, const fk_function *function) {
  ways found = list_ways(api, function, function->opens_files);
  int score = FK_MAX(FK_MIN(found.items[0].score, 24), 3);
  return found.count > 0 ? score * score / (24.0 * 24) : 0;
}

static const char *copy_input(fk_draft *draft, bool terminated) {
  const char *block =
      fk_cast(draft, "static", "uint8_t *", terminated ? "calloc(size + 1, 1)" : "malloc(size)");
  const char *name = fk_declare(draft, "uint8_t *", terminated ? "text" : "copy", block);
  fk_defer(draft, fk_text(draft, "free(%s);", name));
  fk_line(draft, "if (size > 0) {\n  memcpy(%s, data, size);\n}", name);
  return name;
}

static const char *as_pointer(fk_draft *draft, const fk_type *type, const char *bytes) {
  return type->base == FK_TYPE_VOID || fk_is_one_of(type->name, "uint8_t unsigned?char")
             ? bytes
             : fk_cast(draft, "reinterpret", fk_spell_type(draft, type, 1), bytes);
}

/* Through a variable, if the slot is a pointer or a reference to what `value` is. */
static const char *indirectly(fk_call *call, const fk_parameter *slot, unsigned pointers,
                              const char *value) {
  if (slot->type.pointers == pointers &&
      (!slot->type.reference || (slot->type.constant && pointers == 0))) {
    return value;
  }
  const char *name = fk_new_name(call->draft, slot->name);
  fk_strings_add(
      &call->fresh,
      fk_declaration(call->draft, fk_spell_type(call->draft, &slot->type, pointers), name, value));
  return fk_text(call->draft, "%s%s", slot->type.pointers > pointers ? "&" : "", name);
}

static int most_of(const fk_type *length) {
  return length->base == FK_TYPE_BYTE                 ? INT8_MAX
         : fk_is_one_of(length->name, "*short *16_t") ? INT16_MAX
                                                      : OUTPUT_BYTES;
}

/* Sets the values of a buffer and of its length. */
static void pass_bytes(fk_call *call, slots in, size_t buffer, size_t length, bool terminated,
                       const char **values) {
  fk_draft *draft = call->draft;
  const fk_type *type = &in.at[buffer].type;
  const char *bytes = terminated || !type->constant ? copy_input(draft, terminated) : "data";
  values[buffer] = indirectly(call, &in.at[buffer], 1, as_pointer(draft, type, bytes));
  if (length == NONE) {
    return;
  }
  const fk_parameter *end = &in.at[length];
  if (is_buffer(end)) {
    values[length] =
        indirectly(call, end, 1, fk_text(draft, "%s + size", as_pointer(draft, type, bytes)));
    return;
  }
  if (most_of(&end->type) < OUTPUT_BYTES) {
    fk_open_block(draft, fk_text(draft, "if (size <= %d)", most_of(&end->type)), NULL);
  }
  values[length] = indirectly(call, end, 0,
                              fk_is_one_of(end->type.name, "size_t std::size_t")
                                  ? "size"
                                  : fk_cast(draft, "static", end->type.name, "size"));
}

/* The harness that the user gets needs only ISO C, and mkstemp() for a path. */
static const char *pass_file(fk_draft *draft, const fk_type *type, bool by_path) {
  const char *path = "fk_draft_file(data, size)";
  const char *file = "";
  if (draft->number > 0) {
    path = fk_declare(draft, "char *", "path", path);
    file = by_path ? ""
                   : fk_declare(draft, "FILE *", "file", fk_text(draft, "fopen(%s, \"rb\")", path));
  } else {
    path = fk_new_name(draft, "path");
    fk_strings_add_many(&draft->declarations,
                        by_path ? fk_text(draft, "char %s[] = \"/tmp/fuzz-XXXXXX\";", path) : NULL,
                        NULL);
    file = fk_declare(draft, "FILE *", "file",
                      by_path ? fk_text(draft, "fdopen(mkstemp(%s), \"wb\")", path) : "tmpfile()");
    fk_line(draft,
            "if (!%s || fwrite(data, 1, size, %s) != size || %s(%s%s) != 0) {\n"
            "  perror(\"the harness cannot write its file\");\n  abort();\n}",
            file, file, by_path ? "fclose" : "fseek", file, by_path ? "" : ", 0, SEEK_SET");
  }
  if (!by_path || draft->number == 0) {
    fk_defer(draft,
             by_path ? fk_text(draft, "remove(%s);", path) : fk_text(draft, "fclose(%s);", file));
  }
  return !by_path ? fk_text(draft, type->base == FK_TYPE_FILE ? "%s" : "fileno(%s)", file)
         : type->base == FK_TYPE_PATH ? fk_text(draft, "std::filesystem::path(%s)", path)
         : type->base == FK_TYPE_CHAR ? path
                                      : fk_text(draft, "std::string(%s)", path);
}

/* A function may keep a reference to it, so it has a variable. */
static const char *pass_container(fk_draft *draft, const fk_type *type, bool terminated) {
  bool has_elements = type->base == FK_TYPE_SPAN || type->base == FK_TYPE_VECTOR;
  fk_type element = {FK_TYPE_CHAR, has_elements ? type->name : "char", .constant = true};
  const char *bytes = as_pointer(draft, &element, "data");
  const char *name = fk_new_name(draft, type->base == FK_TYPE_ISTREAM ? "stream" : "input");
  if (type->base == FK_TYPE_ISTREAM) {
    fk_line(draft, "std::istringstream %s(std::string(%s, size));", name, bytes);
  } else if (type->base == FK_TYPE_VECTOR) {
    fk_line(draft, "std::vector<%s> %s(%s, %s + size);", element.name, name, bytes, bytes);
  } else {
    fk_line(draft, "%s %s(%s, size);",
            type->base == FK_TYPE_SPAN ? fk_text(draft, "std::span<const %s>", element.name)
            : type->base == FK_TYPE_VIEW && !terminated ? "std::string_view"
                                                        : "std::string",
            name, bytes);
  }
  return type->pointers > 0                                 ? fk_text(draft, "&%s", name)
         : type->temporary && type->base != FK_TYPE_UNKNOWN ? fk_text(draft, "std::move(%s)", name)
                                                            : name;
}

/* Gives each slot without a value that could be an output buffer one, if a length goes with it. */
static void pass_outputs(fk_call *call, slots in, const char **values) {
  fk_draft *draft = call->draft;
  for (size_t i = 0; i < in.count; i++) {
    const fk_type *type = &in.at[i].type;
    bool has_items =
        type->pointers == 1 &&
        (fk_can_declare(type) || (type->base >= FK_TYPE_INTEGER && type->base <= FK_TYPE_FLOAT));
    if (values[i] != NULL || type->constant || !(is_buffer(&in.at[i]) || has_items)) {
      continue;
    }
    ways found = {0};
    FK_STRINGS(options);
    for (size_t k = 0; k < in.count; k++) {
      int likelihood =
          values[k] == NULL && k != i && !is_buffer(&in.at[k]) ? likelihood_of_length(in, i, k) : 0;
      if (likelihood > 0 && (!has_items || (k == i + 1 && i > 0 && in.at[k].type.pointers == 0))) {
        add_way(&found, (way){.length = k, .score = likelihood});
      }
    }
    bool first = !has_items && (type->pointers == 1 || fk_has_word(in.at[i].name, "next")) &&
                 found.items[0].score > 12;
    fk_strings_add_many(&options, first ? NULL : "none", NULL);
    for (size_t k = 0; k < found.count; k++) {
      fk_strings_printf(&options, "%zu", found.items[k].length);
    }
    fk_strings_add_once(&options, "none");
    size_t chosen =
        fk_choose(draft,
                  fk_text(draft, "%s %s%zu buffer", call->function->symbol, in.at[i].name, i),
                  &options, false) -
        !first;
    if (chosen < found.count) {
      const fk_parameter *length = &in.at[found.items[chosen].length];
      int count = FK_MIN(has_items ? OUTPUT_ITEMS : OUTPUT_BYTES, most_of(&length->type));
      const char *pointer = fk_spell_type(draft, type, 1);
      /* A function may only report the length, and count on room for all that the input gives. */
      bool grows = count == OUTPUT_BYTES && length->type.pointers > 0;
      const char *room = fk_text(draft, grows ? "(%d + 2 * size)" : "%d", count);
      const char *block = has_items ? fk_text(draft, "calloc(%s, sizeof(%s))", room, type->name)
                                    : fk_text(draft, grows ? "malloc%s" : "malloc(%s)", room);
      const char *name = fk_declare(
          draft, pointer, type->pointers > 1 || in.at[i].name[0] == '\0' ? "buffer" : in.at[i].name,
          fk_cast(draft, "static", pointer, block));
      fk_defer(draft, fk_text(draft, "free(%s);", name));
      values[i] = indirectly(call, &in.at[i], 1, name);
      values[found.items[chosen].length] = indirectly(
          call, length, 0, grows ? fk_cast(draft, "static", length->type.name, room) : room);
    }
  }
}

static void pass_in_fields(fk_call *call, way chosen, bool terminated) {
  fk_parameter fields[FK_MOST_FIELDS];
  const char *values[FK_MOST_FIELDS] = {0};
  slots in = {fields, fk_fields(call->draft->api,
                                &call->function->parameters[chosen.parameter].type, fields)};
  if (is_buffer(&fields[chosen.field])) {
    pass_bytes(call, in, chosen.field, chosen.length, terminated, values);
  } else {
    values[chosen.field] = fk_add_reader(call, &fields[chosen.field]);
  }
  pass_outputs(call, in, values);
  call->holder = &call->function->parameters[chosen.parameter];
  const char *object = call->arguments[chosen.parameter] = fk_find_argument(call, chosen.parameter);
  bool by_pointer = call->function->parameters[chosen.parameter].type.pointers > 0;
  for (size_t i = 0; object != NULL && i < in.count; i++) {
    if (values[i] != NULL) {
      fk_strings_printf(&call->fresh, "%s%s%s = %s;", object + strspn(object, "&*"),
                        object[0] == '*' || (by_pointer && object[0] != '&') ? "->" : ".",
                        fields[i].name, values[i]);
    }
  }
}

/* Returns whether a zero is to follow the input. A length behind a pointer may be only an output,
 * so a draft that fails with one is not repaired. */
static bool choose_precaution(fk_draft *draft, const fk_function *function, way given) {
  bool is_unsure = given.field == NONE && given.length != NONE &&
                   !is_buffer(&function->parameters[given.length]) &&
                   function->parameters[given.length].type.pointers > 0;
  bool can_end =
      given.length != NONE || function->parameters[given.parameter].type.base == FK_TYPE_VIEW;
  FK_STRINGS(options);
  fk_strings_add_many(&options, "none", is_unsure ? NULL : "not empty", NULL);
  fk_strings_add_many(&options, can_end && !is_unsure ? "terminated" : NULL, NULL);
  size_t chosen = fk_choose(draft, "precaution", &options, true);
  if (chosen == 1) {
    fk_open_block(draft, "if (size > 0)", NULL);
    fk_strings_add(&draft->notes,
                   "it skips the empty input, on which it failed; that may be a bug");
  } else if (chosen == 2) {
    fk_strings_add(&draft->notes,
                   "a zero follows the input, because it failed without one; that may be a bug");
  }
  return chosen == 2;
}

static void pass_input(fk_call *call, way chosen) {
  fk_draft *draft = call->draft;
  const fk_function *function = call->function;
  const fk_parameter *parameter = &function->parameters[chosen.parameter];
  bool terminated = choose_precaution(draft, function, chosen) || chosen.intake == FK_INTAKE_TEXT;
  draft->intake = chosen.intake;
  call->takes_input = true;
  if (chosen.field != NONE) {
    pass_in_fields(call, chosen, terminated);
  } else if (chosen.intake == FK_INTAKE_PATH || chosen.intake == FK_INTAKE_FILE) {
    call->arguments[chosen.parameter] =
        pass_file(draft, &parameter->type, chosen.intake == FK_INTAKE_PATH);
  } else if (is_buffer(parameter)) {
    pass_bytes(call, (slots){function->parameters, function->parameter_count}, chosen.parameter,
               chosen.length, terminated, call->arguments);
  } else if (parameter->type.base == FK_TYPE_CALLBACK) {
    call->arguments[chosen.parameter] = fk_add_reader(call, parameter);
  } else {
    call->arguments[chosen.parameter] = pass_container(draft, &parameter->type, terminated);
  }
  if (is_stream(&parameter->type)) {
    draft->stream =
        call->arguments[chosen.parameter] + (call->arguments[chosen.parameter][0] == '&');
  }
}

/* A header may be read in one call, and the rest in another. */
static void pass_stream_on(fk_call *call) {
  fk_draft *draft = call->draft;
  for (size_t i = 0; draft->stream != NULL && i < call->function->parameter_count; i++) {
    const fk_type *type = &call->function->parameters[i].type;
    bool is_file = type->base == FK_TYPE_FILE;
    if (is_stream(type) && is_file == (draft->intake == FK_INTAKE_FILE) &&
        !(call->function->hints & (FK_HINT_WRITES | FK_HINT_SETS)) &&
        !fk_has_word(call->function->parameters[i].name, OUTPUT_WORDS)) {
      call->arguments[i] =
          fk_text(draft, "%s%s", type->pointers > is_file ? "&" : "", draft->stream);
    }
  }
}

/* Or each of the two calls may get all the bytes, if the examples make them in turn on one object.
 */
static void pass_bytes_again(fk_call *call) {
  fk_draft *draft = call->draft;
  const fk_function *function = call->function;
  const fk_function *entry = draft->outline->entry;
  if (draft->intake != FK_INTAKE_BYTES || draft->depth > 0 || draft->loops ||
      !(function->hints & FK_HINT_PARSES) || function->parameter_count == 0 ||
      !(fk_is_a(draft->api, &entry->parameters[0].type, &function->parameters[0].type) ||
        fk_is_a(draft->api, &entry->result, &function->parameters[0].type)) ||
      fk_follows_in_examples(draft->examples, entry, function) == 0) {
    return;
  }
  way best = list_ways(draft->api, function, false).items[0];
  FK_STRINGS(options);
  fk_strings_add_many(&options, "yes", "no", NULL);
  if (best.intake == FK_INTAKE_BYTES && best.field == NONE && best.length != NONE &&
      (function->parameters[best.parameter].type.constant ||
       !fk_has_word(function->name, "read")) &&
      fk_choose(draft, fk_text(draft, "%s again", function->symbol), &options, false) == 0) {
    pass_input(call, best);
  }
}

void fk_pass_buffers(fk_call *call, bool is_entry) {
  const fk_function *function = call->function;
  bool opens_files = false;
  for (size_t i = 0; i < call->draft->outline->count; i++) {
    opens_files = opens_files || call->draft->outline->steps[i]->opens_files;
  }
  ways found = is_entry ? list_ways(call->draft->api, function, opens_files) : (ways){0};
  FK_STRINGS(options);
  for (size_t i = 0; i < found.count; i++) {
    const way *each = &found.items[i];
    fk_strings_printf(&options, "%s%d %zu %zu %zu",
                      each->intake == FK_INTAKE_PATH ? FK_ANY_PATH : "", each->intake,
                      each->parameter, each->field, each->length);
  }
  if (found.count > 0) {
    pass_input(call, found.items[fk_choose(call->draft, "input", &options, false)]);
  } else {
    pass_stream_on(call);
    pass_bytes_again(call);
  }
  pass_outputs(call, (slots){function->parameters, function->parameter_count}, call->arguments);
}
