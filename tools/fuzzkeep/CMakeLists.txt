# The fuzzkeep program. Part of the top-level project, and a project of its own when a build tree's
# launcher builds it on first use.
cmake_minimum_required(VERSION 3.22...3.31)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(fuzzkeep LANGUAGES C)
endif()
get_filename_component(root ../.. ABSOLUTE)
include("${root}/cmake/modules/Text.cmake")
include(Jansson.cmake)

add_library(fuzzkeep_options INTERFACE)
target_compile_features(fuzzkeep_options INTERFACE c_std_11)
target_compile_definitions(fuzzkeep_options INTERFACE _GNU_SOURCE)
target_include_directories(fuzzkeep_options INTERFACE . "${root}/lib")
if(FUZZKEEP_WERROR)
  target_compile_options(fuzzkeep_options INTERFACE -Werror -Wall -Wextra -Wpedantic -Wconversion
                                                    -Wshadow -Wstrict-prototypes -Wformat=2 -Wundef)
endif()

_fuzzkeep_glob_literal(here "${CMAKE_CURRENT_SOURCE_DIR}")
_fuzzkeep_glob_literal(lib "${root}/lib")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${here}/workflows/*.c")
foreach(folder core os store engines output)
  file(GLOB found CONFIGURE_DEPENDS "${here}/${folder}/*.c")
  list(APPEND sources ${found})
endforeach()
file(GLOB found CONFIGURE_DEPENDS "${lib}/support/*.c" "${lib}/target/*.c" "${lib}/run/*.c"
     "${lib}/draws/*.c" "${lib}/shrink/*.c")
list(APPEND sources ${found})
add_library(
  fuzzkeep_internals STATIC ${sources} "${root}/lib/instrument/flags.c"
                            "${root}/lib/instrument/log.c" "${root}/lib/instrument/refused.c")
target_link_libraries(fuzzkeep_internals PUBLIC fuzzkeep_options fuzzkeep_jansson -pthread)

# Each file in cli/verbs defines the fk_verb of its name.
file(GLOB cli CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${here}/cli/*.c")
file(GLOB verbs CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${here}/cli/verbs/*.c")
string(REGEX REPLACE "cli/verbs/([a-z]+)\\.c;?" "FK_VERB(\\1)\n" table "${verbs}")
file(CONFIGURE OUTPUT generated/verbs.inc CONTENT "${table}")
add_executable(fuzzkeep_program ${cli} ${verbs})
set_target_properties(fuzzkeep_program PROPERTIES OUTPUT_NAME fuzzkeep)
target_include_directories(fuzzkeep_program PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_link_libraries(fuzzkeep_program PRIVATE fuzzkeep_internals)
