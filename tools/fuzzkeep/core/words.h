/* The words in a name or in a line of code, by which FuzzKeep guesses what the code is for. */
#ifndef FUZZKEEP_CORE_WORDS_H
#define FUZZKEEP_CORE_WORDS_H

#include "support/bytes.h"

#define FK_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Appends them in lower case: "XMLParser_new2" has "xml", "parser" and "new". */
void fk_words_of(const char *text, fk_strings *words);
/* Whether a word of `text` matches one of the globs, which spaces separate. */
bool fk_has_word(const char *text, const char *globs);
/* Whether all of `text` matches one of them. */
bool fk_is_one_of(const char *text, const char *globs);

#endif
