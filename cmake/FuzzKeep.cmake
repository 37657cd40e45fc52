#[=[
FuzzKeep: fuzz targets whose corpus files are CTest cases. docs/reference.md describes each keyword.

  add_fuzz_target(<name> {SOURCES <file>... | PROGRAM <executable> [ARGS <word>...]}
      [LIBRARIES ...] [DEFINITIONS ...] [INCLUDE_DIRECTORIES ...]
      [COMPILE_OPTIONS ...] [COMPILE_FEATURES ...] [LINK_OPTIONS ...]
      [CORPUS <dir>] [SEEDS <file-or-dir>...] [DICTIONARY <file>]
      [TIME <budget>] [TIMEOUT <duration>] [MAX_LEN <bytes>] [RSS_LIMIT_MB <n>] [ENGINE_ARGS ...]
      [ENVIRONMENT ...] [WORKING_DIRECTORY <dir>] [DATA <file-or-dir>...] [LABELS ...] [BATCH]
      [SANITIZERS <address|memory|thread>...] [INJECT <allocation|io>...]
      [PROPERTY <property> | ALL_PROPERTIES] [MAX_COUNT <n>])

It makes the executable <name>_fuzz_harness, the target fuzz-<name>, and the tests <name>/...
fuzzkeep_add_target() is the same function under a name that no project has taken.
#]=]

if(COMMAND fuzzkeep_add_target)
  return()
endif()
if(CMAKE_VERSION VERSION_LESS 3.22)
  message(FATAL_ERROR "FuzzKeep needs CMake 3.22 or later; this is ${CMAKE_VERSION}")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.22...3.31)

# Not option(), which makes no entry if a parent has switched off just the first subproject.
set(FUZZKEEP_ENABLE ON CACHE BOOL "Register fuzz targets and their tests")
option(FUZZKEEP_INSTRUMENT "Instrument this build tree itself" OFF)
set(FUZZKEEP_SANITIZED_REPLAY AUTO CACHE STRING "Replay regressions under sanitizers too")
set_property(CACHE FUZZKEEP_SANITIZED_REPLAY PROPERTY STRINGS AUTO ON OFF)
set(FUZZKEEP_SANITIZERS address CACHE STRING "What to check with: address, memory, thread")
set(FUZZKEEP_ENGINE auto CACHE STRING "The engine to fuzz with; auto for all that are there")
set_property(CACHE FUZZKEEP_ENGINE PROPERTY STRINGS auto havoc libfuzzer aflplusplus)
set(FUZZKEEP_CLANG "" CACHE STRING "The clang to fuzz with; empty to search for one")
set(FUZZKEEP_EXTRA_FLAGS "" CACHE STRING "Compiler flags that follow FuzzKeep's when instrumenting")
set(FUZZKEEP_CACHE_DIR "" CACHE PATH "Where generated inputs are kept; empty for the build tree")
set(FUZZKEEP_PROGRAM "" CACHE FILEPATH "A built fuzzkeep program; empty to build one on first use")
mark_as_advanced(FUZZKEEP_EXTRA_FLAGS FUZZKEEP_PROGRAM)

get_filename_component(_fuzzkeep_root "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
set_property(GLOBAL PROPERTY _FUZZKEEP_ROOT "${_fuzzkeep_root}")
unset(_fuzzkeep_root)

include("${CMAKE_CURRENT_LIST_DIR}/modules/Arguments.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Choices.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Clang.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Data.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Environment.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Harness.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Instrument.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Keywords.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Libraries.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Manifest.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Plugins.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Program.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Project.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Runtime.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Settings.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Survey.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/modules/Text.cmake")

# A macro, so that both public names parse their own arguments and no ';' in one is lost.
macro(_fuzzkeep_add_target)
  _fuzzkeep_find_build_folder()
  _fuzzkeep_parse_arguments()
  _fuzzkeep_check_arguments()
  if(DEFINED arg_PROGRAM)
    _fuzzkeep_check_program()
    _fuzzkeep_program_sources()
    if(FUZZKEEP_ENABLE AND NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
      message(STATUS "FuzzKeep: ${name} has no cases, because PROGRAM needs Linux")
      set_property(GLOBAL APPEND PROPERTY _FUZZKEEP_REPLAYED "${PROJECT_SOURCE_DIR}/corpus/${name}")
      set(FUZZKEEP_ENABLE OFF) # in this call
    endif()
  endif()
  _fuzzkeep_add_harness()
  if(FUZZKEEP_ENABLE)
    _fuzzkeep_write_target_manifest()
    _fuzzkeep_register_target()
  endif()
endmacro()

function(fuzzkeep_add_target name)
  _fuzzkeep_add_target()
endfunction()

if(NOT COMMAND add_fuzz_target)
  function(add_fuzz_target name)
    _fuzzkeep_add_target()
  endfunction()
endif()

if(FUZZKEEP_ENABLE)
  _fuzzkeep_schedule_finish()
endif()
cmake_policy(POP)
