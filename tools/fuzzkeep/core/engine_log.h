/* Follows an engine's output as it arrives, for the few facts that only the engine knows. */
#ifndef FUZZKEEP_CORE_ENGINE_LOG_H
#define FUZZKEEP_CORE_ENGINE_LOG_H

#include "support/bytes.h"

/* All zero is the start. */
typedef struct fk_engine_log {
  bool loaded;          /* the engine has run the inputs that it was given, and is mutating */
  uint64_t loaded_runs; /* how many executions that took, at most */
  uint64_t loaded_inputs;
  uint64_t coverage;  /* edges */
  uint64_t new_edges; /* those that it has found itself */
  uint64_t new_inputs;
  char complaint[200]; /* why the engine cannot do what it was asked, or "" */

  char line[256]; /* the line so far */
  size_t line_size;
} fk_engine_log;

/* Reads the next piece of an engine's output, which the harness's own may be mixed into. */
void fk_engine_log_read_libfuzzer(fk_engine_log *log, const char *data, size_t size);
void fk_engine_log_read_aflplusplus(fk_engine_log *log, const char *data, size_t size);

#endif
