# Builds the small programs in lib/instrument, which run on this machine during a build.

# Sets `out` to the file that `compiler` makes of the sources that follow, which are relative to lib
# and may be mixed with flags. It lies in `folder`, and is built only if it is not there.
function(_fuzzkeep_build_tool out folder name compiler)
  get_filename_component(lib "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../lib" ABSOLUTE)
  set(flags ${ARGN})
  list(FILTER flags INCLUDE REGEX "^-")
  list(FILTER ARGN EXCLUDE REGEX "^-")
  set(text "/* ${lib} */\n") # which a tool may have in it
  foreach(source IN LISTS ARGN)
    file(SHA1 "${lib}/${source}.c" hash)
    string(APPEND text "#include \"${source}.c\" /* ${hash} */\n")
  endforeach()
  string(SHA1 key "${text}")
  string(SUBSTRING "${key}" 0 8 key)
  set(tool "${folder}/${key}/${name}")
  if(NOT EXISTS "${tool}")
    string(RANDOM LENGTH 12 unique)
    set(work "${tool}.${unique}")
    file(WRITE "${work}/tool.c" "${text}")
    set(compile $ENV{FUZZKEEP_OWN_LAUNCHER} ${compiler} -std=gnu11 -w -fPIC -D_GNU_SOURCE
                "-I${lib}" -xc -c tool.c)
    set(link ${compiler} tool.o ${flags} -o tool)
    foreach(command compile link)
      execute_process(COMMAND ${${command}} WORKING_DIRECTORY "${work}" RESULT_VARIABLE result
                      OUTPUT_VARIABLE log ERROR_VARIABLE log)
      if(NOT result STREQUAL "0")
        list(JOIN compiler " " compiler)
        message(FATAL_ERROR "${compiler} cannot build FuzzKeep's ${name} (${result}):\n${log}")
      endif()
    endforeach()
    file(RENAME "${work}/tool" "${tool}")
    file(REMOVE_RECURSE "${work}")
  endif()
  set(${out} "${tool}" PARENT_SCOPE)
endfunction()

function(_fuzzkeep_build_compiler_launcher out folder compiler)
  _fuzzkeep_build_tool(
    tool "${folder}" fuzzkeep-cc "${compiler}" instrument/compiler instrument/commons
    instrument/flags instrument/operators instrument/relink instrument/rename instrument/symbols
    support/bytes support/read)
  set(${out} "${tool}" PARENT_SCOPE)
endfunction()

function(_fuzzkeep_build_step_tool out folder compiler)
  _fuzzkeep_build_tool(
    tool "${folder}" fuzzkeep-step "${compiler}" instrument/step instrument/brought instrument/log
    instrument/flags instrument/refused support/bytes support/read)
  set(${out} "${tool}" PARENT_SCOPE)
endfunction()

# Makes every later `cmake --build` of this script run as many jobs as there are workers, unless
# CMAKE_BUILD_PARALLEL_LEVEL says otherwise. Eight are safe on any machine.
function(_fuzzkeep_limit_build_jobs)
  if(NOT "$ENV{CMAKE_BUILD_PARALLEL_LEVEL}" STREQUAL "")
    return()
  endif()
  set(jobs "$ENV{FUZZ_JOBS}")
  if(NOT jobs MATCHES "^[1-9][0-9]*$")
    execute_process(COMMAND nproc OUTPUT_VARIABLE jobs OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(NOT jobs LESS 8)
      set(jobs 8)
    endif()
  endif()
  set(ENV{CMAKE_BUILD_PARALLEL_LEVEL} ${jobs})
endfunction()
