/* Keeps a corpus small, and its coverage whole. Each function gives the target its verdict, and
 * changes one whole file at a time, so it can be killed and run again. */
#ifndef FUZZKEEP_WORKFLOWS_CORPUS_ACTION_H
#define FUZZKEEP_WORKFLOWS_CORPUS_ACTION_H

#include "workflows/session/session.h"

typedef struct fk_corpus_options {
  bool dry_run;
  uint64_t cache_files; /* for prune: how many cached inputs may stay */
  const char *function; /* for capture, or NULL */
} fk_corpus_options;

typedef void fk_corpus_action(fk_session_target *target, const fk_corpus_options *options);

/* promote.c: copies cached inputs that add coverage into the corpus. It takes the one that adds
 * most first, and the smaller of two that add the same. Each copy is needed, though a smaller set
 * may exist. */
fk_corpus_action fk_promote;
/* The same for these files, which it sorts, and the verdict calls "<origin> inputs". */
void fk_promote_files(fk_session_target *target, fk_strings *paths, const char *origin,
                      bool dry_run);

/* capture.c: runs the project's tests in a build of their own, puts what they pass to the functions
 * that the harness feeds into the cache, and promotes that. */
fk_corpus_action fk_capture_tests;

/* prune.c: removes promoted seeds that add no coverage, bounds the cache, and compares regressions
 * that have one signature. It leaves the cache alone while another run is alive. */
fk_corpus_action fk_prune;

/* action.c */

/* A whole verb: builds the matching targets, applies the action to each, returns the exit code. */
int fk_run_corpus_action(const fk_settings *settings, const fk_strings *patterns,
                         fk_corpus_action *action, const fk_corpus_options *options);

/* Runs files in the normal build and under the target's sanitizer, in a shared process. With
 * `alone`, it also runs each as `ctest` runs a seed. It warns of those that fail, and adds them to
 * the set `failing`. On false the target has its verdict. */
bool fk_try_files(fk_session_target *target, const fk_strings *paths, bool alone, json_t *failing);

#endif
