#include "core/words.h"
#include "workflows/draft/draft.h"

#include <string.h>

#define NOTE "its callbacks do nothing; to check what they are given, read that there"

const char *fk_add_stub(fk_draft *draft, const fk_parameter *callback, const char *result) {
  const char *type = callback->type.name;
  const char *list = strrchr(type, '(') + 1;
  size_t result_size = strcspn(type, "(");
  if (!fk_is_one_of(type + result_size, "([*]*)(*) (*)") || strchr(list, '.') != NULL ||
      list - type > (int)(result_size + strlen("(*const)(")) || type[result_size - 1] == '*') {
    return NULL;
  }
  const char *name =
      fk_new_name(draft, draft->number > 0 ? fk_text(draft, "stub_%zu", draft->number)
                                           : fk_text(draft, "on_%s", callback->name));
  FK_AUTO char *copy = fk_copy_n(list, strcspn(list, ")"));
  FK_BYTES(head);
  FK_BYTES(body);
  size_t count = 0;
  for (char *rest = fk_is_one_of(copy, "void ") ? NULL : copy; rest != NULL; count++) {
    const char *each = strsep(&rest, ",");
    fk_bytes_printf(&head, "%s%s%sp%zu", count > 0 ? "," : "", each,
                    fk_ends_with(each, "*") ? "" : " ", count);
    fk_bytes_printf(&body, "  (void)p%zu;\n", count);
  }
  if (!fk_starts_with(type, "void (")) {
    fk_bytes_printf(
        &body, "  return %s;\n",
        fk_starts_with(type, "int (")
            ? result
            : fk_cast(draft, "static", fk_text(draft, "%.*s", (int)result_size - 1, type), result));
  }
  fk_bytes_printf(&draft->functions, "static %.*s%s(%s) {\n%s}\n\n", (int)result_size, type, name,
                  count > 0 ? head.data : "void", fk_bytes_text(&body));
  fk_strings_add_once(&draft->notes, NOTE);
  return name;
}

static fk_type result_of(fk_api *api, const json_t *method) {
  const char *whole = fk_json_get_text(json_object_get(method, "type"), "qualType");
  json_auto_t *type = json_pack("{s:s%}", "qualType", whole, strcspn(whole, "("));
  return fk_resolve_type(api, type, fk_json_get_text(method, "scope"));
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
