/* Which of a project's sanitizer flags an instrumented build obeys. */
#ifndef FUZZKEEP_INSTRUMENT_FLAGS_H
#define FUZZKEEP_INSTRUMENT_FLAGS_H

#include "support/bytes.h"

/* cmake/modules/Instrument.cmake puts FuzzKeep's flags between the first two. The third is among
 * them unless the environment chooses the sanitizers. A compiler that sees them does nothing. */
#define FK_FLAGS_BEGIN "-UFUZZKEEP_FLAGS_BEGIN"
#define FK_FLAGS_END "-UFUZZKEEP_FLAGS_END"
#define FK_CHOOSES_CHECKS "-UFUZZKEEP_CHOOSES_CHECKS"

/* Appends the words of a command or a response file, without their quotes and backslashes. */
void fk_split_words(const char *text, fk_strings *words);

/* Whether `word` matches one of the globs, which end with NULL. */
bool fk_matches_any(const char *word, const char *const *globs);

/* Whether it strips, profiles, links statically or optimizes across files, or hides the sanitizers'
 * own functions. */
bool fk_harms_driver(const char *flag);

/* Whether `flags` has `flag`, and no `opposite` after it. */
bool fk_last_is(const fk_strings *flags, const char *flag, const char *opposite);

/* Appends what a link of these `words` with libFuzzer needs after them. A distribution's libFuzzer
 * needs libstdc++, whose name clang would replace with libc++. */
void fk_add_libfuzzer_libraries(const fk_strings *words, fk_strings *libraries);

/* Whether `flags` define the overflow of signed integers. */
bool fk_wraps_overflow(const fk_strings *flags);

/* Whether `flag` is -fsanitize=<list> or -fno-sanitize=<list>. If so, appends a flag for each item
 * that is obeyed to `obeyed`. Appends one for each that asks in vain for less, or for another
 * sanitizer, to `overruled`, unless that is NULL. */
bool fk_sort_checks(const char *flag, fk_strings *obeyed, fk_strings *overruled);

#endif
