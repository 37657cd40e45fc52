# cmake -P PortableCase.cmake -- <manifest> <test> [--ready <file>] [--accepted <file>]
#
# Runs a case where the launcher in lib/case cannot: in a cross build, without POSIX, or because
# nothing is built yet. It enforces TIMEOUT and that the harness returned.
cmake_minimum_required(VERSION 3.22...3.31)
include("${CMAKE_CURRENT_LIST_DIR}/InputPath.cmake")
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

if(NOT EXISTS "${target_executable}" OR target_launcher)
  fail("the harness is not built for this configuration; run: \
cmake --build \"${target_build}\" --config \"${target_config}\"")
endif()
string(REGEX REPLACE "^[^/]*/(.*)$" "\\1" case "${test}")
_fuzzkeep_input_path(input "${case}")
file(LOCK "${target_build}/_fuzzkeep/cases.lock") # nothing here sees whether cases share a file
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

set(accepted FALSE)
foreach(index RANGE 6 ${CMAKE_ARGC})
  if("${CMAKE_ARGV${index}}" STREQUAL "--accepted" AND DEFINED input)
    set(accepted TRUE)
  endif()
endforeach()
if(NOT accepted AND (NOT result STREQUAL "0" OR NOT output MATCHES
                                                "\nfuzzkeep: the harness returned\r?\n"))
  show_output("${output}")
  string(JOIN " " command ${target_emulator} "\"${target_executable}\"")
  fail("the harness did not return and exit cleanly (${result})\n  file:  ${input}
  rerun: ${command} \"${last}\"")
elseif(CMAKE_ARGV6 STREQUAL "--ready")
  set(text "it passes in the normal build, but there is no instrumented build for this platform")
  if(accepted)
    set(text "its failure is accepted, and no instrumented build for this platform can check that")
  elseif(NOT DEFINED input)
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
