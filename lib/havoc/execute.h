/* Runs one input, measures its cost, and shows the corpus what it did. */
#ifndef FUZZKEEP_HAVOC_EXECUTE_H
#define FUZZKEEP_HAVOC_EXECUTE_H

#include "havoc/corpus.h"

/* Call once in the process that runs the inputs. */
void fk_execute_prepare(fk_havoc *havoc);

/* Runs a mutant. What is new about it goes to the cache, or is left for the sanitized build. */
fk_news fk_run_new(fk_havoc *havoc, const uint8_t *data, size_t size);
/* Runs an input that is in a folder already. */
void fk_run_known(fk_havoc *havoc, const uint8_t *data, size_t size);
/* Runs an input of which nothing is to be kept. */
void fk_run_only(fk_havoc *havoc, const uint8_t *data, size_t size);

/* Prints a line as libFuzzer would, for the program to read. */
void fk_tell(const fk_havoc *havoc, const char *event);

/* Whether the running input is slow, if it has cost so much. */
bool fk_is_slow(const fk_havoc *havoc, uint64_t cost_ns);

/* Call for each block that is allocated. It may cut the input short. */
void fk_havoc_allocating(size_t size);

#endif
