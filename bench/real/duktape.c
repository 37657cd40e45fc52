#include <duktape.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  duk_context *context = duk_create_heap_default();
  if (size > 0) { /* with no length, it would look for a NUL */
    duk_peval_lstring(context, (const char *)data, size);
  }
  duk_destroy_heap(context);
  return 0;
}
