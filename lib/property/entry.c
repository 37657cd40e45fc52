/* The linker takes this file only for a harness that has no LLVMFuzzerTestOneInput of its own. */
#include "harness/harness.h"
#include "property/mutate.h"
#include "property/session.h"

#include <string.h>

enum {
  MOST_PADDING = 32,
  KEPT_TRACES = 512,
  LONGEST_TRACED = 4096 /* bytes of input */
};

static bool mutates;
static uint64_t last_hash; /* of the input that ran last */
static bool wants_log;
static fk_bytes draw_log;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  /* What FK_ASSUME rejects is not refused with -1: it may be a step on the way to accepted input.
   */
  int result = fk_session_run(data, size, wants_log ? &draw_log : NULL);
  wants_log = false;
  last_hash = mutates && size <= LONGEST_TRACED ? fk_hash(data, size) : 0;
  return result;
}

#if defined(__GNUC__) && defined(__ELF__)
/* An engine cuts off the zeros that the last draws read anyway, and then cannot find those draws'
 * values in the input to replace them. So half of the mutations get some zeros back first. */
static size_t mutate_bytes(uint8_t *data, size_t size, size_t max_size, uint64_t *random) {
  size_t padding = (size_t)(fk_random(random) % MOST_PADDING) + 1;
  if (fk_random(random) % 2 == 0 && size + padding <= max_size) {
    memset(data + size, 0, padding);
    size += padding;
  }
  return LLVMFuzzerMutate(data, size, max_size);
}

/* An engine picks an input, and libFuzzer then mutates each mutant again a few times. The draws of
 * a picked input are known once it has run unchanged, and serve all mutations until the next pick.
 */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  static uint64_t hashes[KEPT_TRACES];
  static fk_trace traces[KEPT_TRACES];
  static const fk_trace *picked;
  static fk_trace *awaited;
  static fk_bytes mutant;
  uint64_t random = seed;
  uint64_t hash = size <= LONGEST_TRACED ? fk_hash(data, size) : 0;
  mutates = true;
  if (awaited != NULL) {
    fk_trace_read(awaited, draw_log.data, draw_log.size);
    awaited = NULL;
  }
  size_t slot = (size_t)((hash ^ hash >> 32) % KEPT_TRACES);
  if (size > LONGEST_TRACED) {
    picked = NULL;
  } else if (hash != last_hash || hashes[slot] == hash) {
    picked = &traces[slot];
    if (hashes[slot] != hash && size > 0) {
      hashes[slot] = hash;
      awaited = &traces[slot];
      draw_log.size = 0;
      wants_log = true;
      return size;
    }
  }
  if (picked != NULL && fk_random(&random) % 2 == 0 &&
      fk_mutate_draws(picked, max_size - FK_MIN(size, max_size), &random, &mutant)) {
    while (mutant.size > 1 && mutant.size > max_size && mutant.data[mutant.size - 1] == 0) {
      mutant.size--;
    }
    if (mutant.size > 0 && mutant.size <= max_size) {
      memcpy(data, mutant.data, mutant.size);
      return mutant.size;
    }
  }
  return mutate_bytes(data, size, max_size, &random);
}
#endif
