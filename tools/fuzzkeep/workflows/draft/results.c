/* What a call's result may say: that it has succeeded, or that there is more to read. */
#include "core/words.h"
#include "workflows/draft/draft.h"

enum {
  MOST_TESTS = 4
};

void fk_list_tests(const fk_type *result, fk_strings *tests) {
  FK_STRINGS(values);
  if (result->pointers > 0) {
    return;
  }
  if (result->base == FK_TYPE_ENUM) {
    fk_enumerators(result, &values);
  } else if (result->base == FK_TYPE_BOOL) {
    fk_strings_add(tests, "");
  } else if (fk_has_word(result->written, "*bool boolean")) {
    fk_strings_add(tests, " != 0");
  } else if (result->base == FK_TYPE_INTEGER) {
    fk_strings_add_many(tests, " == 0", " > 0", NULL);
    fk_strings_add_many(tests, fk_is_one_of(result->name, "u* *[!s]size_t size_t") ? NULL : " >= 0",
                        NULL);
  }
  for (int named = 1; named >= 0; named--) {
    for (size_t i = 0; i < values.count && tests->count < MOST_TESTS; i++) {
      if (fk_has_word(values.items[i], "ok okay success* no noerr* none") == named) {
        fk_strings_printf(tests, " == %s", values.items[i]);
      }
    }
  }
}

/* The field of the result that says what kind of event it is; "" for the result itself. Appends the
 * kinds after which there is no more. */
static const char *list_last_events(fk_draft *draft, const fk_type *result, fk_strings *last) {
  fk_parameter fields[FK_MOST_FIELDS] = {{"", .type = *result}};
  size_t count = result->base == FK_TYPE_RECORD ? fk_fields(draft->api, result, fields) : 1;
  for (const fk_parameter *each = fields; each < fields + count; each++) {
    FK_STRINGS(kinds);
    if (each->type.base == FK_TYPE_ENUM && each->type.pointers == 0) {
      fk_enumerators(&each->type, &kinds);
    }
    for (size_t i = 0; i < kinds.count; i++) {
      bool ends =
          fk_has_word(kinds.items[i], "eof eos done finish* err error invalid fail*") ||
          (fk_has_word(kinds.items[i], "end") && fk_has_word(kinds.items[i], "stream file input"));
      fk_strings_add_many(last, ends ? kinds.items[i] : NULL, NULL);
    }
    if (last->count > 0 && last->count <= MOST_TESTS && last->count < kinds.count) {
      return each->name;
    }
    fk_strings_free(last);
  }
  return NULL;
}

const char *fk_test_event(fk_draft *draft, const fk_type *type, const char *name) {
  FK_STRINGS(last);
  FK_BYTES(test);
  const char *field = type->pointers <= (type->base == FK_TYPE_RECORD)
                          ? list_last_events(draft, type, &last)
                          : NULL;
  const char *kind = field == NULL || field[0] == '\0'
                         ? name
                         : fk_text(draft, "%s%s%s", name, type->pointers > 0 ? "->" : ".", field);
  fk_bytes_add_text(&test, type->pointers > 0 ? name : "");
  for (size_t i = 0; i < last.count; i++) {
    fk_bytes_printf(&test, "%s%s != %s", test.size > 0 ? " && " : "", kind, last.items[i]);
  }
  return field != NULL ? fk_text(draft, "%s", test.data) : NULL;
}
