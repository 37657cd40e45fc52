/* Keeps workers from getting in each other's way on a file. Each has a referee: a thread that sees
 * its calls through run/file_watch.h and holds the first that could do harm. */
#ifndef FUZZKEEP_ENGINES_COLLISION_H
#define FUZZKEEP_ENGINES_COLLISION_H

#include "support/bytes.h"

/* What is known of a harness. It only ever moves down this list. */
typedef enum fk_file_habit {
  FK_CHANGES_NO_FILE,   /* a worker is held before it changes any */
  FK_CHANGES_OWN_FILES, /* a worker is held before it uses a name that another has changed */
  FK_SHARES_A_FILE,     /* likewise, but one such worker runs at a time */
  FK_CANNOT_BE_WATCHED  /* one runs at a time, without a referee */
} fk_file_habit;

typedef struct fk_referee fk_referee;

/* `own` has the folders of the engine, which do not count. */
fk_referee *fk_referee_new(fk_file_habit habit, const fk_strings *own);
/* Call the first in the worker before it runs anything, and then the second in the program. */
void fk_referee_enter(const fk_referee *referee);
void fk_referee_start(fk_referee *referee);

/* The next three take NULL too. */

/* Whether a call is held for good, so that the worker must be ended. */
bool fk_referee_holds(const fk_referee *referee);
/* The habit that the worker has shown. For FK_SHARES_A_FILE, sets `path` unless that was known. */
fk_file_habit fk_referee_habit(const fk_referee *referee, const char **path);
/* Call when the worker has ended. */
void fk_referee_free(fk_referee *referee);

#endif
