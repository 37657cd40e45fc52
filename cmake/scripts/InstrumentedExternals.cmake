# Keeps the external projects of an instrumented build up to date, for InstrumentedTree.cmake. CMake
# runs each of their steps once, and misses later changes to their sources. These functions read `tree`.

# Sets the lists that _fuzzkeep_list_externals() in modules/Instrument.cmake has written.
macro(read_externals)
  foreach(list externals external_sources external_stamps local_stamps fetch_marks)
    set(${list} "")
  endforeach()
  include("${tree}/_fuzzkeep/externals.cmake" OPTIONAL)
endmacro()

# Sets `out` to those of this tree's files that follow of which the normal build has a newer one.
function(files_behind out)
  set(found "")
  foreach(file IN LISTS ARGN)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${tree}" OUTPUT_VARIABLE below)
    cmake_path(GET below PARENT_PATH folder)
    cmake_path(GET below FILENAME name)
    foreach(normal "${BUILD}/${below}" "${BUILD}/${folder}/${CONFIG}/${name}")
      if(NOT "${file}" IS_NEWER_THAN "${normal}") # which is true if either is missing
        list(APPEND found "${file}")
      endif()
    endforeach()
  endforeach()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# Sets `out` to whether the normal build has fetched an external project since this tree has. One that
# was fetched in both builds of the last update is fetched each time anyway.
function(is_fetched_anew out)
  read_externals()
  files_behind(marks ${fetch_marks})
  set(${out} FALSE PARENT_SCOPE)
  foreach(mark IN LISTS marks)
    if("${tree}/externals-built" IS_NEWER_THAN "${mark}")
      set(${out} TRUE PARENT_SCOPE)
    endif()
  endforeach()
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
  changed_during_last_update(install_all)
  if(install_all) # the files then get the time at which they are installed
    list(APPEND guard CMAKE_INSTALL_ALWAYS=1)
  endif()
  list(TRANSFORM local_stamps APPEND -build)
  foreach(stamp IN LISTS external_stamps)
    cmake_path(GET stamp FILENAME target)
    if(install_all AND EXISTS "${stamp}-install") # also one that only another harness needs
      list(APPEND harnesses ${target})
    endif()
    files_behind(behind "${stamp}-configure" "${stamp}-build" "${stamp}-install")
    list(APPEND local_stamps ${behind})
  endforeach()
  file(REMOVE "${tree}/last-update.txt" "${tree}/externals-built" ${local_stamps})
  run_step(build "${CMAKE_COMMAND}" --build "${tree}" --target ${harnesses})
  file(TOUCH "${tree}/externals-built")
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
