/* The flags of a project that clang refuses. Each instrumented tree has a list of those that it has
 * met, and every clang that gets the project's flags must go without them. */
#ifndef FUZZKEEP_INSTRUMENT_REFUSED_H
#define FUZZKEEP_INSTRUMENT_REFUSED_H

#include <stdbool.h>

/* Adds those that the output of a failed command shows. Returns whether any was new. */
bool fk_note_refused_flags(const char *tree, const char *output);

/* The entry of the environment by which clang drops them. The caller frees it. */
char *fk_clang_edits(const char *tree);

#endif
