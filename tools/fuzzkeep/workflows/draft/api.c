#include "workflows/draft/api.h"
#include "core/words.h"
#include "support/read.h"

#include <stdlib.h>
#include <string.h>

/* Clang names a file only where it differs from the last that it named. This gives each declaration
 * the member "header". */
static void note_files(json_t *node, json_t **file) {
  const char *key = NULL;
  json_t *value = NULL;
  json_t *own = NULL;
  for (size_t i = 0; i < json_array_size(node); i++) {
    note_files(json_array_get(node, i), file);
  }
  json_object_foreach(node, key, value) {
    if (fk_equal(key, "file") && fk_set_has(node, "offset")) {
      *file = value;
    } else if (!fk_equal(key, "includedFrom")) {
      note_files(value, file);
    }
    own = fk_equal(key, "loc") ? *file : own;
  }
  if (own != NULL) {
    json_object_set(node, "header", own);
  }
}

static void add_type(fk_api *api, json_t *node, const char *scope, const char *name) {
  FK_AUTO char *qualified = fk_format("%s%s", scope, name);
  json_t *known = json_object_get(api->types, qualified);
  json_object_set_new(node, "qualified", json_string(qualified));
  json_object_set_new(node, "key", json_string(qualified));
  json_object_set_new(node, "scope", json_string(scope));
  if (known == NULL || fk_json_get_flag(node, "completeDefinition") ||
      (fk_is_kind(node, "EnumDecl") && fk_child(node, 0) != NULL)) {
    json_object_set(api->types, qualified, node);
  }
}

static bool is_record(const json_t *node) {
  return (fk_is_kind(node, "RecordDecl") || fk_is_kind(node, "CXXRecordDecl")) &&
         !fk_json_get_flag(node, "isImplicit");
}

/* A struct or enum without a name goes by that of the typedef that follows it. */
static void add_typedef(fk_api *api, json_t *node, json_t *before, const char *scope) {
  const char *name = fk_json_get_text(node, "name");
  const char *written = fk_json_get_text(json_object_get(node, "type"), "qualType");
  bool names_it = (is_record(before) || fk_is_kind(before, "EnumDecl")) &&
                  !fk_set_has(before, "name") && fk_ends_with(written, name);
  add_type(api, names_it ? before : node, scope, name);
}

/* The tree has only the pointer that an array decays to. */
static bool ends_in_bracket(const json_t *parameter, fk_bytes *source, const char *header) {
  size_t end =
      fk_json_get_count(json_object_get(json_object_get(parameter, "range"), "end"), "offset");
  if (source->size == 0) {
    fk_read_file(header, FK_LARGEST_HEADER, source, FK_IGNORED);
  }
  return end < source->size && source->data[end] == ']';
}

/* Where the walk is. */
typedef struct place {
  fk_api *api;
  bool functions; /* are read in the second pass, when all types are known */
  const char *scope;
  const char *space;
  json_t *owner; /* the class, or NULL */
  bool in_template;
} place;

/* What a template leaves open and changes is taken for a stream, or else for a string. */
static void settle_open_type(fk_parameter *parameter) {
  fk_type *type = &parameter->type;
  if (type->base == FK_TYPE_UNKNOWN && !type->constant && !type->temporary &&
      type->pointers + type->reference == 1 &&
      type->name[strspn(type->name, FK_NAME_CHARACTERS)] == '\0') {
    parameter->is_open = true;
    type->base = !fk_has_word(type->name, "*stream") ? FK_TYPE_STRING
                 : fk_has_word(type->name, "o out* ostream") || fk_has_word(parameter->name, "out*")
                     ? FK_TYPE_OSTREAM
                     : FK_TYPE_ISTREAM;
  }
}

static bool read_children(const place *at, const json_t *node, fk_function *function) {
  FK_BYTES(source);
  const json_t *child = NULL;
  for (size_t i = 0; (child = fk_child(node, i)) != NULL; i++) {
    if (fk_is_kind(child, "DeprecatedAttr") ||
        (fk_is_kind(child, "ParmVarDecl") && function->parameter_count == FK_MOST_PARAMETERS)) {
      return false;
    }
    if (fk_is_kind(child, "ParmVarDecl")) {
      fk_parameter *parameter = &function->parameters[function->parameter_count++];
      *parameter =
          (fk_parameter){fk_json_get_text(child, "name"),
                         fk_resolve_type(at->api, json_object_get(child, "type"), at->scope),
                         .has_default = fk_set_has(child, "init")};
      parameter->type.wrapped &= !parameter->type.shared;
      if (function->is_template) {
        settle_open_type(parameter);
      }
      parameter->is_array =
          parameter->type.pointers > 0 && ends_in_bracket(child, &source, function->header);
    }
    function->has_body = function->has_body || fk_is_kind(child, "CompoundStmt");
    function->needs_use = function->needs_use || fk_is_kind(child, "WarnUnusedResultAttr");
  }
  return true;
}

static fk_type result_of(const place *at, const char *whole) {
  const char *arrow = strstr(whole, " -> ");
  size_t size = strcspn(whole, "(");
  FK_AUTO char *text = arrow != NULL
                           ? fk_copy(arrow + strlen(" -> "))
                           : fk_copy_n(whole, size - (size > 0 && whole[size - 1] == ' '));
  json_auto_t *type = json_pack("{s:s}", "qualType", fk_contains(whole, "(*(") ? "?" : text);
  return fk_resolve_type(at->api, type, at->scope);
}

unsigned fk_hints_of(const char *name) {
  static const struct {
    fk_hint hint;
    const char *words;
  } table[] = {
      {FK_HINT_PARSES, "*parse parse[!r]* load* decod* decompress* uncompress* inflate* read "
                       "deserial* unserial* unmarshal* unpack* unescape* from scan lex tokeni[sz]e "
                       "eval* compile feed next"},
      {FK_HINT_WRITES, "write* print* dump* save emit* enc encod* compress* deflate* serial* log*"},
      {FK_HINT_MAKES, "new create alloc make open dup* clone copy"},
      {FK_HINT_INITIALIZES, "init initiali[sz]e default*"},
      {FK_HINT_SETS, "set setup enable support add register"},
      {FK_HINT_FREES, "decref unref put free delete destroy release dispose close cleanup deinit "
                      "fini finalize clear end done unload"},
      {FK_HINT_PRIVATE, "private priv internal impl unsafe unchecked"}};
  unsigned hints = name[0] == '_' ? FK_HINT_PRIVATE : 0;
  for (size_t i = 0; i < FK_COUNT(table); i++) {
    hints |= fk_has_word(name, table[i].words) ? table[i].hint : 0;
  }
  hints &= fk_has_word(name, "is has") ? ~(unsigned)FK_HINT_INITIALIZES : ~0U;
  return hints & FK_HINT_PARSES ? hints & ~(unsigned)FK_HINT_WRITES : hints;
}

static fk_type owner_of(const place *at) {
  const char *name = fk_json_get_text(at->owner, "qualified");
  return (fk_type){FK_TYPE_RECORD, name, name, .declaration = at->owner};
}

static void append(fk_api *api, const fk_function *function, bool only_defines) {
  FK_EACH_FUNCTION(known, api) {
    if (fk_equal(known->symbol, function->symbol)) {
      known->has_body = known->has_body || function->has_body;
      return;
    }
  }
  if (!only_defines) {
    api->functions = fk_resize(api->functions, api->count + 1, sizeof *function);
    api->functions[api->count++] = *function;
  }
}

static void add_function(const place *at, const json_t *node, bool is_template) {
  const char *name = fk_json_get_text(node, "name");
  const char *type = fk_json_get_text(json_object_get(node, "type"), "qualType");
  bool constructs = fk_is_kind(node, "CXXConstructorDecl");
  bool is_method = at->owner != NULL && !constructs && !fk_set_has(node, "storageClass");
  if (fk_starts_with(name, "operator") || fk_json_get_flag(node, "variadic") ||
      fk_json_get_flag(node, "isImplicit") || fk_json_get_flag(node, "isInvalid") ||
      fk_json_get_flag(node, "explicitlyDeleted") || fk_is_one_of(type, "*)*&&") ||
      (constructs && fk_is_abstract(&(fk_type){.declaration = at->owner}))) {
    return;
  }
  const char *qualified =
      at->owner == NULL ? fk_api_keep(at->api, fk_format("%s%s", at->scope, name))
      : constructs      ? owner_of(at).name
                        : fk_api_keep(at->api, fk_format("%s::%s", owner_of(at).name, name));
  fk_function function = {
      .name = constructs && strchr(qualified, ':') ? strrchr(qualified, ':') + 1 : name,
      .qualified = qualified,
      .symbol = is_template ? fk_api_keep(at->api, fk_format("%s %s", qualified, type))
                            : fk_json_get_text(node, "mangledName"),
      .header = fk_api_keep(at->api, fk_real_path(fk_json_get_text(node, "header"))),
      .space = at->space,
      .calling = constructs  ? FK_CALL_CONSTRUCTOR
                 : is_method ? FK_CALL_METHOD
                             : FK_CALL_PLAIN,
      .result = constructs ? owner_of(at) : result_of(at, type),
      .parameters = {{"", .type = owner_of(at)}},
      .parameter_count = is_method,
      .hints = (constructs ? FK_HINT_MAKES : fk_hints_of(name)) |
               (fk_hints_of(fk_json_get_text(at->owner, "name")) & FK_HINT_WRITES),
      .has_body = is_template || fk_set_has(node, "explicitlyDefaulted"),
      .is_template = is_template,
      .is_virtual = fk_json_get_flag(node, "virtual")};
  function.result.pointers += constructs && !fk_has_public_destructor(&function.result);
  function.parameters[0].type.reference = true;
  function.parameters[0].type.constant = fk_contains(type, ") const");
  if (read_children(at, node, &function)) {
    append(at->api, &function, fk_set_has(node, "parentDeclContextId"));
  }
}

/* So that an object of it can stand for one of its base. */
static void add_implicit_constructor(const place *at) {
  fk_type type = owner_of(at);
  if (fk_set_has(at->owner, "bases") && fk_can_declare(&type) &&
      !fk_json_get_flag(json_object_get(at->owner, "definitionData"),
                        "hasUserDeclaredConstructor")) {
    const char *header = fk_api_keep(at->api, fk_real_path(fk_json_get_text(at->owner, "header")));
    append(at->api,
           &(fk_function){type.name, type.name, type.name, header, at->space, FK_CALL_CONSTRUCTOR,
                          type, .hints = FK_HINT_MAKES, .has_body = true},
           false);
  }
}

/* The declaration that a template's parameters belong to. */
static json_t *pattern_of(const json_t *node) {
  size_t index = 0;
  while (fk_ends_with(fk_json_get_text(fk_child(node, index), "kind"), "ParmDecl")) {
    index++;
  }
  return fk_child(node, index);
}

/* A class template goes by the first typedef of it, or else by its usual instance. */
static void name_template(const place *at, const json_t *alias) {
  const char *written = fk_json_get_text(json_object_get(alias, "type"), "qualType");
  json_t *pattern = fk_resolve_type(at->api, json_object_get(alias, "type"), at->scope).declaration;
  if (at->owner == NULL && fk_ends_with(written, ">") &&
      fk_ends_with(fk_json_get_text(pattern, "qualified"), ">")) {
    json_object_set_new(pattern, "qualified",
                        json_sprintf("%s%s", at->scope, fk_json_get_text(alias, "name")));
  }
}

static void walk(place at, const json_t *node);

/* A class may belong to another scope than it stands in, as do `class outer::name {` and a
 * member's `class other *`. */
static void enter_scope_of(place *at, const json_t *node) {
  const json_t *own =
      json_object_get(at->api->scopes, fk_json_get_text(node, "parentDeclContextId"));
  if (own != NULL) {
    at->scope = fk_api_keep(at->api, fk_copy(fk_json_get_text(own, "scope")));
    at->space = fk_api_keep(at->api, fk_copy(fk_json_get_text(own, "space")));
  }
}

static void visit_type(place at, json_t *node, bool is_template) {
  const char *name = fk_json_get_text(node, "name");
  enter_scope_of(&at, node);
  FK_AUTO char *tagged =
      fk_format("%s %s", is_record(node) ? fk_json_get_text(node, "tagUsed") : "enum", name);
  if (!at.functions) {
    add_type(at.api, node, at.api->cxx ? at.scope : "", at.api->cxx ? name : tagged);
  }
  if (!at.functions && is_template) {
    json_object_set_new(
        node, "qualified",
        json_sprintf("%s%s<%s>", at.scope, name, fk_json_get_text(at.api->instances, name)));
  }
  at.scope = at.api->cxx ? fk_api_keep(at.api, fk_format("%s%s::", at.scope, name)) : "";
  at.owner = node;
  at.in_template = at.in_template || is_template;
  walk(at, node);
  if (at.functions) {
    add_implicit_constructor(&at);
  }
}

static void visit(place at, json_t *node, json_t *before) {
  bool is_template =
      fk_is_kind(node, "ClassTemplateDecl") || fk_is_kind(node, "FunctionTemplateDecl");
  node = is_template ? pattern_of(node) : node;
  const char *name = fk_json_get_text(node, "name");
  if (fk_is_kind(node, "LinkageSpecDecl")) {
    walk(at, node);
  } else if (fk_is_kind(node, "NamespaceDecl") && name[0] != '\0' &&
             (!at.functions || !fk_has_word(name, "detail* internal* impl priv private std"))) {
    if (!fk_json_get_flag(node, "isInline")) {
      at.space = fk_api_keep(at.api, fk_format("%s%s", at.scope, name));
      at.scope = fk_api_keep(at.api, fk_format("%s::", at.space));
    }
    walk(at, node);
  } else if ((is_record(node) || fk_is_kind(node, "EnumDecl")) && name[0] != '\0') {
    visit_type(at, node, is_template);
  } else if (!at.functions &&
             (fk_is_kind(node, "TypedefDecl") || fk_is_kind(node, "TypeAliasDecl"))) {
    add_typedef(at.api, node, before, at.scope);
    name_template(&at, node);
  } else if (at.functions && fk_is_one_of(fk_json_get_text(node, "kind"),
                                          "FunctionDecl CXXMethodDecl CXXConstructorDecl")) {
    add_function(&at, node, is_template || at.in_template);
  }
}

static void walk(place at, const json_t *node) {
  const char *access = fk_equal(fk_json_get_text(node, "tagUsed"), "class") ? "private" : "public";
  json_t *child = NULL;
  json_object_set_new(at.api->scopes, fk_json_get_text(node, "id"),
                      json_pack("{s:s, s:s}", "scope", at.scope, "space", at.space));
  for (size_t i = 0; (child = fk_child(node, i)) != NULL; i++) {
    if (fk_is_kind(child, "AccessSpecDecl")) {
      access = fk_json_get_text(child, "access");
      continue;
    }
    json_object_set_new(child, "access", json_string(access));
    if (fk_equal(access, "public") || fk_is_kind(child, "TypeAliasDecl")) {
      visit(at, child, fk_child(node, i - 1));
    }
  }
}

/* A typedef of void or void * is an object's type if a function gives it out, and else bytes.
 * Without `stars`, as for a parameter that is named as an input, it is always bytes. */
static void settle_handle(fk_type *type, const json_t *stars) {
  const json_t *given = json_object_get(stars, fk_json_get_text(type->declaration, "qualified"));
  if (type->base == FK_TYPE_VOID && given != NULL) {
    type->base = FK_TYPE_RECORD;
    type->name = fk_json_get_text(type->declaration, "qualified");
    type->pointers -= (unsigned)json_integer_value(given) - 1;
    type->named_pointers -= (unsigned)json_integer_value(given) - 1;
  } else if (type->base == FK_TYPE_VOID) {
    type->declaration = NULL;
    type->named_pointers = 0;
  }
}

/* The function gives the value out through so many pointers. */
static void note_handle(const fk_type *type, unsigned through, json_t *stars) {
  if (type->base == FK_TYPE_VOID && type->declaration != NULL && type->pointers > through) {
    json_object_set_new(stars, fk_json_get_text(type->declaration, "qualified"),
                        json_integer(FK_MIN(type->pointers - through, type->named_pointers + 1)));
  }
}

static void settle_handles(fk_api *api) {
  json_auto_t *stars = json_object();
  FK_EACH_FUNCTION(each, api) {
    note_handle(&each->result, 0, stars);
    for (size_t i = 0;
         each->hints & (FK_HINT_MAKES | FK_HINT_INITIALIZES) && i < each->parameter_count; i++) {
      note_handle(&each->parameters[i].type, 1, stars);
    }
  }
  FK_EACH_FUNCTION(each, api) {
    settle_handle(&each->result, stars);
    for (size_t i = 0; i < each->parameter_count; i++) {
      bool is_input = fk_is_one_of(each->parameters[i].name, "data buf buffer bytes input src");
      settle_handle(&each->parameters[i].type, is_input ? NULL : stars);
    }
  }
}

/* So that a harness need not say "struct". */
static void name_by_typedefs(fk_api *api) {
  const char *name = NULL;
  json_t *alias = NULL;
  json_object_foreach(api->types, name, alias) {
    const char *written = fk_json_get_text(json_object_get(alias, "type"), "qualType");
    json_t *named = !api->cxx ? json_object_get(api->types, written) : NULL;
    if (fk_contains(fk_json_get_text(named, "qualified"), " ")) {
      json_object_set_new(named, "qualified", json_string(name));
    }
  }
}

void fk_api_read(fk_api *api, json_t *dump, json_t *instances, bool cxx) {
  json_t *file = NULL;
  *api = (fk_api){.cxx = cxx,
                  .dump = dump,
                  .instances = instances,
                  .types = json_object(),
                  .scopes = json_object()};
  note_files(dump, &file);
  walk((place){api, false, "", "", NULL, false}, dump);
  name_by_typedefs(api);
  walk((place){api, true, "", "", NULL, false}, dump);
  settle_handles(api);
}

void fk_api_free(fk_api *api) {
  free(api->functions);
  json_decref(api->types);
  json_decref(api->scopes);
  json_decref(api->dump);
  json_decref(api->instances);
  fk_strings_free(&api->texts);
}
