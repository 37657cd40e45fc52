/* String literals of C and C++. */
#ifndef FUZZKEEP_WORKFLOWS_DRAFT_LITERAL_H
#define FUZZKEEP_WORKFLOWS_DRAFT_LITERAL_H

#include "support/bytes.h"

/* Sets `bytes` to those of the literal that begins at `quote`, with any that it is joined to; to
 * none if it does not end. Returns where the text goes on. The text has a character before `quote`.
 */
const char *fk_read_literal(const char *quote, fk_bytes *bytes);

#endif
