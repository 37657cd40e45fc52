/* The linker takes this file only for a harness that has no LLVMFuzzerTestOneInput of its own. */
#include "harness/harness.h"
#include "property/session.h"

#include <string.h>

enum {
  MOST_PADDING = 32
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  /* A rejected input is not refused with -1: it may be a step on the way to an accepted one. */
  fk_session_run(data, size);
  return 0;
}

#if defined(__GNUC__) && defined(__ELF__)
__attribute__((weak)) size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size,
                                                     unsigned seed);

/* libFuzzer cuts off the zeros that the last draws read anyway, and then cannot find those draws'
 * values in the input to replace them. So half of the mutations get some zeros back first. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  uint64_t state = seed;
  size_t padding = (size_t)(fk_random(&state) % MOST_PADDING) + 1;
  if (fk_random(&state) % 2 == 0 && size + padding <= max_size) {
    memset(data + size, 0, padding);
    size += padding;
  }
  return LLVMFuzzerMutate(data, size, max_size);
}
#endif
