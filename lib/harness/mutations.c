#include "harness/mutations.h"
#include "harness/comparisons.h"
#include "harness/harness.h"
#include "harness/operands.h"

#include <string.h>

enum {
  LONGEST_TOKEN = 8,
  END_BITS = 6, /* the first and the last 32 bytes are an input's ends */
  TRIES = 4,
  PROPERTY_ODDS = 6 /* beside a custom mutator, the hook gets half of all mutations */
};

typedef size_t cross_over(const uint8_t *data, size_t size, const uint8_t *other, size_t other_size,
                          uint8_t *out, size_t max_size, unsigned seed);
cross_over __wrap_LLVMFuzzerCustomCrossOver;
/* The harness's own, or NULL. */
__attribute__((weak)) cross_over __real_LLVMFuzzerCustomCrossOver;
__attribute__((weak)) size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size,
                                                     unsigned seed);

static uint32_t mutations;

bool fk_mutations_are_custom(void) {
  return LLVMFuzzerCustomMutator != NULL || __real_LLVMFuzzerCustomCrossOver != NULL;
}

void fk_mutations_choose(uint32_t chosen) {
  /* A harness may rely on the form that its own mutator keeps. A property takes any bytes. */
  mutations = LLVMFuzzerCustomMutator == NULL || fk_harness_is_property() ? chosen : 0;
}

/* Repeats one part of the input until the whole is about half of `length` bytes long, or more. An
 * engine keeps an input only for new coverage, so it seldom gets to the lengths and depths at which
 * buffers and counters overflow. */
static size_t stretch(const uint8_t *data, size_t size, uint8_t *out, size_t length,
                      uint64_t *random) {
  size_t start = fk_random(random) % size;
  size_t rest = size - start;
  size_t byte_token_or_record[] = {1, 1, FK_MIN(rest, (size_t)LONGEST_TOKEN), rest};
  size_t most = byte_token_or_record[fk_random(random) % FK_COUNT(byte_token_or_record)];
  size_t part = 1 + fk_random(random) % most;
  size_t wanted = length - fk_random(random) % (length / 2) * (fk_random(random) % 2);
  size_t added = (wanted - size) / part * part;
  memcpy(out, data, start + part);
  for (size_t done = part; done < added; done *= 2) {
    memcpy(out + start + done, out + start, FK_MIN(done, added - done));
  }
  memcpy(out + start + added, data + start, rest);
  return size + added;
}

/* Headers and trailers decide the most, and in a long input other mutations rarely hit them. */
static size_t change_an_end(const uint8_t *data, size_t size, uint8_t *out, uint64_t *random) {
  size_t reach = (size_t)1 << fk_random(random) % END_BITS;
  size_t offset = fk_random(random) % FK_MIN(reach, size);
  memcpy(out, data, size);
  out[fk_random(random) % 4 != 0 ? offset : size - 1 - offset] = (uint8_t)fk_random(random);
  return size;
}

/* Where one side of a comparison stands in the input, puts the other side. libFuzzer does that only
 * for whole numbers of four and eight bytes, and has to guess every single byte. */
static size_t substitute(const uint8_t *data, size_t size, uint8_t *out, uint64_t *random) {
  static const int nudges[] = {0, 0, 0, 0, 0, 0, 1, -1}; /* for < and > */
  fk_operands operands;
  for (int i = 0; i < TRIES && fk_comparisons_recall(random, &operands); i++) {
    uint8_t seen[sizeof operands.seen];
    size_t width = sizeof seen - (size_t)__builtin_clzll(operands.seen | operands.wanted) / 8;
    bool big_endian = fk_random(random) % 2 == 0;
    size_t start = fk_random(random) % 4 == 0 ? 0 : fk_random(random) % size;
    fk_spell(operands.seen, width, big_endian, seen);
    const void *place = memmem(data + start, size - start, seen, width);
    place = place != NULL ? place : memmem(data, size, seen, width);
    if (place != NULL) {
      memcpy(out, data, size);
      fk_spell(operands.wanted + (uint64_t)nudges[fk_random(random) % FK_COUNT(nudges)], width,
               big_endian, out + ((const uint8_t *)place - data));
      return size;
    }
  }
  return 0;
}

size_t __wrap_LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                        size_t other_size, uint8_t *out, size_t max_size,
                                        unsigned seed) {
  uint64_t random = seed;
  if (__real_LLVMFuzzerCustomCrossOver != NULL) {
    return __real_LLVMFuzzerCustomCrossOver(data, size, other, other_size, out, max_size, seed);
  }
  if (size == 0 || size > max_size ||
      (fk_harness_is_property() && fk_random(&random) % PROPERTY_ODDS != 0)) {
    return 0;
  }
  bool stretches = (mutations & FK_MUTATION_STRETCH) != 0;
  if (stretches && size < max_size / 4) {
    return stretch(data, size, out, max_size, &random);
  }
  if (stretches && fk_random(&random) % 2 == 0) {
    return change_an_end(data, size, out, &random);
  }
  return (mutations & FK_MUTATION_SUBSTITUTE) != 0 ? substitute(data, size, out, &random) : 0;
}
