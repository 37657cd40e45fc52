/* Shows the user's bytes as harmless text. Each function appends to `out`.
 *
 * The result is valid UTF-8 without control characters, direction overrides or non-characters;
 * those, and bytes that are no UTF-8, appear as \xNN. */
#ifndef FUZZKEEP_SUPPORT_TEXT_H
#define FUZZKEEP_SUPPORT_TEXT_H

#include "support/bytes.h"

/* These two are plain UTF-8, and return a character's size. Reading gives 0 for an invalid one. */
size_t fk_utf8_read(const char *data, size_t size, uint32_t *code);
size_t fk_utf8_write(char to[4], uint32_t code);

/* As a single line. */
void fk_text_line(fk_bytes *out, const char *data, size_t size);

/* Keeps line ends and tabs, and starts every line with `margin`. */
void fk_text_block(fk_bytes *out, const char *margin, const char *data, size_t size);

/* The first `limit` bytes as an ASCII C string literal, with "..." after it if there are more. */
void fk_text_literal(fk_bytes *out, const char *data, size_t size, size_t limit);

/* As one word for a shell. */
void fk_text_shell_word(fk_bytes *out, const char *word);

/* As a command for a shell. */
void fk_text_command(fk_bytes *out, const fk_strings *words);

/* The command that runs the CTest case `test` and no other. `config` may be empty. */
void fk_text_ctest_command(fk_bytes *out, const char *build, const char *config, const char *test);
/* The command that opens that case in a debugger. */
void fk_text_debug_command(fk_bytes *out, const char *build, const char *config, const char *test);

#endif
