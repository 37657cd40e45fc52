/* Four nested strings of the form "<length>:<text>;". The bug needs lengths of more digits. */
#include "subject.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  for (int depth = 0; depth < 4; depth++) {
    size_t digits = 0;
    size_t length = 0;
    for (; digits < size && digits < 6 && (unsigned)data[digits] - '0' < 10; digits++) {
      length = length * 10 + data[digits] - '0';
    }
    if (digits + length + 2 != size || data[0] == '0' || data[digits] != ':' ||
        data[size - 1] != ';') {
      return 0;
    }
    data += digits + 1;
    size = length;
  }
  if (size > 150) {
    abort();
  }
  return 0;
}
