/* Drawn values by name, apart from any encoding, and their text: one `name = value` to a line.
 *
 *   level = 3
 *   points = [{x = 1, y = 2}, {x = 5, ...}, ...]
 *
 * "..." marks a value that the property was still drawing when it failed. Except in a record, a
 * list item of a single draw is written as that draw's value. A value without a name suits a draw
 * of any name. A report shows a C++ value as C++, and gives each step of a list lines of its own.
 *
 * The *result* of an fk::draw() is the C++ value that it gives, after any function of the user's.
 * A record has results in this text too, in the order in which they were drawn.
 *
 * Records hold this text as "values" and "results", so it is a stored format, in printable ASCII:
 * - An integer or a bool: -7, true. A double reads back exactly: 3.0, 0.1, 1e+300, -inf, nan.
 * - A string, bytes or a choice's label: "a\"b\\c\n\x00", where \x takes exactly two digits.
 * - A group: {x = 1, y = 2}. A list: [{x = 1}, {x = 2}].
 * - A field of an aggregate: .width = 3, or 0 = 3 if the build could not name it.
 * - "results" has a line for each fk::draw() that is no part of another. There, `any` stands for
 *   any value.
 *
 * A report cuts a value at 2,000 characters. @random shows the first 64 KiB each of the failing and
 * the shrunk values. */
#ifndef FUZZKEEP_DRAWS_VALUES_H
#define FUZZKEEP_DRAWS_VALUES_H

#include "draws/draw.h"

enum {
  FK_FOR_RECORD = 0,         /* as a limit: nothing is cut, and every name is written */
  FK_SHOWN_VALUE_SIZE = 2000 /* where a report cuts a line */
};

#define FK_ANY_VALUE "any"  /* a scalar in a result, which stands for whatever is there */
#define FK_STEP_MARGIN "  " /* before what a step has drawn */

typedef enum fk_value_kind {
  FK_VALUE_GROUP,
  FK_VALUE_LIST,
  FK_VALUE_SCALAR
} fk_value_kind;

/* All zero is an empty group, such as holds all values of a run. Each item of a list is a group. */
typedef struct fk_value {
  fk_value_kind kind;
  char *name;
  char *scalar; /* see scalar.h */
  char *shown;  /* in a report, in place of the scalar or the members; or NULL */
  struct fk_value *members;
  size_t count;
  bool steps;
  bool unfinished;
  bool taken;    /* by fk_value_take() */
  size_t cursor; /* all members before it are taken */
} fk_value;

/* Appends a member, and to a list an item that holds it unless it is a group. Earlier members may
 * move. `scalar` is NULL for a list or a group. */
fk_value *fk_value_add(fk_value *parent, fk_value_kind kind, const char *name, const char *scalar);
/* Marks and returns the first member not yet taken that suits `name`, or NULL. A build
 * without debug information numbers the fields of an aggregate, so a number suits any field. */
fk_value *fk_value_take(fk_value *parent, const char *name);
void fk_value_free(fk_value *value);

/* Appends the trace's values to a group. */
void fk_values_from_trace(fk_value *group, const fk_trace *trace);
/* Appends the lines of the members, cut at `limit` characters. The lines are printable ASCII. */
void fk_values_lines(const fk_value *group, size_t limit, fk_strings *lines);
/* The first line of a step. `operation` is its first member. */
char *fk_step_line(const char *steps, size_t index, const fk_value *operation);
/* fk_values_from_trace(), then fk_values_lines(). */
void fk_trace_lines(const fk_trace *trace, size_t limit, fk_strings *lines);
/* Appends a value without its name, cut to suit a message. */
void fk_value_quote(fk_bytes *out, const fk_value *value);

/* Calls `differs` for each part of `then` that `now` does not hold, with what is in its place or
 * NULL. `now` may have more draws. Takes members of `now`. */
typedef void (*fk_difference)(void *context, fk_value *then, const fk_value *now);
void fk_value_compare(fk_value *then, fk_value *now, fk_difference differs, void *context);
/* Whether there is no such part. */
bool fk_value_kept(fk_value *then, fk_value *now);

/* parse.c: appends the value on one line to a group. Values nest at most FK_MAX_DEPTH deep. */
bool fk_values_parse(fk_value *group, const char *line, fk_error *error);

#endif
