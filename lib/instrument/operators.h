/* A program may replace some forms of operator new and delete, and the others then call those. But
 * ASan has all forms, and its own call none of the program's.
 *
 * ASan's are weak and come first in the link. Only the linked program shows which forms it has
 * replaced, so it is linked again with the rest. */
#ifndef FUZZKEEP_INSTRUMENT_OPERATORS_H
#define FUZZKEEP_INSTRUMENT_OPERATORS_H

#include "support/bytes.h"

/* If the executable has replaced only some forms, appends the arguments that make a C++ compiler
 * link it with the others from operators.cpp, and returns true. */
bool fk_complete_operators(const char *executable, fk_strings *arguments);

#endif
