// A std::bad_alloc that reaches the harness after an allocation was made to fail is no failure.
#include "fuzzkeep/inject.h"
#include "fuzzkeep/private/runtime.h"

#include <new>

extern "C" void fk_catch_bad_alloc(void (*call)(void *context), void *context);

// The input counts as skipped, so a property need not have ended its draws.
void fk_catch_bad_alloc(void (*call)(void *context), void *context) {
  try {
    call(context);
  } catch (const std::bad_alloc &) {
    if (fk_inject_failures() == 0) {
      throw;
    }
    fk_private_framework_skipped();
  }
}
