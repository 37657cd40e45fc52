/* Finds the functions that a harness feeds. capture/protocol.h has the format. */
#ifndef FUZZKEEP_WORKFLOWS_CORPUS_TAKERS_H
#define FUZZKEEP_WORKFLOWS_CORPUS_TAKERS_H

#include "capture/protocol.h"
#include "workflows/session/session.h"

typedef struct fk_takers {
  fk_bytes probe; /* the input of which they were given a part */
  fk_taker items[FK_MOST_TAKERS];
  fk_strings names; /* of those, without parameters */
  fk_bytes wanted;  /* the content of that file */
} fk_takers;

/* Runs the harness of the capture build `tree`, with `folder` as FUZZKEEP_CAPTURE. The takers are
 * the first function that gets the input and those that it hands all of it to, or else `function`
 * alone. Free them even after an error. */
bool fk_find_takers(fk_session_target *target, const fk_instrumented *tree, const char *folder,
                    const char *function, fk_takers *takers, fk_error *error);
void fk_takers_free(fk_takers *takers);

#endif
