# Clang with AFL++'s runtime, ASan and UBSan: runs under afl-fuzz. The runtime takes clang's own
# coverage hooks, so it needs none of afl-cc's plugins, which fit only one version of LLVM.
include("${CMAKE_CURRENT_LIST_DIR}/sanitizers.cmake")
list(APPEND compile -fsanitize-coverage=trace-pc-guard,trace-cmp -fno-builtin-memcmp
     -fno-builtin-bcmp -fno-builtin-strcmp -fno-builtin-strncmp ${unguided})
list(APPEND harness_link "\"${_FUZZKEEP_AFL_RUNTIME}\"" -Wl,--wrap=waitpid,--wrap=main)
set(runtime entry/aflplusplus harness/worker harness/default_mutate)
# AFL++ 4.09c and later log no comparison of one byte, so those go to the hooks for two.
foreach(hook IN ITEMS __sanitizer_cov_trace_cmp __sanitizer_cov_trace_const_cmp)
  list(APPEND harness_link "-Wl,--defsym=${hook}1=${hook}2")
endforeach()
