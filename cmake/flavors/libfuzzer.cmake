# Clang with libFuzzer, ASan and UBSan: fuzzes and replays.
include("${CMAKE_CURRENT_LIST_DIR}/sanitizers.cmake")
list(APPEND compile -fsanitize=fuzzer-no-link ${unguided})
list(APPEND link -fsanitize=fuzzer-no-link)
set(plain_harness_link ${harness_link} -fsanitize=fuzzer)
set(harness_link ${plain_harness_link} -Wl,--wrap=main,--undefined=__wrap_main)
# For mutations.c and comparisons.c in lib/harness.
list(APPEND harness_link -Wl,--wrap=LLVMFuzzerCustomCrossOver)
foreach(hook cmp1 cmp2 cmp4 cmp8 const_cmp1 const_cmp2 const_cmp4 const_cmp8)
  list(APPEND harness_link -Wl,--wrap=__sanitizer_cov_trace_${hook})
endforeach()
