cmake_minimum_required(VERSION 3.22...3.31)

# As a dependency, FuzzKeep is its module and nothing else. Even project() would leave traces.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/FuzzKeep.cmake)
  return()
endif()

include(cmake/modules/Text.cmake)
_fuzzkeep_version(version)
project(FuzzKeep VERSION ${version} LANGUAGES C
        DESCRIPTION "Fuzzing for CMake projects, with every failure kept as a CTest case")

option(FUZZKEEP_BUILD_TESTS "Build FuzzKeep's own tests and harnesses" ON)
option(BUILD_TESTING "OFF leaves them out too, as packagers expect" ON)
option(FUZZKEEP_WERROR "Treat warnings in FuzzKeep's own code as errors" OFF)

include(cmake/FuzzKeep.cmake)
add_subdirectory(tools/fuzzkeep)
include(cmake/Package.cmake)

if(FUZZKEEP_BUILD_TESTS AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(harnesses)
  add_subdirectory(tests)
endif()
