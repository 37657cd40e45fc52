#include <stdint.h>
#include <stdlib.h>
#include <string.h>

char *cplus_demangle_v3(const char *mangled, int options);

enum {
  PARAMETERS_AND_QUALIFIERS = 3
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *name = strndup((const char *)data, size);
  free(cplus_demangle_v3(name, PARAMETERS_AND_QUALIFIERS));
  free(name);
  return 0;
}
