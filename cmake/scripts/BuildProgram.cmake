# cmake -DBUILD=<tree> -DTREE=<folder> -P BuildProgram.cmake -- <arguments of fuzzkeep>
#
# Builds TREE/fuzzkeep with the host's compiler and none of the adopter's flags. If that fails, it
# writes the reports that the program would have written for a BLOCKED run.
cmake_minimum_required(VERSION 3.22...3.31)
include("${CMAKE_CURRENT_LIST_DIR}/../modules/Text.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../modules/Tools.cmake")
include("${BUILD}/_fuzzkeep/project.cmake")

file(LOCK "${TREE}.lock")
execute_process(
  COMMAND find lib tools/fuzzkeep -type f -cnewer "${TREE}/fuzzkeep"
  WORKING_DIRECTORY "${fuzzkeep_root}" RESULT_VARIABLE missing OUTPUT_VARIABLE newer ERROR_QUIET)
if(NOT missing AND NOT newer)
  return() # another run built it while this one waited
endif()

message(NOTICE "fuzzkeep: building the program, once for this build tree")
foreach(variable MAKEFLAGS MFLAGS MAKELEVEL CC CFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE)
  unset(ENV{${variable}})
endforeach()
if(NOT fuzzkeep_foreign AND DEFINED fuzzkeep_C_COMPILER)
  # The system's compiler finds the system's Jansson, as one for another C library would not.
  list(GET fuzzkeep_C_COMPILER -1 own)
  find_program(compiler NAMES /usr/bin/cc "${own}" NO_CACHE)
  set(ENV{CC} "${compiler}")
endif()
string(REPLACE " Multi-Config" "" generator "${fuzzkeep_generator}")
_fuzzkeep_limit_build_jobs()
file(REMOVE_RECURSE "${TREE}")
execute_process(
  COMMAND "${CMAKE_COMMAND}" -S "${fuzzkeep_root}/tools/fuzzkeep" -B "${TREE}/build" -G
          "${generator}" "-DCMAKE_MAKE_PROGRAM=${fuzzkeep_make_program}" -DCMAKE_C_FLAGS=-O1
  RESULT_VARIABLE result OUTPUT_VARIABLE output ERROR_VARIABLE output TIMEOUT 600)
if(result STREQUAL "0")
  execute_process(COMMAND "${CMAKE_COMMAND}" --build "${TREE}/build" --target fuzzkeep_program
                  RESULT_VARIABLE result OUTPUT_VARIABLE output ERROR_VARIABLE output TIMEOUT 600)
endif()
if(result STREQUAL "0")
  file(RENAME "${TREE}/build/fuzzkeep" "${TREE}/fuzzkeep")
  return()
endif()

set(reason "the fuzzkeep program cannot be built; it needs a C compiler, \
and the package libjansson-dev or a network")
set(report
    "{\"format\": 1, \"verdict\": \"BLOCKED\", \"reason\": \"${reason}\", \"targets\": []}\n")
_fuzzkeep_write("${BUILD}/_fuzzkeep/last-run.json" "${report}")
foreach(at RANGE ${CMAKE_ARGC})
  math(EXPR next "${at} + 1")
  if(CMAKE_ARGV${at} STREQUAL "--json" AND next LESS CMAKE_ARGC)
    file(WRITE "${CMAKE_ARGV${next}}" "${report}")
  elseif(CMAKE_ARGV${at} MATCHES "^--json=(.+)$")
    file(WRITE "${CMAKE_MATCH_1}" "${report}")
  endif()
endforeach()
message(NOTICE "${output}")
message(FATAL_ERROR "${reason}")
