# shellcheck shell=bash disable=SC2119
# Other compilers and C libraries than Debian's own. tools/test-wide installs them.
# shellcheck source=tests/support/loop.sh
source "$FK_ROOT/tests/support/loop.sh"

newest=$FK_ROOT/build/wide/newest/bin

# A C library, a C++ harness, and a property.
mixed_project() {
  magic_sources
  harness t.cc 'std::vector<uint8_t> copy(data, data + size);
    sink = magic_version(copy.data(), size);' '#include <vector>
    extern "C" {
    #include "lib/magic.h"
    }'
  put p.c '#include <fuzzkeep/fuzzkeep.h>\nFK_PROPERTY(p, t) { FK_CHECK(t, fk_int(t, "n", 0, 9) < 10); }'
  project C CXX <<<'add_library(magic SHARED lib/magic.c)
    add_fuzz_target(t SOURCES t.cc LIBRARIES magic TIME 5m)
    add_fuzz_target(p SOURCES p.c)
    add_fuzz_target(cast SOURCES cast.cc TIME 2000x)'
  harness cast.cc 'Node node; if (size > 0) kept = static_cast<Text *>(&node);' \
    'struct Node { virtual ~Node() {} }; struct Text : Node {};'
  PATH=$FK_ROOT/build/wide/cmake-4/bin:$PATH
}

test_the_newest_gcc_and_cmake_with_the_newest_clang_to_fuzz() {
  mixed_project
  FK_CLANG=$newest/clang FK_PROGRAM='' configure "-DCMAKE_C_COMPILER=$newest/gcc" \
    "-DCMAKE_CXX_COMPILER=$newest/g++" -DCMAKE_BUILD_TYPE=Release
  whole_loop
  expect_json '.targets[0].warnings == []' "$BUILD/_fuzzkeep/last-run.json"
  fuzzkeep coverage t
  expect_verdict PASS
  fuzz cast
  expect_verdict FAIL
  expect_output 'downcast of address'
}

test_the_newest_clang_as_the_projects_compiler() {
  mixed_project
  FK_CLANG='' configure "-DCMAKE_C_COMPILER=$newest/clang" "-DCMAKE_CXX_COMPILER=$newest/clang++"
  whole_loop
  expect grep -qF "$newest/clang" "$BUILD/_fuzzkeep/clang.cmake"
}

test_code_that_needs_the_default_standard_of_the_newest_gcc_fuzzes_with_clang_19() {
  project <<<'add_fuzz_target(t SOURCES t.c TIME 2000x)'
  harness t.c 'bool large = size > 3; if (large) kept = nullptr;'
  PATH=$FK_ROOT/build/wide/cmake-4/bin:$PATH
  FK_CLANG=clang-19 configure "-DCMAKE_C_COMPILER=$newest/gcc"
  fuzz
  expect_verdict PASS
}

test_cxx20_with_a_cmake_that_scans_for_modules_fuzzes() {
  project CXX <<<'add_fuzz_target(t SOURCES t.cc COMPILE_FEATURES cxx_std_20 TIME 2000x)'
  sed -i 's/VERSION 3.22/VERSION 3.28/' CMakeLists.txt
  harness t.cc 'sink = size > 3;'
  PATH=$FK_ROOT/build/wide/cmake-4/bin:$PATH
  FK_CLANG=clang-19 configure
  fuzz
  expect_verdict PASS
}

test_a_32_bit_build_fuzzes_without_a_warning() {
  export CPATH=/usr/include/x86_64-linux-gnu # asm/, without gcc-multilib
  mixed_project
  sed -i '3a add_compile_options(-m32)\nadd_link_options(-m32)' CMakeLists.txt
  put generate.c '#include <stdio.h>\nint main(void) { puts("int generated;"); }'
  echo 'add_executable(generate generate.c)
    add_custom_command(OUTPUT generated.c COMMAND generate >generated.c 2>&1)
    target_sources(magic PRIVATE generated.c)' >>CMakeLists.txt
  configure
  whole_loop
  expect_json '.targets[0].warnings == []' "$BUILD/_fuzzkeep/last-run.json"
}

test_a_musl_build_replays_and_fuzzes() {
  magic_project "add_subdirectory(\"$FK_ROOT\" fuzzkeep)"
  FK_PROGRAM='' configure -DCMAKE_C_COMPILER=musl-gcc -DCMAKE_EXE_LINKER_FLAGS=-static -DCMAKE_BUILD_TYPE=Release
  whole_loop
  expect grep -aq ld-musl "$BUILD/_fuzzkeep/runtime/fuzzkeep-case"
}

test_a_mingw_build_replays_under_wine() {
  cat >mingw.cmake <<'END'
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
END
  project <<<'add_fuzz_target(t SOURCES t.c TIMEOUT 1m DATA table)
    add_fuzz_target(p SOURCES p.c TIMEOUT 1m)
    add_fuzz_target(q SOURCES q.c TIMEOUT 1m)'
  harness t.c '#ifndef _WIN32
    #error
    #endif
    assert(initialized && fopen("table", "r") != NULL);
    assert(!STARTS("assert"));
    assert(!STARTS("bytes") || size == 9);
    if (STARTS("exit")) exit(0);' 'static int initialized;
    int LLVMFuzzerInitialize(int *argc, char ***argv) { return !++initialized; }'
  put p.c '#include <fuzzkeep/fuzzkeep.h>\nFK_PROPERTY(p, t) { FK_CHECK(t, fk_int(t, "n", 0, 9) < 10); }
    FK_SEED(p, one, s) { fk_seed_int(s, "n", 1); }'
  put q.c '#include <fuzzkeep/fuzzkeep.h>\nFK_PROPERTY(q, t) { FK_CHECK(t, fk_int(t, "n", 0, 99) < 10); }'
  put table x && put 'corpus/t/a b' 'bytes\r\n\x1a!' && put corpus/t/crash-fixed fine
  put corpus/t/crash-open assert && put corpus/t/exits exit
  ok cmake -S . -B "$BUILD" -G Ninja --toolchain mingw.cmake -DCMAKE_BUILD_TYPE=Release
  build

  export WINEPREFIX=$SCRATCH/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe='
  mkdir "$WINEPREFIX"
  trap 'wineserver --kill || true; clean_up' EXIT # that of this prefix
  ok wineserver --persistent
  ok wineboot --init
  FUZZ_SEED=1 cases
  local name
  for name in t/@empty 't/a b' p/@random p/@code/one; do expect_case "$name" Passed; done
  for name in t/crash-open t/exits q/@random; do expect_case "$name" Failed; done
  expect_case t/crash-fixed Skipped
  expect_output 'n = 10'
}
