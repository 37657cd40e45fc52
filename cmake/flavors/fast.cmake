# Clang with coverage counters and no sanitizer, in which havoc searches. It gives no verdict.
include("${CMAKE_CURRENT_LIST_DIR}/libfuzzer.cmake")
list(FILTER compile EXCLUDE REGEX "^-f(no-)?sanitize[=-][^c]|^-O|^-g$|-mllvm")
set(link -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
list(APPEND compile -O2 -g0 ${link})
foreach(function memcmp bcmp strcmp strncmp strcasecmp strncasecmp strstr)
  list(APPEND compile -fno-builtin-${function}) # for lib/entry/fast.c
endforeach()
list(FILTER harness_link EXCLUDE REGEX "^-fsanitize")
list(APPEND harness_link -Wl,--undefined=fk_intercepts)
list(REMOVE_ITEM runtime entry/libfuzzer intercept/exceptions)
list(APPEND runtime entry/fast)
list(APPEND runtime_options -fomit-frame-pointer)
