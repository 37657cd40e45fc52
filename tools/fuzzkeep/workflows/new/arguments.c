/* Finds the arguments that are no buffers, and who frees what. */
#include "core/words.h"
#include "workflows/new/conventions.h"
#include "workflows/new/draft.h"

#include <stdlib.h>
#include <string.h>

#define ALLOCATORS                                                                                 \
  "malloc calloc realloc* strdup strndup *asprintf* aligned_alloc *memalign _Zn[wa]* "             \
  "fopen* fdopen open open64 openat* opendir"
#define FLAG_WORDS "flag* flg opt opts option* mask feature* extension*"

bool fk_draft_allocates(const fk_draft *draft) {
  return draft->reached == NULL || fk_draft_reaches(draft, ALLOCATORS);
}

/* Whether the name says that there are several. */
static bool is_plural(const char *name) {
  return fk_has_word(name, "??*[!su]s *buf* arr array table list vec* matrix rgb* digest key iv") &&
         !fk_has_word(name, "*len *length *size count pos *bytes flags options opts settings "
                            "params stats args attrs this as is has");
}

/* Whether a number may say how much of something there is, or where. */
static bool is_measure(const char *name) {
  return (fk_is_one_of(name, "l cb i n n[!aeo]* nel* ne[nv]*") || is_plural(name) ||
          fk_has_word(name, "n *len *length *size *sz count cnt *bytes num cap* off offset pos* "
                            "index idx start end max limit "
                            "width height stride fd *fd handle descriptor")) &&
         !fk_has_word(name, "depth nesting indent tab level bits");
}

static char *draw_enum(fk_draft *draft, const fk_parameter *parameter) {
  FK_STRINGS(names);
  fk_enumerators(&parameter->type, &names);
  if (names.count == 0) {
    return NULL;
  }
  FK_AUTO char *list = fk_strings_join(&names, ",\n    ");
  FK_AUTO char *values = fk_format("{\n    %s}", list);
  FK_AUTO char *type = fk_format("static const %s", parameter->type.name);
  FK_AUTO char *wish =
      fk_format("%s_values[]", parameter->name[0] != '\0' ? parameter->name : "enum");
  const char *name = fk_draft_variable(draft, type, wish, values);
  return fk_format("%s[drawn[%zu] %% %zu]", name, draft->drawn++, names.count);
}

/* A size or a place has limits that only the library's manual tells. */
static char *draw_number(fk_draft *draft, const fk_parameter *parameter) {
  const fk_type *type = &parameter->type;
  bool flag = type->base == FK_TYPE_BOOL || fk_has_word(type->written, "*bool boolean") ||
              fk_has_word(parameter->name, "is has final");
  bool bits = !flag && type->base == FK_TYPE_INTEGER && fk_has_word(parameter->name, FLAG_WORDS);
  if (!flag && !bits &&
      (parameter->has_default || parameter->name[0] == '\0' || is_measure(parameter->name) ||
       (fk_is_one_of(type->name, "*size_t") &&
        !fk_has_word(parameter->name, "depth nesting indent tab level")))) {
    return NULL;
  }
  if (bits && fk_has_word(draft->function->comment, FK_BUFFER_MODES) &&
      !fk_contains(draft->function->comment, "terminated")) {
    fk_strings_printf(&draft->notes,
                      "%s is 0, because some of its bits may need another kind of buffer",
                      parameter->name);
    return fk_copy("0");
  }
  size_t at = draft->drawn;
  draft->drawn += bits ? 3 : 1;
  FK_AUTO char *value =
      bits   ? fk_format("(drawn[%zu] | drawn[%zu] << 8 | drawn[%zu] << 16)", at, at + 1, at + 2)
      : flag ? fk_format("(drawn[%zu] & 1)", at)
             : fk_format("drawn[%zu]", at);
  if (!flag) {
    fk_strings_printf(&draft->notes, "%s is any %s; narrow that if the library forbids some",
                      parameter->name, bits ? "24 bits" : "number from 0 to 255");
  }
  return fk_draft_cast(draft, "static", type->name, value);
}

static void use_header(fk_draft *draft, const fk_function *function) {
  fk_strings_add_once(&draft->headers, function->header);
}

static void free_with(fk_draft *draft, const fk_function *destructor, const char *name) {
  bool by_address = destructor != NULL && destructor->parameters[0].type.pointers == 2;
  if (destructor != NULL) {
    use_header(draft, destructor);
    fk_strings_printf(&draft->cleanup, "if (%s) {\n  %s(%s%s);\n}", name, destructor->qualified,
                      by_address ? "&" : "", name);
  } else {
    fk_strings_printf(&draft->cleanup, "free(%s);", name);
  }
}

void fk_draft_free_result(fk_draft *draft, const fk_parameter *parameter, const char *name,
                          bool has_context) {
  const fk_type *type = parameter != NULL ? &parameter->type : &draft->function->result;
  bool record = type->base == FK_TYPE_RECORD;
  const fk_function *destructor =
      fk_find_free(draft->api, record ? type : &(fk_type){.base = FK_TYPE_VOID, .name = "void"});
  fk_owner owner = fk_owner_of(draft->function, parameter, destructor);
  if (owner == FK_OWNER_UNKNOWN && !type->constant && destructor != NULL && !has_context) {
    owner = FK_OWNER_CALLER;
  }
  bool borrowed = type->constant ||
                  (record && draft->conditions.count > 0 && !fk_may_be_freed(draft->api, type));
  if (owner == FK_OWNER_LIBRARY || !fk_draft_allocates(draft) ||
      (owner == FK_OWNER_UNKNOWN && borrowed)) {
    return;
  }
  bool plain_free = !draft->api->cxx || !fk_draft_reaches(draft, "_Zn[wa]*");
  if (owner == FK_OWNER_CALLER && !type->constant &&
      (destructor != NULL || (!record && plain_free) ||
       fk_contains(draft->function->comment, "free()"))) {
    free_with(draft, destructor, name);
  } else {
    fk_strings_printf(&draft->open, "free %s, if it belongs to the caller", name);
  }
}

/* Returns the call, with `first` as its first argument unless that is NULL; or NULL if it takes
 * more than numbers. */
static char *call_helper(fk_draft *draft, const fk_function *helper, const char *first) {
  FK_STRINGS(arguments);
  for (size_t i = first != NULL; i < helper->parameter_count; i++) {
    const fk_parameter *parameter = &helper->parameters[i];
    fk_draft trial = {.api = draft->api, .function = helper};
    bool simple = parameter->type.pointers == 0 ? parameter->type.base != FK_TYPE_RECORD
                                                : fk_may_be_null(helper, parameter);
    FK_AUTO char *argument = simple ? fk_draft_argument(&trial, helper, i) : NULL;
    fk_draft_free(&trial);
    if (argument == NULL) {
      return NULL;
    }
  }
  if (first != NULL) {
    fk_strings_add(&arguments, first);
  }
  for (size_t i = arguments.count; i < helper->parameter_count; i++) {
    fk_strings_adopt(&arguments, fk_draft_argument(draft, helper, i));
  }
  FK_AUTO char *list = fk_strings_join(&arguments, ", ");
  use_header(draft, helper);
  fk_strings_add(&draft->helpers, helper->symbol);
  return fk_format("%s%s(%s)", helper->needs_use && first != NULL ? "(void)!" : "",
                   helper->qualified, list);
}

/* Appends the call of the simplest function with that duty to the setup. */
static bool set_up(fk_draft *draft, fk_duty duty, const fk_type *type, const char *name) {
  FK_AUTO char *address = fk_format("&%s", name);
  for (size_t count = 0; count <= FK_MOST_PARAMETERS; count++) {
    for (const fk_function *each = draft->api->functions;
         each < draft->api->functions + draft->api->count; each++) {
      bool returns =
          duty == FK_DUTY_MAKE && each->result.pointers == 1 && each->result.base == FK_TYPE_RECORD;
      size_t drawn = draft->drawn;
      FK_AUTO char *call =
          each->parameter_count == count && each != draft->function && fk_has_duty(each, duty, type)
              ? call_helper(draft, each, returns ? NULL : address)
              : NULL;
      if (call != NULL && duty == FK_DUTY_INITIALIZE && draft->drawn > drawn &&
          each->result.base != FK_TYPE_VOID) {
        fk_strings_printf(&draft->open,
                          "give %s() values that it accepts, and skip the call if it fails",
                          each->qualified);
      }
      if (call != NULL) {
        fk_strings_printf(&draft->setup, "%s%s%s;", returns ? name : "", returns ? " = " : "",
                          call);
        return true;
      }
    }
  }
  return false;
}

static bool any_has_duty(const fk_api *api, fk_duty duty, const fk_type *type) {
  bool found = false;
  for (size_t i = 0; i < api->count; i++) {
    found = found || fk_has_duty(&api->functions[i], duty, type);
  }
  return found;
}

static char *make_context(fk_draft *draft, const fk_parameter *parameter,
                          const fk_function *destructor) {
  const fk_type *type =
      &(fk_type){FK_TYPE_RECORD, parameter->type.name, .written = parameter->type.written};
  const char *wish = parameter->name;
  bool as_written =
      !draft->api->cxx && !parameter->type.constant && !fk_has_word(type->written, "const");
  const char *name =
      fk_draft_variable(draft, as_written ? type->written : fk_draft_type(draft, type, 1), wish,
                        fk_draft_null(draft));
  if (!set_up(draft, FK_DUTY_MAKE, type, name)) {
    fk_strings_printf(&draft->open, "make %s; the header does not show what to pass for that",
                      name);
  }
  /* One object may be added to another. */
  if (fk_may_take_over(draft->function) ||
      (draft->conditions.count > 0 && !fk_is_parser(draft->function))) {
    fk_strings_printf(&draft->open,
                      "if the function frees or keeps %s, the harness must not free it", name);
  }
  fk_strings_add(&draft->conditions, name);
  free_with(draft, destructor, name);
  return fk_copy(name);
}

static char *pass_record(fk_draft *draft, const fk_parameter *parameter) {
  fk_type type = parameter->type;
  const fk_function *destructor = fk_find_free(draft->api, &type);
  bool initializes = any_has_duty(draft->api, FK_DUTY_INITIALIZE, &type);
  type.constant = false;
  if (type.pointers == 1 && destructor != NULL && any_has_duty(draft->api, FK_DUTY_MAKE, &type)) {
    return make_context(draft, parameter, destructor);
  }
  bool by_itself = fk_constructs_itself(&type);
  if (!fk_can_declare(&type) || type.temporary ||
      (type.pointers == 1 && is_plural(parameter->name)) ||
      !(by_itself || initializes || destructor != NULL || fk_is_plain(draft->api, &type))) {
    return NULL;
  }
  const char *name = fk_draft_variable(draft, type.name, parameter->name, NULL);
  if (!by_itself) {
    fk_strings_adopt(&draft->setup, draft->api->cxx
                                        ? fk_format("%s = {};", name)
                                        : fk_format("memset(&%s, 0, sizeof %s);", name, name));
  }
  bool ready = by_itself ||
               (initializes ? set_up(draft, FK_DUTY_INITIALIZE, &type, name) : destructor == NULL);
  if (!by_itself && destructor != NULL && destructor->parameters[0].type.pointers == 1) {
    use_header(draft, destructor);
    /* Without an initializer, the function fills it, and may have freed it itself if it fails. */
    bool on_success =
        !initializes && !parameter->type.constant && fk_test_of_success(draft->function) != NULL;
    fk_strings_printf(on_success ? &draft->on_success : &draft->cleanup, "%s(&%s);",
                      destructor->qualified, name);
    ready = (ready || on_success) && !fk_is_given_out(draft->api, &type);
  } else if (!by_itself) {
    ready = ready && (!fk_draft_allocates(draft) || fk_is_plain(draft->api, &type));
  }
  if (!ready) {
    fk_strings_printf(&draft->open,
                      "check how %s is to be initialized and freed, also when the call fails",
                      name);
  } else if (!by_itself && !initializes && parameter->type.constant) {
    fk_strings_printf(&draft->notes, "%s is all zeros", name);
  }
  return fk_format("%s%s", type.pointers == 1 ? "&" : "", name);
}

/* For a pointer or reference through which the function gives something back. */
static char *pass_variable(fk_draft *draft, const fk_parameter *parameter) {
  fk_type type = parameter->type;
  unsigned pointers = type.pointers - !type.reference;
  bool number = type.base >= FK_TYPE_BOOL && type.base <= FK_TYPE_ENUM;
  bool object =
      type.base == FK_TYPE_STRING || type.base == FK_TYPE_VECTOR || type.base == FK_TYPE_OSTREAM;
  bool many =
      parameter->is_array || is_plural(parameter->name) ||
      (type.base == FK_TYPE_FLOAT && fk_has_word(parameter->name, "colo* coord* point xy* out*"));
  if (pointers > 1 || type.base == FK_TYPE_UNKNOWN ||
      (pointers == 0 && (type.constant || !(object || (number && !many)))) ||
      (pointers == 1 &&
       (parameter->is_array || fk_has_word(parameter->name, "argv in input src")))) {
    return NULL;
  }
  FK_AUTO char *vector = fk_format("std::vector<%s>", type.name);
  const char *written = type.base == FK_TYPE_VECTOR    ? vector
                        : type.base == FK_TYPE_OSTREAM ? "std::ostringstream"
                        : type.base == FK_TYPE_STRING  ? "std::string"
                                                       : fk_draft_type(draft, &type, pointers);
  FK_AUTO char *zero =
      type.base == FK_TYPE_ENUM ? fk_draft_cast(draft, "static", type.name, "0") : fk_copy("0");
  const char *name = fk_draft_variable(draft, written, parameter->name,
                                       pointers == 1 ? fk_draft_null(draft)
                                       : object      ? NULL
                                                     : zero);
  if (pointers == 1 && !fk_has_word(parameter->name, "end* rest next")) {
    fk_draft_free_result(draft, parameter, name, draft->conditions.count > 0);
  }
  return fk_format("%s%s", type.reference ? "" : "&", name);
}

/* What a callback returns would steer the library, so only one without a result is known. */
static char *pass_callback(fk_draft *draft, const fk_parameter *parameter) {
  const char *start = parameter->type.name + strlen("void (*)(");
  FK_AUTO char *list = fk_copy_n(start, strlen(start) - 1);
  FK_BYTES(head);
  FK_BYTES(body);
  char *name = fk_format("%s_callback_%zu", draft->function->name, draft->functions.count + 1);
  size_t count = 0;
  for (char *rest = fk_is_one_of(list, "void ") ? NULL : list; rest != NULL; count++) {
    const char *type = strsep(&rest, ",");
    fk_bytes_printf(&head, "%s%s%sp%zu", count > 0 ? "," : "", type,
                    fk_ends_with(type, "*") ? "" : " ", count);
    fk_bytes_printf(&body, "  (void)p%zu;\n", count);
  }
  fk_strings_printf(&draft->functions, "static void %s(%s) {\n%s}\n", name,
                    count > 0 ? head.data : "void", fk_bytes_text(&body));
  fk_strings_printf(&draft->notes, "%s does nothing; to check what it is given, read that there",
                    parameter->name);
  return name;
}

char *fk_draft_argument(fk_draft *draft, const fk_function *function, size_t index) {
  const fk_parameter *parameter = &function->parameters[index];
  const fk_type *type = &parameter->type;
  bool value = type->pointers == 0 && (!type->reference || type->constant);
  if (value && type->base == FK_TYPE_ENUM) {
    return draw_enum(draft, parameter);
  }
  if (value && type->base >= FK_TYPE_CHAR && type->base <= FK_TYPE_FLOAT) {
    return draw_number(draft, parameter);
  }
  if (parameter->has_default) {
    return NULL;
  }
  if ((type->pointers > 0 || fk_contains(type->name, "(*)")) &&
      fk_may_be_null(function, parameter)) {
    return fk_copy(fk_draft_null(draft));
  }
  if (type->pointers == 0 && fk_is_one_of(type->name, "void?([*])(*)") &&
      strpbrk(type->name + strlen("void (*)("), "(<.") == NULL) {
    return pass_callback(draft, parameter);
  }
  if (type->base == FK_TYPE_VOID && type->pointers == 1 && draft->functions.count > 0 &&
      fk_has_word(parameter->name, "user* opaque cookie arg ctx context closure priv*")) {
    return fk_copy(fk_draft_null(draft));
  }
  if (type->base == FK_TYPE_RECORD && type->pointers + type->reference <= 1 &&
      !parameter->is_array) {
    return pass_record(draft, parameter);
  }
  bool text = (value && (type->base == FK_TYPE_STRING || type->base == FK_TYPE_VIEW)) ||
              (type->base == FK_TYPE_CHAR && type->pointers == 1 && type->constant &&
               !type->reference && !parameter->is_array);
  if (text &&
      fk_has_word(parameter->name, "name filename source url key prefix label description")) {
    fk_strings_printf(&draft->notes, "%s is always \"input\"", parameter->name);
    return fk_copy("\"input\"");
  }
  if (text && !value && draft->intake == FK_INTAKE_TEXT && function == draft->function &&
      !fk_draft_opens(draft) && !fk_has_word(parameter->name, "fmt format mode encoding end")) {
    fk_strings_printf(&draft->notes, "%s is the input too", fk_draft_label(draft, function, index));
    return fk_draft_cast(draft, "reinterpret", "const char *", "copy");
  }
  if (text && value) {
    fk_strings_printf(&draft->notes, "%s is always empty", fk_draft_label(draft, function, index));
    return fk_format("std::%s()", type->base == FK_TYPE_VIEW ? "string_view" : "string");
  }
  return value ? NULL : pass_variable(draft, parameter);
}
