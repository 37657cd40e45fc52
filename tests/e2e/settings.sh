# shellcheck shell=bash disable=SC2034 # the driver reads BUILD
# The project's settings stop at FuzzKeep's own code, and reach the harness.

# The commands that build FuzzKeep's own code in a tree, with the tree's name left out.
own_commands() {
  ninja -C "$1" -t commands fuzzkeep_case | sed "s|$PWD/$1||g"
}

test_own_code_is_built_the_same_whatever_the_project_sets() {
  put shadow/poll.h '#error' && put poison.h '#pragma GCC poison fk_bytes\n'
  put everywhere.c 'int everywhere = 1;\n'
  put t.c '#include <stdlib.h>\nextern int everywhere;\nenum e { A }; struct s { char c; long l; };
int LLVMFuzzerTestOneInput(const unsigned char *d, size_t n) {
  if (sizeof(enum e) != 1 || sizeof(struct s) != 1 + sizeof(long)) exit(1);
  if (n > 1 && d[0] == 71 && d[1] == 111 && everywhere) abort();\n  return 0;\n}\n'
  project <<<'add_fuzz_target(t SOURCES t.c)'
  BUILD=plain configure

  # Some settings come before FuzzKeep, and some reach every target after it.
  cat >before.cmake <<'EOF'
set(CMAKE_C_STANDARD 90)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
string(APPEND CMAKE_C_FLAGS " -fshort-enums -fpack-struct -Werror -Wmissing-prototypes")
add_compile_options(-Wdeclaration-after-statement -Wmissing-declarations)
add_compile_definitions(error=+ data=+)
include_directories(shadow)
link_libraries(everywhere)
EOF
  project <<'EOF'
add_fuzz_target(t SOURCES t.c TIME 2m)
function(visit folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(NOT type STREQUAL "UTILITY")
      target_precompile_headers(${target} PRIVATE "${CMAKE_SOURCE_DIR}/poison.h")
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    visit("${child}")
  endforeach()
endfunction()
visit("${CMAKE_SOURCE_DIR}")
EOF
  sed -i '3a add_library(everywhere everywhere.c)\ninclude(before.cmake)' CMakeLists.txt
  configure -DCMAKE_BUILD_TYPE=Release
  expect grep -q fuzzkeep-case <(own_commands build)
  expect_equal "$(own_commands build)" "$(own_commands plain)"
  build
  cases
  expect_status 0
  fuzz
  expect_verdict FAIL
  expect_equal "$(cat "$(regressions)")" Go
}

test_a_cxx98_project_without_c_fuzzes() {
  project CXX <<<'add_fuzz_target(t SOURCES t.cc TIME 2m)'
  sed -i '3a set(CMAKE_CXX_STANDARD 98)\nadd_compile_options(-pedantic-errors -Wall -Werror)' CMakeLists.txt
  put t.cc '#include <cassert>\n#include <cstddef>
extern "C" int LLVMFuzzerTestOneInput(const unsigned char *d, std::size_t n) {
  assert(n == 0 || d[0] != 71);\n  return 0;\n}\n'
  put corpus/t/seed G
  configure -DCMAKE_BUILD_TYPE=Release
  build
  cases
  expect_case t/seed Failed
  expect_case t/@empty Passed
  rm corpus/t/seed
  fuzz
  expect_verdict FAIL
}

test_flags_that_choose_the_machine_reach_own_code() {
  project <<<'add_fuzz_target(t SOURCES t.c)
    string(APPEND CMAKE_C_FLAGS " -march=native -mgeneral-regs-only -DOTHER")'
  harness t.c ''
  configure
  expect_equal "$(own_commands build | grep -c -- -march=native)" 4
  refute grep -qE 'OTHER|regs-only' <(own_commands build)
}

test_a_release_harness_has_the_layout_of_its_library_and_its_own_asserts() {
  cat >box.h <<'EOF'
#include <assert.h>
struct box {
#ifndef NDEBUG
  unsigned long writes;
#endif
  unsigned long value;
};
void box_set(struct box *b, unsigned long value);
static inline unsigned long box_get(const struct box *b) { assert(b->writes > 0); return b->value; }
EOF
  put box.c '#include "box.h"\nvoid box_set(struct box *b, unsigned long value) {
#ifndef NDEBUG\n  b->writes++;\n#endif\n  assert(b->writes > 0);\n  b->value = value;\n}\n'
  put helper.c '/* NDEBUG changes nothing here. */\n#include <assert.h>\nvoid help(unsigned long n) { assert(n != 2); }\n'
  # It has assert() only through a header.
  put t.c '#include "box.h"\nvoid help(unsigned long n);
int LLVMFuzzerTestOneInput(const unsigned char *d, unsigned long n) {
  struct box b = {0};\n  box_set(&b, n + 1);\n  assert(box_get(&b) == n + 1);
  assert(n != 1);\n  help(n);\n  return 0;\n}\n'
  put p.c 'int LLVMFuzzerTestOneInput(const unsigned char *d, unsigned long n) { assert(n != 1); return 0; }'
  put strict.c '#ifdef NDEBUG\r\n#error\r\n#endif\r\n#include <assert.h>\n#include "p.c"'
  project <<'EOF'
set(CMAKE_UNITY_BUILD ON)
add_compile_options(-Wall -Werror -Winvalid-pch)
add_library(box box.c)
target_precompile_headers(box PRIVATE <assert.h>)
add_fuzz_target(t SOURCES t.c helper.c LIBRARIES box)
add_fuzz_target(inlined SOURCES t.c helper.c box.c CORPUS corpus/t)
add_fuzz_target(strict SOURCES strict.c CORPUS corpus/t)
add_fuzz_target(p SOURCES p.c CORPUS corpus/t)
target_precompile_headers(p_fuzz_harness REUSE_FROM box)
EOF
  put corpus/t/one 1 && put corpus/t/two 22 && put corpus/t/three 333
  local compiler name
  for compiler in gcc clang; do
    BUILD=$compiler
    configure -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER=$compiler
    build
    expect grep -q box.c "$BUILD"/CMakeFiles/box.dir/Unity/unity_0_c.c
    cases
    for name in {t,inlined,strict,p}/one {t,inlined}/two; do expect_case "$name" Failed; done
    for name in {t,inlined,p}/{three,@empty}; do expect_case "$name" Passed; done
    expect_output "Assertion .n != 1' failed"
  done
  rm corpus/t/one corpus/t/two
  BUILD=gcc fuzz p
  expect_verdict FAIL
  expect_json '.targets[0].findings[0].signature | contains("n != 1")'
}

test_a_generated_source_that_tests_ndebug_is_generated_again() {
  put gen.in '#include <stdlib.h>\n#ifndef NDEBUG\n#endif\nvoid run(void) {}\n'
  harness t.c 'run();' 'void run(void);'
  project <<'EOF'
add_custom_command(OUTPUT "${CMAKE_SOURCE_DIR}/gen.c" DEPENDS gen.in COMMAND cp gen.in gen.c
  WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}")
add_fuzz_target(t SOURCES t.c "${CMAKE_SOURCE_DIR}/gen.c")
EOF
  configure && build && configure
  sed -i 's/{}/{ abort(); }/' gen.in
  build
  cases
  expect_case t/@empty Failed
}

test_the_projects_versions_of_libc_functions_do_not_reach_own_code() {
  put wrapped.c '#include <stddef.h>\nint calls;
#define FAILS(type, name, result) type __wrap_##name() { calls++; return result; }
FAILS(void *, malloc, NULL) FAILS(void *, calloc, NULL) FAILS(void *, realloc, NULL) FAILS(long, free, 0)
FAILS(long, read, -1) FAILS(long, write, -1) FAILS(int, open, -1) FAILS(int, close, -1)
FAILS(void *, mmap, (void *)-1)'
  put replaced.c 'int calls;\n#define FAILS(name) long name() { calls++; return -1; }
FAILS(write) FAILS(open) FAILS(close) FAILS(mmap)
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION /* libFuzzer reads its dictionary with this one */
FAILS(read)\n#endif'
  harness t.c 'int before = calls;
    if (write(1, "", 0) != -1 || calls != before + 1) abort();
    if (STARTS("Go")) sink = data[size];' 'extern int calls;'
  project <<'EOF'
foreach(name malloc calloc realloc free read write open close mmap)
  list(APPEND wraps -Wl,--wrap=${name})
endforeach()
add_fuzz_target(t SOURCES t.c wrapped.c LINK_OPTIONS ${wraps} TIME 2m)
add_fuzz_target(static SOURCES t.c wrapped.c LINK_OPTIONS -static -Wl,--wrap=write)
add_fuzz_target(replaced SOURCES t.c replaced.c TIME 2m)
EOF
  put corpus/t/seed x && put corpus/replaced/seed x
  configure
  build
  cases
  expect_status 0
  fuzz t replaced
  expect_json '[.targets[].findings[].kind] == [range(2) | "heap-buffer-overflow"]'
}
