/* The arguments of a draft's calls that are neither buffers nor objects. */
#include "core/words.h"
#include "workflows/draft/examples.h"
#include "workflows/draft/ways.h"

#include <string.h>

enum {
  MOST_ENUMERATORS = 8,
  LEAST_ITEMS = 1024, /* of an array whose size no parameter says */
  ITEMS_A_BYTE = 16
};

static const char *choose(fk_call *call, size_t index, const fk_strings *options, fk_options kind) {
  fk_draft *draft = call->draft;
  const char *label = fk_text(draft, "%s %zu", call->function->symbol, index);
  const char *way = options->items[fk_choose(draft, label, options, kind)];
  return fk_text(draft, "%s", fk_equal(way, "default") ? "" : way);
}

/* The options that any parameter has first. */
static fk_options list_known(fk_call *call, size_t index, fk_strings *options) {
  const fk_function *function = call->function;
  fk_strings_add_many(options, function->parameters[index].has_default ? "default" : NULL, NULL);
  fk_constants_in_examples(call->draft->examples, function,
                           index - (function->calling == FK_CALL_METHOD), options);
  return options->count > 0 ? FK_VALUES : FK_GUESSES;
}

/* With "each", the input's size picks the value. So a sample is still passed whole. */
static const char *pass_number(fk_call *call, size_t index) {
  fk_draft *draft = call->draft;
  const fk_parameter *parameter = &call->function->parameters[index];
  const fk_type *type = &parameter->type;
  bool is_bool = type->base == FK_TYPE_BOOL && draft->api->cxx;
  FK_STRINGS(values);
  FK_STRINGS(options);
  fk_options kind = list_known(call, index, &options);
  if (index > 0 && call->arguments[index - 1][0] == '"' &&
      fk_has_length(call->function, index - 1)) {
    fk_strings_add_once(&options,
                        fk_text(draft, "%zu", strlen(call->arguments[index - 1]) - strlen("\"\"")));
    return choose(call, index, &options, kind);
  }
  if (type->base == FK_TYPE_ENUM) {
    fk_enumerators(type, &values);
  } else {
    fk_strings_add_many(&values, is_bool ? "false" : "0", is_bool ? "true" : "1", NULL);
  }
  bool is_flag = type->base == FK_TYPE_BOOL || fk_has_word(type->written, "*bool boolean");
  bool is_listed = is_flag || type->base == FK_TYPE_ENUM;
  if (!is_listed &&
      fk_has_word(parameter->name, "max* limit depth width height dpi scale rate *size cap*")) {
    fk_strings_add_once(&options, "64");
  }
  if (type->base == FK_TYPE_INTEGER && draft->intake != FK_INTAKE_NONE && index > 0 &&
      fk_has_word(parameter->name, "*length len") && !fk_is_bytes(&parameter[-1].type)) {
    fk_strings_add(&options, fk_cast(draft, "static", type->name, "size"));
  }
  FK_STRINGS(usual);
  for (size_t i = 0; i < values.count; i++) {
    fk_strings_add_many(&usual, fk_strings_has(&options, values.items[i]) ? values.items[i] : NULL,
                        NULL);
  }
  for (size_t i = 0; i < FK_MIN(values.count, (size_t)MOST_ENUMERATORS); i++) {
    fk_strings_add_once(&options, values.items[i]);
  }
  const fk_strings *each = usual.count > 1 ? &usual : &values;
  if (each->count > 1 && each->count <= MOST_ENUMERATORS && is_listed) {
    fk_strings_add(&options, "each");
  }
  kind = is_listed || fk_has_word(parameter->name, "flag* opt*") ? FK_VALUES : kind;
  const char *value = options.count > 0 ? choose(call, index, &options, kind) : NULL;
  if (value == NULL || !fk_equal(value, "each")) {
    return value;
  }
  const char *table = fk_new_name(draft, fk_text(draft, "%s_values", parameter->name));
  FK_AUTO char *list = fk_strings_join(each, ", ");
  fk_strings_printf(&draft->declarations, "static const %s %s[] = {%s};", type->name, table, list);
  return fk_text(draft, "%s[size %% %zu]", table, each->count);
}

static const char *pass_text(fk_call *call, size_t index) {
  fk_draft *draft = call->draft;
  const fk_parameter *parameter = &call->function->parameters[index];
  FK_STRINGS(options);
  fk_options kind = list_known(call, index, &options);
  fk_strings_add_once(&options, "\"input\"");
  fk_strings_add_once(&options, parameter->type.pointers > 0 ? fk_null(draft) : "\"\"");
  return choose(call, index, &options, kind);
}

/* Returns what they return, or NULL for no stubs. */
static const char *choose_stubs(fk_call *call, size_t index, bool first) {
  FK_STRINGS(options);
  fk_strings_add_many(&options, first ? "0" : "none", first ? "none" : "0", "1", NULL);
  const char *label = fk_text(call->draft, "%s %zu stubs", call->function->symbol, index);
  const char *way = options.items[fk_choose(call->draft, label, &options, FK_GUESSES)];
  return way[0] == 'n' ? NULL : way[0] == '0' ? "0" : "1";
}

static const char *pass_record(fk_call *call, size_t index) {
  const fk_type *type = &call->function->parameters[index].type;
  size_t lines = call->fresh.count;
  const char *argument = fk_pass_object(call, index);
  fk_parameter fields[FK_MOST_FIELDS];
  size_t count = call->fresh.count > lines ? fk_fields(call->draft->api, type, fields) : 0;
  for (size_t i = 0; i < count; i++) {
    bool is_stub = fields[i].type.base == FK_TYPE_CALLBACK &&
                   !(call->holder != NULL && fk_is_reader(call->draft->api, &fields[i]));
    const char *result = is_stub ? choose_stubs(call, index, false) : NULL;
    const char *stub = result != NULL ? fk_add_stub(call->draft, &fields[i], result) : NULL;
    if (stub != NULL) {
      fk_strings_printf(&call->fresh, "%s.%s = %s;", argument + (argument[0] == '&'),
                        fields[i].name, stub);
    }
  }
  return argument;
}

/* The type that the harness declares for what a pointer or a reference leads to, or NULL. */
static const char *type_of_output(fk_draft *draft, const fk_function *function,
                                  const fk_parameter *parameter) {
  const fk_type *type = &parameter->type;
  unsigned pointers = type->pointers - !type->reference;
  bool is_small_number = type->base == FK_TYPE_BYTE &&
                         fk_has_word(parameter->name, "channels flag* type version count num code");
  if (pointers > 1 || type->wrapped ||
      (pointers == 0 &&
       (type->constant || (fk_is_bytes(type) && !type->reference && !is_small_number)))) {
    return NULL;
  }
  if (type->base == FK_TYPE_UNKNOWN) {
    fk_use_namespace(draft, function);
  }
  return type->base == FK_TYPE_VECTOR    ? fk_text(draft, "std::vector<%s>", type->name)
         : type->base == FK_TYPE_OSTREAM ? "std::ostringstream"
         : type->base == FK_TYPE_STRING  ? "std::string"
         : type->base == FK_TYPE_FILE || type->base == FK_TYPE_ISTREAM ||
                 fk_is_one_of(type->name, "*fstream") ||
                 (type->base == FK_TYPE_UNKNOWN && !draft->api->cxx)
             ? NULL
             : fk_spell_type(draft, type, pointers);
}

/* An added step with one may pass only because no input has come that far. */
void fk_note_null(fk_call *call, size_t index) {
  fk_draft *draft = call->draft;
  bool is_needed = draft->depth > 0 || call->function == draft->outline->entry;
  draft->passes_null = true;
  fk_strings_printf(is_needed ? &draft->nulls : &draft->open,
                    "pass a valid %s, unless it may be NULL",
                    fk_parameter_name(draft, call->function, index));
}

static bool is_user_data(const fk_function *function, const fk_parameter *parameter) {
  bool calls_back = false;
  for (size_t i = 0; i < function->parameter_count; i++) {
    calls_back = calls_back || function->parameters[i].type.base == FK_TYPE_CALLBACK;
  }
  return calls_back && parameter->type.base == FK_TYPE_VOID;
}

/* The statement by which a trial learns that the size of that memory is a guess. */
static const char *mark_guess(fk_draft *draft, const char *start, const char *size) {
  return draft->number > 0 ? fk_text(draft, "fk_draft_guesses(%s, %s);", start, size) : "";
}

static const char *pass_array(fk_call *call, size_t index) {
  fk_draft *draft = call->draft;
  const fk_parameter *parameter = &call->function->parameters[index];
  const char *count = fk_text(draft, "%d + %d * size", LEAST_ITEMS, ITEMS_A_BYTE);
  const char *array = fk_allocate(draft, &parameter->type, parameter->name, count);
  fk_line(draft, "%s", mark_guess(draft, array, fk_text(draft, "(%s) * sizeof *%s", count, array)));
  fk_strings_printf(&draft->notes,
                    "it passes an array of %s as %s, whose size no parameter says; check that",
                    count, fk_parameter_name(draft, call->function, index));
  return array;
}

/* For a pointer or reference through which the function may give something back. */
static const char *pass_output(fk_call *call, size_t index) {
  fk_draft *draft = call->draft;
  const fk_parameter *parameter = &call->function->parameters[index];
  const char *spelled = type_of_output(draft, call->function, parameter);
  FK_STRINGS(options);
  fk_strings_add_many(&options, parameter->has_default ? "default" : NULL, NULL);
  bool has_numbers = spelled != NULL && parameter->type.pointers == 1 &&
                     !parameter->type.reference && parameter->type.base >= FK_TYPE_INTEGER &&
                     parameter->type.base <= FK_TYPE_FLOAT;
  spelled = parameter->is_array && !has_numbers ? NULL : spelled;
  fk_strings_add_many(&options,
                      spelled == NULL       ? NULL
                      : parameter->is_array ? "array"
                                            : "variable",
                      NULL);
  fk_strings_add_many(&options, parameter->type.reference ? NULL : fk_null(draft), NULL);
  if (has_numbers) {
    fk_strings_add_once(&options, "array");
  }
  const char *way = options.count > 0 ? choose(call, index, &options, FK_GUESSES) : NULL;
  if (way != NULL && fk_equal(way, "array")) {
    return pass_array(call, index);
  }
  if (way == NULL || !fk_equal(way, "variable")) {
    draft->passes_null |= has_numbers && !parameter->has_default;
    if (spelled == NULL && !parameter->has_default && !is_user_data(call->function, parameter)) {
      fk_note_null(call, index);
    }
    return way;
  }
  if (parameter->is_open) {
    fk_strings_printf(&draft->notes, "it tests the template only with a %s as %s", spelled,
                      parameter->name);
  }
  fk_type held = parameter->type;
  held.pointers -= !held.reference;
  held.reference = false;
  const char *name = fk_new_name(draft, parameter->name);
  const char *zero = draft->api->cxx             ? NULL
                     : held.pointers > 0         ? "NULL"
                     : held.base == FK_TYPE_ENUM ? fk_cast(draft, "static", spelled, "0")
                                                 : "0";
  fk_strings_add(&call->fresh, fk_declaration(draft, spelled, name, zero));
  if (has_numbers) {
    fk_strings_add(&call->fresh, mark_guess(draft, fk_text(draft, "&%s", name),
                                            fk_text(draft, "sizeof %s", name)));
  }
  if (held.pointers == 1 && !fk_has_word(parameter->name, "end* rest next")) {
    fk_add_object(call, name, &held, fk_text(draft, "%zu", index));
  }
  return fk_text(draft, "%s%s", parameter->type.reference ? "" : "&", name);
}

const char *fk_find_argument(fk_call *call, size_t index) {
  fk_draft *draft = call->draft;
  const fk_parameter *parameter = &call->function->parameters[index];
  const fk_type *type = &parameter->type;
  bool value = type->pointers == 0 && (!type->reference || type->constant || type->temporary);
  if (type->base == FK_TYPE_RECORD && type->pointers + type->reference <= 1 && !type->wrapped) {
    return pass_record(call, index);
  }
  if (value && type->base >= FK_TYPE_CHAR && type->base <= FK_TYPE_ENUM) {
    return pass_number(call, index);
  }
  if ((value && (type->base == FK_TYPE_STRING || type->base == FK_TYPE_VIEW)) ||
      (type->base == FK_TYPE_CHAR && type->pointers == 1 && type->constant && !type->reference &&
       !parameter->is_array)) {
    return pass_text(call, index);
  }
  if (type->base == FK_TYPE_CALLBACK && !parameter->has_default) {
    const char *result = choose_stubs(call, index, true);
    const char *stub = result != NULL ? fk_add_stub(draft, parameter, result) : NULL;
    return stub != NULL ? stub : fk_null(draft);
  }
  if (value || type->wrapped || type->base == FK_TYPE_CALLBACK) {
    return parameter->has_default                            ? ""
           : draft->api->cxx && !call->function->is_template ? "{}"
                                                             : NULL;
  }
  return pass_output(call, index);
}
