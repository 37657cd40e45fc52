/* The folder in which a program gets its input, and leaves what it writes. */
#ifndef FUZZKEEP_ENTRY_SCRATCH_H
#define FUZZKEEP_ENTRY_SCRATCH_H

#include <stdbool.h>

/* Returns the path of a folder in `parent` that no other process will get while this one lives, or
 * NULL. It may not exist, or hold what a killed process left. */
char *fk_claim_scratch(const char *parent);

/* Follows no link. Returns whether nothing is at that path now. */
bool fk_remove_scratch(const char *path);

#endif
