/* Tells a harness that merely needs more for a longer input from one that has a bug. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_LENGTH_H
#define FUZZKEEP_WORKFLOWS_FUZZ_LENGTH_H

#include "workflows/session/session.h"

typedef enum fk_need {
  FK_NEED_TIME,
  FK_NEED_MEMORY
} fk_need;

/* Whether `input` ran over a limit only because of a length that FuzzKeep chose: a shorter version
 * returns, and already takes a good part of the limit. A bug sets in all at once instead. */
bool fk_is_only_long(fk_session_target *target, const fk_bytes *input, fk_need need);

#endif
