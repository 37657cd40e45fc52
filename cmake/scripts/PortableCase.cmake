# cmake -P PortableCase.cmake -- <manifest> <test> [--ready <file>]
#
# Runs a case where the launcher in lib/case cannot: in a cross build, without POSIX, or because
# nothing is built yet. It enforces TIMEOUT and that the harness returned.
cmake_minimum_required(VERSION 3.22...3.31)
include("${CMAKE_CURRENT_LIST_DIR}/ReadManifest.cmake")
set(test "${CMAKE_ARGV5}")
set(keys "name;executable;launcher;build;config;corpus;directory;timeout_ms;seed_path;seed_label"
         "environment;engine_arg;emulator;sanitized_replay;max_count;rss_limit_mb;source")
_fuzzkeep_read_manifest(target "${CMAKE_ARGV4}" ${keys} all_properties)
if(target_all_properties)
  string(REGEX MATCH "^[^/]*" name "${test}")
  _fuzzkeep_choose_property(${name})
endif()

function(fail text)
  message(NOTICE "FAIL ${test}: ${text}")
  message(FATAL_ERROR "FuzzKeep: see above")
endfunction()

function(show_output output)
  string(ASCII 27 escape)
  string(REPLACE "${escape}" "\\x1b" output "${output}")
  string(REPLACE "\n" "\n| " output "| ${output}")
  message(NOTICE "${output}")
endfunction()

# Sets `input` to the file of the case, as fk_target_input_path() does.
function(find_input)
  string(LENGTH "${target_name}/" length)
  string(SUBSTRING "${test}" ${length} -1 case)
  if(case MATCHES "^@seeds/(.*)$")
    set(case "${CMAKE_MATCH_1}")
    foreach(path label IN ZIP_LISTS target_seed_path target_seed_label)
      string(FIND "${case}/" "${label}/" at)
      if(at EQUAL 0)
        string(LENGTH "${label}" length)
        string(SUBSTRING "${case}" ${length} -1 rest)
        set(input "${path}${rest}" PARENT_SCOPE)
      endif()
    endforeach()
  elseif(case MATCHES "^@(@.*)$" OR case MATCHES "^([^@].*)$")
    set(input "${target_corpus}/${CMAKE_MATCH_1}" PARENT_SCOPE)
  endif()
endfunction()

if(NOT EXISTS "${target_executable}" OR target_launcher)
  fail("the harness is not built for this configuration; run: \
cmake --build \"${target_build}\" --config \"${target_config}\"")
endif()
find_input()
set(ENV{GTEST_BREAK_ON_FAILURE} 1) # see lib/harness/framework.h
set(ENV{CMOCKA_TEST_ABORT} 1)
foreach(entry IN LISTS target_environment)
  string(REGEX MATCH "^([^=]+)=(.*)$" entry "${entry}")
  set("ENV{${CMAKE_MATCH_1}}" "${CMAKE_MATCH_2}")
endforeach()
list(FILTER target_engine_arg INCLUDE REGEX "^--")
math(EXPR seconds "(${target_timeout_ms} + 999) / 1000")
set(last "--fuzzkeep-replay")
if(DEFINED input)
  set(last "${input}")
elseif(test MATCHES "^[^/]*/@code/(.*)$")
  set(last "--fuzzkeep-code=${CMAKE_MATCH_1}")
elseif(test MATCHES "^[^/]*/@random$")
  include("${CMAKE_CURRENT_LIST_DIR}/PortableRandom.cmake")
  return()
endif()
execute_process(
  COMMAND ${target_emulator} "${target_executable}" --fuzzkeep-replay ${target_engine_arg} "${last}"
  WORKING_DIRECTORY "${target_directory}" TIMEOUT ${seconds} RESULT_VARIABLE result
  OUTPUT_VARIABLE output ERROR_VARIABLE output)

if(NOT result STREQUAL "0" OR NOT output MATCHES "\nfuzzkeep: the harness returned\r?\n")
  show_output("${output}")
  string(JOIN " " command ${target_emulator} "\"${target_executable}\"")
  fail("the harness did not return and exit cleanly (${result})\n  file:  ${input}
  rerun: ${command} \"${last}\"")
elseif(CMAKE_ARGV6 STREQUAL "--ready")
  set(text "it passes in the normal build, but there is no instrumented build for this platform")
  if(NOT DEFINED input)
    set(text
        "the seeds cannot run under sanitizers: there is no instrumented build for this platform")
  endif()
  string(TOLOWER "$ENV{CI}" ci)
  if(target_sanitized_replay STREQUAL "ON" OR (target_sanitized_replay STREQUAL "AUTO"
                                               AND NOT ci MATCHES "^(0|false)?$"))
    fail("${text}. The cause is the environment, not the code. To accept plain replay alone, \
configure with -DFUZZKEEP_SANITIZED_REPLAY=OFF.")
  endif()
  message(NOTICE "SKIP ${test}: ${text}")
endif()
