/* Reads the types that clang has printed, and answers questions about the user's own. */
#include "core/words.h"
#include "workflows/draft/api.h"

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

/* A template's parameter is taken for char. */
static fk_base standard_base(const char *name) {
  static const struct {
    fk_base base;
    const char *globs;
  } table[] = {
      {FK_TYPE_VOID, "void"},
      {FK_TYPE_CHAR, "char"},
      {FK_TYPE_BYTE, "unsigned?char signed?char uint8_t int8_t u_char"},
      {FK_TYPE_BOOL, "bool _Bool"},
      {FK_TYPE_INTEGER,
       "int short long long?long unsigned unsigned?int unsigned?short unsigned?long "
       "unsigned?long?long off_t size_t ssize_t ptrdiff_t int[136][624]_t uint[136][624]_t"},
      {FK_TYPE_FLOAT, "float double"},
      {FK_TYPE_FILE, "FILE struct?_IO_FILE _IO_FILE"},
      {FK_TYPE_PATH, "filesystem::path filesystem::__cxx11::path"},
      {FK_TYPE_STRING,
       "string basic_string<char> __cxx11::basic_string<char> basic_string<[A-Z_]*>"},
      {FK_TYPE_VIEW, "string_view basic_string_view<char> basic_string_view<[A-Z_]*>"},
      {FK_TYPE_SPAN, "span<*>"},
      {FK_TYPE_VECTOR, "vector<*>"},
      {FK_TYPE_ISTREAM, "istream basic_istream<char> basic_istream<[A-Z_]*>"},
      {FK_TYPE_OSTREAM, "ostream basic_ostream<char> basic_ostream<[A-Z_]*>"}};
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
    FK_AUTO char *qualified = fk_format(
        "%s%.*s", prefix, (int)(fk_ends_with(name, ">") ? strcspn(name, "<") : strlen(name)), name);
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
  type->name = bytes ? element.name : type->name;
}

static void unwrap(fk_api *api, fk_type *type, const char *scope, int depth) {
  const char *start = strchr(type->name, '<') + 1;
  FK_AUTO char *inside = fk_copy_n(start, strlen(start) - 1);
  if (strchr(inside, '<') == NULL) {
    inside[strcspn(inside, ",")] = '\0';
  }
  fk_type held = resolve(api, inside, scope, depth + 1);
  if (held.base == FK_TYPE_RECORD && held.pointers == 0 && type->pointers == 0) {
    *type = (fk_type){FK_TYPE_RECORD,
                      held.name,
                      type->written,
                      held.declaration,
                      held.constant || type->constant,
                      .pointers = 1,
                      .wrapped = true,
                      .shared = fk_is_one_of(type->name, "std::shared_ptr<*") &&
                                (type->constant || type->temporary || !type->reference)};
  }
}

static fk_type resolve(fk_api *api, const char *written, const char *scope, int depth) {
  fk_type type = {.written = written, .name = written};
  json_t *alias = NULL;
  unsigned outside = 0; /* the pointers around it */
  for (const char *text = written; depth < MOST_TYPEDEFS; depth++) {
    if (fk_is_one_of(text, "*(*)*") &&
        !fk_is_one_of(text, "*<* *unnamed* *anonymous* *decltype*")) {
      return (fk_type){FK_TYPE_CALLBACK, text, .written = written};
    }
    char *copy = fk_copy(text);
    fk_api_keep(api, copy);
    char *name = peel(copy, &type);
    json_t *found = fk_starts_with(name, "std::") ? NULL : look_up(api, name, scope);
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
    alias = found;
    outside = type.pointers;
    text = fk_json_get_text(json_object_get(found, "type"), "qualType");
    scope = fk_json_get_text(found, "scope");
  }
  if (type.base == FK_TYPE_VOID && alias != NULL) {
    type.declaration = alias;
    type.named_pointers = type.pointers - outside;
  } else if (type.base == FK_TYPE_SPAN || type.base == FK_TYPE_VECTOR) {
    resolve_element(api, &type, scope, depth);
  } else if (fk_is_one_of(type.name, "*unique_ptr<*> *shared_ptr<*> *optional<*>")) {
    unwrap(api, &type, scope, depth);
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
    if (fk_is_kind(child, "EnumConstantDecl") && !counts) {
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

bool fk_is_abstract(const fk_type *type) {
  return fk_json_get_flag(json_object_get(type->declaration, "definitionData"), "isAbstract");
}

bool fk_has_public_destructor(const fk_type *type) {
  const json_t *member = NULL;
  for (size_t i = 0; (member = fk_child(type->declaration, i)) != NULL; i++) {
    if (fk_is_kind(member, "CXXDestructorDecl")) {
      return is_usable(member);
    }
  }
  return true;
}

bool fk_can_declare(const fk_type *type) {
  const json_t *node = type->declaration;
  const json_t *data = json_object_get(node, "definitionData");
  bool made = !fk_json_get_flag(data, "hasUserDeclaredConstructor");
  const json_t *member = NULL;
  for (size_t i = 0; (member = fk_child(node, i)) != NULL; i++) {
    const json_t *first = fk_child(member, 0);
    made = made || (fk_is_kind(member, "CXXConstructorDecl") && is_usable(member) &&
                    (!fk_is_kind(first, "ParmVarDecl") || fk_set_has(first, "init")));
  }
  return made && fk_json_get_flag(node, "completeDefinition") && !fk_is_abstract(type) &&
         fk_has_public_destructor(type);
}

size_t fk_fields(fk_api *api, const fk_type *type, fk_parameter fields[FK_MOST_FIELDS]) {
  const json_t *member = NULL;
  size_t count = 0;
  for (size_t i = 0; count < FK_MOST_FIELDS && (member = fk_child(type->declaration, i)); i++) {
    if (fk_is_kind(member, "FieldDecl") && fk_set_has(member, "name") &&
        !fk_is_one_of(fk_json_get_text(member, "access"), "private protected")) {
      fields[count++] =
          (fk_parameter){fk_json_get_text(member, "name"),
                         .type = fk_resolve_type(api, json_object_get(member, "type"),
                                                 fk_json_get_text(type->declaration, "scope"))};
    }
  }
  return count;
}

/* The declaration of one of a record's "bases", or NULL. */
static json_t *declaration_of(fk_api *api, const json_t *record, json_t *base) {
  if (!fk_set_has(base, "record")) {
    fk_type type =
        fk_resolve_type(api, json_object_get(base, "type"), fk_json_get_text(record, "scope"));
    json_object_set(base, "record",
                    type.declaration != NULL && type.declaration != record
                        ? json_object_get(type.declaration, "key")
                        : json_null());
  }
  return json_object_get(api->types, fk_json_get_text(base, "record"));
}

static bool inherits(fk_api *api, const json_t *record, const json_t *base, int depth) {
  const json_t *bases = json_object_get(record, "bases");
  bool found = record == base;
  for (size_t i = 0; !found && depth < MOST_TYPEDEFS && i < json_array_size(bases); i++) {
    json_t *each = json_array_get(bases, i);
    const json_t *above = declaration_of(api, record, each);
    found = above != NULL && fk_equal(fk_json_get_text(each, "access"), "public") &&
            inherits(api, above, base, depth + 1);
  }
  return found;
}

bool fk_is_a(fk_api *api, const fk_type *type, const fk_type *base) {
  return type->base == FK_TYPE_RECORD && base->base == FK_TYPE_RECORD &&
         inherits(api, type->declaration, base->declaration, 0);
}

static bool converts_to_bool(fk_api *api, const json_t *record, int depth) {
  const json_t *bases = json_object_get(record, "bases");
  const json_t *member = NULL;
  bool converts = false;
  for (size_t i = 0; (member = fk_child(record, i)) != NULL; i++) {
    converts |= fk_equal(fk_json_get_text(member, "name"), "operator bool") && is_usable(member);
  }
  for (size_t i = 0; !converts && depth < MOST_TYPEDEFS && i < json_array_size(bases); i++) {
    json_t *each = json_array_get(bases, i);
    converts = fk_equal(fk_json_get_text(each, "access"), "public") &&
               converts_to_bool(api, declaration_of(api, record, each), depth + 1);
  }
  return converts;
}

bool fk_may_be_null(fk_api *api, const fk_type *type) {
  return type->pointers > 0 || converts_to_bool(api, type->declaration, 0);
}

/* `seen` has the methods of the subclasses, which may have overridden some. */
static void add_pure_methods(fk_api *api, const json_t *record, json_t *seen, json_t *methods,
                             int depth) {
  const json_t *bases = json_object_get(record, "bases");
  json_t *member = NULL;
  for (size_t i = 0; (member = fk_child(record, i)) != NULL; i++) {
    FK_AUTO char *signature =
        fk_format("%s %s", fk_json_get_text(member, "name"),
                  fk_json_get_text(json_object_get(member, "type"), "qualType"));
    if (fk_is_kind(member, "CXXMethodDecl") && fk_set_add(seen, signature) &&
        fk_json_get_flag(member, "pure")) {
      json_object_set_new(member, "scope", json_sprintf("%s::", fk_json_get_text(record, "key")));
      json_array_append(methods, member);
    }
  }
  for (size_t i = 0; depth < MOST_TYPEDEFS && i < json_array_size(bases); i++) {
    add_pure_methods(api, declaration_of(api, record, json_array_get(bases, i)), seen, methods,
                     depth + 1);
  }
}

json_t *fk_pure_methods(fk_api *api, const fk_type *type) {
  json_auto_t *seen = json_object();
  json_t *methods = json_array();
  if (fk_is_abstract(type)) {
    add_pure_methods(api, type->declaration, seen, methods, 0);
  }
  return methods;
}
