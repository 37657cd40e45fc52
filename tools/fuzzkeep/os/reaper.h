/* Sees to it that no process outlives the program, however the program ends.
 *
 * Each child leads a session. The reaper is a process in a session of its own that hears of each
 * child through a pipe, and kills the sessions that are left when the pipe closes. A daemon leaves
 * its session, and is known by a variable that it has inherited. */
#ifndef FUZZKEEP_OS_REAPER_H
#define FUZZKEEP_OS_REAPER_H

#include "support/bytes.h"

#include <sys/types.h>

/* Call before any file is opened or child started. */
bool fk_reaper_start(fk_error *error);

/* Ends and reaps the reaper, and every orphan that a child has left, daemons included. */
void fk_reaper_stop(void);

/* Kills the processes of a session that a child of ours leads. A build tool puts each of its jobs
 * in a group of its own, so killing the leader's group would miss them. */
void fk_kill_session(pid_t session);

#endif
