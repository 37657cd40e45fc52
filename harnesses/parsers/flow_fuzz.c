#include "core/flow.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  FK_AUTO char *listing = fk_copy_n((const char *)data, size);
  assert(fk_flow_at(listing, 0x14, 0x1000) != FK_FLOW_UNAVOIDABLE ||
         strstr(listing, "ret") != NULL);
  return 0;
}
