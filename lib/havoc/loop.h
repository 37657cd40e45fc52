/* The process of a havoc worker that runs the inputs. */
#ifndef FUZZKEEP_HAVOC_LOOP_H
#define FUZZKEEP_HAVOC_LOOP_H

#include "havoc/state.h"

/* Goes on where the process before it ended, and does not return. */
void fk_havoc_loop(fk_havoc *havoc);

#endif
