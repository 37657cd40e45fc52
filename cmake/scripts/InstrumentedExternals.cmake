# Keeps the external projects of an instrumented build up to date, for InstrumentedTree.cmake. CMake
# runs each of their steps once, and misses later changes to their sources. These functions read `tree`.

# Sets the lists that _fuzzkeep_list_externals() in modules/Instrument.cmake has written.
macro(read_externals)
  set(external_sources "")
  set(external_stamps "")
  set(local_stamps "")
  include("${tree}/_fuzzkeep/externals.cmake" OPTIONAL)
endmacro()

# Sets `out` to the stamps of `step` for the external projects where the normal build has run that
# step since this tree has.
function(steps_behind out step)
  read_externals()
  set(found "")
  foreach(stamp IN LISTS external_stamps)
    cmake_path(RELATIVE_PATH stamp BASE_DIRECTORY "${tree}" OUTPUT_VARIABLE below)
    cmake_path(GET below PARENT_PATH folder)
    cmake_path(GET below FILENAME name)
    foreach(normal "${BUILD}/${below}-${step}" "${BUILD}/${folder}/${CONFIG}/${name}-${step}")
      if(NOT "${stamp}-${step}" IS_NEWER_THAN "${normal}") # which is true if either is missing
        list(APPEND found "${stamp}-${step}")
      endif()
    endforeach()
  endforeach()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# CMake cuts an installed file's time to the second, and installs no file that is less than a second
# newer. So it would never pass on a change from the time of the last update, or the second after.
# Sets `out` to whether there may be one.
function(changed_during_last_update out)
  set(${out} TRUE PARENT_SCOPE)
  if(EXISTS "${tree}/last-update.txt")
    file(READ "${tree}/last-update.txt" span)
    execute_process(
      COMMAND find "${fuzzkeep_source}/." ${external_sources} "(" -name _fuzzkeep -o -name .git -o
              -samefile "${BUILD}" ")" ! -name . -prune -o -type f ${span} -print -quit
      OUTPUT_VARIABLE changed RESULT_VARIABLE result ERROR_QUIET)
    if(result EQUAL 0 AND changed STREQUAL "")
      set(${out} FALSE PARENT_SCOPE)
    endif()
  endif()
endfunction()

# Builds the `harnesses` once before the build that counts: Ninja notices what an external project has
# installed only the next time. Sets `failure` and `detail` as run_step() does.
function(build_externals)
  list(TRANSFORM local_stamps APPEND -build)
  steps_behind(behind build)
  changed_during_last_update(install_all)
  file(REMOVE "${tree}/last-update.txt" ${local_stamps} ${behind})
  if(install_all) # the files then get the time at which they are installed
    list(APPEND guard CMAKE_INSTALL_ALWAYS=1)
  endif()
  run_step(build "${CMAKE_COMMAND}" --build "${tree}" --target ${harnesses})
  set(failure "${failure}" PARENT_SCOPE)
  set(detail "${detail}" PARENT_SCOPE)
endfunction()

# Call after an update that `began` at that second has succeeded.
function(note_update_of_externals began)
  string(TIMESTAMP now %s)
  math(EXPR before "${began} - 1")
  math(EXPR after "${now} + 2")
  file(WRITE "${tree}/last-update.txt" "-newerct;@${before};!;-newerct;@${after}")
endfunction()
