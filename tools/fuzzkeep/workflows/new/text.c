/* The text of a harness. It is C89 or C++11, and quiet under a project's strictest warnings. */
#include "core/words.h"
#include "workflows/new/draft.h"

#include <string.h>

const char *fk_draft_variable(fk_draft *draft, const char *type, const char *wish,
                              const char *value) {
  FK_BYTES(name);
  size_t length = strcspn(wish, "[");
  fk_bytes_add(&name, wish, length);
  fk_bytes_add_text(&name, length == 0 ? "argument" : "");
  while (fk_is_one_of(name.data, "data size copy drawn path stream returned") ||
         fk_strings_has(&draft->names, name.data) ||
         (fk_equal(name.data, "file") && !fk_equal(type, "FILE *")) ||
         fk_equal(name.data, draft->function->name) || fk_set_has(draft->api->types, name.data)) {
    fk_bytes_add_text(&name, "_arg");
  }
  fk_strings_add(&draft->names, name.data);
  fk_strings_printf(&draft->variables, "%s%s%s%s%s%s;", type, fk_ends_with(type, "*") ? "" : " ",
                    name.data, wish + length, value != NULL ? " = " : "",
                    value != NULL ? value : "");
  return draft->names.items[draft->names.count - 1];
}

char *fk_draft_cast(const fk_draft *draft, const char *how, const char *type, const char *value) {
  int bracket = value[0] == '(';
  return draft->api->cxx ? fk_format("%s_cast<%s>(%.*s)", how, type,
                                     (int)strlen(value) - 2 * bracket, value + bracket)
                         : fk_format("(%s)%s", type, value);
}

const char *fk_draft_type(const fk_draft *draft, const fk_type *type, unsigned pointers) {
  return fk_api_keep(draft->api, fk_format("%s%s%s%.*s", type->constant ? "const " : "", type->name,
                                           pointers > 0 ? " " : "", (int)pointers, "****"));
}

const char *fk_draft_null(const fk_draft *draft) {
  return draft->api->cxx ? "nullptr" : "NULL";
}

bool fk_draft_reaches(const fk_draft *draft, const char *globs) {
  const char *symbol = NULL;
  json_t *unused = NULL;
  json_object_foreach((json_t *)draft->reached, symbol, unused) {
    if (fk_is_one_of(symbol, globs)) {
      return true;
    }
  }
  return false;
}

bool fk_draft_opens(const fk_draft *draft) {
  return fk_draft_reaches(draft, "fopen* freopen* open open64 openat* __open* opendir dlopen "
                                 "_ZNS*filebuf*open* _ZNS*fstream*");
}

static void print_line(fk_bytes *out, int depth, const char *text) {
  FK_AUTO char *copy = fk_copy(text);
  for (char *rest = copy; rest != NULL;) {
    fk_bytes_printf(out, "%*s%s\n", 2 * depth, "", strsep(&rest, "\n"));
  }
}

static void print_lines(fk_bytes *out, int depth, const fk_strings *lines) {
  for (size_t i = 0; i < lines->count; i++) {
    print_line(out, depth, lines->items[i]);
  }
}

static void print_includes(const fk_draft *draft, const fk_strings *includes, const char *body,
                           fk_bytes *out) {
  static const char *const needs[][2] = {
      {"stdint.h", "uint8_t"},   {"stdio.h", "FILE"},
      {"stdlib.h", "malloc("},   {"stdlib.h", "free("},
      {"stdlib.h", "abort("},    {"string.h", "mem"},
      {"span", "std::span"},     {"sstream", "stringstream"},
      {"string", "std::string"}, {"string_view", "std::string_view"},
      {"vector", "std::vector"}};
  FK_STRINGS(headers);
  if (draft->intake == FK_INTAKE_PATH && !draft->api->cxx) {
    fk_bytes_add_text(
        out, "#ifndef _DEFAULT_SOURCE\n#define _DEFAULT_SOURCE /* for mkstemp() */\n#endif\n");
  }
  fk_strings_add(&headers, "#include <stddef.h>");
  for (size_t i = 0; i < FK_COUNT(needs); i++) {
    FK_AUTO char *line = fk_format("#include <%s>", needs[i][0]);
    if (fk_contains(body, needs[i][1])) {
      fk_strings_add_once(&headers, line);
    }
  }
  print_lines(out, 0, &headers);
  fk_bytes_add_text(out, "\n");
  for (size_t i = 0; i < includes->count; i++) {
    fk_bytes_printf(out, "#include \"%s\"\n", includes->items[i]);
  }
}

static void print_intake(const fk_draft *draft, fk_bytes *out) {
  bool text = draft->terminates;
  if (draft->drawn > 0) {
    print_line(
        out, 1,
        "/* An input that ends in 0xFF has the numbers before that byte. Any other gets zeros, so\n"
        " * a sample file is passed on whole. */\n"
        "if (size > sizeof drawn && data[size - 1] == 0xFF) {\n"
        "  size -= sizeof drawn + 1;\n"
        "  memcpy(drawn, data + size, sizeof drawn);\n}");
  }
  if (draft->copies) {
    FK_AUTO char *block =
        fk_draft_cast(draft, "static", "uint8_t *", text ? "malloc(size + 1)" : "malloc(size)");
    fk_bytes_printf(out, "  copy = %s;\n  if (size > 0) {\n    memcpy(copy, data, size);\n  }\n%s",
                    block, text ? "  copy[size] = 0;\n" : "");
  }
}

static void print_call(const fk_draft *draft, bool catches, fk_bytes *out) {
  FK_AUTO char *condition = fk_strings_join(&draft->conditions, " && ");
  int depth = draft->conditions.count > 0 ? 2 : 1;
  if (depth == 2) {
    fk_bytes_printf(out, "  if (%s) {\n", condition);
  }
  if (catches) {
    print_line(out, depth, "try {");
  }
  print_lines(out, depth + catches, &draft->call);
  if (catches) {
    print_line(out, depth,
               "} catch (...) {\n  /* To find unexpected exceptions too, catch only those that the "
               "library documents. */\n}");
  }
  fk_bytes_add_text(out, depth == 2 ? "  }\n" : "");
}

void fk_draft_print(const fk_draft *draft, const fk_strings *includes, const char *entry,
                    bool catches, fk_bytes *out) {
  FK_BYTES(body);
  print_lines(&body, 0, &draft->functions);
  if (draft->function->has_body) {
    fk_bytes_add_text(&body, "#ifdef __clang__\n#pragma clang optimize off /* or it drops an "
                             "inline call whose result is not used */\n#endif\n");
  }
  fk_bytes_printf(&body, "%sint %s(const uint8_t *data, size_t size) {\n",
                  draft->api->cxx ? "extern \"C\" " : "", entry);
  if (draft->drawn > 0) {
    fk_bytes_printf(&body, "  uint8_t drawn[%zu] = {0};\n", draft->drawn);
  }
  fk_bytes_add_text(&body, draft->copies ? "  uint8_t *copy;\n" : "");
  print_lines(&body, 1, &draft->variables);
  fk_bytes_add_text(&body, fk_ends_with(body.data, "{\n") ? "" : "\n");
  print_intake(draft, &body);
  print_lines(&body, 1, &draft->setup);
  for (size_t i = 0; i < draft->open.count; i++) {
    fk_bytes_printf(&body, "#error \"TODO: %s. Then remove this line.\"\n", draft->open.items[i]);
  }
  print_call(draft, catches, &body);
  for (size_t i = draft->cleanup.count; i > 0; i--) {
    print_line(&body, 1, draft->cleanup.items[i - 1]);
  }
  fk_bytes_printf(&body, "%s  return 0;\n}\n", draft->copies ? "  free(copy);\n" : "");
  fk_bytes_printf(out, "/* Passes each input to %s(). */\n", draft->function->qualified);
  print_includes(draft, includes, body.data, out);
  fk_bytes_printf(out, "\n%s", body.data);
}
