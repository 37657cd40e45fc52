/* The inputs of a target on disk. cmake/scripts/Discover.cmake follows the same rules. */
#ifndef FUZZKEEP_TARGET_INPUTS_H
#define FUZZKEEP_TARGET_INPUTS_H

#include "target/manifest.h"

enum {
  FK_MAX_INPUT_SIZE = 64 * 1024 * 1024
};

/* Reads a regular file of at most FK_MAX_INPUT_SIZE bytes. Anything else is an error, at once. */
bool fk_input_read(const char *path, fk_bytes *content, fk_error *error);

/* "crash-", "leak-", "timeout-" or "oom-" if the file's name starts so, otherwise NULL. */
const char *fk_regression_prefix(const char *path);
/* Sets `record` to the path of the input's record, which is in the nearest .fuzzkeep folder above
 * it that has one. Returns whether there is one, even if it cannot be read. */
bool fk_find_record(const char *path, fk_bytes *record);

/* Appends, sorted, everything at or below `root` that is no folder and has no name that starts
 * with a dot. What cannot be entered is listed too, so that reading it reports the cause. */
void fk_inputs_below(const char *root, fk_strings *paths);

/* The same, but nothing if there is nothing at `root`. */
void fk_inputs_if_any(const char *root, fk_strings *paths);

/* Appends the CTest name of each input in the corpus and in SEEDS. */
void fk_input_tests(const fk_target *target, fk_strings *tests);

/* The CTest name of the file at `relative` in the corpus. The caller frees it. */
char *fk_corpus_test_name(const fk_target *target, const char *relative);

#endif
