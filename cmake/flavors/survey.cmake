# Clang with ASan, in which `fuzzkeep new` tries its drafts; see lib/survey/driver.c. It is a tree of
# its own, because modules/Survey.cmake links every library there, which fails on one that the
# project never links. It has no UBSan, which finds faults of libraries and seldom of a harness.
include("${CMAKE_CURRENT_LIST_DIR}/coverage.cmake")
list(FILTER compile EXCLUDE REGEX "^-f(profile|coverage|sanitize)|^-O0$|^-g$")
set(link -fsanitize=address,fuzzer-no-link)
list(APPEND compile -fno-inline-functions) # or the call graph would lose those functions
list(APPEND compile -O1 -g0 ${link}
     "\"-fsanitize-coverage-ignorelist=${_fuzzkeep_instrument}/../survey/uncounted.txt\"")
list(APPEND library_link
     -Wl,--wrap=__sanitizer_cov_8bit_counters_init,--wrap=__sanitizer_cov_pcs_init)
set(library_source intercept/module_hooks)
