#include "run/meter.h"
#include "run/signals.h"
#include "support/read.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
  LONGEST_TICK_MS = 250 /* a longer gap means that we were suspended or starved ourselves */
};

fk_process_facts fk_process_facts_of(pid_t process) {
  unsigned long long user = 0;
  unsigned long long system = 0;
  unsigned long long pages = 0;
  fk_process_facts facts = {.state = '?'};
  FK_AUTO char *path = fk_format("/proc/%d/stat", (int)process);
  FK_BYTES(text);
  fk_error error;
  const char *at = fk_read_file(path, 4096, &text, &error) ? strrchr(text.data, ')') : NULL;
  // NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers, as proc(5) says
  sscanf(
      at != NULL ? at : "",
      ") %c %d %*s %d %*s %*s %*s %*s %*s %*s %*s %llu %llu %*s %*s %*s %*s %*s %*s %*s %*s %llu",
      &facts.state, &facts.parent, &facts.session, &user, &system, &pages);
  facts.cpu_ms = (user + system) * 1000 / (uint64_t)sysconf(_SC_CLK_TCK);
  facts.rss_mb = pages * (uint64_t)sysconf(_SC_PAGESIZE) >> 20;
  facts.suspended = facts.state == 'T' || facts.state == 't';
  return facts;
}

void fk_meter_start(fk_meter *meter, pid_t process) {
  memset(meter, 0, sizeof *meter);
  meter->process = process;
  meter->seen_ms = fk_now_ms();
  meter->cpu_ms = UINT64_MAX;
}

void fk_meter_update(fk_meter *meter) {
  uint64_t now = fk_now_ms();
  if (now - meter->seen_ms < FK_METER_TICK_MS) {
    return;
  }
  fk_process_facts seen = fk_process_facts_of(meter->process);
  uint64_t clock_ms = FK_MIN(now - meter->seen_ms, (uint64_t)LONGEST_TICK_MS);
  /* Processor time comes in steps of 10 ms, and from all threads. */
  uint64_t cpu_ms = seen.cpu_ms > meter->cpu_ms
                        ? FK_MIN(seen.cpu_ms - meter->cpu_ms, now - meter->seen_ms + 10)
                        : 0;
  meter->suspended = seen.suspended;
  meter->busy_ms += cpu_ms;
  meter->spent_ms += FK_MAX(cpu_ms, seen.state == 'R' ? clock_ms / 10 : clock_ms);
  meter->seen_ms = now;
  meter->cpu_ms = seen.cpu_ms;
  meter->rss_mb = seen.rss_mb;
}
