# Plain libFuzzer programs with ASan and UBSan, for `fuzzkeep bundle` outside OSS-Fuzz.
include("${CMAKE_CURRENT_LIST_DIR}/libfuzzer.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../modules/Movable.cmake")
list(APPEND link ${movable_link})
set(harness_link ${plain_harness_link})
set(library_link ${movable_library_link})
set(library_source "")
set(runtime harness/bundled) # main() is the engine's

function(_fuzzkeep_adapt_target target)
  _fuzzkeep_make_movable(${target})
endfunction()
