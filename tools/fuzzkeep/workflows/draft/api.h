/* What a library's headers declare, from clang's syntax tree. */
#ifndef FUZZKEEP_WORKFLOWS_DRAFT_API_H
#define FUZZKEEP_WORKFLOWS_DRAFT_API_H

#include "store/json.h"

typedef enum fk_base {
  FK_TYPE_UNKNOWN,
  FK_TYPE_VOID,
  FK_TYPE_CHAR,
  FK_TYPE_BYTE, /* any other type of that size */
  FK_TYPE_BOOL,
  FK_TYPE_INTEGER,
  FK_TYPE_FLOAT,
  FK_TYPE_ENUM,
  FK_TYPE_RECORD, /* also a typedef of void or void * that a function returns */
  FK_TYPE_CALLBACK,
  FK_TYPE_FILE,
  FK_TYPE_PATH,
  FK_TYPE_STRING,
  FK_TYPE_VIEW, /* std::string_view */
  FK_TYPE_SPAN,
  FK_TYPE_VECTOR,
  FK_TYPE_ISTREAM,
  FK_TYPE_OSTREAM
} fk_base;

/* A type without its typedefs. The strings belong to the API. */
typedef struct fk_type {
  fk_base base;
  const char *name; /* of the base, for a harness; in a span or vector, of the element */
  const char *written;
  json_t *declaration; /* of an enum or record */
  bool constant;       /* the base is */
  unsigned pointers;
  unsigned named_pointers; /* those of them that `name` has */
  bool reference;
  bool temporary; /* the reference is && */
  bool wrapped;   /* the pointer is a smart one, or an optional */
  bool shared;    /* a std::shared_ptr that is only read; in a parameter, it is not `wrapped` */
} fk_type;

/* Or a field of a record. */
typedef struct fk_parameter {
  const char *name; /* may be "" */
  fk_type type;
  bool has_default;
  bool is_array; /* it is written with brackets */
  bool is_open;  /* a template leaves its type open, so that is a guess */
} fk_parameter;

enum {
  FK_MOST_PARAMETERS = 13,
  FK_MOST_FIELDS = 64,
  FK_LARGEST_HEADER = 16 * 1024 * 1024
};

typedef enum fk_calling {
  FK_CALL_PLAIN,      /* also a static method */
  FK_CALL_METHOD,     /* its first parameter is the object */
  FK_CALL_CONSTRUCTOR /* its result is the object */
} fk_calling;

/* What a name suggests. That orders the drafts, and trying them decides. */
typedef enum fk_hint {
  FK_HINT_PARSES = 1,
  FK_HINT_WRITES = 2, /* a format */
  FK_HINT_MAKES = 4,
  FK_HINT_INITIALIZES = 8,
  FK_HINT_SETS = 16,
  FK_HINT_FREES = 32,
  FK_HINT_PRIVATE = 64,
  FK_HINT_BUNDLED = 128 /* by its namespace; see new/candidates.c */
} fk_hint;

unsigned fk_hints_of(const char *name);

typedef struct fk_function {
  const char *name;
  const char *qualified;
  const char *symbol; /* of a template, some text that is its own */
  const char *header;
  const char *space; /* the namespace that it is in, or "" */
  fk_calling calling;
  fk_type result;
  fk_parameter parameters[FK_MOST_PARAMETERS];
  size_t parameter_count;
  unsigned hints;
  bool has_body;
  bool is_template; /* or a member of one */
  bool is_virtual;
  bool needs_use; /* to ignore its result is a warning */

  /* From the call graph; see new/candidates.c. */
  size_t code_size;  /* of all that it can reach */
  size_t new_size;   /* of that part of it which no target reaches */
  size_t new_count;  /* of the functions in that part */
  bool frees_memory; /* it can */
  bool opens_files;
  bool calls_out;     /* to code that might use a file */
  const char *danger; /* why it must not be tried, or NULL */
} fk_function;

/* All zero is empty. */
typedef struct fk_api {
  bool cxx;
  fk_function *functions; /* the public ones, less operators, and variadic and deprecated ones */
  size_t count;
  bool may_open_files; /* one of them; see new/candidates.c */
  json_t *dump;
  json_t *instances;
  json_t *types;  /* declarations by their qualified names */
  json_t *scopes; /* by clang's id of each class and namespace */
  fk_strings texts;
} fk_api;

#define FK_EACH_FUNCTION(each, api)                                                                \
  for (fk_function(*(each)) = (api)->functions; (each) < (api)->functions + (api)->count; (each)++)

/* Takes `dump` and `instances` over. For those, see examples.h. */
void fk_api_read(fk_api *api, json_t *dump, json_t *instances, bool cxx);
void fk_api_free(fk_api *api);

/* types.c */

/* `type` is clang's member of that name. `scope` is "" or ends with "::". */
fk_type fk_resolve_type(fk_api *api, const json_t *type, const char *scope);
/* Keeps `text` for as long as the API. */
const char *fk_api_keep(fk_api *api, char *text);

/* Appends the enumerators as a harness writes them, less a last one that counts the others. */
void fk_enumerators(const fk_type *type, fk_strings *names);
/* The public fields of a record. Returns their number. */
size_t fk_fields(fk_api *api, const fk_type *type, fk_parameter fields[FK_MOST_FIELDS]);
/* Whether it is the same record, or one that inherits from it. */
bool fk_is_a(fk_api *api, const fk_type *type, const fk_type *base);
bool fk_has_public_destructor(const fk_type *type);
/* Whether a variable of the record can be declared without arguments. */
bool fk_can_declare(const fk_type *type);
bool fk_is_abstract(const fk_type *type);
/* Whether it is a pointer, or a class that converts to bool as one does. */
bool fk_may_be_null(fk_api *api, const fk_type *type);
/* Returns an array of the declarations that a subclass must override. Each has its "scope". */
json_t *fk_pure_methods(fk_api *api, const fk_type *type);
/* Whether the record has constructors of its own. */
bool fk_constructs_itself(const fk_type *type);

static inline bool fk_is_bytes(const fk_type *type) {
  return type->base == FK_TYPE_VOID || type->base == FK_TYPE_CHAR || type->base == FK_TYPE_BYTE;
}

/* The child of a node of the syntax tree, or NULL past the last. */
static inline json_t *fk_child(const json_t *node, size_t index) {
  return json_array_get(json_object_get(node, "inner"), index);
}

static inline bool fk_is_kind(const json_t *node, const char *kind) {
  return fk_equal(fk_json_get_text(node, "kind"), kind);
}

#endif
