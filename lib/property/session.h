/* Runs the chosen property on the inputs of a harness executable, as its flags ask. ISO C. */
#ifndef FUZZKEEP_PROPERTY_SESSION_H
#define FUZZKEEP_PROPERTY_SESSION_H

#include "property/test.h"

/* Returns what the harness is to return: -1 if a test framework skipped the input. A failure ends
 * the process. Unless `log` is NULL, the draws are appended to it, or none if they are many. */
int fk_session_run(const uint8_t *data, size_t size, fk_bytes *log);

/* Prints where the failed FK_CHECK is, and its message, on standard error. */
void fk_print_failed_check(const fk_test *t);

#endif
