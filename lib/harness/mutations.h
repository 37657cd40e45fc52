/* FuzzKeep's own mutations, which libFuzzer calls as a cross-over, by --wrap. Unlike a custom
 * mutator, that hook leaves libFuzzer's own mutations and defaults as they are. */
#ifndef FUZZKEEP_HARNESS_MUTATIONS_H
#define FUZZKEEP_HARNESS_MUTATIONS_H

#include "run/protocol.h"
#include <stdbool.h>

/* Takes FK_MUTATION_*. Until this is called, they decline and libFuzzer picks another. */
void fk_mutations_choose(uint32_t chosen);

/* Whether the harness has a mutator or a cross-over of its own. */
bool fk_mutations_are_custom(void);

#endif
