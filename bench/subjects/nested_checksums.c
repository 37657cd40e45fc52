/* A CRC around a sum that must come to zero, around a command. */
#include "subject.h"

static uint32_t crc(const uint8_t *data, size_t size) {
  uint32_t value = UINT32_MAX;
  for (size_t i = 0; i < 8 * size; i++) {
    value ^= i % 8 == 0 ? data[i / 8] : 0;
    value = value >> 1 ^ (0xedb88320 & (0 - (value & 1)));
  }
  return ~value;
}

static uint16_t sum(const uint8_t *data, size_t size) {
  uint16_t value = (uint16_t)(data[0] << 8 | data[1]);
  for (size_t i = 2; i < size; i++) {
    value = (uint16_t)(value + data[i] * (2 * i + 77));
  }
  return value;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size >= 14 && read_u32(data) == crc(data + 4, size - 4) && sum(data + 4, size - 4) == 0 &&
      read_u32(data + 6) == 0x54534552 && data[10] == 0xe1 && data[13] > 0xf0) {
    abort();
  }
  return 0;
}
