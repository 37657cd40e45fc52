# shellcheck shell=bash disable=SC2119
# What the user sees of an instrumented build that is slow or fails.

test_a_long_instrumented_build_shows_progress_in_a_log() {
  put slow.sh "until grep -q 'building, .*Being slow' '$OUT'; do sleep 0.1; done; touch slow.h"
  project <<'EOF'
add_fuzz_target(t SOURCES t.c TIME 2000x)
if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
  add_custom_command(OUTPUT slow.h COMMAND sh "${CMAKE_SOURCE_DIR}/slow.sh" COMMENT "Being slow")
  add_custom_target(slow DEPENDS slow.h)
  add_dependencies(slow fuzzkeep_case)
  add_dependencies(t_fuzz_harness slow)
endif()
EOF
  harness t.c 'sink = size > 3;'
  FK_GENERATOR='Unix Makefiles' configure
  FUZZ_BUILD_TIME=5m fuzz
  expect_verdict PASS
}

test_a_failed_instrumented_build_gives_its_first_error_and_a_remedy() {
  project <<'EOF'
add_fuzz_target(nested SOURCES nested.c)
add_fuzz_target(unlinked SOURCES t.c LINK_OPTIONS $<$<C_COMPILER_ID:Clang>:-Wl,--no-such-option>)
add_fuzz_target(driven SOURCES t.c main.c)
add_custom_command(OUTPUT talk.h COMMAND echo "gen: error: none" COMMAND touch talk.h)
target_sources(nested_fuzz_harness PRIVATE talk.h)
add_executable(generate generate.c)
add_custom_command(OUTPUT generated.c COMMAND generate >generated.c)
add_fuzz_target(generated SOURCES t.c generated.c)
if(PICKY AND NOT CMAKE_C_COMPILER_ID STREQUAL "GNU")
  message(FATAL_ERROR "This project needs gcc")
endif()
EOF
  put generate.c '#include <stdio.h>\nint main(int n) { printf("int x = %d;", n + 2147483647); }'
  harness t.c '' && put main.c 'int main(void) { return 0; }'
  harness nested.c "$(seq -f 'int inner%g(void) { return 0; }' 100)"
  configure
  fuzz nested
  expect_verdict BLOCKED
  expect_json '.reason | test("nested.c:17:[0-9]+: error: function definition is not allowed here. Make the .*build.log$")'
  fuzz unlinked
  expect_json '.reason | test("instrumentation: [^ ]*ld: ")'
  fuzz driven
  expect_json '.reason | contains("a main() of its own")'
  fuzz generated
  expect_json '.reason | test("generate.c:.* runtime error: signed .*FUZZKEEP_INSTRUMENT OFF")'
  configure -DPICKY=ON
  fuzz nested
  expect_json '.reason | test("cannot configure.*CMakeLists.txt:.*This project needs gcc. Make")'
}
