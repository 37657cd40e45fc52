/* Chooses the entry to mutate next. */
#ifndef FUZZKEEP_HAVOC_PICKER_H
#define FUZZKEEP_HAVOC_PICKER_H

#include "havoc/state.h"

/* Prefers entries that are new, that have rare features, and that have had little work. There must
 * be one. */
uint32_t fk_pick(fk_havoc *havoc);

/* The same for an entry that has a rare value of a table, of which there must be one. */
uint32_t fk_pick_for_a_value(fk_havoc *havoc);

#endif
