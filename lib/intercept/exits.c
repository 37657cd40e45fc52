/* Gives _exit() and its like a stack, as exit() has, by --wrap. */
#include "harness/harness.h"
#include "harness/modules.h"

/* A project that wraps one of them itself keeps its own. */
#define WRAP(name)                                                                                 \
  void __real_##name(int status);                                                                  \
  __attribute__((weak)) void __wrap_##name(int status) {                                           \
    if (fk_harness_in_input() && !fk_host_is_fork() &&                                             \
        fk_is_instrumented(__builtin_return_address(0))) {                                         \
      fk_harness_fail("exit", "the harness called " #name "() instead of returning");              \
    }                                                                                              \
    __real_##name(status);                                                                         \
  }

WRAP(_exit)
WRAP(_Exit)
WRAP(quick_exit)
