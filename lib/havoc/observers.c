#include "havoc/observers.h"
#include "harness/modules.h"
#include "havoc/parts.h"

enum {
  SHALLOWEST_BITS = 13, /* of a stack's size that counts */
  DEEPEST_BITS = 28     /* past which it must be another stack */
};

/* Instrumented functions lower this to their frame. */
__attribute__((tls_model("initial-exec"))) _Thread_local uintptr_t __sancov_lowest_stack;
__attribute__((weak)) extern uint8_t __start___libfuzzer_extra_counters[];
__attribute__((weak)) extern uint8_t __stop___libfuzzer_extra_counters[];

static fk_observed observed;
static _Thread_local uintptr_t stack_top;

typedef struct domain {
  uint32_t start;
  uint32_t mask; /* its size is a power of two */
} domain;

static void take(uint8_t *counters, size_t from, size_t to, size_t first, domain in) {
  for (size_t i = from; i < to && observed.count < FK_DEPTH_FEATURES; i++) {
    observed.items[observed.count] =
        (in.start + (uint32_t)((first + i) & in.mask)) << 8 | counters[i];
    observed.count += counters[i] != 0;
    counters[i] = 0;
  }
}

static inline void read_counters(uint8_t *counters, size_t count, size_t first, domain in) {
  uint64_t words[4];
  size_t at = 0;
  for (; at + sizeof words <= count; at += sizeof words) {
    __builtin_memcpy(words, counters + at, sizeof words);
    for (size_t i = 0; (words[0] | words[1] | words[2] | words[3]) != 0 && i < 4; i++) {
      if (words[i] != 0) {
        take(counters, at + 8 * i, at + 8 * i + 8, first, in);
      }
    }
  }
  take(counters, at, count, first, in);
}

static void observe_edges(uint8_t *counters, size_t count, size_t first) {
  read_counters(counters, count, first, (domain){FK_EDGE_FEATURES, FK_EXTRA_FEATURES - 1});
}

static void observe_extra_counters(void) {
  read_counters(__start___libfuzzer_extra_counters,
                (uintptr_t)__stop___libfuzzer_extra_counters -
                    (uintptr_t)__start___libfuzzer_extra_counters,
                0, (domain){FK_EXTRA_FEATURES, FK_DEPTH_FEATURES - FK_EXTRA_FEATURES - 1});
}

/* Each doubling of the depth is four features. */
static void observe_depth(void) {
  uintptr_t depth = stack_top - __sancov_lowest_stack;
  if (depth >> SHALLOWEST_BITS != 0 && depth >> DEEPEST_BITS == 0 && fk_part_is_on(FK_PART_DEPTH)) {
    uint32_t bits = 31 - (uint32_t)__builtin_clz((uint32_t)depth);
    observed.items[observed.count++] =
        (FK_DEPTH_FEATURES + 4 * bits + (uint32_t)(depth >> (bits - 2) & 3)) << 8 | 1;
  }
  __sancov_lowest_stack = stack_top;
}

void fk_observers_begin(void) {
  __sancov_lowest_stack = stack_top = (uintptr_t)__builtin_frame_address(0);
}

const fk_observed *fk_observe(void) {
  observed.count = 0;
  fk_modules_visit(observe_edges);
  observe_extra_counters();
  observe_depth();
  return &observed;
}
