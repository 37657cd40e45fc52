/* A target's corpus folder: its regressions and their records. docs/reference.md has the layout. */
#ifndef FUZZKEEP_STORE_CORPUS_H
#define FUZZKEEP_STORE_CORPUS_H

#include "store/record.h"

/* A seed that `promote` added is named this, and then the SHA-1 of its content. */
#define FK_PROMOTED_PREFIX "promoted-"

enum {
  FK_LARGEST_COMMITTED_INPUT = 1024 * 1024 /* `check` objects to more */
};

/* The SHA-1 that a regression's name states, or NULL if a person named it. The name of a sanitizer,
 * or a kind of INJECT and a number, may follow it. */
const char *fk_named_hash(const char *path);

/* Makes the folder, with a .gitattributes that keeps git from converting any input, and
 * lets it merge records. */
bool fk_corpus_prepare(const fk_target *target, fk_error *error);

/* Saves an input as <prefix><SHA-1>, and then its record unless it has one. Sets `path`, which the
 * caller frees, as soon as the input is safe. An input that was retired is so no longer. */
bool fk_corpus_save_regression(const fk_project *project, const fk_target *target,
                               const char *prefix, const fk_bytes *input, const json_t *record,
                               char **path, fk_error *error);

/* Appends the path of each input, in the corpus and in SEEDS. */
void fk_corpus_inputs(const fk_target *target, fk_strings *paths);
/* Appends the path of each regression, in the corpus and in SEEDS. */
void fk_corpus_regressions(const fk_target *target, fk_strings *paths);
/* Returns an array of their records that accept a failure. */
json_t *fk_corpus_accepted_records(const fk_target *target);

#endif
