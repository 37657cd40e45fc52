/* Sends an object's allocations and I/O to lib/inject/calls.c. --wrap would clash with a project
 * that uses it too, and a macro would miss operator new. */
#ifndef FUZZKEEP_INSTRUMENT_RENAME_H
#define FUZZKEEP_INSTRUMENT_RENAME_H

#include "support/bytes.h"

/* Among FuzzKeep's flags, it asks for that. */
#define FK_RENAMES_CALLS "-UFUZZKEEP_RENAMES_CALLS"

/* Fills an empty list with the command that renames them, unless there are none. Code without
 * `exceptions` cannot recover from an operator new that throws. */
void fk_plan_renaming(const char *object, bool exceptions, fk_strings *command);

#endif
