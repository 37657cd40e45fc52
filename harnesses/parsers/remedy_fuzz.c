#include "core/remedy.h"

#include <assert.h>
#include <string.h>

/* The first line is a condition, and the rest is the code around it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  FK_AUTO char *code = fk_copy_n((const char *)data, size);
  FK_AUTO char *condition = fk_copy_n(code, strcspn(code, "\n"));
  FK_AUTO char *advice = NULL;
  fk_remedy remedy =
      fk_find_remedy(&(fk_branch_text){condition, condition, code, code, 4096, size % 2 == 0,
                                       size % 5, size % 3 == 0 ? code : NULL, code},
                     &advice);
  assert((advice == NULL) == (remedy == FK_REMEDY_UNKNOWN || remedy == FK_REMEDY_NONE));
  return 0;
}
