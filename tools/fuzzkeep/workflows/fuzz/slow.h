/* Slow inputs would starve a search, so they are cut short and put off. Once coverage has stopped
 * growing, havoc in the sanitized build has turns in which it runs them to their end, and goes on
 * to search without cutting. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_SLOW_H
#define FUZZKEEP_WORKFLOWS_FUZZ_SLOW_H

#include "workflows/fuzz/search.h"

/* Cuts the input of libFuzzer or AFL++ short, by ending the worker. */
void fk_cut_short(fk_search *search, fk_worker *worker);

/* The number of places in the code where inputs were cut short, and none has run to its end. */
size_t fk_unfinished_places(const fk_search *search);

/* Whether the next turn is such a one. They get up to a third of the time. */
bool fk_put_off_is_due(const fk_search *search);
/* An input that ends in a known failure will never run to its end. Unless `patiently`, this only
 * looks for hangs, and does not wait for their timeouts. */
void fk_drop_known_places(fk_search *search, bool patiently);

#endif
