/* Turns a failing input into a finding: keep, confirm, minimize, save.
 *
 * The input is first written to the target's findings in the build tree. Minimizing removes bytes
 * and then lowers their values; an input that exceeds a limit is kept well over it, so that it
 * fails on a faster machine too. The result must then fail several times in a row, and as a
 * case. */
#ifndef FUZZKEEP_WORKFLOWS_TRIAGE_TRIAGE_H
#define FUZZKEEP_WORKFLOWS_TRIAGE_TRIAGE_H

#include "workflows/triage/findings.h"

/* An input that was seen to fail. Nothing in it may belong to the target's runners. */
typedef struct fk_failing_input {
  const fk_bytes *input;
  const fk_failure *seen;
  const fk_capture *output; /* of the run in which it was seen */
  const char *origin;       /* "fuzzing", "seed" or "import" */
  /* Appends the last inputs of that run, this one included, to an empty sequence. May be NULL. */
  void (*history)(const void *context, fk_bytes *sequence);
  const void *context;
  uint64_t calls;        /* how many inputs that run had in all */
  const char *advice;    /* for the user if it is not reproducible; NULL for the usual */
  bool only_if_repeated; /* the cause may lie outside the harness */
  bool plain;            /* it fails in the normal build, and not in the instrumented one */
} fk_failing_input;

typedef enum fk_triage_result {
  FK_TRIAGE_NEW,     /* a finding was added, and printed */
  FK_TRIAGE_AGAIN,   /* one more hit of a finding that is there */
  FK_TRIAGE_VANISHED /* it had to repeat, and did not */
} fk_triage_result;

/* Sets `finding` to the one that it belongs to, or NULL. The pointer holds until the next one is
 * added. The first interrupt cuts minimizing short; after a second, the input waits for the next
 * run. */
fk_triage_result fk_triage(fk_session_target *target, const fk_failing_input *failing,
                           fk_finding **finding);

/* The same, for the input that one of the target's runners has just failed on. `history` is the
 * sequence of all inputs of that process, or NULL if it had no other. */
fk_triage_result fk_triage_last(fk_session_target *target, fk_runner *runner, const fk_bytes *input,
                                const fk_bytes *history, const char *origin, fk_finding **finding);

#endif
