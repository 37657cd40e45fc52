/* The harness's side of an fk_worker_page, for any engine. */
#ifndef FUZZKEEP_HARNESS_WORKER_H
#define FUZZKEEP_HARNESS_WORKER_H

#include "harness/harness.h"

/* Maps the page that is open as FK_CHANNEL_FD. Returns NULL on an error. */
fk_worker_page *fk_worker_attach(void);

/* Runs one of the engine's inputs, and ends the process when the page's limit is reached. */
int fk_worker_execute(const uint8_t *data, size_t size);

/* The parts of that, for an engine that leaves the checks on an input to FuzzKeep. */
void fk_worker_stop_at_limit(void);
/* Returns false for an input to skip. Otherwise the caller runs it, and then ends it. */
bool fk_worker_begin(const uint8_t *data, size_t size);
void fk_worker_end(void);

#endif
