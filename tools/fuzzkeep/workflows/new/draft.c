#include "workflows/new/draft.h"
#include "core/words.h"
#include "workflows/new/conventions.h"

#include <stdlib.h>

enum {
  NAMED_READERS = 3
};

const char *fk_draft_label(fk_draft *draft, const fk_function *function, size_t index) {
  const fk_parameter *parameter = &function->parameters[index];
  return parameter->name[0] != '\0'
             ? parameter->name
             : fk_api_keep(draft->api, fk_format("parameter %zu", index + 1));
}

/* Whether one of the arguments may own the result. */
static bool has_context(const fk_function *function) {
  bool found = function->calling == FK_CALL_METHOD;
  for (size_t i = 0; i < function->parameter_count; i++) {
    const fk_parameter *parameter = &function->parameters[i];
    found = found || (parameter->type.base == FK_TYPE_RECORD && !parameter->type.constant &&
                      !fk_has_word(parameter->name, "err* result status opt* config* settings") &&
                      !fk_has_word(parameter->type.name, "err* result"));
  }
  return found;
}

static void add_call(fk_draft *draft, const char *call) {
  const fk_function *function = draft->function;
  const fk_type *type = &function->result;
  size_t before = draft->cleanup.count + draft->open.count;
  if (type->pointers > 0 && function->calling != FK_CALL_CONSTRUCTOR) {
    const char *name = fk_draft_variable(draft, fk_draft_type(draft, type, type->pointers),
                                         "result", fk_draft_null(draft));
    fk_draft_free_result(draft, NULL, name, has_context(function));
    if (type->pointers > 1 && draft->cleanup.count + draft->open.count > before) {
      fk_strings_printf(&draft->open, "free what %s points to, if that belongs to the caller",
                        name);
    }
    if (draft->cleanup.count + draft->open.count == before) {
      fk_strings_printf(&draft->cleanup, "(void)%s;", name);
    }
    fk_strings_printf(&draft->call, "%s = %s;", name, call);
    return;
  }
  if (draft->on_success.count > 0) {
    FK_AUTO char *lines = fk_strings_join(&draft->on_success, "\n  ");
    fk_strings_printf(&draft->call, "if (%s%s) {\n  %s\n}", fk_test_of_success(function), call,
                      lines);
    return;
  }
  if (type->base == FK_TYPE_RECORD && !type->reference && !draft->api->cxx &&
      fk_draft_allocates(draft) && !fk_is_plain(draft->api, type)) {
    const fk_function *destructor = fk_find_free(draft->api, type);
    if (destructor != NULL && destructor->parameters[0].type.pointers == 1 &&
        !fk_is_given_out(draft->api, type) && !has_context(function)) {
      const char *name = fk_draft_variable(draft, type->name, "result", NULL);
      fk_strings_add_once(&draft->headers, destructor->header);
      fk_strings_printf(&draft->call, "%s = %s;\n%s(&%s);", name, call, destructor->qualified,
                        name);
      return;
    }
    fk_strings_add(&draft->open, "free what the result holds, if that belongs to the caller");
  }
  if (function->has_body &&
      (type->base != FK_TYPE_VOID || function->calling == FK_CALL_CONSTRUCTOR)) {
    const char *name =
        draft->api->cxx ? "returned" : fk_draft_variable(draft, type->name, "result", NULL);
    fk_strings_printf(&draft->call, "%s%s = %s;\n(void)%s;", draft->api->cxx ? "auto &&" : "", name,
                      call, name);
    return;
  }
  bool number = type->base > FK_TYPE_VOID && type->base < FK_TYPE_ENUM;
  fk_strings_printf(&draft->call, "%s%s;",
                    function->needs_use && number                                     ? "(void)!"
                    : function->needs_use || function->calling == FK_CALL_CONSTRUCTOR ? "(void)"
                                                                                      : "",
                    call);
}

static char *name_callee(fk_draft *draft) {
  const fk_function *function = draft->function;
  if (function->calling != FK_CALL_PLAIN &&
      fk_json_get_flag(json_object_get(function->owner.declaration, "definitionData"),
                       "isAbstract")) {
    draft->intake = FK_INTAKE_NONE;
  }
  if (function->calling != FK_CALL_METHOD) {
    return fk_copy(function->qualified);
  }
  const char *object = fk_draft_variable(draft, function->owner.name, "object", NULL);
  if (!fk_can_declare(&function->owner)) {
    fk_strings_printf(&draft->open, "make %s, which has no default constructor", object);
  } else if (!fk_constructs_itself(&function->owner)) {
    fk_strings_printf(&draft->setup, "%s = {};", object);
  }
  for (const fk_function *each = draft->api->functions;
       each < draft->api->functions + draft->api->count; each++) {
    if (each->calling == FK_CALL_CONSTRUCTOR &&
        each->owner.declaration == function->owner.declaration) {
      fk_strings_add(&draft->helpers, each->symbol);
    }
  }
  return fk_format("%s.%s", object, function->name);
}

static void find_arguments(fk_draft *draft, fk_strings *list) {
  const fk_function *function = draft->function;
  char *arguments[FK_MOST_PARAMETERS] = {0};
  bool defaults = false;
  fk_draft_buffers(draft, arguments);
  for (size_t i = 0; i < function->parameter_count; i++) {
    if (arguments[i] == NULL && !defaults) {
      arguments[i] = fk_draft_argument(draft, function, i);
    }
    if (arguments[i] != NULL && defaults) {
      fk_strings_printf(&draft->open, "pass %s as %s, after the parameters before it", arguments[i],
                        fk_draft_label(draft, function, i));
    }
    defaults = defaults || (arguments[i] == NULL && function->parameters[i].has_default);
    if (arguments[i] == NULL && !defaults) {
      fk_strings_printf(&draft->open, "pass a valid %s (%s)", fk_draft_label(draft, function, i),
                        function->parameters[i].type.written);
      arguments[i] = fk_format("/* %s */ 0", fk_draft_label(draft, function, i));
    }
    if (!defaults) {
      fk_strings_add(list, arguments[i]);
    }
    free(arguments[i]);
  }
}

/* Some libraries are given the input in one call, and read it in another. */
static void note_readers(fk_draft *draft) {
  const fk_function *function = draft->function;
  const fk_type *context = &function->parameters[0].type;
  bool constructs = function->calling == FK_CALL_CONSTRUCTOR;
  FK_STRINGS(readers);
  for (const fk_function *each = draft->api->functions;
       each < draft->api->functions + draft->api->count; each++) {
    bool follows = constructs ? each->calling == FK_CALL_METHOD &&
                                    each->owner.declaration == function->owner.declaration
                              : context->base == FK_TYPE_RECORD &&
                                    each->parameters[0].type.declaration == context->declaration;
    if (follows && (fk_is_parser(each) || fk_has_word(each->name, "next advance")) &&
        !fk_set_has(draft->reached, each->symbol) && readers.count < NAMED_READERS) {
      fk_strings_printf(&readers, "%s()", each->qualified);
    }
  }
  FK_AUTO char *list = fk_strings_join(&readers, " or ");
  bool stores = fk_has_word(function->name, "init*") ||
                (fk_has_word(function->name, "set") &&
                 fk_has_word(function->name, "input source buffer stream file"));
  if (readers.count > 0 && (constructs || stores)) {
    fk_strings_printf(
        &draft->open,
        "if this call only stores the input, follow it with one that reads it, such as %s", list);
  }
}

static void initialize_library(fk_draft *draft) {
  const fk_function *init = fk_find_library_init(draft->api);
  if (init != NULL) {
    const char *done = fk_draft_variable(draft, "static int", "initialized", NULL);
    fk_strings_add_once(&draft->headers, init->header);
    fk_strings_printf(&draft->setup, "if (!%s) {\n  %s%s();\n  %s = 1;\n}", done,
                      init->needs_use ? "(void)!" : "", init->qualified, done);
  }
}

static void plan(fk_draft *draft) {
  FK_STRINGS(arguments);
  fk_strings_add(&draft->headers, draft->function->header);
  initialize_library(draft);
  find_arguments(draft, &arguments);
  FK_AUTO char *callee = name_callee(draft);
  FK_AUTO char *list = fk_strings_join(&arguments, ", ");
  FK_AUTO char *call = fk_format("%s(%s)", callee, list);
  add_call(draft, call);
  note_readers(draft);
  if (fk_draft_reaches(
          draft, "system popen exec[lv]* posix_spawn* unlink* remove rename* rmdir connect")) {
    fk_strings_add(&draft->open, "make sure that no input can make the library run a command, "
                                 "change your files or use the network");
  }
}

void fk_draft_plan(fk_draft *draft) {
  plan(draft);
  /* The numbers follow the input, and would hide a read past its end. */
  if (draft->drawn > 0 && !draft->copies && draft->intake == FK_INTAKE_BYTES) {
    fk_draft again = {draft->api, draft->function, draft->reached, .copies = true};
    fk_draft_free(draft);
    *draft = again;
    plan(draft);
  }
}

void fk_draft_free(fk_draft *draft) {
  fk_strings *const lists[] = {&draft->open,      &draft->notes,      &draft->headers,
                               &draft->helpers,   &draft->names,      &draft->functions,
                               &draft->variables, &draft->setup,      &draft->conditions,
                               &draft->call,      &draft->on_success, &draft->cleanup};
  for (size_t i = 0; i < FK_COUNT(lists); i++) {
    fk_strings_free(lists[i]);
  }
}
