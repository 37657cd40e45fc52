/* Keeps the leak check quiet about what a longjmp() leaves behind in C++ without exceptions, where
 * no destructor runs and the user can do nothing about it. */
#ifndef FUZZKEEP_HARNESS_ABANDON_H
#define FUZZKEEP_HARNESS_ABANDON_H

#include <stdbool.h>

/* Notes the blocks that are allocated from here on, and forgets earlier ones. */
void fk_watch_blocks(void);
/* Those of them that are not freed by now are no leak. */
void fk_abandon_blocks(void);
/* Whether so much is abandoned that a worker should make way for a new one. */
bool fk_has_abandoned_much(void);

#endif
