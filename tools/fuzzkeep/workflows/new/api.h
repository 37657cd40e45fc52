/* What a library's headers declare, from clang's syntax tree. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_API_H
#define FUZZKEEP_WORKFLOWS_NEW_API_H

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
  FK_TYPE_RECORD,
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
  const char
      *name; /* of the base, as a harness can write it; in a span or vector, of the element */
  const char *written;
  json_t *declaration; /* of an enum or record */
  bool constant;       /* the base is */
  unsigned pointers;
  bool reference;
  bool temporary; /* the reference is && */
} fk_type;

typedef struct fk_parameter {
  const char *name; /* may be "" */
  fk_type type;
  bool has_default;
  bool is_array; /* it is written with brackets */
} fk_parameter;

enum {
  FK_MOST_PARAMETERS = 12,
  FK_LARGEST_HEADER = 16 * 1024 * 1024
};

typedef enum fk_calling {
  FK_CALL_PLAIN, /* also a static method */
  FK_CALL_METHOD,
  FK_CALL_CONSTRUCTOR
} fk_calling;

typedef struct fk_function {
  const char *name;
  const char *qualified;
  const char *symbol;
  const char *header;
  const char *comment;
  fk_calling calling;
  fk_type owner; /* the class of a method, or FK_TYPE_UNKNOWN */
  fk_type result;
  fk_parameter parameters[FK_MOST_PARAMETERS];
  size_t parameter_count;
  bool has_body;
  bool deprecated;
  bool needs_use; /* to ignore its result is a warning */
} fk_function;

/* All zero is empty. */
typedef struct fk_api {
  bool cxx;
  fk_function
      *functions; /* those that any code can call: no templates, operators or variadic ones */
  size_t count;
  json_t *dump;
  json_t *types; /* declarations by their qualified names */
  fk_strings texts;
} fk_api;

/* Takes `dump` over. */
void fk_api_read(fk_api *api, json_t *dump, bool cxx);
/* Gives the parameters that the header leaves unnamed the names that the debug information in
 * `object` has. */
void fk_name_parameters(fk_api *api, fk_function *function, const char *dwarfdump,
                        const char *object);
void fk_api_free(fk_api *api);

/* The words of options that ask more of a buffer than that it holds the input. */
#define FK_BUFFER_MODES                                                                            \
  "nullterm* nulterm* zeroterm* terminated insitu situ inplace padded padding own"

/* Appends the enumerators as a harness writes them, less those options and those that only count
 * the others. */
void fk_enumerators(const fk_type *type, fk_strings *names);
/* Whether a variable of the record can be declared without arguments. */
bool fk_can_declare(const fk_type *type);
/* Whether the record has constructors of its own. */
bool fk_constructs_itself(const fk_type *type);
/* Whether it has no member through which a library could write, call or hand over memory. */
bool fk_is_plain(fk_api *api, const fk_type *type);

/* types.c, for api.c: `type` is clang's member of that name. `scope` is "" or ends with "::". */
fk_type fk_resolve_type(fk_api *api, const json_t *type, const char *scope);
/* Keeps `text` for as long as the API. */
const char *fk_api_keep(fk_api *api, char *text);

/* The child of a node of the syntax tree, or NULL past the last. */
static inline json_t *fk_child(const json_t *node, size_t index) {
  return json_array_get(json_object_get(node, "inner"), index);
}

static inline bool fk_is_kind(const json_t *node, const char *kind) {
  return fk_equal(fk_json_get_text(node, "kind"), kind);
}

#endif
