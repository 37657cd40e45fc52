# Gives a second `tree` the files that someone else than CMake put into the normal one, as a
# package manager does. A project finds those through CMAKE_BINARY_DIR.

# Sets `out` to the *.cmake files that configuring `folder` has read, as its build system lists them.
function(list_read_files out folder)
  set(files "")
  if(EXISTS "${folder}/CMakeFiles/Makefile.cmake")
    include("${folder}/CMakeFiles/Makefile.cmake")
    set(files "${CMAKE_MAKEFILE_DEPENDS}")
  endif()
  foreach(manifest build.ninja CMakeFiles/common.ninja)
    if(EXISTS "${folder}/${manifest}")
      file(STRINGS "${folder}/${manifest}" rule REGEX ": RERUN_CMAKE " ENCODING UTF-8)
      string(REGEX MATCHALL "([^ $]|[$].)+" words "${rule}")
      string(REGEX REPLACE "[$](.)" "\\1" words "${words}")
      list(APPEND files ${words})
    endif()
  endforeach()
  list(FILTER files INCLUDE REGEX "[.]cmake$")
  list(TRANSFORM files PREPEND "${folder}/" REGEX "^[^/]")
  set(${out} "${files}" PARENT_SCOPE)
endfunction()

# Before configuring. Links the files that were there before CMake first ran, as
# lib/instrument/brought.h says, and forgets the later ones that are gone. Reads `step_tool`.
function(link_brought_files)
  cmake_path(IS_PREFIX fuzzkeep_build "${fuzzkeep_source}" in_source)
  if(NOT in_source)
    execute_process(COMMAND "${step_tool}" brought "${tree}" "${fuzzkeep_build}")
  endif()
  set(names "")
  if(EXISTS "${tree}/forwarded.txt")
    file(STRINGS "${tree}/forwarded.txt" names ENCODING UTF-8)
  endif()
  foreach(name IN LISTS names)
    if(NOT EXISTS "${fuzzkeep_build}/${name}")
      file(REMOVE "${tree}/${name}")
    endif()
  endforeach()
endfunction()

# After configuring, even in vain. A file that came later is one that the normal build has read and
# that `tree` still lacks. It gets a file that includes it, which the project may overwrite. Sets `out`
# to whether there was any, so that `tree` must be configured again.
function(forward_missing_files out)
  list_read_files(wanted "${fuzzkeep_build}")
  list_read_files(read "${tree}")
  list(REMOVE_ITEM wanted ${read} "")
  set(${out} FALSE PARENT_SCOPE)
  foreach(file IN LISTS wanted)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${fuzzkeep_build}" OUTPUT_VARIABLE name)
    if(NOT name MATCHES "^([.][.]|_fuzzkeep|_deps)/|CMakeFiles/" AND NOT EXISTS "${tree}/${name}")
      _fuzzkeep_quote(file "${file}")
      file(WRITE "${tree}/${name}" "include(${file} NO_POLICY_SCOPE)\n")
      file(APPEND "${tree}/forwarded.txt" "${name}\n")
      set(${out} TRUE PARENT_SCOPE)
    endif()
  endforeach()
endfunction()
