#include "havoc/parts.h"

#include <string.h>

const char *const fk_part_names[FK_PARTS] = {
    "depth", "tables", "cheaper", "rare",   "blame",    "repair", "weights", "near",  "words",
    "text",  "cross",  "compare", "fields", "colorize", "solve",  "trim",    "climb", "stretch"};

static unsigned parts_off;
static unsigned parts_used;

bool fk_parts_switch_off(const char *names) {
  parts_off = 0;
  while (names != NULL && *names != '\0') {
    size_t size = strcspn(names, ",");
    unsigned part = 0;
    while (part < FK_PARTS && (strlen(fk_part_names[part]) != size ||
                               strncmp(fk_part_names[part], names, size) != 0)) {
      part++;
    }
    if (part == FK_PARTS) {
      return false;
    }
    parts_off |= 1U << part;
    names += size + (names[size] == ',');
  }
  return true;
}

bool fk_part_is_on(fk_part part) {
  return (parts_off >> part & 1) == 0;
}

bool fk_part_use(fk_part part) {
  parts_used |= 1U << part & ~parts_off;
  return fk_part_is_on(part);
}

void fk_parts_begin(fk_part stage) {
  parts_used = stage < FK_PARTS ? 1U << stage : 0;
}

void fk_parts_count(fk_part_count *counts, bool found, uint64_t cost_ns) {
  for (unsigned left = parts_used; left != 0; left &= left - 1) {
    fk_part_count *count = &counts[__builtin_ctz(left)];
    count->executions++;
    count->finds += found;
    count->spent_ns += cost_ns;
  }
}
