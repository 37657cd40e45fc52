/* The text of a harness. It is C89 or C++11, and quiet under a project's strictest warnings. */
#include "core/words.h"
#include "workflows/draft/draft.h"

#include <string.h>

const char *fk_text(fk_draft *draft, const char *format, ...) {
  FK_BYTES(text);
  FK_ADD_FORMATTED(&text, format);
  fk_strings_add(&draft->texts, fk_bytes_text(&text));
  return draft->texts.items[draft->texts.count - 1];
}

void fk_line(fk_draft *draft, const char *format, ...) {
  FK_BYTES(text);
  FK_ADD_FORMATTED(&text, format);
  for (char *rest = text.size > 0 ? text.data : NULL; rest != NULL;) {
    fk_bytes_printf(&draft->body, "%*s%s\n", 2 * (1 + draft->catches + draft->indent), "",
                    strsep(&rest, "\n"));
  }
}

void fk_use_namespace(fk_draft *draft, const fk_function *function) {
  if (function->space[0] != '\0') {
    fk_strings_add_once(&draft->declarations,
                        fk_text(draft, "using namespace %s;", function->space));
  }
}

static bool is_taken(const fk_draft *draft, const char *name) {
  bool taken =
      fk_is_one_of(
          name,
          "data size returned struct union enum class this new delete default template operator "
          "namespace auto char int long short float double bool void const signed unsigned "
          "register static case switch public private protected") ||
      fk_strings_has(&draft->names, name) || fk_set_has(draft->api->types, name);
  FK_EACH_FUNCTION(each, draft->api) {
    taken = taken || fk_equal(each->qualified, name) || fk_equal(each->space, name);
  }
  return taken;
}

const char *fk_new_name(fk_draft *draft, const char *wish) {
  wish += strspn(wish, "_");
  wish = wish[0] != '\0' ? wish : "argument";
  const char *name = fk_text(draft, "%s", wish);
  for (int number = 2; is_taken(draft, name); number++) {
    name = fk_text(draft, "%s%d", wish, number);
  }
  fk_strings_add(&draft->names, name);
  return name;
}

const char *fk_name_for(fk_draft *draft, const fk_type *type) {
  FK_STRINGS(words);
  const char *name = "object";
  FK_AUTO char *bare = fk_copy_n(type->name, strcspn(type->name, "<"));
  fk_words_of(bare, &words);
  for (size_t i = 0; i < words.count; i++) {
    name = fk_is_one_of(words.items[i], "? struct impl type") ? name : words.items[i];
  }
  return fk_text(draft, "%s", name);
}

const char *fk_declaration(fk_draft *draft, const char *type, const char *name, const char *value) {
  const char *head = fk_text(draft, "%s%s%s", type, fk_is_one_of(type, "*[*&]") ? "" : " ", name);
  if (draft->api->cxx) {
    return value != NULL ? fk_text(draft, "%s = %s;", head, value) : fk_text(draft, "%s{};", head);
  }
  fk_strings_printf(&draft->declarations, "%s;", head);
  return value != NULL ? fk_text(draft, "%s = %s;", name, value) : "";
}

const char *fk_declare(fk_draft *draft, const char *type, const char *wish, const char *value) {
  const char *name = fk_new_name(draft, wish);
  fk_line(draft, "%s", fk_declaration(draft, type, name, value));
  return name;
}

static void push(fk_draft *draft, fk_pending pending) {
  if (draft->pending_count < FK_COUNT(draft->pending)) {
    draft->pending[draft->pending_count++] = pending;
  } else {
    fk_strings_add_once(&draft->open, "make do with fewer objects");
  }
}

void fk_open_block(fk_draft *draft, const char *head, const char *instead) {
  size_t start = draft->body.size;
  fk_line(draft, "%s {", head);
  push(draft, (fk_pending){NULL, start, draft->body.size, instead});
  draft->indent++;
}

void fk_defer(fk_draft *draft, const char *statement) {
  if (draft->catches) {
    fk_line(draft, "std::shared_ptr<void> %s(nullptr, [&](void *) { %s });",
            fk_new_name(draft, "at_end"), statement);
  } else {
    push(draft, (fk_pending){.text = fk_text(draft, "%s", statement)});
  }
}

void fk_close_to(fk_draft *draft, size_t count) {
  while (draft->pending_count > count) {
    const fk_pending *last = &draft->pending[--draft->pending_count];
    bool is_empty = last->instead != NULL && last->inside == draft->body.size;
    draft->indent -= last->text == NULL;
    if (is_empty) {
      fk_bytes_erase(&draft->body, last->start, last->inside - last->start);
    }
    fk_line(draft, "%s", last->text != NULL ? last->text : is_empty ? last->instead : "}");
  }
}

const char *fk_cast(fk_draft *draft, const char *how, const char *type, const char *value) {
  return draft->api->cxx ? fk_text(draft, "%s_cast<%s>(%s)", how, type, value)
                         : fk_text(draft, "(%s)%s", type, value);
}

const char *fk_spell_type(fk_draft *draft, const fk_type *type, unsigned pointers) {
  int stars = (int)pointers - (int)type->named_pointers;
  return fk_text(draft, "%s%s%s%.*s", type->constant && stars > 0 ? "const " : "", type->name,
                 stars > 0 ? " " : "", FK_MAX(stars, 0), "****");
}

const char *fk_null(const fk_draft *draft) {
  return draft->api->cxx ? "nullptr" : "NULL";
}

const char *fk_parameter_name(fk_draft *draft, const fk_function *function, size_t index) {
  const char *name = function->parameters[index].name;
  size_t position = index + (function->calling != FK_CALL_METHOD);
  return name[0] != '\0' ? fk_text(draft, "%s of %s()", name, function->name)
         : position == 0 ? fk_text(draft, "object for %s()", function->name)
                         : fk_text(draft, "parameter %zu of %s()", position, function->name);
}

void fk_print_standard_includes(const char *text, fk_bytes *out) {
  static const char *const needs[][2] = {{"stddef.h", "*"},
                                         {"stdint.h", "*"},
                                         {"stdio.h", "*FILE*"},
                                         {"stdlib.h", "*alloc(* *abort(* *[!_]free(*"},
                                         {"string.h", "*memcpy(* *memset(*"},
                                         {"memory", "*std::shared_ptr*"},
                                         {"span", "*std::span*"},
                                         {"sstream", "*stringstream*"},
                                         {"string", "*std::string*"},
                                         {"string_view", "*std::string_view*"},
                                         {"vector", "*std::vector*"}};
  if (fk_contains(text, "mkstemp(") || fk_contains(text, "fileno(")) {
    fk_bytes_add_text(out,
                      "#ifndef _DEFAULT_SOURCE\n#define _DEFAULT_SOURCE /* for POSIX */\n#endif\n");
  }
  for (size_t i = 0; i < FK_COUNT(needs); i++) {
    if (fk_is_one_of(text, needs[i][1])) {
      fk_bytes_printf(out, "#include <%s>\n", needs[i][0]);
    }
  }
}

void fk_draft_print(const fk_draft *draft, const fk_strings *todo, fk_bytes *out) {
  bool is_inline = false;
  for (size_t i = 0; i < draft->outline->count; i++) {
    is_inline = is_inline || draft->outline->steps[i]->has_body;
  }
  fk_bytes_add_text(out, fk_bytes_text(&draft->functions));
  if (is_inline && draft->number == 0) {
    fk_bytes_add_text(out, "#ifdef __clang__\n#pragma clang optimize off /* or it drops an inline "
                           "call whose result is not used */\n#endif\n");
  }
  fk_bytes_add_text(out, draft->api->cxx ? "extern \"C\" int " : "int ");
  fk_bytes_printf(out, draft->number > 0 ? "fk_draft_%zu" : "LLVMFuzzerTestOneInput",
                  draft->number);
  fk_bytes_add_text(out, "(const uint8_t *data, size_t size) {\n");
  for (size_t i = 0; i < draft->declarations.count; i++) {
    fk_bytes_printf(out, "  %s\n%s", draft->declarations.items[i],
                    i + 1 == draft->declarations.count ? "\n" : "");
  }
  for (size_t i = 0; i < todo->count; i++) {
    fk_bytes_printf(out, "#error \"TODO: %s. Then remove this line.\"\n", todo->items[i]);
  }
  fk_bytes_printf(
      out, "%s%s%s  return 0;\n}\n", draft->catches ? "  try {\n" : "", fk_bytes_text(&draft->body),
      draft->catches ? "  } catch (...) {\n    /* To find unexpected exceptions too, catch "
                       "only those that the library documents. */\n  }\n"
                     : "");
}
