# Clang with coverage and TSan.
include("${CMAKE_CURRENT_LIST_DIR}/libfuzzer.cmake")
list(FILTER compile EXCLUDE REGEX "^-f(no-)?sanitize(=[^f]|=function|-recover)")
list(APPEND runtime intercept/fences intercept/timed_locks)
set(link -fsanitize=thread,fuzzer-no-link)
list(APPEND compile ${link})
list(APPEND harness_link -Wl,--undefined=pthread_rwlock_clockwrlock) # lib/intercept/timed_locks.c

# For lib/intercept/fences.c.
set(hooks -Wl,--wrap=__tsan_atomic_thread_fence)
foreach(bits 8 16 32 64)
  foreach(hook load store compare_exchange_val exchange fetch_add fetch_sub fetch_and fetch_or
               fetch_xor)
    string(APPEND hooks ,--wrap=__tsan_atomic${bits}_${hook})
  endforeach()
endforeach()
list(APPEND harness_link ${hooks} -Wl,--undefined=__wrap___tsan_atomic_thread_fence)
list(APPEND library_link ${hooks})
list(APPEND library_source intercept/fences)
