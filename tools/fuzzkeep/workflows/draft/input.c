/* The code that passes the input to a call, and gives it buffers for its output. */
#include "core/words.h"
#include "workflows/draft/examples.h"
#include "workflows/draft/ways.h"

#include <string.h>

enum {
  OUTPUT_BYTES = 65536,
  OUTPUT_ITEMS = 1024
};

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
static void pass_bytes(fk_call *call, fk_slots in, size_t buffer, size_t length, bool terminated,
                       const char **values) {
  fk_draft *draft = call->draft;
  const fk_type *type = &in.at[buffer].type;
  const char *bytes = terminated || !type->constant ? copy_input(draft, terminated) : "data";
  values[buffer] = indirectly(call, &in.at[buffer], 1, as_pointer(draft, type, bytes));
  if (length == FK_NO_SLOT) {
    return;
  }
  const fk_parameter *end = &in.at[length];
  if (fk_is_buffer(end)) {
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

const char *fk_allocate(fk_draft *draft, const fk_type *type, const char *wish, const char *count) {
  const char *pointer = fk_spell_type(draft, type, 1);
  const char *block = fk_is_bytes(type)
                          ? fk_text(draft, "malloc(%s)", count)
                          : fk_text(draft, "calloc(%s, sizeof(%s))", count, type->name);
  const char *name = fk_declare(draft, pointer, wish, fk_cast(draft, "static", pointer, block));
  fk_defer(draft, fk_text(draft, "free(%s);", name));
  return name;
}

/* Gives each slot without a value that could be an output buffer one, if a length goes with it. */
static void pass_outputs(fk_call *call, fk_slots in, const char **values) {
  fk_draft *draft = call->draft;
  for (size_t i = 0; i < in.count; i++) {
    const fk_type *type = &in.at[i].type;
    bool has_items =
        type->pointers == 1 &&
        (fk_can_declare(type) || (type->base >= FK_TYPE_INTEGER && type->base <= FK_TYPE_FLOAT));
    if (values[i] != NULL || type->constant || !(fk_is_buffer(&in.at[i]) || has_items)) {
      continue;
    }
    fk_ways found = {0};
    FK_STRINGS(options);
    for (size_t k = 0; k < in.count; k++) {
      int likelihood = values[k] == NULL && k != i && !fk_is_buffer(&in.at[k])
                           ? fk_likelihood_of_length(in, i, k)
                           : 0;
      if (likelihood > 0 && (!has_items || (k == i + 1 && i > 0 && in.at[k].type.pointers == 0))) {
        fk_add_way(&found, (fk_way){.length = k, .score = likelihood});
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
                  &options, FK_GUESSES) -
        !first;
    if (chosen < found.count) {
      const fk_parameter *length = &in.at[found.items[chosen].length];
      int count = FK_MIN(has_items ? OUTPUT_ITEMS : OUTPUT_BYTES, most_of(&length->type));
      /* A function may only report the length, and count on room for all that the input gives. */
      bool grows = count == OUTPUT_BYTES && length->type.pointers > 0;
      const char *room = fk_text(draft, grows ? "%d + 2 * size" : "%d", count);
      const char *name = fk_allocate(
          draft, type, type->pointers > 1 || in.at[i].name[0] == '\0' ? "buffer" : in.at[i].name,
          room);
      values[i] = indirectly(call, &in.at[i], 1, name);
      values[found.items[chosen].length] = indirectly(
          call, length, 0,
          grows ? fk_cast(draft, "static", length->type.name, fk_text(draft, "(%s)", room)) : room);
    }
  }
}

static void pass_in_fields(fk_call *call, fk_way chosen, bool terminated) {
  fk_parameter fields[FK_MOST_FIELDS];
  const char *values[FK_MOST_FIELDS] = {0};
  fk_slots in = {fields, fk_fields(call->draft->api,
                                   &call->function->parameters[chosen.parameter].type, fields)};
  if (fk_is_buffer(&fields[chosen.field])) {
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
  fk_prepare_call(call); /* before any loop, since the call may move on in these fields */
}

/* Returns whether a zero is to follow the input. A length behind a pointer may be only an output,
 * so a draft that fails with one is not repaired. */
static bool choose_precaution(fk_draft *draft, const fk_function *function, fk_way given) {
  bool is_unsure = given.field == FK_NO_SLOT && given.length != FK_NO_SLOT &&
                   !fk_is_buffer(&function->parameters[given.length]) &&
                   function->parameters[given.length].type.pointers > 0;
  bool can_end =
      given.length != FK_NO_SLOT || function->parameters[given.parameter].type.base == FK_TYPE_VIEW;
  FK_STRINGS(options);
  fk_strings_add_many(&options, "none", is_unsure ? NULL : "not empty", NULL);
  fk_strings_add_many(&options, can_end && !is_unsure ? "terminated" : NULL, NULL);
  size_t chosen = fk_choose(draft, "precaution", &options, FK_REPAIRS);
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

static void pass_input(fk_call *call, fk_way chosen) {
  fk_draft *draft = call->draft;
  const fk_function *function = call->function;
  const fk_parameter *parameter = &function->parameters[chosen.parameter];
  bool terminated = choose_precaution(draft, function, chosen) || chosen.intake == FK_INTAKE_TEXT;
  draft->intake = chosen.intake;
  call->takes_input = true;
  if (chosen.field != FK_NO_SLOT) {
    pass_in_fields(call, chosen, terminated);
  } else if (chosen.intake == FK_INTAKE_PATH || chosen.intake == FK_INTAKE_FILE) {
    call->arguments[chosen.parameter] =
        pass_file(draft, &parameter->type, chosen.intake == FK_INTAKE_PATH);
  } else if (fk_is_buffer(parameter)) {
    pass_bytes(call, (fk_slots){function->parameters, function->parameter_count}, chosen.parameter,
               chosen.length, terminated, call->arguments);
  } else if (parameter->type.base == FK_TYPE_CALLBACK) {
    call->arguments[chosen.parameter] = fk_add_reader(call, parameter);
  } else {
    call->arguments[chosen.parameter] = pass_container(draft, &parameter->type, terminated);
  }
  if (fk_is_stream_type(&parameter->type)) {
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
    if (fk_is_stream_type(type) && is_file == (draft->intake == FK_INTAKE_FILE) &&
        !(call->function->hints & (FK_HINT_WRITES | FK_HINT_SETS)) &&
        !fk_has_word(call->function->parameters[i].name, FK_OUTPUT_WORDS)) {
      call->arguments[i] =
          fk_text(draft, "%s%s", type->pointers > is_file ? "&" : "", draft->stream);
      draft->follows = true;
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
  fk_way best = fk_list_ways(draft->api, function, false).items[0];
  FK_STRINGS(options);
  fk_strings_add_many(&options, "yes", "no", NULL);
  if (best.intake == FK_INTAKE_BYTES && best.field == FK_NO_SLOT && best.length != FK_NO_SLOT &&
      (function->parameters[best.parameter].type.constant ||
       !fk_has_word(function->name, "read")) &&
      fk_choose(draft, fk_text(draft, "%s again", function->symbol), &options, FK_GUESSES) == 0) {
    pass_input(call, best);
  }
}

void fk_pass_buffers(fk_call *call, bool is_entry) {
  const fk_function *function = call->function;
  bool opens_files = false;
  for (size_t i = 0; i < call->draft->outline->count; i++) {
    opens_files = opens_files || call->draft->outline->steps[i]->opens_files;
  }
  fk_ways found = is_entry ? fk_list_ways(call->draft->api, function, opens_files) : (fk_ways){0};
  FK_STRINGS(options);
  for (size_t i = 0; i < found.count; i++) {
    const fk_way *each = &found.items[i];
    fk_strings_printf(&options, "%s%d %zu %zu %zu",
                      each->intake == FK_INTAKE_PATH ? FK_ANY_PATH : "", each->intake,
                      each->parameter, each->field, each->length);
  }
  if (found.count > 0) {
    pass_input(call, found.items[fk_choose(call->draft, "input", &options, FK_GUESSES)]);
  } else {
    pass_stream_on(call);
    pass_bytes_again(call);
  }
  pass_outputs(call, (fk_slots){function->parameters, function->parameter_count}, call->arguments);
}
