/* Adds the set-ups that need an extra build to a search, once its budget pays for that build. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_EXTRAS_H
#define FUZZKEEP_WORKFLOWS_FUZZ_EXTRAS_H

#include "workflows/fuzz/search.h"

/* The one to add now, if the search has `remaining_ms` left; or FK_SETUPS. */
fk_setup fk_due_extra(const fk_search *search, uint64_t remaining_ms);

/* Builds it, which may take minutes. It is tried only once. */
void fk_add_extra(fk_search *search, fk_setup setup);

/* Warns that the search goes on without it. */
void fk_drop_extra(fk_search *search, fk_setup setup, const char *why);

#endif
