# Clang with coverage and MSan, for a harness whose code is all built here.
include("${CMAKE_CURRENT_LIST_DIR}/libfuzzer.cmake")
list(FILTER compile EXCLUDE REGEX "^-f(no-)?sanitize(=[^f]|=function|-recover)")
set(link -fsanitize=memory,fuzzer-no-link -fsanitize-memory-track-origins)
# A harness stops at a report by its options. A code generator must be able to go on.
list(APPEND compile ${link} -fsanitize-recover=memory)
# The default since clang 16. Without it, an older clang would pass what a newer one has found.
list(APPEND compile -fsanitize-memory-param-retval)
# So that scripts/InstrumentedSanitizers.cmake finds inline assembly in the linked program.
list(APPEND compile -gdwarf-5 -gembed-source)
# MSan marks what FuzzKeep's own code writes, and checks nothing in it.
set(memory -fsanitize=memory -fsanitize-memory-track-origins
           "-fsanitize-ignorelist=${_fuzzkeep_instrument}/unchecked.txt")
