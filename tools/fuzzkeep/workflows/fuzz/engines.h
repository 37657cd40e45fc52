/* Decides which engines search a target, and builds what they need. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_ENGINES_H
#define FUZZKEEP_WORKFLOWS_FUZZ_ENGINES_H

#include "workflows/fuzz/search.h"

/* Adds the engine that a search starts with. On false the target has its verdict. */
bool fk_open_engines(fk_search *search);

/* An engine that is now worth its build and its start, if the search has `remaining_ms` left; or
 * FK_ENGINES. */
fk_engine_id fk_due_engine(const fk_search *search, uint64_t remaining_ms);
/* Builds it, which may take minutes. It is tried only once. */
void fk_add_engine(fk_search *search, fk_engine_id engine);

/* Warns that the search goes on without an engine other than its first. */
void fk_drop_engine(fk_search *search, fk_engine_id engine, const char *why);

#endif
