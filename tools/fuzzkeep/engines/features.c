#include "engines/features.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void fk_features_open(fk_feature_reader *reader, fk_runner *runner) {
  *reader = (fk_feature_reader){runner, fk_memory_file_open(&(fk_bytes){0}), MAP_FAILED};
  if (ftruncate(reader->file.fd, sizeof *reader->log) == 0) {
    reader->log =
        mmap(NULL, sizeof *reader->log, PROT_READ | PROT_WRITE, MAP_SHARED, reader->file.fd, 0);
  }
  if (reader->log == MAP_FAILED) {
    abort(); /* as when other memory runs out */
  }
  fk_runner_stop(runner);
  runner->feature_file = reader->file.path;
}

void fk_features_close(fk_feature_reader *reader) {
  if (reader->runner != NULL) {
    fk_runner_stop(reader->runner);
    reader->runner->feature_file = NULL;
    munmap(reader->log, sizeof *reader->log);
    close(reader->file.fd);
    reader->runner = NULL;
  }
}

fk_input_status fk_run_for_features(fk_feature_reader *reader, const fk_bytes *input, fk_mode mode,
                                    fk_edges *features) {
  fk_runner *runner = reader->runner;
  /* What initializing reaches is not the doing of the input that happens to come first. */
  if (mode != FK_FRESH && !runner->fresh_only && !fk_runner_serve(runner)) {
    return runner->outcome.status;
  }
  reader->log->count = 0;
  fk_input_status status = fk_run_input(runner, input, mode);
  size_t count = reader->log->count;
  if (status == FK_INPUT_PASSED && count > FK_MOST_LOGGED_FEATURES) {
    fk_fail(&runner->outcome.description, "the processes of one input took more than %d edges",
            FK_MOST_LOGGED_FEATURES);
    return runner->outcome.status = FK_INPUT_NOT_RUN;
  }
  fk_edges_add(features, reader->log->items, status == FK_INPUT_PASSED ? count : 0);
  return status;
}
