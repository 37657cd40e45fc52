# Configures a fresh tree for a checkout, with the settings of the tree BUILD.
#
#   cmake -DBUILD=<tree> -DCONFIG=<config> -DTOP=<working tree> -DCHECKOUT=<its copy>
#         -DSOURCE=<the project in the copy> -DTREE=<new tree> -DPROGRAM=<fuzzkeep> -P Gate.cmake
cmake_minimum_required(VERSION 3.22...3.31)
include("${CMAKE_CURRENT_LIST_DIR}/../modules/Text.cmake")
include("${BUILD}/_fuzzkeep/choices.cmake" OPTIONAL)
include("${BUILD}/_fuzzkeep/project.cmake")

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
# What code has put in the cache is left to the commit's code, but for paths of this machine, which
# may have been found with the help of an environment that is gone.
list(TRANSFORM declared REPLACE "=.*" "")
list(TRANSFORM unsure REPLACE "=.*" "")
execute_process(COMMAND git -C "${TOP}" diff --no-ext-diff --no-color -U0 HEAD -- *CMakeLists.txt
                        *.cmake OUTPUT_VARIABLE uncommitted)
foreach(entry IN LISTS unsure)
  if(uncommitted MATCHES "\n[+-][^\n]*[( \t]${entry}[ \t\n]")
    list(APPEND declared ${entry})
  endif()
endforeach()
load_cache("${BUILD}" READ_WITH_PREFIX yours_ ${declared})
string(APPEND code "${first_flags}")
set(left_out "")
foreach(entry IN LISTS declared)
  string(FIND "${yours_${entry}}" "${fuzzkeep_source}" in_source)
  if(NOT in_source EQUAL -1 OR NOT code MATCHES "\"${entry}\" \"/[^\n]* CACHE (FILE)?PATH ")
    string(APPEND code "unset(${entry} CACHE)\n")
    list(APPEND left_out ${entry})
  endif()
endforeach()
foreach(language C CXX)
  if(fuzzkeep_${language}_COMPILER)
    set(words ${fuzzkeep_${language}_COMPILER} ${fuzzkeep_${language}_COMPILER_FLAGS})
    _fuzzkeep_append_cache(code CMAKE_${language}_COMPILER "${words}")
  endif()
endforeach()
if(fuzzkeep_toolchain)
  _fuzzkeep_append_cache(code CMAKE_TOOLCHAIN_FILE "${fuzzkeep_toolchain}")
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
# The working tree may be known through a link, to the project or to any one setting.
string(REGEX MATCHALL "/[^];[\\\"\n]+" paths "${code}")
foreach(above IN LISTS paths ITEMS "${fuzzkeep_source}")
  while(above MATCHES "^(.*)/[^/]*$")
    set(parent "${CMAKE_MATCH_1}")
    set(real "")
    if(IS_DIRECTORY "${above}")
      file(REAL_PATH "${above}" real)
    endif()
    if(real STREQUAL TOP)
      refer("${above}" fuzzkeep_checkout)
    endif()
    set(above "${parent}")
  endwhile()
endforeach()

list(FILTER left_out EXCLUDE REGEX "^FUZZKEEP_(SANITIZED_REPLAY|CACHE_DIR|PROGRAM|INSTRUMENT)$")
_fuzzkeep_append_cache(code CMAKE_BUILD_TYPE "${CONFIG}")
_fuzzkeep_append_cache(code CMAKE_MAKE_PROGRAM "${fuzzkeep_make_program}")
_fuzzkeep_append_cache(code FUZZKEEP_SANITIZED_REPLAY ON)
_fuzzkeep_append_cache(code FUZZKEEP_CACHE_DIR "")
_fuzzkeep_append_cache(code FUZZKEEP_PROGRAM "${PROGRAM}")
if(fuzzkeep_flavor)
  _fuzzkeep_append_cache(code FUZZKEEP_INSTRUMENT ON)
endif()

set(places "")
_fuzzkeep_append_set(places fuzzkeep_tree "${TREE}")
_fuzzkeep_append_set(places fuzzkeep_old_tree "${BUILD}")
_fuzzkeep_append_set(places fuzzkeep_checkout "${CHECKOUT}")
_fuzzkeep_append_set(places fuzzkeep_new_source "${SOURCE}")
file(WRITE "${TREE}/gate-settings.cmake" "${places}${code}")
string(REPLACE " Multi-Config" "" generator "${fuzzkeep_generator}")
execute_process(
  COMMAND env -u GIT_DIR -u GIT_WORK_TREE -u GIT_INDEX_FILE "${CMAKE_COMMAND}" -S "${SOURCE}" -B
          "${TREE}" -G "${generator}" -C "${TREE}/gate-settings.cmake" COMMAND_ERROR_IS_FATAL ANY)

load_cache("${TREE}" READ_WITH_PREFIX fresh_ ${left_out})
foreach(entry IN LISTS left_out)
  if(NOT "${fresh_${entry}}" STREQUAL "${yours_${entry}}" AND NOT yours_${entry} MATCHES "^/")
    file(APPEND "${TREE}/gate-left-out" "${entry}\n")
  endif()
endforeach()
