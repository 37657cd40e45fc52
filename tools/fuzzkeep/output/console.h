/* Standard output. Whatever is formatted into a line comes out as harmless text. */
#ifndef FUZZKEEP_OUTPUT_CONSOLE_H
#define FUZZKEEP_OUTPUT_CONSOLE_H

#include "core/verdict.h"

/* Prints one line. */
void fk_say(const char *format, ...) FK_PRINTF(1, 2);
/* Prints "<verdict> " and the line, the verdict in colour on a terminal. */
void fk_say_verdict(fk_verdict verdict, const char *format, ...) FK_PRINTF(2, 3);
/* Prints the last `limit` bytes of what a child printed, set off by a margin. */
void fk_say_quoted(const fk_bytes *output, size_t limit);
/* Prints "fuzzkeep: " and the line on standard error. */
void fk_complain(const char *format, ...) FK_PRINTF(1, 2);

/* While muted, the first three print nothing. */
void fk_mute(bool muted);

/* Shows progress: in place on a terminal, and elsewhere as a line every few seconds. Cheap enough
 * to call at every step. */
void fk_show_progress(const char *format, ...) FK_PRINTF(1, 2);

/* Call if the current folder is not the user's: paths are then shown whole. */
void fk_show_whole_paths(void);
/* `path` relative to the current folder if it lies below it. */
const char *fk_shown_path(const char *path);

/* For a folder that will be gone when the output is read: all that is shown from now on has `to` in
 * place of `from`. */
void fk_relocate_folder(const char *from, const char *to);
/* The same for a text that goes into a report. The caller frees it. */
char *fk_relocated(const char *text);

#endif
