#include "target/sequence.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  FK_BYTES(file);
  FK_BYTES(again);
  FK_BYTES(text);
  uint64_t calls = 0;
  uint64_t calls_again = 0;
  fk_error error;
  /* An input that began with this line would be unpacked before it came here. */
  fk_bytes_add_text(&file, "FuzzKeep sequence 1\n");
  fk_bytes_add(&file, data, size);
  fk_describe_input(&text, &file, 16);
  if (fk_sequence_count(&file, &calls, &error)) {
    for (fk_item item = {0}; fk_sequence_next(&file, &item);) {
      fk_sequence_add(&again, &item.input, item.times);
    }
    assert(fk_sequence_count(&again, &calls_again, &error) && calls_again == calls && calls > 0);
    assert(again.size <= file.size);
  }
  return 0;
}
