/* Measures the time and memory of a running process, without charging it for a busy machine.
 *
 * While the process is runnable it is charged its processor time, and while it sleeps the time on
 * the clock. It is always charged at least a tenth of the clock, which bounds every wait. Without
 * /proc, time is the clock's and memory is unknown. */
#ifndef FUZZKEEP_RUN_METER_H
#define FUZZKEEP_RUN_METER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
  FK_METER_TICK_MS = 20
};

/* What /proc/<pid>/stat says. `state` is '?' if there is no such file. */
typedef struct fk_process_facts {
  char state;
  bool suspended;
  int parent;
  int session;
  uint64_t cpu_ms;
  uint64_t rss_mb;
} fk_process_facts;

fk_process_facts fk_process_facts_of(pid_t process);

typedef struct fk_meter {
  pid_t process;
  uint64_t spent_ms;
  uint64_t busy_ms; /* the part of that which it spent computing */
  uint64_t rss_mb;
  bool suspended; /* by a signal or a debugger, when last seen */
  uint64_t seen_ms;
  uint64_t cpu_ms; /* UINT64_MAX until it has been read */
} fk_meter;

void fk_meter_start(fk_meter *meter, pid_t process);

/* Call at least once in FK_METER_TICK_MS; more often costs nothing. */
void fk_meter_update(fk_meter *meter);

#endif
