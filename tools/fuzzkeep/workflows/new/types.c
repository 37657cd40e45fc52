/* Reads the types that clang has printed, and answers questions about the user's own. */
#include "core/words.h"
#include "workflows/new/api.h"

#include <string.h>

enum {
  MOST_TYPEDEFS = 16
};

const char *fk_api_keep(fk_api *api, char *text) {
  fk_strings_adopt(&api->texts, text);
  return text;
}

static bool cut_end(char *text, const char *end) {
  bool found = fk_ends_with(text, end);
  text[strlen(text) - (found ? strlen(end) : 0)] = '\0';
  return found;
}

static bool cut_start(char **text, const char *start) {
  bool found = fk_starts_with(*text, start);
  *text += found ? strlen(start) : 0;
  return found;
}

/* Moves what surrounds the base into `type`, and returns the base. */
static char *peel(char *text, fk_type *type) {
  bool constant = type->constant;
  for (bool more = true; more;) {
    if (cut_end(text, "*")) {
      type->pointers++;
      constant = false;
    } else if (cut_end(text, "&")) {
      type->temporary = type->reference;
      type->reference = true;
    } else if (fk_ends_with(text, "*const") || fk_ends_with(text, " const")) {
      constant = cut_end(text, "const");
    } else if (fk_is_one_of(text, "*[*]restrict *[*]__restrict *[*]const?*restrict")) {
      cut_end(text, "restrict");
      cut_end(text, "__");
    } else {
      more = cut_end(text, " ");
    }
  }
  type->constant = cut_start(&text, "const ") || constant;
  cut_start(&text, "::");
  return text;
}

static fk_base standard_base(const char *name) {
  static const struct {
    fk_base base;
    const char *globs;
  } table[] = {{FK_TYPE_VOID, "void"},
               {FK_TYPE_CHAR, "char"},
               {FK_TYPE_BYTE, "unsigned?char signed?char uint8_t int8_t u_char"},
               {FK_TYPE_BOOL, "bool _Bool"},
               {FK_TYPE_INTEGER,
                "int short long long?long unsigned unsigned?int unsigned?short unsigned?long "
                "unsigned?long?long size_t ssize_t ptrdiff_t int[136][624]_t uint[136][624]_t"},
               {FK_TYPE_FLOAT, "float double"},
               {FK_TYPE_FILE, "FILE struct?_IO_FILE _IO_FILE"},
               {FK_TYPE_PATH, "filesystem::path filesystem::__cxx11::path"},
               {FK_TYPE_STRING, "string basic_string<char> __cxx11::basic_string<char>"},
               {FK_TYPE_VIEW, "string_view basic_string_view<char>"},
               {FK_TYPE_SPAN, "span<*>"},
               {FK_TYPE_VECTOR, "vector<*>"},
               {FK_TYPE_ISTREAM, "istream basic_istream<char>"},
               {FK_TYPE_OSTREAM, "ostream basic_ostream<char>"}};
  if (fk_equal(name, "std::byte")) {
    return FK_TYPE_BYTE;
  }
  name += fk_starts_with(name, "std::") ? strlen("std::") : 0;
  for (size_t i = 0; i < FK_COUNT(table); i++) {
    if (fk_is_one_of(name, table[i].globs)) {
      return table[i].base;
    }
  }
  return FK_TYPE_UNKNOWN;
}

static json_t *look_up(const fk_api *api, char *name, const char *scope) {
  FK_AUTO char *prefix = fk_copy(scope);
  if (api->cxx && !cut_start(&name, "struct ") && !cut_start(&name, "class ")) {
    cut_start(&name, "enum ");
  }
  for (;;) {
    FK_AUTO char *qualified = fk_format("%s%s", prefix, name);
    json_t *found = json_object_get(api->types, qualified);
    if (found != NULL || !cut_end(prefix, "::")) {
      return found;
    }
    char *colon = strrchr(prefix, ':');
    *(colon != NULL ? colon + 1 : prefix) = '\0';
  }
}

static fk_type resolve(fk_api *api, const char *written, const char *scope, int depth);

/* Only one of bytes, and of any length, is known. */
static void resolve_element(fk_api *api, fk_type *type, const char *scope, int depth) {
  const char *start = strchr(type->name, '<') + 1;
  fk_type element =
      resolve(api, fk_api_keep(api, fk_copy_n(start, strlen(start) - 1)), scope, depth + 1);
  bool bytes =
      (element.base == FK_TYPE_CHAR || element.base == FK_TYPE_BYTE) && element.pointers == 0;
  type->constant = type->base == FK_TYPE_SPAN ? element.constant : type->constant;
  type->base = bytes ? type->base : FK_TYPE_UNKNOWN;
  type->name = element.name;
}

static fk_type resolve(fk_api *api, const char *written, const char *scope, int depth) {
  fk_type type = {.written = written, .name = written};
  for (const char *text = written; depth < MOST_TYPEDEFS; depth++) {
    char *copy = fk_copy(text);
    fk_api_keep(api, copy);
    char *name = peel(copy, &type);
    json_t *found = look_up(api, name, scope);
    type.name = name;
    if (found == NULL) {
      type.base = standard_base(name);
      break;
    }
    if (!fk_is_kind(found, "TypedefDecl") && !fk_is_kind(found, "TypeAliasDecl")) {
      type.base = fk_is_kind(found, "EnumDecl") ? FK_TYPE_ENUM : FK_TYPE_RECORD;
      type.name = fk_json_get_text(found, "qualified");
      type.declaration = found;
      break;
    }
    text = fk_json_get_text(json_object_get(found, "type"), "qualType");
    scope = fk_json_get_text(found, "scope");
  }
  if (type.base == FK_TYPE_SPAN || type.base == FK_TYPE_VECTOR) {
    resolve_element(api, &type, scope, depth);
  }
  return type;
}

fk_type fk_resolve_type(fk_api *api, const json_t *type, const char *scope) {
  const char *written = fk_api_keep(api, fk_copy(fk_json_get_text(type, "qualType")));
  const char *plain = fk_json_get_text(type, "desugaredQualType");
  fk_type resolved = resolve(api, written, scope, 0);
  if (resolved.base == FK_TYPE_UNKNOWN && plain[0] != '\0') {
    resolved = resolve(api, plain, scope, 0);
    resolved.written = written;
  }
  return resolved;
}

void fk_enumerators(const fk_type *type, fk_strings *names) {
  const json_t *node = type->declaration;
  bool scoped = fk_set_has(node, "scopedEnumTag");
  const json_t *child = NULL;
  for (size_t i = 0; (child = fk_child(node, i)) != NULL; i++) {
    const char *name = fk_json_get_text(child, "name");
    bool counts = fk_child(node, i + 1) == NULL &&
                  fk_has_word(name, "count max last num number end size total n force");
    if (fk_is_kind(child, "EnumConstantDecl") && !counts &&
        !fk_has_word(name, "invalid sentinel " FK_BUFFER_MODES)) {
      fk_strings_printf(names, "%s%s%s", scoped ? type->name : fk_json_get_text(node, "scope"),
                        scoped ? "::" : "", name);
    }
  }
}

static bool is_usable(const json_t *member) {
  return (fk_equal(fk_json_get_text(member, "access"), "public") ||
          fk_json_get_flag(member, "isImplicit")) &&
         !fk_json_get_flag(member, "explicitlyDeleted") &&
         !fk_equal(fk_json_get_text(member, "explicitlyDefaulted"), "deleted");
}

bool fk_constructs_itself(const fk_type *type) {
  const json_t *data = json_object_get(type->declaration, "definitionData");
  return fk_json_get_flag(data, "hasUserDeclaredConstructor") ||
         fk_json_get_flag(json_object_get(data, "defaultCtor"), "nonTrivial");
}

bool fk_can_declare(const fk_type *type) {
  const json_t *node = type->declaration;
  const json_t *data = json_object_get(node, "definitionData");
  bool made = !fk_json_get_flag(data, "hasUserDeclaredConstructor");
  const json_t *member = NULL;
  for (size_t i = 0; (member = fk_child(node, i)) != NULL; i++) {
    const json_t *first = fk_child(member, 0);
    if (fk_is_kind(member, "CXXDestructorDecl") && !is_usable(member)) {
      return false;
    }
    made = made || (fk_is_kind(member, "CXXConstructorDecl") && is_usable(member) &&
                    (!fk_is_kind(first, "ParmVarDecl") || fk_set_has(first, "init")));
  }
  return made && fk_json_get_flag(node, "completeDefinition") &&
         !fk_json_get_flag(data, "isAbstract");
}

bool fk_is_plain(fk_api *api, const fk_type *type) {
  const json_t *member = NULL;
  bool plain = fk_json_get_flag(type->declaration, "completeDefinition");
  for (size_t i = 0; plain && (member = fk_child(type->declaration, i)) != NULL; i++) {
    if (fk_is_kind(member, "FieldDecl")) {
      const char *written = fk_json_get_text(json_object_get(member, "type"), "qualType");
      fk_type field = resolve(api, fk_api_keep(api, fk_copy_n(written, strcspn(written, "["))),
                              fk_json_get_text(type->declaration, "scope"), 0);
      plain = field.pointers > 0
                  ? field.constant && field.pointers == 1 && field.base != FK_TYPE_RECORD
                  : field.base != FK_TYPE_UNKNOWN &&
                        (field.base != FK_TYPE_RECORD || fk_is_plain(api, &field));
    }
  }
  return plain;
}
