/* Five nested records whose lengths count words of four bytes. The bug needs a long payload. */
#include "subject.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  for (int depth = 0; depth < 5; depth++, data += 4, size -= 4) {
    if (size < 4 || data[0] != 0x90 + depth || (size_t)(data[2] << 8 | data[3]) * 4 + 4 != size) {
      return 0;
    }
  }
  if (size > 150) {
    abort();
  }
  return 0;
}
