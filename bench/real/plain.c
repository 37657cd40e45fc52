/* The harness of a real library is built under another name, so that several kinds of target can
 * call it. */
#include <stddef.h>
#include <stdint.h>

int library_input(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return library_input(data, size);
}
