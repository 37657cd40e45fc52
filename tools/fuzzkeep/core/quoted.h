/* String literals of Go. Most of those of C are written the same. Both calls move `at` on. */
#ifndef FUZZKEEP_CORE_QUOTED_H
#define FUZZKEEP_CORE_QUOTED_H

#include "support/bytes.h"

/* Reads a character or an escape within such quotes. Without `is_rune`, the value is one byte. */
bool fk_read_character(const char **at, char quote, uint32_t *value, bool *is_rune);
/* Reads a literal from its first quote, and appends its bytes. */
bool fk_read_quoted(const char **at, fk_bytes *out);

#endif
