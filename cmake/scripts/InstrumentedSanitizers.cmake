# What the sanitizers `memory` and `thread` need beyond a tree, for InstrumentedBuild.cmake. There is
# one target in TARGETS. These functions append to `checking`: lines for the manifest READY.
#
# `memory` uses Valgrind in place of MSan if the harness has any of these:
# - the C++ library, or a prebuilt library or object other than the C library;
# - a call of a C library function that MSan does not know, unless lib/instrument/harmless.txt lists
#   it;
# - a call of fmemopen(); or of dlopen(), unless it depends on a shared library of the project;
# - inline assembly with a memory output or a "memory" clobber;
# - a target with FUZZKEEP_INSTRUMENT OFF, or in a language that clang does not instrument.
include("${CMAKE_CURRENT_LIST_DIR}/ReadManifest.cmake")

# Sets `libraries` to the shared libraries from outside `folder` that the harness there loads, and
# `own_libraries` to the others.
function(list_loaded_libraries folder)
  _fuzzkeep_read_manifest(its "${folder}/_fuzzkeep/manifest/config-${CONFIG}/${TARGETS}" executable
                          plugin)
  set(libraries "")
  set(own ${its_plugin})
  if(EXISTS "${its_executable}")
    execute_process(COMMAND ldd "${its_executable}" ${its_plugin} OUTPUT_VARIABLE listed
                    ERROR_QUIET)
    string(REGEX MATCHALL " => /[^\n]* \\(0x" listed "${listed}")
  endif()
  file(REAL_PATH "${folder}" real_folder)
  foreach(line IN LISTS listed)
    string(REGEX REPLACE "^ => (.*) \\(0x$" "\\1" library "${line}")
    file(REAL_PATH "${library}" real)
    cmake_path(IS_PREFIX real_folder "${real}" inside)
    if(inside)
      list(APPEND own "${library}")
    else()
      list(APPEND libraries "${library}")
    endif()
  endforeach()
  set(libraries "${libraries}" PARENT_SCOPE)
  set(own_libraries "${own}" PARENT_SCOPE)
  set(executable "${its_executable}" PARENT_SCOPE)
endfunction()

# Sets `unseen` to code whose writes MSan would not see, as far as the normal build shows it.
function(find_unseen_in_normal_build)
  list_loaded_libraries("${BUILD}")
  list(TRANSFORM libraries REPLACE ".*/" "")
  list(FILTER libraries EXCLUDE REGEX
       "^(ld-|lib(c|m|dl|rt|pthread|util|resolv|gcc_s|[a-z]+san)[.]so)")
  if(NOT libraries AND EXISTS "${executable}")
    file(STRINGS "${executable}" libraries REGEX "^_ZN?K?St[0-9]" LIMIT_COUNT 1)
    list(TRANSFORM libraries REPLACE ".+" "the C++ library")
  endif()
  set(unseen "${libraries}" PARENT_SCOPE)
endfunction()

# Sets `out` to the calls in `objects` that may write memory unseen. A function of the C library that
# MSan knows is defined in the harness, which is the first of the `linked` files.
function(find_unseen_calls out objects linked)
  list(JOIN objects "\"\n\"" quoted)
  file(WRITE "${tree}/objects-of-${TARGETS}.txt" "\"${quoted}\"\n")
  execute_process(COMMAND nm -uj "@${tree}/objects-of-${TARGETS}.txt" OUTPUT_VARIABLE called
                  RESULT_VARIABLE result ERROR_QUIET)
  execute_process(COMMAND nm -uj -D ${linked} OUTPUT_VARIABLE calls ERROR_QUIET)
  string(REGEX MATCHALL "[A-Za-z0-9_]+@GLIBC" calls "${calls}")
  list(TRANSFORM calls REPLACE "@.*" "")
  list(GET linked 0 harness)
  execute_process(COMMAND nm -j -D --defined-only "${harness}" OUTPUT_VARIABLE known ERROR_QUIET)
  string(REGEX MATCHALL "[^\n]+" known "${known}")
  list(REMOVE_ITEM calls ${known} "")
  file(STRINGS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../lib/instrument/harmless.txt" harmless
       REGEX "^[^#]")
  foreach(pattern IN LISTS harmless)
    list(FILTER calls EXCLUDE REGEX "^(${pattern})$")
  endforeach()
  list(APPEND calls fmemopen) # MSan knows it, but not what the stream then writes
  if(NOT its_plugin)
    list(APPEND calls dlopen)
  endif()
  set(found "")
  if(NOT result STREQUAL "0")
    set(found "code that nm cannot list")
  endif()
  foreach(call IN LISTS calls)
    if("\n${called}" MATCHES "\n${call}\n")
      list(APPEND found "${call}()")
    endif()
  endforeach()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# The same for what only the instrumented `tree` shows: static libraries, other languages, calls
# and inline assembly.
function(find_unseen_in_tree)
  _fuzzkeep_read_manifest(its "${tree}/_fuzzkeep/manifest/config-${CONFIG}/${TARGETS}"
                          outside_library plain_target foreign_target object plugin)
  list_loaded_libraries("${tree}")
  find_unseen_calls(unseen "${its_object}" "${executable};${own_libraries}")
  list(APPEND unseen ${its_plain_target} ${its_foreign_target})
  set(output "\"[=+][a-zA-Z&]*[moV][a-zA-Z]*\" *\\(")
  set(register "\"(cc|%?[er]?[a-ds][xi]|%?[a-z]+[0-9]+)\"")
  # The flavor puts the text of the sources into the debug information.
  foreach(file IN LISTS executable own_libraries)
    file(STRINGS "${file}" writes REGEX "${output}|(:|${register},|^)[ \t]*\"memory\"")
    # Neither an empty barrier nor a choice between strings writes anything.
    string(REGEX REPLACE "(\\( *\"\"[ :]*|\\? *\"[^\"]*\" *: *)\"memory\"" "" writes "${writes}")
    if(writes MATCHES "\"memory\"|\"[=+]")
      list(APPEND unseen "inline assembly")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES unseen)
  foreach(line IN LISTS its_outside_library)
    string(REPLACE "\t" ";" files "${line}")
    list(POP_FRONT files library)
    set(marks "")
    foreach(file IN LISTS files)
      if(NOT marks AND EXISTS "${file}")
        file(STRINGS "${file}" marks REGEX "^__msan_" LIMIT_COUNT 1)
      endif()
    endforeach()
    if(NOT marks)
      list(APPEND unseen "${library}")
    endif()
  endforeach()
  set(unseen "${unseen}" PARENT_SCOPE)
endfunction()

macro(try_memory)
  find_unseen_in_normal_build()
  if(NOT unseen)
    try_flavor(memory)
    if(tree)
      find_unseen_in_tree()
    endif()
  endif()
  string(APPEND checking "sanitizer memory\n")
  if(unseen)
    list(JOIN unseen ", " unseen)
    set(tree "")
    set(failure "MSan would report falsely on what ${unseen} writes, and Valgrind was not found; \
install the package valgrind")
    find_program(valgrind valgrind NO_CACHE)
    if(valgrind)
      set(flavor valgrind)
      try_flavor(valgrind)
      string(APPEND checking "valgrind ${valgrind}\nunseen ${unseen}\n")
    endif()
  endif()
endmacro()

# TSan does not see how an OpenMP runtime orders its threads, unless the tool Archer tells it.
macro(try_thread)
  try_flavor(thread)
  cmake_path(SET suppressions NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../lib/instrument/races.txt")
  string(APPEND checking "sanitizer thread\nsuppressions ${suppressions}\n")
  set(libraries "")
  if(tree)
    list_loaded_libraries("${tree}")
    list(FILTER libraries INCLUDE REGEX "/lib(omp|iomp5)[.]so[^/]*$")
  endif()
  if(libraries)
    file(REAL_PATH "${clang_path}" real)
    list(TRANSFORM libraries REPLACE "/[^/]*$" "")
    cmake_path(GET real PARENT_PATH bin)
    find_file(archer libarcher.so PATHS "${bin}/../lib" ${libraries} NO_DEFAULT_PATH NO_CACHE)
    string(APPEND checking "archer ${archer}\n")
    if(NOT archer)
      set(tree "")
      set(failure "TSan would report falsely on OpenMP, because ${clang_path} has no libarcher.so; \
install the package libomp-dev of that clang")
    endif()
  endif()
endmacro()
