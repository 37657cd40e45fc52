/* The folder of one run, <build>/_fuzzkeep/runs/<id>, and the evidence that the run is alive.
 *
 * A run holds a lock for as long as its process exists, and keeps status.json up to date. */
#ifndef FUZZKEEP_STORE_RUNS_H
#define FUZZKEEP_STORE_RUNS_H

#include "core/verdict.h"
#include "store/json.h"
#include "store/project.h"

/* All zero is "not begun", on which every function but the first does nothing. */
typedef struct fk_run {
  char *id; /* sorts by the time of its start */
  char *folder;
  int lock;
  bool listed;
  const char *phase;
  uint64_t written_ms;
} fk_run;

/* Also removes the folders of all but the last 20 runs that have ended. A run that is not
 * `listed` only borrows a folder: it has no status, and the folder goes when it ends. */
bool fk_run_begin(fk_run *run, const fk_project *project, bool listed, fk_error *error);
/* Notes that work has just advanced, and for how long it may now be silent and still be well.
 * Cheap enough to call at every step. `phase` must stay valid. */
void fk_run_progress(fk_run *run, const char *phase, uint64_t executions, uint64_t patience_ms);
void fk_run_end(fk_run *run, const fk_conclusion *conclusion);

bool fk_run_is_alive(const fk_project *project, const char *id);
/* Also appends the folder of each run that has ended, oldest first. */
bool fk_another_run_is_alive(const fk_project *project, const fk_run *own, fk_strings *ended);

/* A JSON array that describes each run that is alive, and the latest one. Each has "state":
 * "running", "stalled", "died" or "finished". */
json_t *fk_runs_inspect(const fk_project *project);

#endif
