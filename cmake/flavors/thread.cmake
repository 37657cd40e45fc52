# Clang with libFuzzer and TSan.
include("${CMAKE_CURRENT_LIST_DIR}/libfuzzer.cmake")
list(FILTER compile EXCLUDE REGEX "^-f(no-)?sanitize(=[^f]|=function|-recover)")
set(link -fsanitize=thread,fuzzer-no-link)
list(APPEND compile ${link})
list(APPEND harness_link -Wl,--undefined=pthread_rwlock_clockwrlock) # lib/harness/timed_locks.c
