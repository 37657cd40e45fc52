/* Sample files in a project. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_SEEDS_H
#define FUZZKEEP_WORKFLOWS_NEW_SEEDS_H

#include "support/bytes.h"

/* Appends a few files and folders below `source`, relative to it, that look like inputs of a
 * function. `names` holds its name and those of its library and headers. */
void fk_suggest_seeds(const char *source, const char *names, fk_strings *seeds);

#endif
