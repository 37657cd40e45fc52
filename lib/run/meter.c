#include "run/meter.h"
#include "run/signals.h"
#include "support/read.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Fields of /proc/<pid>/stat, as proc(5) numbers them. */
enum {
  FIELD_STATE = 3,
  FIELD_USER_TIME = 14,
  FIELD_SYSTEM_TIME = 15,
  FIELD_RSS = 24
};

enum {
  LONGEST_TICK_MS = 250 /* a longer gap means that we were suspended or starved ourselves */
};

typedef struct sample {
  char state;
  uint64_t cpu_ms;
  uint64_t rss_mb;
} sample;

static sample take_sample(pid_t process) {
  sample result = {'?', 0, 0};
  FK_AUTO char *path = fk_format("/proc/%d/stat", (int)process);
  FK_BYTES(text);
  fk_error error;
  char *at = fk_read_file(path, 4096, &text, &error) ? strrchr(text.data, ')') : NULL;
  if (at == NULL || strlen(at) < 4) {
    return result;
  }
  result.state = at[2];
  at += 3;
  for (int field = FIELD_STATE + 1; field <= FIELD_RSS; field++) {
    uint64_t value = strtoull(at, &at, 10);
    if (field == FIELD_USER_TIME || field == FIELD_SYSTEM_TIME) {
      result.cpu_ms += value * 1000 / (uint64_t)sysconf(_SC_CLK_TCK);
    } else if (field == FIELD_RSS) {
      result.rss_mb = value * (uint64_t)sysconf(_SC_PAGESIZE) >> 20;
    }
  }
  return result;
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
  sample seen = take_sample(meter->process);
  uint64_t clock_ms = FK_MIN(now - meter->seen_ms, (uint64_t)LONGEST_TICK_MS);
  uint64_t cpu_ms = seen.cpu_ms > meter->cpu_ms ? seen.cpu_ms - meter->cpu_ms : 0;
  meter->suspended = seen.state == 'T' || seen.state == 't';
  if (seen.state == 'R') {
    /* Processor time comes in steps of 10 ms, and from all threads. */
    meter->spent_ms += FK_MAX(FK_MIN(cpu_ms, clock_ms + 10), clock_ms / 10);
    meter->busy_ms += cpu_ms;
  } else {
    meter->spent_ms += clock_ms;
  }
  meter->seen_ms = now;
  meter->cpu_ms = seen.cpu_ms;
  meter->rss_mb = seen.rss_mb;
}
