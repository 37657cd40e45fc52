/* Finds the input that gives a property the values in a record, after its draws have changed. */
#ifndef FUZZKEEP_WORKFLOWS_CORPUS_REDRAW_H
#define FUZZKEEP_WORKFLOWS_CORPUS_REDRAW_H

#include "store/json.h"
#include "workflows/session/session.h"

typedef enum fk_redrawn {
  FK_NOT_REDRAWN,
  FK_REDRAWN_UNLIKE, /* the draws are as recorded, but C++ makes another value of them */
  FK_REDRAWN
} fk_redrawn;

/* Sets `input`. The recorded values go to the draws by name. If their results then differ from the
 * recorded ones, it tries other numbers and choices. Short of FK_REDRAWN, `why` has the reason. */
fk_redrawn fk_redraw(fk_session_target *target, const json_t *record, fk_bytes *input,
                     fk_error *why);

#endif
