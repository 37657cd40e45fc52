/* A line that ends in its checksum, as eight hexadecimal digits in capitals. */
#include "subject.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint32_t stored = 0;
  uint32_t sum = 1;
  if (size < 24) {
    return 0;
  }
  for (size_t i = 0; i < size - 8; i++) {
    sum = sum * 2654435761U + data[i];
  }
  for (size_t i = size - 8; i < size; i++) {
    unsigned digit = data[i] >= 'A' ? data[i] - 'A' + 10U : data[i] <= '9' ? data[i] - 48U : 16;
    if (digit > 15) {
      return 0;
    }
    stored = stored << 4 | digit;
  }
  if (stored != sum) {
    return 0;
  }
  for (size_t i = 0; i < size - 8; i++) {
    sink += data[i] == ' ';
  }
  if (read_u32(data) != 0x504f5453) {
    return 0;
  }
  sink++;
  if (read_u32(data + 6) == 0x4b434f4c) {
    abort();
  }
  return 0;
}
