/* Finds the earlier inputs that a failure needs.
 *
 * The candidates are the corpus, the cache and the worker's last 4 MiB of inputs, and the sequence
 * must fail within 20 s. A failure in an exit handler or a destructor is traced to its input in the
 * same way. */
#ifndef FUZZKEEP_WORKFLOWS_TRIAGE_SEQUENCE_H
#define FUZZKEEP_WORKFLOWS_TRIAGE_SEQUENCE_H

#include "workflows/session/session.h"

/* What is known of the process that failed. */
typedef struct fk_past {
  const fk_bytes *history; /* a sequence of its last inputs */
  uint64_t calls;          /* of the harness, in all */
  const fk_failure *seen;
  const char *pending; /* a file that always has the best guess, in case the run is killed */
} fk_past;

/* Looks for a sequence that fails as was seen in a fresh process of `runner`, and removes the calls
 * that it does not need. If one call is left, `found` is that input. Takes at most two minutes. */
bool fk_find_sequence(fk_session_target *target, fk_runner *runner, const fk_past *past,
                      fk_bytes *found);
/* Reads a staged or cached input as an engine does: cut to MAX_LEN. */
bool fk_read_kept_input(const fk_session_target *target, const char *path, fk_bytes *input);
/* Appends the inputs that the target's workers start from. Returns false if they may not all fit.
 */
bool fk_add_known_inputs(const fk_session_target *target, fk_bytes *sequence);

#endif
