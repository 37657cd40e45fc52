/* A target under each of its sanitizers. */
#ifndef FUZZKEEP_WORKFLOWS_SESSION_SANITIZERS_H
#define FUZZKEEP_WORKFLOWS_SESSION_SANITIZERS_H

#include "store/json.h"
#include "workflows/session/session.h"

/* The target under that sanitizer, listed or not. It is built on first need. If it is not `ready`,
 * the target has its verdict. */
fk_session_target *fk_under(fk_session_target *target, fk_sanitizer sanitizer);

/* Likewise, the target in the build that can make calls fail. */
fk_session_target *fk_under_injection(fk_session_target *target);
/* The kinds of call that the run is to make fail. */
unsigned fk_injected_kinds(const fk_session_target *target);

/* Fills `all` with the target under each sanitizer that the run is to check with, the first first,
 * and returns how many of them are ready. */
size_t fk_under_each(fk_session_target *target, fk_session_target *all[FK_SANITIZERS]);

/* Runs an input in a fresh process of both builds, under the sanitizer of `record` and as often as
 * that says, with the calls that it names made to fail. `record` may be NULL. `path` is NULL, or
 * the file that holds the input. Sets `target->last`. */
fk_input_status fk_run_as_recorded(fk_session_target *target, const json_t *record,
                                   const char *path, const fk_bytes *input);
/* The record by which the file at `path` is replayed, even if it is a seed. `path` may be NULL. */
json_t *fk_replay_record(const fk_session_target *target, const char *path);
/* As fk_run_as_recorded() for the record of the file `path`, so that a property compares its draws
 * with that. */
fk_input_status fk_run_saved(fk_session_target *target, const char *path, const fk_bytes *input);

#endif
