/* Nothing here is locked: a race between a harness's threads can only lose a hint. */
#include "harness/comparisons.h"
#include "harness/operands.h"
#include "support/bytes.h"

#pragma clang attribute push(__attribute__((no_sanitize("coverage"))), apply_to = function)

enum {
  SITE_BITS = 14,
  RECALLED_BITS = 8,
  REWARD_COUNTERS = 256, /* libFuzzer clears and reads them for every input */
  NARROW = 0x10000       /* mutation reaches a number within this of 0 by chance */
};

/* What is known of the operands at one place in the code. The first three are the most so far, and
 * 64 once they were equal. Each leads through another kind of transformation. */
typedef struct site {
  uint8_t same_bits;     /* masks and rotations */
  uint8_t same_low_bits; /* sums and products, whose carries go only upwards */
  uint8_t leading_zeros; /* of the difference: anything that grows with its input */
  uint8_t last_sum;
} site;

typedef struct unequal {
  uint64_t a;
  uint64_t b;
  bool constant;
} unequal;

static fk_comparisons mode = FK_COMPARISONS_ALL;
static site sites[1 << SITE_BITS];
static unequal latest[1 << RECALLED_BITS]; /* a ring */
static size_t unequal_count;
static uint64_t other_count;
static bool closer;
static size_t rewards;
__attribute__((used,
               section("__libfuzzer_extra_counters"))) static uint8_t counters[REWARD_COUNTERS];

void fk_comparisons_choose(fk_comparisons chosen) {
  mode = chosen;
}

uint64_t fk_comparisons_count(void) {
  return unequal_count + other_count;
}

bool fk_comparisons_recall(uint64_t *random, fk_operands *operands) {
  size_t reach = (size_t)1 << fk_random(random) % (RECALLED_BITS + 1);
  unequal picked = latest[(unequal_count - 1 - fk_random(random) % reach) % FK_COUNT(latest)];
  bool swapped = !picked.constant && fk_random(random) % 2 == 0;
  operands->seen = swapped ? picked.a : picked.b;
  operands->wanted = swapped ? picked.b : picked.a;
  return picked.a != picked.b;
}

void fk_comparisons_reward(void) {
  /* libFuzzer takes each of these counts for a feature of its own. */
  static const uint8_t counts[] = {1, 2, 3, 4, 8, 16, 32, 128};
  if (closer && rewards < REWARD_COUNTERS * sizeof counts) {
    counters[rewards / sizeof counts] = counts[rewards % sizeof counts];
    rewards++;
  }
  closer = false;
}

static site *site_at(const void *place) {
  return &sites[(uint64_t)(uintptr_t)place * 0x9e3779b97f4a7c15U >> (64 - SITE_BITS)];
}

static bool is_wide(uint64_t value, size_t size) {
  return size == 8 ? value + NARROW >= 2 * NARROW : (uint32_t)(value + NARROW) >= 2 * NARROW;
}

static void improve(uint8_t *best, int now) {
  if (now > *best) {
    *best = (uint8_t)now;
    closer = true;
  }
}

__attribute__((always_inline)) static inline void measure(site *known, uint64_t a, uint64_t b) {
  improve(&known->same_bits, 64 - __builtin_popcountll(a ^ b));
  improve(&known->same_low_bits, a == b ? 64 : __builtin_ctzll(a ^ b));
  improve(&known->leading_zeros, a == b ? 64 : __builtin_clzll(a > b ? a - b : b - a));
}

/* libFuzzer keeps only 32 comparisons of each size, and a loop's test would replace them all. */
static bool is_counting(site *known, uint64_t a, uint64_t b) {
  uint8_t step = (uint8_t)(a + b - known->last_sum);
  known->last_sum = (uint8_t)(a + b);
  return step == 1;
}

__attribute__((always_inline)) static inline void remember(uint64_t a, uint64_t b, bool constant) {
  unequal *next = &latest[unequal_count % FK_COUNT(latest)];
  next->a = a;
  next->b = b;
  next->constant = constant;
  unequal_count += a != b;
}

/* Whether libFuzzer is to see the comparison. With `constant`, `a` is one. */
__attribute__((always_inline)) static inline bool passes(uint64_t a, uint64_t b, size_t size,
                                                         bool constant, const void *place) {
  bool sifts = mode == FK_COMPARISONS_USEFUL || mode == FK_COMPARISONS_GUIDING;
  if (__builtin_expect(size < 4 && sifts, true)) {
    remember(a, b, constant);
    return false; /* only value profile looks at these */
  }
  if (__builtin_expect(mode == FK_COMPARISONS_ALL, false)) {
    return true;
  }
  if (__builtin_expect(size == 8 && fk_are_addresses(a, b), true)) {
    other_count++;
    return false;
  }
  site *known = site_at(place);
  if (__builtin_expect(!sifts, false)) {
    known->same_bits = a == b ? 64 : known->same_bits;
    return known->same_bits != 64;
  }
  if (is_wide(a, size) && (constant || is_wide(b, size)) && mode == FK_COMPARISONS_GUIDING) {
    measure(known, a, b);
  }
  if (is_counting(known, a, b) || a == b) {
    other_count++;
    return false;
  }
  remember(a, b, constant);
  return true;
}

/* Value profile tells places apart by the return address, so the call must be a jump. */
#define WRAP(hook, type, constant)                                                                 \
  void __real___sanitizer_cov_trace_##hook(type a, type b);                                        \
  void __wrap___sanitizer_cov_trace_##hook(type a, type b) {                                       \
    if (mode == FK_COMPARISONS_LOGGED) {                                                           \
      if (fk_logs_operands) {                                                                      \
        fk_log_numbers(__builtin_return_address(0), a, b, sizeof(type), constant);                 \
      }                                                                                            \
    } else if (passes(a, b, sizeof(type), constant, __builtin_return_address(0))) {                \
      __attribute__((musttail)) return __real___sanitizer_cov_trace_##hook(a, b);                  \
    }                                                                                              \
  }

#pragma clang diagnostic ignored "-Wpedantic" /* a void function returns an expression */
WRAP(cmp1, uint8_t, false)
WRAP(cmp2, uint16_t, false)
WRAP(cmp4, uint32_t, false)
WRAP(cmp8, uint64_t, false)
WRAP(const_cmp1, uint8_t, true)
WRAP(const_cmp2, uint16_t, true)
WRAP(const_cmp4, uint32_t, true)
WRAP(const_cmp8, uint64_t, true)

#pragma clang attribute pop
