/* Reads the log of a step of an instrumented build that failed. */
#ifndef FUZZKEEP_INSTRUMENT_LOG_H
#define FUZZKEEP_INSTRUMENT_LOG_H

#include "support/bytes.h"

/* Appends the flags that clang has refused, unless `flags` has them. */
void fk_refused_flags(const char *output, fk_strings *flags);

/* Prints one line with the first error and what to do about it, and then that part of the log.
 * `step` is "configure" or "build". */
void fk_explain_log(const char *log, const char *path, const char *step, const char *compiler);

#endif
