#include "os/machine.h"
#include "support/read.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  GIB = 1 << 30
};

/* The file has a limit or "max", and may have the unit after it. */
static uint64_t container_limit(const char *path, uint64_t unit) {
  FK_BYTES(text);
  char *rest = NULL;
  fk_read_file(path, 64, &text, FK_IGNORED);
  uint64_t limit = strtoull(fk_bytes_text(&text), &rest, 10);
  unit = FK_MAX(unit, strtoull(rest, NULL, 10));
  return limit != 0 ? (limit + unit / 2) / unit : UINT64_MAX;
}

size_t fk_affordable_workers(void) {
  cpu_set_t cores;
  uint64_t limits[] = {
      sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1,
      ((uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) + GIB / 2) / GIB,
      container_limit("/sys/fs/cgroup/cpu.max", 1),
      container_limit("/sys/fs/cgroup/memory.max", GIB)};
  return (size_t)FK_MAX(FK_MIN(FK_MIN(limits[0], limits[1]), FK_MIN(limits[2], limits[3])), 1);
}
