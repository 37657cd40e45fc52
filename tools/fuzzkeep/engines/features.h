/* The program's end of run/features.h. */
#ifndef FUZZKEEP_ENGINES_FEATURES_H
#define FUZZKEEP_ENGINES_FEATURES_H

#include "core/cover.h"
#include "run/features.h"
#include "run/runner.h"

/* Must not move while it is open. All zero can be closed. */
typedef struct fk_feature_reader {
  fk_runner *runner;
  fk_memory_file file;
  fk_feature_log *log;
} fk_feature_reader;

/* From now on the runner's harness logs its features. */
void fk_features_open(fk_feature_reader *reader, fk_runner *runner);
void fk_features_close(fk_feature_reader *reader);

/* As fk_run_input(). If the input passes, adds to `features` what its process had not reached
 * before. */
fk_input_status fk_run_for_features(fk_feature_reader *reader, const fk_bytes *input, fk_mode mode,
                                    fk_edges *features);

#endif
