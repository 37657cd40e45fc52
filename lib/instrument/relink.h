/* A harness is built with havoc. The same objects are linked with libFuzzer only when a run needs
 * that, so each link of a harness leaves the command for it in a file beside the harness. */
#ifndef FUZZKEEP_INSTRUMENT_RELINK_H
#define FUZZKEEP_INSTRUMENT_RELINK_H

#include "support/bytes.h"

/* After the harness's path. The file has the working directory and the words of the command, each
 * followed by a NUL. The last word is "-o", whose value is left to add. */
#define FK_RELINK_SUFFIX ".relink"

/* Writes that file, if `words` link a harness with havoc as `executable`. */
void fk_note_relink(const char *executable, const fk_strings *words);

#endif
