# Instruments a CMake project that an instrumented build configures as one of its steps, as
# ExternalProject_Add() does. The toolchain file of that build includes this, and calls the function.
cmake_policy(PUSH)
cmake_policy(VERSION 3.22...3.31)

function(_fuzzkeep_finish_external)
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../modules/Instrument.cmake")
  get_property(settings GLOBAL PROPERTY _FUZZKEEP_EXTERNAL)
  cmake_language(EVAL CODE "${settings}")
  _fuzzkeep_instrument_targets(${flavor} "${CMAKE_C_COMPILER_ID}${CMAKE_CXX_COMPILER_ID}"
                               "${launcher}" "${tree}" "")
endfunction()

# `settings` is code that sets `flavor`, `launcher` and `tree`, and the cache options of the flavor.
function(_fuzzkeep_instrument_external settings)
  cmake_language(EVAL CODE "${settings}")
  get_property(checking GLOBAL PROPERTY IN_TRY_COMPILE)
  get_property(scheduled GLOBAL PROPERTY _FUZZKEEP_EXTERNAL SET)
  # What configuring itself builds is there for the project's checks, which link no sanitizer.
  if(checking OR scheduled OR _FUZZKEEP_TREE_FLAVOR OR NOT EXISTS "${tree}/configured.txt")
    return()
  endif()
  file(READ "${tree}/_fuzzkeep/plain-externals" plain)
  if(NOT CMAKE_BINARY_DIR IN_LIST plain)
    set_property(GLOBAL PROPERTY _FUZZKEEP_EXTERNAL "${settings}")
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL cmake_language DEFER CALL
                   _fuzzkeep_finish_external)
  endif()
endfunction()
cmake_policy(POP)
