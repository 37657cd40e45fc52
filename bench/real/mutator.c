/* A custom mutator that adds nothing to the engine's. It goes with plain.c. */
#include <stddef.h>
#include <stdint.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  (void)seed;
  return LLVMFuzzerMutate(data, size, max_size);
}
