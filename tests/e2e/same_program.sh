# shellcheck shell=bash disable=SC2016,SC2119 # CMake's variables are in single quotes
# The program that is fuzzed is the program that the user builds, and that build stays as it is.
# shellcheck source=tests/support/loop.sh
source "$FK_ROOT/tests/support/loop.sh"

test_generated_files_and_those_of_a_package_manager_are_as_in_the_normal_build() {
  put "$BUILD/deps/include/dep.h" '#define DEP 1\n'
  put "$BUILD/Finddep.cmake" 'include_directories("${CMAKE_BINARY_DIR}/deps/include")'
  put limit.h.in '#define LIMIT @ARGV0@\n#define NAME "@CMAKE_CURRENT_FUNCTION@"\n'
  project <<'EOF'
function(generate)
  configure_file(limit.h.in limit.h)
endfunction()
generate(3)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_BINARY_DIR}")
find_package(dep REQUIRED)
include("${CMAKE_BINARY_DIR}/generators/later.cmake" OPTIONAL)
add_fuzz_target(t SOURCES t.c INCLUDE_DIRECTORIES "${CMAKE_BINARY_DIR}" TIME 2m)
EOF
  harness t.c 'if (size == LIMIT + DEP && strcmp(NAME, "generate") == 0) sink = data[size];' '#include "limit.h"
    #include <dep.h>'
  configure
  put "$BUILD/generators/later.cmake" 'add_compile_definitions(LATER)'
  configure
  fuzz
  expect_verdict FAIL
  expect_json '.targets[0].warnings == []'
}

test_of_the_environment_only_what_configuring_reads_is_kept_and_no_secret() {
  put deep/down/read.cmake 'set(name TOKENIZER)\nset(size "$ENV{WITH_${name}}")\n'
  project <<'EOF'
# This does not read $ENV{UNREAD}.
set(download "$ENV{API_TOKEN} $ENV{MIRROR}")
include(deep/down/read.cmake)
execute_process(COMMAND cat more OUTPUT_VARIABLE more)
string(LENGTH "${size}${more}" size)
add_fuzz_target(t SOURCES t.c DEFINITIONS SIZE=${size} TIME 2m)
EOF
  harness t.c 'if (SIZE > 0 && size == SIZE) sink = data[size];'
  put more x
  UNREAD=canary-4711 API_TOKEN=canary-4711 MIRROR=https://me:canary-4711@example.invalid \
    WITH_TOKENIZER=$'\'"\n$b' configure
  run env -C deep ../build/bin/fuzzkeep run --json ../report.json
  expect_verdict FAIL
  expect_json '.targets[0] | .warnings == [] and .findings[0].size == 6'
  refute grep -rq canary-4711 .
  refute test -e "/dev/shm/fuzzkeep-$UID"

  # Configuring again in another environment changes both trees.
  rm more
  configure
  fuzz --time 2000x
  expect_verdict PASS
}

test_a_difference_between_the_trees_is_in_the_report() {
  put config.h.in '/* made by @CMAKE_C_COMPILER@ */\n#define TREE "@CMAKE_BINARY_DIR@"\n#cmakedefine FAST\n'
  put same.h.in '/* made by @CMAKE_C_COMPILER@ */\n#define TREE "@CMAKE_BINARY_DIR@"\n#define YY@guard@\n'
  put fast.c 'int fast;' && put slow.c 'int slow;' && put both.c 'int both;'
  harness t.c 'sink = size > 3;'
  project <<'EOF'
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  set(FAST ON)
  add_library(l both.c fast.c)
  target_compile_options(l PRIVATE -Wlogical-op -funsigned-char)
else()
  add_library(l both.c slow.c)
endif()
target_compile_definitions(l PRIVATE $<$<C_COMPILER_ID:Clang>:CAREFUL> "HERE=\"${CMAKE_BINARY_DIR}\"")
configure_file(config.h.in gen/config.h)
string(REGEX REPLACE "[^A-Za-z0-9]+" _ guard "${CMAKE_BINARY_DIR}")
string(TOUPPER "${guard}" guard)
configure_file(same.h.in gen/same.h)
target_include_directories(l PRIVATE "${CMAKE_BINARY_DIR}/gen")
add_fuzz_target(t SOURCES t.c LIBRARIES l TIME 2000x)
add_fuzz_target(apart SOURCES t.c TIME 2000x)
EOF
  # shellcheck disable=SC2034 # configure reads it
  for FK_GENERATOR in 'Unix Makefiles' 'Ninja Multi-Config'; do
    rm -rf "$BUILD"
    configure
    fuzz
    expect_verdict PASS
    expect_json '[.targets[].warnings | map(split(". So ")[0])] == [[
      "only the instrumented build compiles slow.c (l)", "only your build compiles fast.c (l)",
      "only the instrumented build has -DCAREFUL (l)", "only your build has -funsigned-char (l)",
      "the instrumented build generates other code in gen/config.h (only yours has `#define FAST`)"], []]'
  done

  echo 'set_target_properties(t_fuzz_harness PROPERTIES EXPORT_COMPILE_COMMANDS ON)' >>CMakeLists.txt
  fuzz t
  expect_output 'warning: the two builds could not be compared for l: '
  refute grep -q both.c "$BUILD/compile_commands.json"
}

test_no_step_of_the_instrumented_build_changes_a_file_of_the_users() {
  magic_sources
  put id.in '@CMAKE_C_COMPILER_ID@'
  project <<'EOF'
set(out "${CMAKE_SOURCE_DIR}/out")
configure_file(id.in "${CMAKE_SOURCE_DIR}/../beside/configured")
file(REMOVE_RECURSE "${out}/made")
file(WRITE "${out}/made/written" "${CMAKE_C_COMPILER_ID}")
file(APPEND "${out}/made/written" " and more")
file(WRITE "${out}/swapped.new/deep/file" "${CMAKE_C_COMPILER_ID}")
file(MAKE_DIRECTORY "${out}/swapped")
file(RENAME "${out}/swapped" "${out}/swapped.old")
file(RENAME "${out}/swapped.new" "${out}/swapped")
file(REMOVE_RECURSE "${out}/swapped.old")
file(GENERATE OUTPUT "${out}/generated" CONTENT "${CMAKE_C_COMPILER_ID}")
add_library(magic lib/magic.c)
add_custom_command(TARGET magic POST_BUILD WORKING_DIRECTORY "${out}" VERBATIM
  COMMAND install $<TARGET_FILE:magic> installed.a
  COMMAND cp $<TARGET_FILE:magic> new.a COMMAND mv new.a moved.a
  COMMAND ln -sf $<TARGET_FILE:magic> link.a
  COMMAND rm -rf again COMMAND mkdir again COMMAND cp -p $<TARGET_FILE:magic> again/a
  COMMAND cp -r again again.new COMMAND mv again again.old COMMAND mv again.new again
  COMMAND rm -r again.old
  COMMAND touch touched COMMAND "${CMAKE_COMMAND}" -E touch touched
  COMMAND sh -c "echo ${CMAKE_C_COMPILER_ID} >echoed")
add_fuzz_target(t SOURCES t.c LIBRARIES magic TIME 5m)
EOF
  BUILD='my build'
  configure
  build
  local before
  before=$(find out ../beside -type d -print -o -printf '%p %i %T@ %l ' -exec sha1sum {} \;)
  fuzz
  expect_verdict FAIL
  expect_equal "$(find out ../beside -type d -print -o -printf '%p %i %T@ %l ' -exec sha1sum {} \;)" "$before"
  expect_json '.targets[0].warnings | length == 1 and (.[0] |
    contains("beside/configured") and contains("./out/made/written") and contains("./out/echoed"))'
}

# external_project <keywords of ExternalProject_Add> <the archive>
external_project() {
  magic_sources
  put lib/CMakeLists.txt 'cmake_minimum_required(VERSION 3.10)\nproject(magic C)
    add_library(magic STATIC magic.c)\ninstall(TARGETS magic DESTINATION lib)'
  project <<EOF
include(ExternalProject)
set(DEPS_ROOT "\${CMAKE_BINARY_DIR}/prefix" CACHE PATH "")
ExternalProject_Add(outer SOURCE_DIR "\${CMAKE_SOURCE_DIR}/lib" BUILD_BYPRODUCTS "$2" $1)
add_subdirectory(fuzz)
EOF
  put fuzz/CMakeLists.txt "add_library(magic STATIC IMPORTED)\nadd_dependencies(magic outer)
    set_target_properties(magic PROPERTIES IMPORTED_LOCATION \"$2\")
    add_fuzz_target(t SOURCES ../t.c LIBRARIES magic TIME 5m)"
}

test_an_external_cmake_project_is_instrumented() {
  external_project 'CMAKE_ARGS -DCMAKE_C_COMPILER=gcc -DCMAKE_BUILD_TYPE=Release
    "-DCMAKE_INSTALL_PREFIX=${DEPS_ROOT}"' '${DEPS_ROOT}/lib/libmagic.a'
  configure
  whole_loop
  expect_json '.targets[0].warnings == []' "$BUILD/_fuzzkeep/last-run.json"

  echo 'set_target_properties(outer PROPERTIES FUZZKEEP_INSTRUMENT OFF)' >>CMakeLists.txt
  rm -r "$BUILD/_fuzzkeep/libfuzzer"
  fuzz --time 100x
  expect_output 'warning: magic is prebuilt'
}

# expect_next_build_sees <command>...: the bug that it brings back makes the first ctest red.
expect_next_build_sees() {
  cp "$FK_ROOT"/harnesses/examples/magic_fixed.c lib/magic.c
  put corpus/t/crash-1 'Go!?'
  configure
  build
  cases
  expect_case t/crash-1 Passed
  "$@"
  cases
  expect_case t/crash-1 Failed
}

test_a_change_to_an_external_project_in_the_second_of_the_last_link_is_built() {
  external_project 'CMAKE_ARGS "-DCMAKE_INSTALL_PREFIX=${DEPS_ROOT}"' '${DEPS_ROOT}/lib/libmagic.a'
  put next_second.sh 'now=$(date +%s)\nwhile [ "$(date +%s)" = "$now" ]; do sleep 0.01; done\n'
  printf '\n%s\n' 'add_custom_command(TARGET t_fuzz_harness PRE_LINK COMMAND sh "${CMAKE_SOURCE_DIR}/next_second.sh")' \
    >>fuzz/CMakeLists.txt
  expect_next_build_sees cp "$FK_ROOT"/harnesses/examples/magic_buggy.c lib/magic.c
}

test_a_header_of_an_external_project_that_is_saved_during_the_build_is_built_the_next_time() {
  external_project 'CMAKE_ARGS "-DCMAKE_INSTALL_PREFIX=${DEPS_ROOT}"' '${DEPS_ROOT}/lib/libmagic.a'
  put lib/inline.h '#define LAST 0\n'
  printf '\n%s\n' 'install(FILES inline.h DESTINATION include)' >>lib/CMakeLists.txt
  harness t.c '#include "inline.h"
    sink = size > 0 ? data[size - 1 + LAST] : 0;'
  put save.sh 'if grep -q 0 "$1"; then echo "#define LAST 1" >"$1" && touch -r "$2" "$1"; fi\n'
  printf '\n%s\n' 'target_include_directories(t_fuzz_harness PRIVATE "${DEPS_ROOT}/include")
    add_dependencies(t_fuzz_harness outer)
    if(FUZZKEEP_INSTRUMENT)
      add_custom_command(TARGET t_fuzz_harness PRE_LINK
        COMMAND env -u LD_PRELOAD sh "${CMAKE_SOURCE_DIR}/save.sh" "${CMAKE_SOURCE_DIR}/lib/inline.h" $<TARGET_OBJECTS:t_fuzz_harness>)
    endif()
    add_fuzz_target(other SOURCES ../other.c TIME 10x)' >>fuzz/CMakeLists.txt
  harness other.c 'sink = size > 3;'
  expect_next_build_sees update_twice_for_other
}

update_twice_for_other() {
  sleep 3 # so that the second is far from the change
  fuzzkeep run other
  fuzzkeep run other
}

test_an_external_project_of_another_build_system_is_tested_as_it_was_last_built() {
  external_project 'CONFIGURE_COMMAND cp -r <SOURCE_DIR>/. . BUILD_COMMAND make CC=${CMAKE_C_COMPILER}
    CFLAGS=$<$<BOOL:${FUZZKEEP_INSTRUMENT}>:-fsanitize=address>
    INSTALL_DIR ${DEPS_ROOT} INSTALL_COMMAND install -D libmagic.a ${DEPS_ROOT}/lib/libmagic.a' '${DEPS_ROOT}/lib/libmagic.a'
  rm lib/CMakeLists.txt
  put lib/Makefile 'libmagic.a: magic.o\n\tar rc $@ $^\n'
  expect_next_build_sees rebuild_with_bug "$BUILD/outer-prefix/src/outer-stamp/outer-configure"
}

test_an_external_project_that_the_normal_build_has_fetched_again_is_fetched_again() {
  external_project 'CMAKE_ARGS "-DCMAKE_INSTALL_PREFIX=${DEPS_ROOT}"' '${DEPS_ROOT}/lib/libmagic.a'
  sed -i 's/outer SOURCE_DIR/outer URL/' CMakeLists.txt
  expect_next_build_sees rebuild_with_bug "$BUILD/outer-prefix/src/outer-stamp/outer-download"
}

test_an_external_project_follows_an_update_of_the_normal_build_s_clone() {
  external_project 'UPDATE_DISCONNECTED ON STEP_TARGETS update BUILD_ALWAYS ON GIT_TAG origin/main
    CMAKE_ARGS "-DCMAKE_INSTALL_PREFIX=${DEPS_ROOT}"' '${DEPS_ROOT}/lib/libmagic.a'
  sed -i 's/outer SOURCE_DIR/outer GIT_REPOSITORY/' CMakeLists.txt
  git -C lib init -qb main
  commit_library magic_fixed.c
  expect_next_build_sees update_with_bug
}

commit_library() {
  cp "$FK_ROOT/harnesses/examples/$1" lib/magic.c
  git -C lib add .
  git -C lib -c user.name=test -c user.email=test@example.invalid commit -qm "$1"
}

update_with_bug() {
  commit_library magic_buggy.c
  expect cmake --build "$BUILD" --target outer-update
  build
}

# rebuild_with_bug <the stamp of the step to run again>
rebuild_with_bug() {
  cp "$FK_ROOT"/harnesses/examples/magic_buggy.c lib/magic.c
  rm "$1"
  build
}

test_an_external_project_that_installs_into_the_source_tree_stays_the_users() {
  external_project 'CMAKE_ARGS "-DCMAKE_INSTALL_PREFIX=${CMAKE_SOURCE_DIR}/prefix"' \
    '${CMAKE_SOURCE_DIR}/prefix/lib/libmagic.a'
  configure
  build
  local before
  before=$(sha1sum prefix/lib/libmagic.a && stat -c %y prefix/lib/libmagic.a)
  fuzz --time 100x
  expect_output 'warning: magic is prebuilt'
  expect_equal "$(sha1sum prefix/lib/libmagic.a && stat -c %y prefix/lib/libmagic.a)" "$before"
}

test_a_variable_that_is_only_marked_as_advanced_stays_undefined() {
  harness t.c 'sink = size > 3;'
  project <<'EOF'
if(DEFINED ONLY_MARKED OR NOT DEFINED GIVEN_EMPTY)
  message(FATAL_ERROR "the settings differ")
endif()
set(ONLY_MARKED ON)
cmake_policy(SET CMP0102 OLD)
mark_as_advanced(ONLY_MARKED)
add_fuzz_target(t SOURCES t.c TIME 100x)
EOF
  configure -DGIVEN_EMPTY= -Wno-deprecated
  fuzz
  expect_verdict PASS
}
