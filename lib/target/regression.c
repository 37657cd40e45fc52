/* ISO C, since a property needs it on every system. */
#include "target/inputs.h"

const char *fk_regression_prefix(const char *path) {
  static const char *const prefixes[] = {"crash-", "leak-", "timeout-", "oom-"};
  for (size_t i = 0; i < FK_COUNT(prefixes); i++) {
    if (fk_starts_with(fk_base_name(path), prefixes[i])) {
      return prefixes[i];
    }
  }
  return NULL;
}
