# Three small libraries, each with and without a bug. Their regressions in ../../corpus are red
# against the buggy variants.
option(FUZZKEEP_BUGGY_EXAMPLES "Build the teaching examples with their bugs" OFF)
set(variant fixed)
if(FUZZKEEP_BUGGY_EXAMPLES)
  set(variant buggy)
endif()

add_library(magic magic_${variant}.c)
add_fuzz_target(magic SOURCES magic_fuzz.c LIBRARIES magic)

add_library(pair pair_${variant}.c)
target_include_directories(pair PUBLIC .)
add_fuzz_target(pair SOURCES pair_fuzz.c LIBRARIES pair)

add_library(words words_${variant}.c)
add_fuzz_target(words SOURCES words_fuzz.c LIBRARIES words INJECT allocation)
