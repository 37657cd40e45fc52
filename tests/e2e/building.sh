# shellcheck shell=bash
# The instrumented build, and the adopter's own build.

# A library, in the folder lib, with a bug behind four byte checks.
buggy_library() {
  mkdir -p lib
  cp "$FK_ROOT"/harnesses/examples/magic.h lib/
  cp "$FK_ROOT"/harnesses/examples/magic_buggy.c lib/magic.c
  harness t.c 'sink = magic_version(data, size);' '#include "lib/magic.h"'
}

hashes() {
  find "$@" -name _fuzzkeep -prune -o -type f \( -name '*.[oa]' -o -name '*.so' -o -name app \
    -o -name '*.h' -o -name '*_fuzz_harness' \) -print0 | sort -z | xargs -0 sha1sum
}

expect_magic_found() {
  run cmake --build "$BUILD" --target fuzz-t
  expect_failure
  expect_output '^VERDICT: FAIL'
  expect_equal "$(cat "$(regressions)")" 'Go!?'
  cases
  expect_case "t/$(basename "$(regressions)")" Failed
}

awkward_project() {
  buggy_library
  cat >lib/CMakeLists.txt <<'EOF'
add_executable(generate generate.c)
add_custom_command(OUTPUT generated.c COMMAND generate >generated.c)
add_library(magic SHARED magic.c generated.c)
target_compile_options(magic PRIVATE -Wall -Werror -Wlogical-op -fno-gnu-unique $<1:-fipa-pta>)
target_link_options(magic PRIVATE -fuse-ld=gold -Wl,--no-undefined -s)
set_target_properties(magic PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_SOURCE_DIR}/out")
include(CheckFunctionExists)
check_function_exists(__asan_init HAVE_ASAN)
if(HAVE_ASAN OR NOT CHOICE STREQUAL "a;b \"c\" $d")
  message(FATAL_ERROR "the instrumented build is configured differently")
endif()
if(DEFINED Codec_INCLUDE_DIR AND NOT Codec_IS_BUILT_IN)
  message(FATAL_ERROR "a find module would take that path for the user's")
endif()
set(Codec_IS_BUILT_IN TRUE CACHE INTERNAL "")
set(Codec_INCLUDE_DIR "" CACHE PATH "")
set(GENERATED "${CMAKE_BINARY_DIR}/include" CACHE PATH "")
file(WRITE "${GENERATED}/written.h" "/* ${CMAKE_C_COMPILER_ID} */")
configure_file(compiler.h.in "${CMAKE_CURRENT_SOURCE_DIR}/compiler.h")
EOF
  put lib/compiler.h.in '/* @CMAKE_C_COMPILER_ID@ */'
  put lib/generate.c '#include <stdio.h>\n#include <stdlib.h>\nint main(void) { void *volatile leak = malloc(9); leak = 0;
    puts("#ifndef FROM_CFLAGS\\n#error\\n#endif\\nint generated;"); return 0; }'
  put app.c '#include "lib/magic.h"\nint main(void) { return magic_version((const uint8_t *)"Go!?\\7", 5); }'
  put toolchain.cmake 'set(CMAKE_C_COMPILER gcc)\n'
  project <<'EOF'
add_subdirectory(lib)
add_executable(app app.c)
target_link_libraries(app magic)
add_fuzz_target(t SOURCES t.c LIBRARIES magic TIME 2m)
EOF
  # shellcheck disable=SC2016
  CFLAGS='-DFROM_CFLAGS -fconserve-stack' configure -DCMAKE_BUILD_TYPE=Release '-DCHOICE=a;b "c" $d' \
    --toolchain toolchain.cmake
  build
  local before
  before=$(hashes "$BUILD" out lib)
  expect_magic_found
  expect_json '.targets[0].warnings | any(contains("compiler.h"))' "$BUILD/_fuzzkeep/last-run.json"
  build
  expect_equal "$(hashes "$BUILD" out lib)" "$before"
  run "$BUILD/app"
  expect_status 7
}

test_an_awkward_project_is_fuzzed_and_keeps_its_hashes_with_ninja() {
  awkward_project
}

test_an_awkward_project_is_fuzzed_and_keeps_its_hashes_with_make() {
  FK_GENERATOR='Unix Makefiles' awkward_project
}

test_a_flag_that_only_gcc_knows_stops_neither_libfuzzer_nor_new() {
  put lib.h 'static inline int parse(const char *text) { return *text == 1 ? (text[1] == 2 ? 3 : 4) : 0; }\n'
  project <<<'add_library(lib INTERFACE)
target_compile_options(lib INTERFACE -fipa-pta -mtune=intel -save-temps=obj -fsanitize=undefined,bounds-strict)
target_link_options(lib INTERFACE -fsanitize=undefined,bounds-strict)'
  FK_GENERATOR='Unix Makefiles' CFLAGS='-fconserve-stack -fdiagnostics-color=always' configure -DFUZZKEEP_ENGINE=libfuzzer
  put data/sample '\001\002'
  fuzzkeep new --write
  expect_output '^Added these lines'
  fuzz --time 1000x
  expect_verdict PASS
}

test_new_works_with_sanitizers_a_static_link_and_a_precompiled_header_and_without_exceptions() {
  put lib.h '#pragma once\nint parse(const char *text);\n'
  put lib.cpp '#include "lib.h"\nstatic volatile int seen;\nint parse(const char *text) { if (*text == 1) seen = 1; return 0; }\n'
  project CXX <<<'add_compile_options($<IF:$<CXX_COMPILER_ID:GNU>,-fno-exceptions,-fsanitize=address>)
add_link_options(-static -static-libubsan)
add_library(lib lib.cpp)
target_precompile_headers(lib PUBLIC lib.h)'
  configure
  put data/sample '\001'
  fuzzkeep new --write
  expect_output 'Added these lines.* COMPILE_OPTIONS -fexceptions'
}

test_a_strict_c89_project_builds_replays_and_fuzzes() {
  cat >CMakeLists.txt <<EOF
cmake_minimum_required(VERSION 3.5)
project(old C)
set(CMAKE_C_FLAGS "-std=c89 -pedantic-errors -Wall -Wextra -Wdeclaration-after-statement -Werror")
add_compile_options(-ansi -Wtraditional-conversion)
include_directories(shadow)
enable_testing()
add_subdirectory("$FK_ROOT" fuzzkeep)
add_fuzz_target(t SOURCES t.c)
cmake_policy(GET CMP0077 policy)
get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if(policy OR CMAKE_PROJECT_VERSION OR NOT languages STREQUAL "C")
  message(FATAL_ERROR "FuzzKeep left traces")
endif()
EOF
  put shadow/poll.h '#error'
  put t.c '#include <stddef.h>\n#include <stdlib.h>\n#include <string.h>
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  if (size >= 4 && memcmp(data, "Go!?", sizeof(int)) == 0) abort();\n  return 0;\n}\n'
  configure -Wno-deprecated
  build
  expect_magic_found
}

test_folders_with_odd_names_work() {
  mkdir 'my dir (x) [1]' && cd 'my dir (x) [1]' || return
  buggy_library
  project <<<'add_library(magic lib/magic.c)
    add_fuzz_target(t SOURCES t.c LIBRARIES magic SEEDS seeds DICTIONARY words TIME 2m)'
  put seeds/a Gx && put words '"Go"' && put corpus/t/b hello
  BUILD='my build (y) [2]'
  configure
  build
  expect_magic_found
  expect_case t/b Passed
  expect_case t/@seeds/seeds/a Passed
}

test_a_cxx_only_project_has_the_data_provider_and_gets_no_c() {
  project CXX <<'EOF'
add_fuzz_target(t SOURCES t.cc)
get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if(NOT languages STREQUAL "CXX")
  message(FATAL_ERROR "FuzzKeep enabled ${languages}")
endif()
EOF
  harness t.cc 'FuzzedDataProvider input(data, size);
    std::optional<std::string> text = input.ConsumeRemainingBytesAsString();
    if (text->rfind("Go!?", 0) == 0) throw std::runtime_error("no");' '#include <fuzzer/FuzzedDataProvider.h>
    #include <optional>
    #include <stdexcept>'
  configure
  build
  expect_magic_found
  expect_json '.targets[0].findings[0].signature | test("std::runtime_error.* in LLVMFuzzerTestOneInput at .*throw")' \
    build/_fuzzkeep/last-run.json
  configure -DFUZZKEEP_CLANG=/no/such/clang
  run cmake --build build
  expect_output 'comes with clang: install'
}

test_a_prebuilt_library_gets_a_warning() {
  project <<<'find_package(ZLIB REQUIRED)
    find_package(OpenMP REQUIRED)
    add_library(inner inner.c)
    target_link_libraries(inner PRIVATE ZLIB::ZLIB m OpenMP::OpenMP_C)
    add_fuzz_target(t SOURCES t.c LIBRARIES inner TIME 2000x)'
  put inner.c 'int inner;' && harness t.c 'sink = size > 3;'
  configure
  fuzz
  expect_verdict PASS
  expect_output 'warning: ZLIB::ZLIB is prebuilt.*from source'
  expect_json '.targets[0].warnings | length == 1'
}

test_the_instrumented_build_follows_changed_and_removed_settings() {
  project <<'EOF'
add_fuzz_target(t SOURCES t.c DEFINITIONS $<$<BOOL:${BUG}>:BUG> TIME 2000x)
include(more.cmake)
add_custom_target(note_jobs COMMAND printenv MAKEFLAGS >jobs || true)
add_dependencies(t_fuzz_harness note_jobs)
EOF
  touch more.cmake
  harness t.c '#if defined(BUG) && defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
    if (size == 1) abort();
    #endif'
  put corpus/t/crash-1 x
  FK_GENERATOR='Unix Makefiles' configure -DBUG=1
  build
  FUZZ_JOBS=3 cases
  expect_case t/crash-1 Failed
  expect grep -q -- -j3 "$BUILD/_fuzzkeep/libfuzzer/jobs"
  FK_GENERATOR='Unix Makefiles' configure -UBUG
  FUZZ_JOBS=3 CMAKE_BUILD_PARALLEL_LEVEL=5 cases
  expect grep -q -- -j5 "$BUILD/_fuzzkeep/libfuzzer/jobs"
  expect_case t/crash-1 Passed
  echo 'add_fuzz_target(added SOURCES t.c TIME 2000x)' >more.cmake
  fuzz added
  expect_verdict PASS
}

test_fetched_sources_are_shared_and_their_objects_are_not() {
  buggy_library
  echo 'add_library(magic magic.c)' >lib/CMakeLists.txt
  tar czf magic.tgz lib
  project <<'EOF'
include(FetchContent)
cmake_policy(VERSION ${CMAKE_VERSION})
FetchContent_Declare(magic URL "${CMAKE_SOURCE_DIR}/magic.tgz")
FetchContent_MakeAvailable(magic)
add_fuzz_target(t SOURCES t.c LIBRARIES magic TIME 2m)
EOF
  configure "-DFETCHCONTENT_BASE_DIR=$PWD/deps"
  build
  local before
  before=$(hashes deps)
  expect_magic_found
  expect_equal "$(hashes deps)" "$before"
  refute test -e build/_fuzzkeep/libfuzzer/_deps/magic-src
}

test_a_tree_instrumented_in_place_needs_no_second_tree() {
  buggy_library
  project <<<'add_library(magic lib/magic.c)
    add_fuzz_target(t SOURCES t.c LIBRARIES magic TIME 2m)'
  configure -DCMAKE_C_COMPILER=clang -DFUZZKEEP_INSTRUMENT=ON
  build
  expect_magic_found
  refute test -e build/_fuzzkeep/libfuzzer

  # With gcc, that makes seeds run under sanitizers.
  mv "$(regressions)" corpus/t/seed && rm -r corpus/t/.fuzzkeep
  BUILD=asan
  configure -DFUZZKEEP_INSTRUMENT=ON
  build
  cases
  expect_case t/seed Failed
}

test_a_library_with_an_alias_of_its_own_name_is_fuzzed() {
  buggy_library
  project <<'EOF'
cmake_policy(VERSION 3.10)
add_library(magic SHARED lib/magic.c)
target_link_options(magic PRIVATE -Wl,--no-undefined)
add_library(magic ALIAS magic)
add_fuzz_target(t SOURCES t.c LIBRARIES magic TIME 2m)
EOF
  configure -Wno-dev -Wno-deprecated
  build
  expect_magic_found
}

test_a_target_can_opt_out_of_instrumentation() {
  project <<'EOF'
add_executable(generate generate.c)
set_target_properties(generate PROPERTIES FUZZKEEP_INSTRUMENT OFF)
add_custom_command(OUTPUT generated.c COMMAND generate >generated.c)
add_fuzz_target(t SOURCES t.c generated.c TIME 2000x)
EOF
  put generate.c '#include <stdio.h>\nint main(int n) { printf("int x = %d;", n + 2147483647); }'
  harness t.c 'sink = size > 3;'
  configure
  fuzz
  expect_verdict PASS
}

test_a_clang_without_its_runtime_blocks_fuzzing_and_names_the_package() {
  mkdir resources
  put clang "#!/bin/sh\nexec clang-14 -resource-dir '$PWD/resources' \"\$@\"\n"
  chmod +x clang
  FK_CLANG=$PWD/clang single ''
  cases
  expect_status 0
  fuzz
  expect_verdict BLOCKED
  expect_output 'libclang-rt-14-dev'
  fuzzkeep doctor
  expect_status 3
  expect_output 'BROKEN.*libclang-rt-14-dev'
  configure
  fuzzkeep doctor
  expect_status 0
  expect_output 'ok +symbolizer'
}

test_the_launcher_builds_the_program_without_the_adopters_flags() {
  project <<<'add_fuzz_target(t SOURCES t.c TIME 2000x)'
  harness t.c 'sink = size > 3;'
  export CFLAGS='-Dfk_session_begin=+'
  FK_PROGRAM='' configure
  fuzz
  expect_verdict PASS
  expect_output 'building the program'
  fuzzkeep --version
  expect_equal "$(cat "$OUT")" "$("$FK_PROGRAM" --version)"
}

test_the_normal_builds_shared_libraries_are_never_what_is_tested() {
  buggy_library
  project <<'EOF'
add_library(magic SHARED lib/magic.c)
add_fuzz_target(t SOURCES t.c LIBRARIES magic)
function(loads name kind)
  add_library(${name} ${kind} lib/magic.c)
  add_fuzz_target(${name} SOURCES loads.c LIBRARIES dl CORPUS corpus/t
    ENVIRONMENT ${ARGN} NAME=./lib${name}.so)
  add_custom_target(make_${name} ALL DEPENDS ${name})
endfunction()
loads(declared "SHARED;EXCLUDE_FROM_ALL")
add_dependencies(declared_fuzz_harness declared)
loads(of_library "MODULE;EXCLUDE_FROM_ALL")
add_custom_target(plugins)
add_dependencies(plugins of_library)
add_library(host INTERFACE)
add_dependencies(host plugins)
target_link_libraries(of_library_fuzz_harness host)
loads(named "MODULE;EXCLUDE_FROM_ALL" FILE=$<TARGET_FILE:named>)
loads(loose MODULE "PLUGIN=${CMAKE_SOURCE_DIR}/out/libloose.so")
set_target_properties(loose PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_SOURCE_DIR}/out")
add_library(opted_out MODULE lib/magic.c)
set_target_properties(opted_out PROPERTIES FUZZKEEP_INSTRUMENT OFF)
add_fuzz_target(plain SOURCES loads.c LIBRARIES dl TIME 2000x ENVIRONMENT "PLUGIN=${FIXED}")
EOF
  harness loads.c 'sink = version(data, size);' '#include <dlfcn.h>
    static int (*version)(const uint8_t *, size_t);
    int LLVMFuzzerInitialize(int *argc, char ***argv) {
      return !(version = dlsym(dlopen(getenv("PLUGIN") ?: getenv("NAME"), RTLD_NOW), "magic_version"));
    }'
  put corpus/t/crash-1 'Go!?'
  configure -DCMAKE_SKIP_RPATH=ON "-DFIXED=$PWD/./build/libopted_out.so"
  fuzz loose
  ok test -e out/libloose.so
  build
  export LD_LIBRARY_PATH=$PWD/build
  cases -R crash-1
  local name
  for name in t declared of_library named loose; do expect_case "$name/crash-1" Failed; done
  expect_equal "$(grep -c 'SUMMARY: .*heap-buffer-overflow' "$OUT")" 5
  fuzz plain
  expect_output 'warning: the harness loads .*libopted_out.so of the normal build'
}

test_the_instrumented_build_gets_the_configured_environment_and_spares_the_source_tree() {
  buggy_library
  project <<'EOF'
add_library(options INTERFACE)
target_compile_options(options INTERFACE -O3 -g0 -flto)
add_library(magic lib/magic.c)
target_link_libraries(magic PRIVATE options)
add_custom_command(TARGET magic POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:magic> "${CMAKE_SOURCE_DIR}/lib/copy.a"
    && test -f "${CMAKE_SOURCE_DIR}/t.c"
  COMMAND cp $<TARGET_FILE:magic> "${CMAKE_SOURCE_DIR}/needed" COMMAND rm "${CMAKE_SOURCE_DIR}/needed"
  COMMAND sh -c "date +%N >'${CMAKE_SOURCE_DIR}/stamp'; true" VERBATIM)
file(CREATE_LINK "${CMAKE_BINARY_DIR}/CMakeCache.txt" "${CMAKE_SOURCE_DIR}/link" SYMBOLIC)
if(NOT "$ENV{WITH_BUG}" OR DEFINED ENV{LATER})
  target_compile_definitions(magic PRIVATE magic_version=other)
endif()
add_fuzz_target(first SOURCES first.c TIME 2000x)
add_fuzz_target(t SOURCES t.c LIBRARIES magic TIME 2m)
EOF
  harness first.c 'sink = size > 3;'
  WITH_BUG=1 configure
  build
  local before
  before=$(hashes lib)
  export LATER=1
  fuzz first
  expect_verdict PASS
  expect_magic_found
  expect_equal "$(hashes lib)" "$before"
  expect_equal "$(readlink link)" "$PWD/build/CMakeCache.txt"
  expect_json '.targets[0] | (.warnings | any(contains("./stamp"))) and
    .findings[0].frames[0].function == "magic_version"' build/_fuzzkeep/last-run.json
}

test_a_project_that_sets_cmake_binary_dir_shares_no_folder_between_the_builds() {
  harness t.c 'int twice(int); if (twice((int)size) == 6) abort();'
  put twice.c 'int twice(int value) { return 2 * value; }\n'
  project <<'EOF'
set(CMAKE_BINARY_DIR "${CMAKE_SOURCE_DIR}/out")
set(LIBRARY_OUTPUT_PATH "${CMAKE_BINARY_DIR}")
add_library(twice twice.c)
add_fuzz_target(t SOURCES t.c LIBRARIES twice)
EOF
  configure
  build
  cp -r out before
  fuzz --time 5000x
  expect_verdict FAIL
  ok diff -r before out
}
