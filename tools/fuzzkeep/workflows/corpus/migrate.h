/* Carries the recorded values of stale regressions over to a property's present draws. */
#ifndef FUZZKEEP_WORKFLOWS_CORPUS_MIGRATE_H
#define FUZZKEEP_WORKFLOWS_CORPUS_MIGRATE_H

#include "workflows/session/session.h"

typedef struct fk_migration {
  bool dry_run;
  size_t current; /* regressions that needed nothing */
  size_t migrated;
  size_t left; /* those that could not be carried over, or not even checked */
} fk_migration;

/* Prints what becomes of each stale regression of a target that is ready, and adds to the counts.
 * The new regression is safe before the old one goes, and running again finishes a killed run. */
void fk_migrate(fk_session_target *target, fk_migration *migration);

#endif
