/* A line of source as its text, which stays the same when the line moves.
 *
 * A quote is the code of a line, without comments. If its function has equal lines, the lines
 * before it follow, nearest first, until they tell it from those. Blanks do not count. */
#ifndef FUZZKEEP_RUN_QUOTE_H
#define FUZZKEEP_RUN_QUOTE_H

#include "support/bytes.h"

/* A `place` is "<file>:<line>". */

/* Appends nothing if the line cannot be read. */
void fk_quote_line(const char *place, fk_strings *quote);
/* With `only`, the quote must fit no other line of that function. */
bool fk_is_quoted_at(const fk_strings *quote, const char *place, bool only);
/* Whether two lines are equal, and each function has as many such lines before and after them. */
bool fk_is_same_twin(const char *place, const char *other);
/* Whether the quoted line itself is anywhere in the file of `place`. */
bool fk_is_quoted_in_file(const fk_strings *quote, const char *place);

#endif
