#include "words.h"

#include <assert.h>
#include <fuzzkeep/inject.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  words *list = words_split((const char *)data, size);
  assert((list == NULL) == (fk_inject_failures() > 0));
  words_free(list);
  return 0;
}
