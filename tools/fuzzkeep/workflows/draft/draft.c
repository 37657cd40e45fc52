#include "workflows/draft/draft.h"
#include "core/words.h"
#include "survey/protocol.h"

#include <string.h>

#define WHILE_EVENTS "while there are events"

enum {
  MOST_INITIALIZERS = 4
};

size_t fk_choose(fk_draft *draft, const char *label, const fk_strings *options, fk_options kind) {
  const char *outlined = json_string_value(json_object_get(draft->outline->choices, label));
  size_t chosen = 0;
  for (size_t i = options->count; outlined != NULL && i-- > 0;) {
    bool begins = fk_is_one_of(outlined, FK_ANY_LOOP " " FK_ANY_PATH) &&
                  fk_starts_with(options->items[i], outlined);
    chosen = begins || fk_equal(options->items[i], outlined) ? i : chosen;
  }
  if (options->count > 1) {
    json_object_set_new(draft->choices, label,
                        json_pack("{s:o, s:o, s:i}", "options", fk_json_texts(options), "chosen",
                                  fk_json_count(chosen), "kind", kind));
  }
  return chosen;
}

void fk_include_definition(fk_draft *draft, const fk_type *type) {
  if (fk_json_get_flag(type->declaration, "completeDefinition")) {
    FK_AUTO char *header = fk_real_path(fk_json_get_text(type->declaration, "header"));
    fk_strings_add_once(&draft->headers, header);
  }
}

/* The library may keep a std::shared_ptr for longer than the harness keeps a variable. */
static const char *spell_argument(const fk_call *call, size_t index) {
  const char *argument = call->arguments[index];
  const char *name = argument + strspn(argument, "&*");
  if (!call->function->parameters[index].type.shared || argument[0] != '&') {
    return argument;
  }
  return argument[1] == '*'
             ? name
             : fk_text(call->draft,
                       "std::make_shared<std::decay<decltype(%s)>::type>(std::move(%s))", name,
                       name);
}

/* Returns the expression. */
static const char *find_arguments(fk_call *call, bool is_entry) {
  fk_draft *draft = call->draft;
  const fk_function *function = call->function;
  bool is_method = function->calling == FK_CALL_METHOD;
  FK_BYTES(list);
  fk_strings_add_once(&draft->headers, function->header);
  if (function->result.pointers == 0) {
    fk_include_definition(draft, &function->result);
  }
  fk_pass_buffers(call, is_entry);
  for (size_t i = 0; i < function->parameter_count; i++) {
    if (call->arguments[i] == NULL && (call->arguments[i] = fk_find_argument(call, i)) == NULL) {
      fk_strings_printf(&draft->open, "pass a valid %s (%s)", fk_parameter_name(draft, function, i),
                        function->parameters[i].type.written);
      call->arguments[i] = "0";
    }
    if (i > 0 && call->arguments[i][0] != '\0' && call->arguments[i - 1][0] == '\0') {
      fk_strings_printf(&draft->open, "pass a valid %s", fk_parameter_name(draft, function, i - 1));
    }
    draft->null_count += fk_equal(call->arguments[i], fk_null(draft)) &&
                         function->parameters[i].type.base != FK_TYPE_RECORD;
    if (i >= is_method && call->arguments[i][0] != '\0') {
      fk_bytes_printf(&list, "%s%s", list.size > 0 ? ", " : "", spell_argument(call, i));
    }
  }
  const char *object = is_method ? call->arguments[0] : "";
  return fk_text(draft, "%s%s%s(%s)", object + (object[0] == '*'),
                 !is_method         ? ""
                 : object[0] == '*' ? "->"
                                    : ".",
                 is_method ? function->name : function->qualified, fk_bytes_text(&list));
}

static bool is_used(const fk_draft *draft, const fk_object *object) {
  return !draft->second || fk_set_has(draft->used, object->key) || draft->depth > 0;
}

/* Returns "", or "if" or "while" and a test. */
static const char *choose_control(fk_call *call, bool is_entry) {
  fk_draft *draft = call->draft;
  const fk_function *function = call->function;
  bool fills = false; /* an object that a later step takes */
  bool repeats = (!call->takes_input || call->holder != NULL) && draft->depth == 0 &&
                 !draft->loops && !(function->hints & FK_HINT_WRITES);
  FK_STRINGS(tests);
  FK_STRINGS(options);
  for (size_t i = call->first_object; draft->second && i < draft->object_count; i++) {
    fills = fills || (!draft->objects[i].made && is_used(draft, &draft->objects[i]));
  }
  /* What makes an object seldom fails. */
  bool tested = (is_entry || fills || call->on_success.count > 0) && draft->depth == 0;
  fk_list_tests(&function->result, &tests);
  fk_strings_add_many(&options, tested && tests.count > 0 ? NULL : "", NULL);
  for (size_t i = 0; i < tests.count; i++) {
    fk_strings_printf(&options, "if%s", tests.items[i]);
  }
  fk_strings_add_once(&options, "");
  bool has_events = repeats && fk_test_event(draft, &function->result, "event") != NULL;
  fk_strings_add_many(&options, has_events ? WHILE_EVENTS : NULL, NULL);
  for (size_t i = 0; repeats && i < FK_MAX(tests.count, 1) - fk_strings_has(&tests, " >= 0"); i++) {
    fk_strings_printf(&options, "while%s", tests.count > 0 ? tests.items[i] : "?");
  }
  const char *label = fk_text(draft, "%s then", function->symbol);
  if (draft->depth == 0) {
    bool open = tests.count > 1 && function->result.base == FK_TYPE_INTEGER &&
                !fk_set_has(draft->outline->choices, label) &&
                (is_entry || call->first_object < draft->object_count);
    draft->untested = open ? label : NULL;
  }
  size_t chosen = fk_choose(draft, label, &options, FK_GUESSES);
  draft->ignores_failure |= fills && chosen > 0 && options.items[chosen][0] == '\0';
  return fk_text(draft, "%s", options.items[chosen]);
}

const char *fk_discard(const fk_function *function) {
  const fk_type *result = &function->result;
  bool number =
      result->pointers > 0 || (result->base > FK_TYPE_VOID && result->base < FK_TYPE_ENUM);
  return !function->needs_use ? "" : number ? "(void)!" : "(void)";
}

static const char *as_statement(fk_draft *draft, const fk_function *function, const char *call) {
  if (function->has_body &&
      (function->result.pointers > 0 || function->result.base != FK_TYPE_VOID) &&
      !fk_is_one_of(function->result.written,
                    "auto* decltype* *enable_if*")) { /* or the compiler drops what leads to it */
    const char *type = draft->api->cxx ? "auto &&" : function->result.written;
    return fk_text(draft, "{\n  %s%sreturned = %s;\n  (void)returned;\n}", type,
                   fk_is_one_of(type, "*[*&]") ? "" : " ", call);
  }
  return fk_text(draft, "%s%s;", fk_discard(function), call);
}

/* Returns the variable, or NULL if the result is of no use. */
static const char *keep_result(fk_call *call, const char *expression) {
  fk_draft *draft = call->draft;
  const fk_type *type = &call->function->result;
  bool is_memory = type->pointers == 1 && !type->reference && !type->constant && fk_is_bytes(type);
  if (!is_memory && (type->base != FK_TYPE_RECORD || type->pointers > 1)) {
    return NULL;
  }
  const char *name = fk_new_name(draft, is_memory ? "result" : fk_name_for(draft, type));
  if (call->function->calling == FK_CALL_CONSTRUCTOR && type->pointers > 0) {
    fk_line(draft, "auto *%s = new %s;", name, expression);
  } else if (call->function->calling == FK_CALL_CONSTRUCTOR) {
    const char *list = expression + strlen(type->name) + 1;
    /* With parentheses, it could be read as the declaration of a function. */
    bool braces = list[0] == ')' || fk_starts_with(list, "std::");
    fk_line(draft, "%s %s%c%.*s%c;", type->name, name, "({"[braces], (int)strlen(list) - 1, list,
            ")}"[braces]);
  } else {
    const char *spelled = !draft->api->cxx                       ? type->written
                          : type->pointers > 0 && !type->wrapped ? "auto *"
                                                                 : "auto &&";
    fk_line(draft, "%s", fk_declaration(draft, spelled, name, expression));
  }
  fk_add_object(call, name, type, "result");
  return name;
}

static void defer_all(fk_draft *draft, fk_strings *statements) {
  for (size_t i = 0; i < statements->count; i++) {
    fk_defer(draft, statements->items[i]);
  }
  fk_strings_free(statements);
}

void fk_prepare_call(fk_call *call) {
  for (size_t i = 0; i < call->fresh.count; i++) {
    fk_line(call->draft, "%s", call->fresh.items[i]);
  }
  fk_strings_free(&call->fresh);
  defer_all(call->draft, &call->always);
}

static const char *open_loop(fk_draft *draft) {
  const char *count = fk_new_name(draft, "count");
  const char *more =
      fk_declare(draft, draft->api->cxx ? "bool" : "int", "more", draft->api->cxx ? "true" : "1");
  const char *start = fk_declaration(draft, "size_t", count, "0");
  const char *limit = draft->number > 0
                          ? fk_text(draft, "fk_draft_repeats(%s, size)", count)
                          : fk_text(draft, "%s <= size && %s < %d", count, count, FK_MOST_REPEATS);
  fk_open_block(draft, fk_text(draft, "for (%s %s && %s; %s++)", start, more, limit, count), NULL);
  draft->loops = true;
  return more;
}

/* What comes before the object in the test that it can be used, or NULL for no test. As a bool, a
 * class may say that it is valid, that it is an error, or that it has done its work. */
static const char *choose_guard(fk_draft *draft, const fk_object *object) {
  if (object->type.pointers > 0 || !fk_may_be_null(draft->api, &object->type)) {
    return object->type.pointers > 0 ? "" : NULL;
  }
  const char *label = fk_text(draft, "%s guard", object->key);
  FK_STRINGS(options);
  fk_strings_add_many(&options, FK_IF_TRUE, FK_IF_FALSE, NULL);
  draft->untested = fk_set_has(draft->outline->choices, label) ? draft->untested : label;
  return fk_choose(draft, label, &options, FK_GUESSES) == 0 ? "" : "!";
}

/* Returns whether the later calls come within what it has opened. */
static bool write_call(fk_draft *draft, const fk_function *function, bool is_entry) {
  fk_call call = {draft, function, .first_object = draft->object_count};
  const char *expression = find_arguments(&call, is_entry);
  const char *control = choose_control(&call, is_entry);
  draft->call_count++;
  json_object_set_new(draft->calls, function->symbol, fk_json_text(expression));
  const char *more = control[0] == 'w' ? open_loop(draft) : NULL;
  const char *test = control + strspn(control, "ifwhle");
  fk_prepare_call(&call);
  const char *result = keep_result(&call, expression);
  const char *statement = as_statement(draft, function, expression);
  if (result != NULL) {
    defer_all(draft, &call.always);
  }
  if (fk_equal(control, WHILE_EVENTS)) {
    const char *event =
        result != NULL ? result : fk_declare(draft, function->result.name, "event", expression);
    fk_line(draft, "%s = %s;", more, fk_test_event(draft, &function->result, event));
    fk_open_block(draft, fk_text(draft, "if (%s)", more), "");
  } else if (result != NULL) {
    fk_line(draft, "%s",
            more != NULL && fk_may_be_null(draft->api, &function->result)
                ? fk_text(draft, "%s = !!%s;", more, result)
                : "");
  } else if (control[0] == '\0' || test[0] == '?') {
    fk_line(draft, "%s", statement);
  } else if (more != NULL) {
    fk_line(draft, "%s = %s%s;", more, expression, test);
    fk_open_block(draft, fk_text(draft, "if (%s)", more), "");
  } else { /* on trial, an empty block still shows that the input decides */
    fk_open_block(draft, fk_text(draft, "if (%s%s)", expression, test),
                  draft->number > 0 ? NULL : statement);
  }
  defer_all(draft, &call.on_success);
  bool nests = control[0] != '\0';
  for (size_t i = call.first_object; i < draft->object_count; i++) {
    const fk_object *object = &draft->objects[i];
    bool used = is_used(draft, object);
    nests = nests || used;
    if (object->made) {
      continue;
    }
    const char *guard = choose_guard(draft, object);
    if (guard != NULL && (used || draft->number > 0)) {
      size_t count = draft->pending_count;
      fk_open_block(draft, fk_text(draft, "if (%s%s)", guard, object->name), NULL);
      fk_close_to(draft, used ? draft->pending_count : count);
    } else if (!used && object->name == result &&
               !fk_set_has(draft->used, fk_text(draft, "%s freed", object->key))) {
      fk_line(draft, "(void)%s;", result);
    }
  }
  return nests;
}

void fk_call_maker(fk_draft *draft, const fk_function *maker) {
  size_t first = draft->object_count;
  write_call(draft, maker, false);
  for (size_t i = first; i < draft->object_count; i++) {
    draft->objects[i].made = true;
  }
}

static void initialize_library(fk_draft *draft) {
  FK_STRINGS(options);
  const fk_function *found[MOST_INITIALIZERS + 1] = {0};
  FK_EACH_FUNCTION(each, draft->api) {
    if (each->parameter_count == 0 && each->hints == FK_HINT_INITIALIZES &&
        each->result.pointers == 0 && each->result.base != FK_TYPE_RECORD &&
        fk_has_word(each->name, "init*") && options.count < MOST_INITIALIZERS) {
      found[options.count] = each;
      fk_strings_add(&options, each->symbol);
    }
  }
  fk_strings_add(&options, "");
  size_t chosen = fk_choose(draft, "initialize", &options, FK_GUESSES);
  if (found[chosen] != NULL) {
    const char *done = fk_new_name(draft, "initialized");
    fk_strings_add_once(&draft->headers, found[chosen]->header);
    fk_strings_printf(&draft->declarations, "static int %s;", done);
    fk_line(draft, "if (!%s) {\n  %s\n  %s = 1;\n}", done,
            as_statement(draft, found[chosen], fk_text(draft, "%s()", found[chosen]->qualified)),
            done);
  }
}

static void write_steps(fk_draft *draft) {
  draft->choices = json_object();
  draft->calls = json_object();
  initialize_library(draft);
  for (draft->step = 0; draft->step < draft->outline->count; draft->step++) {
    const fk_function *function = draft->outline->steps[draft->step];
    size_t pending = draft->pending_count;
    size_t objects = draft->object_count;
    size_t calls = draft->call_count + 1;
    bool is_entry = function == draft->outline->entry;
    draft->follows = is_entry || fk_parses_state(function);
    bool nests = write_call(draft, function, is_entry);
    for (size_t i = objects; i < draft->object_count; i++) {
      draft->follows |= is_used(draft, &draft->objects[i]);
    }
    /* What the step and its new objects reach would count, if only some inputs come so far. */
    bool may_make =
        is_entry || function->hints & (FK_HINT_PARSES | FK_HINT_SETS | FK_HINT_INITIALIZES);
    if (!draft->follows || (draft->call_count > calls && !may_make)) {
      fk_strings_printf(&draft->open, "leave out %s()", function->name);
    }
    if (!nests && !is_entry) {
      fk_close_to(draft, pending);
      for (size_t i = objects; i < draft->object_count; i++) {
        draft->objects[i].gone = true;
      }
    }
  }
  fk_close_to(draft, 0);
}

/* How long an object lives depends on the later steps, so a first pass finds out which they take.
 */
void fk_draft_write(fk_draft *draft) {
  FK_DRAFT first = *draft;
  first.used = json_object();
  write_steps(&first);
  draft->used = json_incref(first.used);
  draft->second = true;
  write_steps(draft);
}

void fk_draft_free(fk_draft *draft) {
  fk_strings *const lists[] = {&draft->open,  &draft->nulls, &draft->notes,       &draft->headers,
                               &draft->texts, &draft->names, &draft->declarations};
  for (size_t i = 0; i < FK_COUNT(lists); i++) {
    fk_strings_free(lists[i]);
  }
  fk_bytes_free(&draft->functions);
  fk_bytes_free(&draft->body);
  json_decref(draft->choices);
  json_decref(draft->calls);
  json_decref(draft->used);
}
