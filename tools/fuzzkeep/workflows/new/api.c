#include "workflows/new/api.h"
#include "core/words.h"
#include "os/command.h"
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

static void add_comment(const json_t *node, fk_bytes *text) {
  fk_bytes_printf(text, "%s%s %s", fk_set_has(node, "param") ? ". " : "",
                  fk_json_get_text(node, "param"), fk_json_get_text(node, "text"));
  for (size_t i = 0; fk_child(node, i) != NULL; i++) {
    add_comment(fk_child(node, i), text);
  }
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

static bool read_children(fk_api *api, const json_t *node, const char *scope,
                          fk_function *function) {
  FK_BYTES(comment);
  FK_BYTES(source);
  const json_t *child = NULL;
  for (size_t i = 0; (child = fk_child(node, i)) != NULL; i++) {
    if (fk_is_kind(child, "ParmVarDecl")) {
      if (function->parameter_count == FK_MOST_PARAMETERS) {
        return false;
      }
      fk_parameter *parameter = &function->parameters[function->parameter_count++];
      *parameter = (fk_parameter){fk_json_get_text(child, "name"),
                                  fk_resolve_type(api, json_object_get(child, "type"), scope),
                                  fk_set_has(child, "init"), false};
      parameter->is_array =
          parameter->type.pointers > 0 && ends_in_bracket(child, &source, function->header);
    } else if (fk_is_kind(child, "FullComment")) {
      add_comment(child, &comment);
    }
    function->has_body = function->has_body || fk_is_kind(child, "CompoundStmt");
    function->deprecated = function->deprecated || fk_is_kind(child, "DeprecatedAttr");
    function->needs_use = function->needs_use || fk_is_kind(child, "WarnUnusedResultAttr");
  }
  function->comment = fk_api_keep(api, fk_copy(fk_bytes_text(&comment)));
  return true;
}

static fk_type result_of(fk_api *api, const json_t *node, const char *scope) {
  const char *whole = fk_json_get_text(json_object_get(node, "type"), "qualType");
  const char *arrow = strstr(whole, " -> ");
  FK_AUTO char *text =
      arrow != NULL ? fk_copy(arrow + strlen(" -> ")) : fk_copy_n(whole, strcspn(whole, "("));
  json_auto_t *type = json_pack("{s:s}", "qualType", text);
  return fk_resolve_type(api, type, scope);
}

static void add_function(fk_api *api, const json_t *node, const json_t *owner, const char *scope) {
  const char *name = fk_json_get_text(node, "name");
  bool constructs = fk_is_kind(node, "CXXConstructorDecl");
  if (fk_starts_with(name, "operator") || fk_json_get_flag(node, "variadic") ||
      fk_json_get_flag(node, "isImplicit") || fk_json_get_flag(node, "isInvalid") ||
      fk_json_get_flag(node, "explicitlyDeleted") || !fk_set_has(node, "mangledName") ||
      fk_set_has(node, "parentDeclContextId")) {
    return;
  }
  fk_function function = {
      .name = name,
      .qualified = constructs ? fk_json_get_text(owner, "qualified")
                              : fk_api_keep(api, fk_format("%s%s", scope, name)),
      .symbol = fk_json_get_text(node, "mangledName"),
      .header = fk_api_keep(api, fk_real_path(fk_json_get_text(node, "header"))),
      .calling = constructs                                           ? FK_CALL_CONSTRUCTOR
                 : owner != NULL && !fk_set_has(node, "storageClass") ? FK_CALL_METHOD
                                                                      : FK_CALL_PLAIN,
      .result = result_of(api, node, scope)};
  if (owner != NULL) {
    function.owner = (fk_type){.base = FK_TYPE_RECORD,
                               .name = fk_json_get_text(owner, "qualified"),
                               .declaration = (json_t *)owner};
  }
  if (!read_children(api, node, scope, &function)) {
    return;
  }
  for (fk_function *known = api->functions; known < api->functions + api->count; known++) {
    if (fk_equal(known->symbol, function.symbol)) {
      known->has_body = known->has_body || function.has_body;
      return;
    }
  }
  api->functions = fk_resize(api->functions, api->count + 1, sizeof function);
  api->functions[api->count++] = function;
}

typedef enum pass {
  TYPES,
  FUNCTIONS
} pass;

/* `owner` is the class that `node` is, or NULL. */
static void walk(fk_api *api, pass now, const json_t *node, const json_t *owner,
                 const char *scope) {
  const char *access = fk_equal(fk_json_get_text(owner, "tagUsed"), "class") ? "private" : "public";
  json_t *child = NULL;
  for (size_t i = 0; (child = fk_child(node, i)) != NULL; i++) {
    const char *name = fk_json_get_text(child, "name");
    FK_AUTO char *inside =
        fk_json_get_flag(child, "isInline") ? fk_copy(scope) : fk_format("%s%s::", scope, name);
    if (fk_is_kind(child, "AccessSpecDecl")) {
      access = fk_json_get_text(child, "access");
      continue;
    }
    json_object_set_new(child, "access", json_string(access));
    if (!fk_equal(access, "public")) {
      continue;
    }
    if (fk_is_kind(child, "LinkageSpecDecl")) {
      walk(api, now, child, NULL, scope);
    } else if (fk_is_kind(child, "NamespaceDecl") && name[0] != '\0' &&
               (now == TYPES || !fk_has_word(name, "detail* internal* impl priv private std"))) {
      walk(api, now, child, NULL, inside);
    } else if ((is_record(child) || fk_is_kind(child, "EnumDecl")) && name[0] != '\0') {
      FK_AUTO char *tagged =
          fk_format("%s %s", is_record(child) ? fk_json_get_text(child, "tagUsed") : "enum", name);
      if (now == TYPES) {
        add_type(api, child, api->cxx ? scope : "", api->cxx ? name : tagged);
      }
      walk(api, now, child, child, api->cxx ? inside : "");
    } else if (now == TYPES &&
               (fk_is_kind(child, "TypedefDecl") || fk_is_kind(child, "TypeAliasDecl"))) {
      add_typedef(api, child, fk_child(node, i - 1), scope);
    } else if (now == FUNCTIONS && fk_is_one_of(fk_json_get_text(child, "kind"),
                                                "FunctionDecl CXXMethodDecl CXXConstructorDecl")) {
      add_function(api, child, owner, scope);
    }
  }
}

void fk_api_read(fk_api *api, json_t *dump, bool cxx) {
  json_t *file = NULL;
  *api = (fk_api){.cxx = cxx, .dump = dump, .types = json_object()};
  note_files(dump, &file);
  walk(api, TYPES, dump, NULL, "");
  walk(api, FUNCTIONS, dump, NULL, "");
}

void fk_name_parameters(fk_api *api, fk_function *function, const char *dwarfdump,
                        const char *object) {
  static const char attribute[] = "DW_AT_name\t(\"";
  FK_COMMAND(dump);
  FK_STRINGS(names);
  bool unnamed = false;
  for (size_t i = 0; i < function->parameter_count; i++) {
    unnamed = unnamed || function->parameters[i].name[0] == '\0';
  }
  fk_command_add(&dump, dwarfdump, "--show-children", "--recurse-depth=1", "--name",
                 function->symbol, object, NULL);
  dump.parsed = true;
  bool in_parameter = false;
  for (char *rest = unnamed && fk_command_run(&dump, FK_IGNORED) ? dump.output.data : NULL;
       rest != NULL;) {
    const char *line = strsep(&rest, "\n");
    const char *name = strstr(line, attribute);
    in_parameter =
        fk_contains(line, "DW_TAG_") ? fk_contains(line, "DW_TAG_formal_parameter") : in_parameter;
    if (in_parameter && name != NULL && !fk_contains(line, "\"this\"")) {
      name += strlen(attribute);
      fk_strings_adopt(&names, fk_copy_n(name, strcspn(name, "\"")));
    }
  }
  for (size_t i = 0; names.count == function->parameter_count && i < names.count; i++) {
    if (function->parameters[i].name[0] == '\0') {
      function->parameters[i].name = fk_api_keep(api, fk_copy(names.items[i]));
    }
  }
}

void fk_api_free(fk_api *api) {
  free(api->functions);
  json_decref(api->types);
  json_decref(api->dump);
  fk_strings_free(&api->texts);
}
