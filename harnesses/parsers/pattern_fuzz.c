/* A regular expression, a NUL, and bytes: what they are made into is a match, and stays as it is.
 */
#include "draws/pattern.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  FK_AUTO char *source = fk_copy_n((const char *)data, size);
  FK_BYTES(text);
  fk_pattern pattern = {0};
  if (fk_pattern_compile(&pattern, source, FK_IGNORED)) {
    const fk_state *start = &pattern.states[pattern.start];
    fk_bytes_set(&text, data + strlen(source), FK_MIN(size - strlen(source), (size_t)200));
    while (text.size < start->fewest) {
      fk_bytes_add(&text, "", 1);
    }
    fk_pattern_fit(&pattern, &text);
    assert(text.size >= start->fewest && text.size <= start->most);
    bool changed = fk_pattern_fit(&pattern, &text);
    assert(!changed);
  }
  fk_pattern_free(&pattern);
  return 0;
}
