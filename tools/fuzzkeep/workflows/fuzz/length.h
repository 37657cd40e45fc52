/* Tells a harness that merely needs more for a longer input from one that has a bug. */
#ifndef FUZZKEEP_WORKFLOWS_FUZZ_LENGTH_H
#define FUZZKEEP_WORKFLOWS_FUZZ_LENGTH_H

#include "workflows/session/session.h"

/* Whether `input` ran over TIMEOUT or RSS_LIMIT_MB, as was `seen`, only because of a length that
 * FuzzKeep chose: what its shorter versions need rises smoothly to the limit and across it. */
bool fk_is_only_long(fk_session_target *target, const fk_bytes *input, const fk_failure *seen);

#endif
