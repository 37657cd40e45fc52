/* Finds out which files some work creates, by following its system calls. Linux only. */
#ifndef FUZZKEEP_CASE_TRACE_H
#define FUZZKEEP_CASE_TRACE_H

#include "support/bytes.h"

/* Calls `work` in a child. Appends the name of each file, folder or link that it or a process that
 * it starts tries to create or replace, as the code has spelt it. Without ptrace it appends none.
 */
void fk_trace_creations(void (*work)(void *context), void *context, fk_strings *names);

#endif
