/* What a run found out, as every report shows it. All zero is empty, and texts may be NULL. */
#ifndef FUZZKEEP_CORE_RESULT_H
#define FUZZKEEP_CORE_RESULT_H

#include "core/remedy.h"
#include "core/verdict.h"
#include "run/failure.h"

#include <string.h>

typedef enum fk_finding_state {
  FK_FINDING_SAVED,            /* a new regression */
  FK_FINDING_KNOWN,            /* a regression that still fails */
  FK_FINDING_ACCEPTED,         /* one that fails in the way that its record accepts */
  FK_FINDING_SEED,             /* a seed that fails in the normal build too */
  FK_FINDING_UNSAVED,          /* confirmed, but the corpus could not be written */
  FK_FINDING_UNCONFIRMED,      /* interrupted before it could be confirmed */
  FK_FINDING_NOT_REPRODUCIBLE, /* it does not fail alone, or not every time */
  /* Of a target's `others`: */
  FK_FINDING_FIXED,
  FK_FINDING_UNREPLAYED
} fk_finding_state;

/* What the input of a finding does in the revision that --base names. */
typedef enum fk_on_base {
  FK_BASE_NOT_ASKED,
  FK_BASE_CANNOT_TELL,
  FK_BASE_PASSES, /* or has another bug there */
  FK_BASE_FAILS
} fk_on_base;

typedef struct fk_finding {
  fk_finding_state state;
  fk_on_base on_base;
  fk_failure failure;
  fk_bytes input;
  const char *sanitizer; /* not owned */
  unsigned repeats;      /* how often a regression must run, since it fails only sometimes */
  size_t original_size;
  char *file;   /* where the input is kept; NULL if it could be written nowhere */
  char *test;   /* its CTest case, or NULL */
  char *reason; /* for which it is accepted, or NULL */
  char *record; /* the record that goes with a regression */
  char *log;    /* the harness's output */
  char *rerun;  /* a command that repeats it */
  char *debug;  /* and one that opens it in a debugger */
  char *advice;
  fk_strings values; /* a property's "name = value" lines */
  fk_strings
      more_inputs; /* files that have this failure too: seeds, and the input before minimizing */
  uint64_t hits;   /* how often the same bug was met again */
} fk_finding;

/* How much of the instrumented code that is linked into a harness its inputs have run. */
typedef struct fk_reach {
  uint64_t functions;
  uint64_t all_functions; /* 0 if nothing was measured */
  uint64_t edges;
  uint64_t all_edges;
} fk_reach;

typedef struct fk_fraction {
  uint64_t reached;
  uint64_t total;
} fk_fraction;

/* How much of the source the known inputs run, in the coverage build. Without lines, it was not
 * measured. */
typedef struct fk_corpus_reach {
  fk_fraction lines;
  fk_fraction functions;
  fk_fraction branches;
} fk_corpus_reach;

/* A line of the user's code. */
typedef struct fk_place {
  char *file;
  uint64_t line;
  char *function; /* may be NULL */
} fk_place;

/* A branch that has only ever gone one way. */
typedef struct fk_blocker {
  fk_place place;
  char *source; /* that line */
  bool always_true;
  uint64_t lines_behind;
  fk_remedy remedy;
  char *advice; /* or NULL */
} fk_blocker;

typedef struct fk_unreached {
  fk_place place;
  uint64_t lines; /* with those of the unreached functions that it leads to */
} fk_unreached;

typedef struct fk_changed_line {
  fk_place place;
  bool reached;
} fk_changed_line;

typedef struct fk_engine_result {
  const char *name; /* not owned */
  uint64_t executions;
  uint64_t ms;
  uint64_t new_edges; /* that it found itself, in whatever build it ran */
} fk_engine_result;

/* What INJECT has done. */
typedef struct fk_injected_result {
  const char *kinds; /* not owned; NULL if it did not run */
  uint64_t runs;
  uint64_t calls;
  uint64_t contexts; /* in which a call was made to fail */
  uint64_t all_contexts;
  uint64_t edges; /* that were taken only after such a call */
} fk_injected_result;

typedef struct fk_target_result {
  char *name;
  fk_conclusion conclusion;
  uint32_t seed;
  uint64_t checked;          /* seeds and regressions that were replayed first */
  uint64_t excused;          /* those of them with an accepted failure */
  uint64_t executions;       /* by the engine */
  uint64_t worker_ms;        /* summed over workers */
  uint64_t known_ms;         /* the part of worker_ms that known failures cost */
  uint64_t known_hits;       /* of failures that are not counted in a finding */
  uint64_t coverage;         /* edges */
  uint64_t grew_at;          /* the executions when that last grew */
  fk_engine_result *engines; /* that have run */
  size_t engine_count;
  const char *finder; /* the name of the one whose failure is in triage, or NULL */
  fk_injected_result injected;
  fk_reach reach;
  fk_corpus_reach corpus_reach;
  uint64_t new_inputs;
  char *log;
  char *since_last;      /* what has changed since the last run in the history, or NULL */
  fk_strings sanitizers; /* that have checked it */
  fk_strings warnings;
  fk_strings limits;     /* what the verdict does not cover, though nobody asked for that */
  fk_strings checks_off; /* by the user or the project */
  fk_finding *findings;
  size_t finding_count;
  fk_finding *others; /* the regressions that did not fail, as their records have them */
  size_t other_count;
  fk_blocker *blockers; /* worst first */
  size_t blocker_count;
} fk_target_result;

/* A part of a verb's work that has a verdict of its own. */
typedef struct fk_step {
  char *name;
  fk_conclusion conclusion;
  fk_strings evidence;
} fk_step;

typedef struct fk_result {
  const char *verb;
  fk_conclusion conclusion;
  fk_target_result *targets;
  size_t target_count;
  fk_step *steps;
  size_t step_count;
  char *root; /* the folder that paths in a report for a code host start from */

  fk_corpus_reach corpus_reach; /* of all targets together */
  bool explained;               /* the targets have their blockers */
  fk_unreached *unreached;      /* public functions, largest first */
  size_t unreached_count;

  char *base;            /* the commit that a run with --base compares with */
  fk_strings unaffected; /* targets */
  fk_changed_line *changed;
  size_t changed_count;

  fk_strings candidates; /* the commits that bisect is left with, newest first */
  char *commit;          /* the one that brought the bug, or NULL */
} fk_result;

/* Adds a zeroed item to one of the arrays above, and gives its address. */
#define FK_APPEND(items, count)                                                                    \
  ((items) = fk_resize(items, (count) + 1, sizeof *(items)),                                       \
   memset(&(items)[count], 0, sizeof *(items)), &(items)[(count)++])

const char *fk_finding_state_word(fk_finding_state state);
bool fk_finding_reproducible(const fk_finding *finding);

size_t fk_count_findings(const fk_target_result *target, fk_finding_state state);

/* Whether new edges came in the last quarter of the executions. */
bool fk_was_growing(const fk_target_result *target);
/* Whether none came in the last half of a long run, though some are left. */
bool fk_was_stuck(const fk_target_result *target);

/* Adds it if it is not there. The pointer holds until the next one is added. */
fk_engine_result *fk_engine_result_of(fk_target_result *target, const char *name);

/* Each of these adds an empty item. The pointer holds until the next one is added. */
fk_finding *fk_result_add_finding(fk_target_result *target);
fk_target_result *fk_result_add_target(fk_result *result, const char *name);
fk_step *fk_result_add_step(fk_result *result, const char *name);

/* Gives the run the worst verdict of its targets and steps. What is undecided is INCONCLUSIVE. */
void fk_result_conclude(fk_result *result);
void fk_result_drop_targets(fk_result *result);
void fk_result_free(fk_result *result);

#endif
