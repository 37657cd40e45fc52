#include "havoc/observers.h"
#include "harness/features.h"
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

/* Takes the counters in `word`, of which the first is number `first`. */
static inline uint32_t *take(uint32_t *out, uint64_t word, size_t first, domain in) {
  while (word != 0) {
    unsigned shift = (unsigned)__builtin_ctzll(word) & ~7U;
    unsigned place = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? shift / 8 : 7 - shift / 8;
    *out++ = (in.start + (uint32_t)((first + place) & in.mask)) << 8 | (uint8_t)(word >> shift);
    word &= ~((uint64_t)UINT8_MAX << shift);
  }
  return out;
}

static inline void read_counters(uint8_t *counters, size_t count, size_t first, domain in) {
  uint32_t *out = observed.items + observed.count;
  const uint32_t *full = observed.items + FK_DEPTH_FEATURES - 64;
  uint64_t words[8];
  size_t at = 0;
  for (; at + sizeof words <= count; at += sizeof words) {
    uint64_t any = 0;
    __builtin_memcpy(words, counters + at, sizeof words);
    for (size_t i = 0; i < 8; i++) {
      any |= words[i];
    }
    if (any != 0) {
      unsigned which = 0;
      for (size_t i = 0; i < 8; i++) {
        which |= (unsigned)(words[i] != 0) << i;
      }
      for (; which != 0 && out < full; which &= which - 1) {
        size_t i = (size_t)__builtin_ctz(which);
        out = take(out, words[i], first + at + 8 * i, in);
      }
      __builtin_memset(counters + at, 0, sizeof words);
    }
  }
  for (; at < count && out < full; counters[at++] = 0) {
    *out = (in.start + (uint32_t)((first + at) & in.mask)) << 8 | counters[at];
    out += counters[at] != 0;
  }
  observed.count = (size_t)(out - observed.items);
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

static void observe_tables(void) {
  const uint16_t *values = NULL;
  for (size_t i = 0, count = fk_take_table_values(&values); i < count; i++) {
    observed.items[observed.count++] = (FK_TABLE_FEATURES + (uint32_t)values[i]) << 8 | 1;
  }
}

void fk_observers_begin(void) {
  __sancov_lowest_stack = stack_top = (uintptr_t)__builtin_frame_address(0);
}

const fk_observed *fk_observe(void) {
  observed.count = 0;
  fk_modules_visit(observe_edges);
  observe_extra_counters();
  observe_depth();
  observe_tables();
  return &observed;
}

const fk_observed *fk_last_observed(void) {
  return &observed;
}

void fk_log_observed(bool begins) {
  static uint8_t ranges[FK_FEATURES];
  static bool begun;
  const fk_observed *last = !begins || !begun ? fk_observe() : NULL;
  for (size_t i = 0; !begins && i < last->count; i++) {
    uint32_t number = last->items[i] >> 8;
    uint8_t range = fk_range_of((uint8_t)last->items[i]);
    if (ranges[number] == 0 && number < FK_EXTRA_FEATURES) {
      fk_log_feature(number << 8);
    }
    if ((ranges[number] & range) == 0) {
      fk_log_feature(number << 8 | range);
      ranges[number] |= range;
    }
  }
  begun = true;
  fk_observers_begin();
}
