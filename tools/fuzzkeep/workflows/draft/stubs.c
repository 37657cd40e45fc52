#include "core/words.h"
#include "workflows/draft/draft.h"

#include <string.h>

#define NOTE "its callbacks do nothing; to check what they are given, read that there"

/* A callback's type, in parts. */
typedef struct signature {
  fk_type result;
  fk_type parameters[FK_MOST_PARAMETERS];
  size_t count;
} signature;

static fk_type type_named(fk_api *api, const char *text, size_t size, const char *scope) {
  json_auto_t *type = json_pack("{s:s%}", "qualType", text, size);
  return fk_resolve_type(api, type, scope);
}

/* Returns false if the type is too hard. */
static bool read_signature(fk_api *api, const fk_parameter *callback, signature *self) {
  const char *type = callback->type.name;
  const char *list = strrchr(type, '(') + 1;
  size_t result_size = strcspn(type, "(");
  if (!fk_is_one_of(type + result_size, "([*]*)(*) (*)") || strchr(list, '.') != NULL ||
      list - type > (int)(result_size + strlen("(*const)(")) || type[result_size - 1] == '*') {
    return false;
  }
  *self = (signature){.result = type_named(api, type, result_size - 1, "")};
  for (list += fk_starts_with(list, "void)") ? strlen("void") : 0;
       *list != ')' && self->count < FK_MOST_PARAMETERS; list += strspn(list, ", ")) {
    self->parameters[self->count++] = type_named(api, list, strcspn(list, ",)"), "");
    list += strcspn(list, ",)");
  }
  return *list == ')';
}

/* A name at file scope, where the drafts of a round stand side by side. */
static const char *name_outside(fk_draft *draft, const char *wish) {
  return fk_new_name(draft,
                     draft->number > 0 ? fk_text(draft, "%s_%zu_", wish, draft->number) : wish);
}

/* Its parameters are p0, p1 and so on. */
static const char *add_function(fk_draft *draft, const fk_parameter *callback,
                                const signature *self, const char *body, const char *result) {
  const char *name = name_outside(draft, fk_text(draft, "on_%s", callback->name));
  fk_bytes *out = &draft->functions;
  fk_bytes_printf(out, "static %s %s(%s", self->result.written, name,
                  self->count > 0 ? "" : "void");
  for (size_t i = 0; i < self->count; i++) {
    const char *each = self->parameters[i].written;
    fk_bytes_printf(out, "%s%s%sp%zu", i > 0 ? ", " : "", each, fk_ends_with(each, "*") ? "" : " ",
                    i);
  }
  fk_bytes_printf(out, ") {\n%s", body);
  for (size_t i = 0; i < self->count; i++) {
    if (!fk_contains(body, fk_text(draft, "p%zu", i))) {
      fk_bytes_printf(out, "  (void)p%zu;\n", i);
    }
  }
  if (!fk_equal(self->result.written, "void")) {
    fk_bytes_printf(out, "  return %s;\n",
                    fk_equal(self->result.written, "int") && result[1] == '\0'
                        ? result
                        : fk_cast(draft, "static", self->result.written, result));
  }
  fk_bytes_add_text(out, "}\n\n");
  return name;
}

const char *fk_add_stub(fk_draft *draft, const fk_parameter *callback, const char *result) {
  signature self;
  if (!read_signature(draft->api, callback, &self)) {
    return NULL;
  }
  fk_strings_add_once(&draft->notes, NOTE);
  return add_function(draft, callback, &self, "", result);
}

/* Returns the index of the length that follows the callback's buffer, or 0 if it reads nothing. */
static size_t find_length(fk_api *api, const fk_parameter *callback, signature *self) {
  static const char words[] = "read* recv receive fill input fetch";
  size_t length = 0;
  bool reads = callback->type.base == FK_TYPE_CALLBACK &&
               (fk_has_word(callback->name, words) || fk_has_word(callback->type.written, words)) &&
               read_signature(api, callback, self);
  for (size_t i = 1; reads && i < self->count; i++) {
    const fk_type *buffer = &self->parameters[i - 1];
    if (fk_is_bytes(buffer) && buffer->pointers == 1 && !buffer->constant &&
        self->parameters[i].base == FK_TYPE_INTEGER && self->parameters[i].pointers <= 1) {
      length = i;
    }
  }
  return length;
}

bool fk_is_reader(fk_api *api, const fk_parameter *callback) {
  signature self;
  return find_length(api, callback, &self) > 0;
}

const char *fk_add_reader(fk_call *call, const fk_parameter *callback) {
  fk_draft *draft = call->draft;
  signature self = {0};
  size_t at = find_length(draft->api, callback, &self);
  const fk_type *length = &self.parameters[at];
  const fk_type *next = at + 1 < self.count && length->pointers == 0 ? length + 1 : length;
  bool has_items = next != length && fk_equal(next->written, length->written); /* as in fread() */
  bool reports = next->base == FK_TYPE_INTEGER && next->pointers == 1;
  const char *rest = name_outside(draft, "unread");
  const char *left = name_outside(draft, "unread_size");
  const char *wanted =
      fk_cast(draft, "static", "size_t",
              has_items ? fk_text(draft, "(p%zu * p%zu)", at, at + 1)
                        : fk_text(draft, "%sp%zu", length->pointers > 0 ? "*" : "", at));
  FK_BYTES(body);
  FK_STRINGS(results);
  fk_bytes_printf(&draft->functions, "static const uint8_t *%s;\nstatic size_t %s;\n\n", rest,
                  left);
  fk_strings_printf(&call->fresh, "%s = data;\n%s = size;", rest, left);
  fk_bytes_printf(
      &body,
      "  size_t wanted = %s;\n  size_t got = wanted < %s ? wanted : %s;\n"
      "  if (got > 0) {\n    memcpy(p%zu, %s, got);\n    %s += got;\n    %s -= got;\n  }\n",
      wanted, left, left, at - 1, rest, rest, left);
  if (reports) {
    fk_bytes_printf(&body, "  *p%td = %s;\n", next - self.parameters,
                    fk_cast(draft, "static", next->name, "got"));
    fk_strings_add_many(&results, "(got == 0)", "1", NULL);
  } else {
    fk_strings_add_many(
        &results,
        has_items ? fk_text(draft, "(got > 0 ? got / %s : 0)",
                            fk_cast(draft, "static", "size_t", fk_text(draft, "p%zu", at)))
                  : "got",
        "(got < wanted)", "(got == wanted)", NULL);
  }
  const char *result = results.items[fk_choose(draft, "reader", &results, FK_GUESSES)];
  return add_function(draft, callback, &self, body.data, result);
}

static fk_type result_of(fk_api *api, const json_t *method) {
  const char *whole = fk_json_get_text(json_object_get(method, "type"), "qualType");
  return type_named(api, whole, strcspn(whole, "("), fk_json_get_text(method, "scope"));
}

bool fk_can_stub(fk_api *api, const fk_type *type) {
  json_auto_t *methods = fk_pure_methods(api, type);
  bool can = fk_is_abstract(type);
  for (size_t i = 0; can && i < json_array_size(methods); i++) {
    fk_type result = result_of(api, json_array_get(methods, i));
    can = result.pointers == 0 && !result.reference;
  }
  return can;
}

/* A handler returns true to get the next event. */
const char *fk_add_subclass(fk_call *call, const fk_type *type) {
  fk_draft *draft = call->draft;
  json_auto_t *methods = fk_pure_methods(draft->api, type);
  const char *name = fk_new_name(draft, "Stub");
  fk_use_namespace(draft, call->function);
  fk_strings_printf(&draft->declarations, "struct %s final : %s {", name, type->name);
  for (size_t i = 0; i < json_array_size(methods); i++) {
    const json_t *method = json_array_get(methods, i);
    const char *whole = fk_json_get_text(json_object_get(method, "type"), "qualType");
    int size = (int)strcspn(whole, "(");
    fk_base result = result_of(draft->api, method).base;
    fk_strings_printf(&draft->declarations, "  %.*s%s%s override {%s}", size, whole,
                      fk_json_get_text(method, "name"), whole + size,
                      result == FK_TYPE_VOID   ? ""
                      : result == FK_TYPE_BOOL ? " return true; "
                                               : " return {}; ");
  }
  fk_strings_add(&draft->declarations, "};");
  fk_strings_add_once(&draft->notes, NOTE);
  return name;
}
