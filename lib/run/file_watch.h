/* Holds a process, and all that it starts, before each system call that changes a file by name,
 * until an ancestor lets the call go on. It needs seccomp's notifications, which Linux 5.7 has.
 *
 * A harness keeps its working directory, because files there and above it must stay reachable, and
 * an absolute path would collide anyway. Looking afterwards could not tell a collision from a
 * bug. */
#ifndef FUZZKEEP_RUN_FILE_WATCH_H
#define FUZZKEEP_RUN_FILE_WATCH_H

#include "support/bytes.h"

enum {
  FK_LONGEST_PATH = 4096
};

/* Appending without reading is no change: it is how logs are written. */
typedef enum fk_file_use {
  FK_FILE_LOOKED_UP,
  FK_FILE_CHANGED,
  FK_FILE_TEMPORARY /* created as mkstemp() does it */
} fk_file_use;

/* A call that is held. */
typedef struct fk_file_call {
  uint64_t id;
  uint32_t process;
  fk_file_use use;
  size_t count; /* of paths; devices and the files of coverage runtimes are left out */
  char paths[2][FK_LONGEST_PATH];
} fk_file_call;

/* The two ends of a watch share a socket pair. Call this in the process that is to be watched. With
 * `lookups`, calls that only read a name are held too. Returns whether the system allows it. */
bool fk_watch_me(int socket, bool lookups);
/* Returns the watch that the other end has set up, or -1. */
int fk_watch_receive(int socket);

/* Call when poll() finds the watch readable. Returns false if the call has gone away. */
bool fk_watch_read(int watch, fk_file_call *call);
void fk_watch_allow(int watch, const fk_file_call *call);
/* Whether the caller handles signals that come unbidden. One that came while a call is held would
 * make it fail with EINTR. */
bool fk_watch_may_disturb(const fk_file_call *call);

#endif
