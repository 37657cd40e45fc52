#include "target/manifest.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  FK_AUTO char *text = fk_copy_n((const char *)data, size);
  fk_target target = {0};
  fk_error error;
  if (fk_manifest_parse(text, fk_target_fields, &target, &error)) {
    FK_AUTO char *anything = fk_target_input_path(&target, target.name);
    FK_AUTO char *seed = fk_target_input_path(&target, "t/@@seed");
    assert(fk_starts_with(seed, target.corpus) && fk_ends_with(seed, "/@seed"));
    (void)anything;
  }
  fk_manifest_free(fk_target_fields, &target);
  return 0;
}
