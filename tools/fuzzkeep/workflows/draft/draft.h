/* A draft: the text of a harness, from an outline.
 *
 * An outline is a row of calls, one of which takes the input. All that the headers leave open is a
 * choice: which parameter is the length, what makes and frees an object, which value an argument
 * has, what result means success, whether a call is repeated. Names and the project's examples
 * order the options of a choice, and the outline holds those that are not the first. new/improve.h
 * finds the right ones by trying. */
#ifndef FUZZKEEP_WORKFLOWS_DRAFT_DRAFT_H
#define FUZZKEEP_WORKFLOWS_DRAFT_DRAFT_H

#include "core/words.h"
#include "workflows/draft/api.h"

enum {
  FK_MOST_STEPS = 8,
  FK_MOST_OBJECTS = 48
};

/* For the choice "<symbol> then": the first option that repeats the call. */
#define FK_ANY_LOOP "while"
/* The two likeliest options of a test of success. */
#define FK_IF_FALSE "if == 0"
#define FK_IF_TRUE "if > 0"
/* For the choice "input": the first option that passes a path. */
#define FK_ANY_PATH "path"

/* All zero is empty. */
typedef struct fk_outline {
  const fk_function *entry; /* the step that takes the input */
  const fk_function *steps[FK_MOST_STEPS];
  size_t count;
  json_t *choices; /* an option by the label of each */
} fk_outline;

/* Among the steps; or else their number. */
static inline size_t fk_position_of(const fk_outline *outline, const fk_function *function) {
  size_t at = 0;
  while (at < outline->count && outline->steps[at] != function) {
    at++;
  }
  return at;
}

static inline bool fk_is_step(const fk_outline *outline, const fk_function *function) {
  return fk_position_of(outline, function) < outline->count;
}

/* A parser without parameters can only have its input from the library's own state. */
static inline bool fk_parses_state(const fk_function *function) {
  return function->parameter_count == 0 && function->calling == FK_CALL_PLAIN &&
         fk_has_word(function->name, "*parse");
}

/* Whether the last step is named as a parser. */
static inline bool fk_ends_in_parser(const fk_outline *outline) {
  return (outline->steps[outline->count - 1]->hints & FK_HINT_PARSES) != 0;
}

/* Whether any step is. */
static inline bool fk_has_parser(const fk_outline *outline) {
  bool found = false;
  for (size_t i = 0; i < outline->count; i++) {
    found = found || outline->steps[i]->hints & FK_HINT_PARSES;
  }
  return found;
}

/* What the options of a choice are. */
typedef enum fk_options {
  FK_GUESSES,
  FK_REPAIRS, /* all but the first could hide a bug: only for a draft that is unusable or crashes */
  FK_VALUES   /* the first is known to be valid, so a draft that fails with it keeps it */
} fk_options;

typedef enum fk_intake {
  FK_INTAKE_NONE,
  FK_INTAKE_PATH,
  FK_INTAKE_FILE,
  FK_INTAKE_STREAM,
  FK_INTAKE_TEXT,
  FK_INTAKE_BYTES
} fk_intake;

/* A variable of the harness that later calls can take. */
typedef struct fk_object {
  const char *name;
  fk_type type;
  const char *key; /* the same in each draft of an outline */
  size_t step;     /* that brought it */
  bool made;       /* for that step, and not by it */
  bool only_read;  /* by that step, so it holds nothing of the input */
  bool gone;
} fk_object;

/* What ends a block, or is done as it ends. */
typedef struct fk_pending {
  const char *text;     /* NULL for a block */
  size_t start, inside; /* where the block and its content begin in the body */
  const char *instead;  /* of the block, if that stays empty */
} fk_pending;

/* Set the first group of members, and the rest to zero. */
typedef struct fk_draft {
  fk_api *api;
  const json_t *examples; /* see examples.h */
  const fk_outline *outline;
  bool catches;  /* exceptions */
  size_t number; /* of its trial; 0 for the harness that the user gets */

  fk_intake intake;
  bool passes_null;     /* for want of anything better, or for a number that the call may set */
  bool ignores_failure; /* of a call, and goes on with what that was to fill in */
  json_t *choices;      /* by label: "options", their "kind", and the one that is "chosen" */
  const char *untested; /* the label of a test of success on which nothing depends yet, or NULL */
  fk_strings open;      /* what no option provides; with any, the harness does not compile */
  fk_strings nulls;     /* what to fill in if it fails: see fk_note_null() */
  fk_strings notes;     /* what the user may want to change */
  fk_strings headers;
  fk_object objects[FK_MOST_OBJECTS];
  size_t object_count;
  json_t *calls;     /* the expression of each, by its symbol */
  size_t null_count; /* of its arguments, where no object belongs */
  size_t call_count; /* of its steps and of what makes their objects */

  size_t step;
  json_t *used;             /* the keys of the objects that a later step takes */
  bool second;              /* pass, in which `used` is complete */
  bool follows;             /* the step takes something of an earlier one */
  const fk_type *making[3]; /* the objects for which functions are being called */
  size_t depth;
  const char *stream; /* the std::istream or FILE of the input, or NULL */
  bool loops;
  fk_strings texts;
  fk_strings names;
  fk_strings declarations;
  fk_bytes functions;
  fk_bytes body;
  fk_pending pending[4 * FK_MOST_OBJECTS];
  size_t pending_count;
  int indent;
} fk_draft;

/* A call, while its arguments are found. */
typedef struct fk_call {
  fk_draft *draft;
  const fk_function *function;
  const char *arguments[FK_MOST_PARAMETERS]; /* "" for the parameter's default */
  const fk_parameter *holder;                /* whose fields get the input, or NULL */
  fk_strings fresh;      /* lines that come before it, each time that it is repeated */
  fk_strings always;     /* lines that free what it leaves */
  fk_strings on_success; /* the same, for when it has succeeded */
  bool takes_input;
  size_t first_object; /* of those that it leaves */
} fk_call;

/* draft.c */

void fk_draft_write(fk_draft *draft);
void fk_draft_free(fk_draft *draft);
#define FK_DRAFT __attribute__((cleanup(fk_draft_free))) fk_draft

/* Returns the index of the option that the outline has for the choice, or else 0. */
size_t fk_choose(fk_draft *draft, const char *label, const fk_strings *options, fk_options kind);
/* What comes before a call so that no compiler warns of its unused result. */
const char *fk_discard(const fk_function *function);
/* Writes its `fresh` lines so far, and defers those of `always`. */
void fk_prepare_call(fk_call *call);
/* Writes a call that makes an object for another. */
void fk_call_maker(fk_draft *draft, const fk_function *maker);
/* A function's header may only name a type that another defines. */
void fk_include_definition(fk_draft *draft, const fk_type *type);

/* input.c */

/* Sets the arguments for the input, and for each output buffer with its length. */
void fk_pass_buffers(fk_call *call, bool is_entry);
/* Declares memory for `count` of what the type points to, and returns its name. */
const char *fk_allocate(fk_draft *draft, const fk_type *type, const char *wish, const char *count);

/* arguments.c */

const char *fk_find_argument(fk_call *call, size_t index);
/* The parameter gets NULL for want of anything better. */
void fk_note_null(fk_call *call, size_t index);

/* results.c */

/* Appends what may follow a call so that it is true on success, the likeliest first. */
void fk_list_tests(const fk_type *result, fk_strings *tests);
/* The test that a pull parser's event in that variable is not its last, or NULL if the type is no
 * such event. */
const char *fk_test_event(fk_draft *draft, const fk_type *type, const char *name);

/* stubs.c. A stub is a callback that does nothing. None returns a pointer, which could be used. */

/* Appends one that returns `result`. Returns its name, or NULL if the type is too hard. */
const char *fk_add_stub(fk_draft *draft, const fk_parameter *callback, const char *result);
/* Whether it is a callback through which the library asks for the next bytes. */
bool fk_is_reader(fk_api *api, const fk_parameter *callback);
/* Appends one that gives it the input, and returns its name. */
const char *fk_add_reader(fk_call *call, const fk_parameter *callback);
/* Whether the type is an abstract class whose pure methods can all be stubs. */
bool fk_can_stub(fk_api *api, const fk_type *type);
/* Declares a subclass with those, and returns its name. */
const char *fk_add_subclass(fk_call *call, const fk_type *type);

/* objects.c */

/* Whether the parameter can take the object. */
bool fk_accepts(fk_api *api, const fk_type *parameter, const fk_type *object);
/* Finds or makes an object for the parameter. Returns the argument, or NULL if there is none. */
const char *fk_pass_object(fk_call *call, size_t index);
/* Notes a variable that the call sets, and sees to freeing it. */
void fk_add_object(fk_call *call, const char *name, const fk_type *type, const char *role);

/* text.c. All texts last as long as the draft. */

const char *fk_text(fk_draft *draft, const char *format, ...) FK_PRINTF(2, 3);
void fk_line(fk_draft *draft, const char *format, ...) FK_PRINTF(2, 3);
/* For the types of the function's namespace that clang spells without it. */
void fk_use_namespace(fk_draft *draft, const fk_function *function);
/* An unused name like `wish`. */
const char *fk_new_name(fk_draft *draft, const char *wish);
/* A word for an object of the type. */
const char *fk_name_for(fk_draft *draft, const fk_type *type);
/* Returns the statement that gives a new variable its value; "" if `value` is NULL in C. */
const char *fk_declaration(fk_draft *draft, const char *type, const char *name, const char *value);
/* Writes that statement, and returns the variable's name. */
const char *fk_declare(fk_draft *draft, const char *type, const char *wish, const char *value);
void fk_open_block(fk_draft *draft, const char *head, const char *instead);
/* The statement runs when the block ends, also by an exception. */
void fk_defer(fk_draft *draft, const char *statement);
/* Ends blocks and runs what is deferred, until `count` are pending. */
void fk_close_to(fk_draft *draft, size_t count);
/* `how` is the first word of a C++ cast. */
const char *fk_cast(fk_draft *draft, const char *how, const char *type, const char *value);
/* The base of the type with so many pointers. */
const char *fk_spell_type(fk_draft *draft, const fk_type *type, unsigned pointers);
const char *fk_null(const fk_draft *draft);
/* What a message calls a parameter. */
const char *fk_parameter_name(fk_draft *draft, const fk_function *function, size_t index);

/* Appends the includes of the standard headers that the text needs. */
void fk_print_standard_includes(const char *text, fk_bytes *out);
/* Appends its functions, with a TODO for each of `todo`. */
void fk_draft_print(const fk_draft *draft, const fk_strings *todo, fk_bytes *out);

#endif
