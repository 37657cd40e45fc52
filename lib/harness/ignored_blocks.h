/* Keeps the leak check quiet about what a longjmp() leaves behind in C++ without exceptions, where
 * no destructor runs and the user can do nothing about it. */
#ifndef FUZZKEEP_HARNESS_IGNORED_BLOCKS_H
#define FUZZKEEP_HARNESS_IGNORED_BLOCKS_H

#include <stdbool.h>

/* Notes the blocks that are allocated from here on, and forgets earlier ones. */
void fk_watch_blocks(void);
/* Those of them that are not freed by now are no leak. */
void fk_ignore_blocks(void);
/* Whether so much is ignored that a worker should make way for a new one. */
bool fk_has_ignored_much(void);

#endif
