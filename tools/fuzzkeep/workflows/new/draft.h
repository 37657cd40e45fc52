/* A harness for one function, as far as the headers show how to call it.
 *
 * The input goes to a pointer and a length in either order, two pointers, a C string, a FILE *, a
 * path, or a std::string, string_view, span, vector or istream. For the rest:
 * - Flags, small numbers and enums come from the end of an input whose last byte is 0xFF. Other
 *   inputs give zeros and the first enumerator.
 * - An output buffer with its capacity gets 64 KiB. A callback without a result does nothing.
 * - A context is made and freed by <type>_new and _free, or _init and _deinit. A method's object
 *   comes from the default constructor. A <prefix>_init(void) is called once.
 * - A returned pointer is freed if its type has such a function, or the comment says so.
 *
 * These are left to the user: an output buffer without a length; a size or offset without a buffer;
 * an array of anything but bytes; a context that is made from more than flags and small numbers; a
 * result whose owner is unknown; a callback with a result, or a structure of callbacks; and a
 * function that only stores the input, or can run a command, remove a file or connect to a host. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_DRAFT_H
#define FUZZKEEP_WORKFLOWS_NEW_DRAFT_H

#include "workflows/new/api.h"

/* How the function takes the input, from worst to best. */
typedef enum fk_intake {
  FK_INTAKE_NONE,
  FK_INTAKE_PATH,
  FK_INTAKE_FILE,
  FK_INTAKE_STREAM,
  FK_INTAKE_TEXT,
  FK_INTAKE_BYTES
} fk_intake;

/* Set the first three members, and the rest to zero. The lists from `functions` on are lines of
 * code. */
typedef struct fk_draft {
  fk_api *api;
  const fk_function *function;
  const json_t *reached; /* the set of symbols that it leads to; NULL if that is not known */

  fk_intake intake;
  bool is_label;    /* the input would only be a name or a key */
  bool terminates;  /* a zero follows the input */
  bool copies;      /* the function gets `copy`, not `data` */
  size_t drawn;     /* bytes, for numbers */
  fk_strings open;  /* what the user has to fill in; with any, the harness does not compile */
  fk_strings notes; /* what the user may want to change */
  fk_strings headers;
  fk_strings helpers; /* the symbols of the functions that make its arguments */
  fk_strings names;   /* of the variables */
  fk_strings functions;
  fk_strings variables;
  fk_strings setup;
  fk_strings conditions; /* under which the function is called */
  fk_strings call;
  fk_strings on_success; /* of the call */
  fk_strings cleanup;    /* runs last to first */
} fk_draft;

/* draft.c */

void fk_draft_plan(fk_draft *draft);
void fk_draft_free(fk_draft *draft);
/* What a message calls a parameter. It lasts as long as the API. */
const char *fk_draft_label(fk_draft *draft, const fk_function *function, size_t index);

/* arguments.c */

/* For the draft's function or one of its helpers; NULL if the headers do not show one. The caller
 * frees it. */
char *fk_draft_argument(fk_draft *draft, const fk_function *function, size_t index);
/* Sees to what the function has left in the variable `name`, through the parameter or for NULL as
 * its result. */
void fk_draft_free_result(fk_draft *draft, const fk_parameter *parameter, const char *name,
                          bool has_context);
bool fk_draft_allocates(const fk_draft *draft);

/* input.c: sets the intake, and the arguments for the input and for each other buffer with its
 * length. */
void fk_draft_buffers(fk_draft *draft, char *arguments[FK_MOST_PARAMETERS]);

/* text.c */

/* Declares a variable, named after `wish`, and returns its name. `value` may be NULL. */
const char *fk_draft_variable(fk_draft *draft, const char *type, const char *wish,
                              const char *value);
/* The caller frees it. `how` is the first word of a C++ cast. */
char *fk_draft_cast(const fk_draft *draft, const char *how, const char *type, const char *value);
/* The base of the type with so many stars. It lasts as long as the API. */
const char *fk_draft_type(const fk_draft *draft, const fk_type *type, unsigned pointers);
const char *fk_draft_null(const fk_draft *draft);
/* Whether the function may lead to a symbol that one of the globs matches. */
bool fk_draft_reaches(const fk_draft *draft, const char *globs);
bool fk_draft_opens(const fk_draft *draft);

/* Appends the whole harness. `includes` are the library's headers, as it writes them. */
void fk_draft_print(const fk_draft *draft, const fk_strings *includes, const char *entry,
                    bool catches, fk_bytes *out);

#endif
