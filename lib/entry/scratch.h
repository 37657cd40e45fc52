/* The folder in which a program gets its input, and leaves what it writes. */
#ifndef FUZZKEEP_ENTRY_SCRATCH_H
#define FUZZKEEP_ENTRY_SCRATCH_H

#include "support/bytes.h"

/* Returns the path of a folder in `parent` that no other process will get while this one lives, or
 * NULL. It may not exist, or hold what a killed process left. */
char *fk_claim_scratch(const char *parent);

/* Makes it a folder that has at most the entries `kept`. Follows no link. To remove a folder takes
 * longer than a fork on some file systems, so one that is there stays. */
bool fk_empty_scratch(const char *path, const fk_strings *kept);

#endif
