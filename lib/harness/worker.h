/* The harness's side of an fk_worker_page, for any engine. */
#ifndef FUZZKEEP_HARNESS_WORKER_H
#define FUZZKEEP_HARNESS_WORKER_H

#include "harness/harness.h"

/* Maps the page that is open as FK_CHANNEL_FD. Returns NULL on an error. */
fk_worker_page *fk_worker_attach(void);

/* Call before each input. Returns whether the worker is to stop instead. */
bool fk_worker_is_at_limit(void);
/* The same, and then it ends the process, as a program ends. */
void fk_worker_stop_at_limit(void);

/* Runs one of the engine's inputs. Returns -1 if libFuzzer is not to keep it, or else 0. */
int fk_worker_execute(const uint8_t *data, size_t size);

/* As fk_host_delegate(). */
void fk_worker_delegate(int process);

/* Call these around an input, if the engine leaves the checks on it to FuzzKeep. */
void fk_worker_begin(const uint8_t *data, size_t size);
void fk_worker_end(void);

#endif
