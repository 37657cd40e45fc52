/* A trailer points back at an index, and two lengths stand apart from their data. */
#include "subject.h"

static void read_record(const uint8_t *data, size_t size) {
  if (size < 16 || read_u32(data) != size - 16 || memcmp(data + 4, "record-v1...", 12) != 0) {
    return;
  }
  if (size > 100 && read_u32(data + 16) == 0x444e4946) {
    abort();
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  size_t index = size >= 32 ? read_u32(data + size - 4) : 0;
  if (index >= 24 && index + 8 == size && memcmp(data + index, "INDX", 4) == 0 &&
      read_u32(data) == index - 24 && memcmp(data + 4, "a volume of one file", 20) == 0) {
    read_record(data + 24, index - 24);
  }
  return 0;
}
