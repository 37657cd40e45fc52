/* Makes allocations and I/O of the code under test fail, in the flavors that include inject.cmake.
 *
 * There, fuzzkeep-cc renames the calls in each object that it compiles; see instrument/rename.h.
 * They go to calls.c, which asks the harness's inject.c. So prebuilt code and FuzzKeep's own never
 * see a failure, and a project's own --wrap or allocator still gets each call that does not fail.
 */
#ifndef FUZZKEEP_INJECT_INJECT_H
#define FUZZKEEP_INJECT_INJECT_H

#include "run/injection.h"
#include "target/manifest.h"

/* A call that can be made to fail. */
typedef struct fk_failable {
  const char *name;
  int error; /* its errno, or 0 if it throws */
  fk_inject_kind kind;
  /* Only of a read or write by descriptor: */
  int file;
  size_t size;
} fk_failable;

/* Returns FK_HARM_ONCE if the call is to fail, or how else it is harmed. `frame` is that of the
 * function which stands in for it, and `caller` its return address. */
fk_harm fk_inject_ask(const fk_failable *call, void *frame, void *caller);

/* frames.c */

/* Call before any fork. Returns false if the sanitizer runtime has no symbolizer. */
bool fk_frames_open(const char *own_files);
/* Whether the code under test makes this call. If so, sets `hash` and `site`. The frames that count
 * lie below `top`. */
bool fk_frames_find_context(void *frame, void *caller, const void *top, fk_context *context);

#endif
