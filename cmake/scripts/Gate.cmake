# Configures a fresh tree for a checkout, with the settings of the tree BUILD.
#
#   cmake -DBUILD=<tree> -DCONFIG=<config> -DTOP=<working tree> -DCHECKOUT=<its copy>
#         -DSOURCE=<the project in the copy> -DTREE=<new tree> -DPROGRAM=<fuzzkeep> -P Gate.cmake
cmake_minimum_required(VERSION 3.22...3.31)
include("${CMAKE_CURRENT_LIST_DIR}/../modules/Text.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GateDefaults.cmake")
include("${BUILD}/_fuzzkeep/project.cmake")

# Appends to `code` a cache entry that overrides any before it.
function(force entry value)
  _fuzzkeep_quote(value "${value}")
  set(code "${code}set(${entry} ${value} CACHE STRING \"\" FORCE)\n" PARENT_SCOPE)
endfunction()

# Makes `code` name a variable wherever it names `folder`, so no later replacement sees that path.
function(refer folder variable)
  _fuzzkeep_quote(folder "${folder}")
  string(REGEX REPLACE "^\"|\"$" "" folder "${folder}")
  foreach(after "/" "\"" ";" " ")
    string(REPLACE "${folder}${after}" "\${${variable}}${after}" code "${code}")
  endforeach()
  set(code "${code}" PARENT_SCOPE)
endfunction()

file(READ "${BUILD}/_fuzzkeep/settings.cmake" code)
foreign_defaults(entries)
set(left_out "")
foreach(entry IN LISTS entries)
  if(code MATCHES "(^|\n)set\\(\"${entry}\" ")
    string(APPEND code "unset(${entry} CACHE)\n")
    string(APPEND left_out "${entry}\n")
  endif()
endforeach()
file(WRITE "${TREE}/gate-left-out" "${left_out}")
foreach(language C CXX)
  if(fuzzkeep_${language}_COMPILER)
    set(words ${fuzzkeep_${language}_COMPILER} ${fuzzkeep_${language}_COMPILER_FLAGS})
    force(CMAKE_${language}_COMPILER "${words}")
  endif()
endforeach()
if(fuzzkeep_toolchain)
  set(base "${fuzzkeep_source}")
  if(EXISTS "${BUILD}/${fuzzkeep_toolchain}")
    set(base "${BUILD}")
  endif()
  cmake_path(ABSOLUTE_PATH fuzzkeep_toolchain BASE_DIRECTORY "${base}" NORMALIZE)
  force(CMAKE_TOOLCHAIN_FILE "${fuzzkeep_toolchain}")
endif()

# What a package manager installed into the old tree stays in use. Fetched sources may have been
# edited there, so they are fetched again.
cmake_path(IS_PREFIX BUILD "${fuzzkeep_source}" in_source)
if(NOT in_source)
  refer("${BUILD}" fuzzkeep_old_tree)
endif()
string(REGEX REPLACE "set\\(\"?FETCHCONTENT_SOURCE_DIR_[^ ]* \"\\\${fuzzkeep_old_tree}[^\n]*\n" ""
                     code "${code}")
refer("${fuzzkeep_source}" fuzzkeep_new_source)
refer("${TOP}" fuzzkeep_checkout)
set(above "${fuzzkeep_source}")
while(above MATCHES "^(.+)/[^/]+$") # the working tree may be known through a link
  set(above "${CMAKE_MATCH_1}")
  file(REAL_PATH "${above}" real)
  if(real STREQUAL TOP)
    refer("${above}" fuzzkeep_checkout)
  endif()
endwhile()

force(CMAKE_BUILD_TYPE "${CONFIG}")
force(CMAKE_MAKE_PROGRAM "${fuzzkeep_make_program}")
force(FUZZKEEP_SANITIZED_REPLAY ON)
force(FUZZKEEP_CACHE_DIR "")
force(FUZZKEEP_PROGRAM "${PROGRAM}")
if(fuzzkeep_flavor)
  force(FUZZKEEP_INSTRUMENT ON)
endif()

set(places "")
_fuzzkeep_append_set(places fuzzkeep_tree "${TREE}")
_fuzzkeep_append_set(places fuzzkeep_old_tree "${BUILD}")
_fuzzkeep_append_set(places fuzzkeep_checkout "${CHECKOUT}")
_fuzzkeep_append_set(places fuzzkeep_new_source "${SOURCE}")
file(WRITE "${TREE}/gate-settings.cmake" "${places}${code}")
string(REPLACE " Multi-Config" "" generator "${fuzzkeep_generator}")
string(MD5 key "${fuzzkeep_build}")
execute_process(
  COMMAND /bin/sh "${CMAKE_CURRENT_LIST_DIR}/environment.sh" run ${key} -u GIT_DIR -u GIT_WORK_TREE
          -u GIT_INDEX_FILE "${CMAKE_COMMAND}" -S "${SOURCE}" -B "${TREE}" -G "${generator}" -C
          "${TREE}/gate-settings.cmake" COMMAND_ERROR_IS_FATAL ANY)
