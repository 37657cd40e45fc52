#include "survey/edges.h"
#include "harness/modules.h"

enum {
  MOST_MODULES = 256
};

void __real___sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end);
void __real___sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *end);

typedef struct module {
  uint8_t *counters; /* libFuzzer clears them */
  uint8_t *seen;     /* by an input, and in the second bit by a blank */
  size_t count;
} module;

static module modules[MOST_MODULES];
static size_t module_count;

void fk_module_loaded(uint8_t *counters, size_t count, const uintptr_t *places) {
  if (module_count < MOST_MODULES &&
      (module_count == 0 || modules[module_count - 1].counters != counters)) {
    modules[module_count++] = (module){counters, NULL, count};
    __real___sanitizer_cov_8bit_counters_init(counters, counters + count);
    __real___sanitizer_cov_pcs_init(places, places + 2 * count);
  }
}

void fk_share_edges(void *(*share)(size_t size)) {
  for (size_t i = 0; i < module_count; i++) {
    modules[i].seen = share(modules[i].count);
  }
}

const uint64_t *fk_count_edges(fk_trial_entry *entry, bool lists_all) {
  static uint64_t listed[1 << 20];
  bool crashed = entry->crash[0] != '\0';
  uint8_t mark = entry->number == FK_BLANK ? 2 : 1;
  for (size_t i = 0; i < module_count && modules[i].seen != NULL; i++) {
    for (size_t edge = 0; edge < modules[i].count; edge++) {
      uint64_t word = 1;
      if (edge % sizeof word == 0 && edge + sizeof word <= modules[i].count) {
        memcpy(&word, modules[i].counters + edge, sizeof word);
      }
      if (word == 0 || modules[i].counters[edge] == 0) {
        edge += word == 0 ? sizeof word - 1 : 0;
        continue;
      }
      bool is_new = (modules[i].seen[edge] & mark) == 0;
      entry->edges++;
      entry->new_edges += is_new;
      modules[i].seen[edge] |= crashed ? 0 : mark;
      if ((is_new || (lists_all && mark == 1)) && entry->listed < sizeof listed / sizeof *listed) {
        listed[entry->listed++] = (uint64_t)i << 32 | edge;
      }
    }
  }
  return listed;
}

void fk_forget_edges(void) {
  for (size_t i = 0; i < module_count; i++) {
    memset(modules[i].counters, 0, modules[i].count);
  }
}

void fk_pretend_an_edge(void) {
  modules[0].counters[0] = 1;
}
