# How well the shrinker does on the problems of the public "shrinking challenge".
cmake_minimum_required(VERSION 3.22...3.31)
project(shrinking_bench C)

set(lib "${CMAKE_CURRENT_SOURCE_DIR}/../../lib")
file(GLOB sources "${lib}/draws/*.c" "${lib}/shrink/*.c" "${lib}/support/*.c"
     "${lib}/target/sequence.c" "${lib}/target/regression.c")
foreach(part nested simple test)
  list(APPEND sources "${lib}/property/${part}.c")
endforeach()
add_executable(shrinking_bench main.c problems.c ${sources} "${lib}/harness/ignored_blocks.c")
target_include_directories(shrinking_bench PRIVATE "${lib}" "${lib}/include")
