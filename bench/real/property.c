/* The same as plain.c, as a property that draws bytes. */
#include <fuzzkeep/fuzzkeep.h>

int library_input(const uint8_t *data, size_t size);

FK_PROPERTY(takes_any_bytes, t) {
  size_t size = 0;
  const uint8_t *data = fk_data(t, "input", 0, 1 << 17, &size);
  library_input(data, size);
}
