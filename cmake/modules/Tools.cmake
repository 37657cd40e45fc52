# Builds the small programs in lib/instrument, which run on this machine during a build.

# Sets `out` to the file that `compiler` makes of the sources that follow, which are relative to lib
# and may be mixed with flags. It lies in `folder`, and is built only if it is not there.
function(_fuzzkeep_build_tool out folder name compiler)
  get_filename_component(lib "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../lib" ABSOLUTE)
  set(sources ${ARGN})
  list(FILTER sources EXCLUDE REGEX "^-")
  set(key "${ARGN}")
  foreach(source IN LISTS sources)
    file(SHA1 "${lib}/${source}" hash)
    string(APPEND key "${hash}")
  endforeach()
  string(SHA1 key "${key}")
  string(SUBSTRING "${key}" 0 8 key)
  set(tool "${folder}/${key}/${name}")
  if(NOT EXISTS "${tool}")
    list(TRANSFORM ARGN REPLACE "^[^-].*" "-xc;\\0")
    string(RANDOM LENGTH 12 unique)
    file(MAKE_DIRECTORY "${folder}/${key}")
    execute_process(
      COMMAND ${compiler} -std=gnu11 -w -D_GNU_SOURCE -I. ${ARGN} -o "${tool}.${unique}"
      WORKING_DIRECTORY "${lib}" RESULT_VARIABLE result OUTPUT_VARIABLE log ERROR_VARIABLE log)
    if(NOT result STREQUAL "0")
      list(JOIN compiler " " compiler)
      message(FATAL_ERROR "${compiler} cannot build FuzzKeep's ${name} (${result}):\n${log}")
    endif()
    file(RENAME "${tool}.${unique}" "${tool}")
  endif()
  set(${out} "${tool}" PARENT_SCOPE)
endfunction()

function(_fuzzkeep_build_compiler_launcher out folder compiler)
  _fuzzkeep_build_tool(tool "${folder}" fuzzkeep-cc "${compiler}" instrument/compiler.c
                       instrument/flags.c support/bytes.c support/read.c)
  set(${out} "${tool}" PARENT_SCOPE)
endfunction()
