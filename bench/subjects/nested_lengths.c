/* Five containers, each of which its length must fit exactly. The bug needs a long payload. */
#include "subject.h"

// NOLINTNEXTLINE(misc-no-recursion)
static void open_container(const uint8_t *data, size_t size, int depth) {
  if (size < 4 || data[0] != 'A' + depth || (size_t)(data[1] << 8 | data[2]) + 4 != size ||
      data[size - 1] != ';') {
    return;
  }
  if (depth < 4) {
    open_container(data + 3, size - 4, depth + 1);
  } else if (size > 300 && read_u32(data + 203) == 0x4b434f4c) {
    abort();
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  open_container(data, size, 0);
  return 0;
}
