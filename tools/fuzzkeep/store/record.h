/* The JSON file that says how a regression failed. docs/reference.md lists its members. */
#ifndef FUZZKEEP_STORE_RECORD_H
#define FUZZKEEP_STORE_RECORD_H

#include "run/bug.h"
#include "store/json.h"
#include "store/project.h"

#define FK_KEY_ACCEPTED "accepted"

/* Where the record of the regression at `input` is. The caller frees it. */
char *fk_record_path(const fk_target *target, const char *input);
char *fk_record_path_in(const char *corpus, const char *input);
char *fk_retired_path(const char *corpus, const char *input); /* once it is retired */
/* Returns NULL if there is no record that can be read. `error` is "" if there is none at all. */
json_t *fk_record_load(const char *corpus, const char *input, fk_error *error);

/* Two machines may save one input, and their records differ in who found it and when. So a corpus
 * tells git to keep the lines of both, and this writes what can differ as whole lines that end in a
 * comma. Every reader takes the last of two members with one name. */
bool fk_record_save(const char *path, const json_t *record, fk_error *error);

/* A new record of `failure`, or of a failure fixed earlier if that is NULL. It holds no absolute
 * path. */
json_t *fk_record_new(const fk_project *project, const fk_failure *failure);

/* In these, `record` may be NULL. */

/* The limit on the stack that a regression is replayed under, or 0 for any. */
uint64_t fk_recorded_stack_kb(const json_t *record);
/* The kind of call that is made to fail when it is replayed, or 0. */
unsigned fk_recorded_injection(const json_t *record);
/* Replaces `failure` with as much of it as the record has. */
void fk_recorded_failure(const json_t *record, fk_failure *failure);

/* Why its failure is accepted, or NULL. */
const char *fk_accepted_reason(const json_t *record);
/* Whether it accepts this failure. */
bool fk_record_accepts(const json_t *record, const fk_failure *failure);
/* Whether one in the array does. */
bool fk_any_accepts(const json_t *records, const fk_failure *failure);
void fk_record_accept(json_t *record, const fk_failure *failure, const char *reason);

#endif
