# Finds the regressions that no target replays, as after a rename. Used while configuring, and each
# time that ctest starts.
include("${CMAKE_CURRENT_LIST_DIR}/Text.cmake")

# Sets `out` to whether a CMake file below `source` has a call for the target `name`. It may be in a
# branch or a folder that this configuration leaves out.
function(_fuzzkeep_is_declared out source name)
  _fuzzkeep_glob_literal(literal "${source}")
  file(GLOB_RECURSE files "${literal}/CMakeLists.txt" "${literal}/*.cmake")
  list(FILTER files EXCLUDE REGEX "/(CMakeFiles|_fuzzkeep)/")
  string(REGEX REPLACE "([^A-Za-z0-9_])" "\\\\\\1" name "${name}")
  set(${out} FALSE PARENT_SCOPE)
  foreach(file IN LISTS files)
    set(text "")
    if(EXISTS "${file}")
      file(READ "${file}" text)
      string(REGEX REPLACE "(^|[^#])#\\[=*\\[[^]]*(\\][^]=][^]]*)*" "\\1" text "${text}")
    endif()
    if("\n${text}" MATCHES
       "\n[ \t]*(add_fuzz|fuzzkeep_add)_target[ \t]*\\([ \t\r\n\"]*${name}[ \t\r\n\"]")
      set(${out} TRUE PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# Sets `out` to those folders. `roots` are the folders corpus/ of the projects, and `used` has each
# target's corpus and SEEDS. `suites` has how the corpora of each suite start; its discovery knows
# which of them are in use. Elsewhere than in a root, a folder counts only if it has records.
function(_fuzzkeep_orphans out roots used suites targets)
  set(parents "${used}")
  list(TRANSFORM parents REPLACE "/[^/]*/?$" "")
  list(APPEND parents ${roots})
  list(REMOVE_DUPLICATES parents)
  set(orphans "")
  foreach(parent IN LISTS parents)
    _fuzzkeep_glob_literal(literal "${parent}")
    file(GLOB folders "${literal}/*")
    list(REMOVE_ITEM folders ${used} "")
    foreach(folder IN LISTS folders)
      if(NOT IS_DIRECTORY "${folder}/.fuzzkeep" AND NOT parent IN_LIST roots)
        continue()
      endif()
      _fuzzkeep_glob_literal(literal "${folder}")
      file(GLOB_RECURSE found "${literal}/crash-*" "${literal}/leak-*" "${literal}/timeout-*"
           "${literal}/oom-*")
      list(FILTER found EXCLUDE REGEX "/[.]fuzzkeep/")
      string(REGEX REPLACE "[A-Za-z0-9_]+$" "" start "${folder}")
      if(start IN_LIST suites OR "${folder}/" IN_LIST suites)
        continue()
      endif()
      foreach(path IN LISTS used)
        foreach(file IN LISTS found)
          cmake_path(IS_PREFIX path "${file}" replayed)
          if(replayed)
            list(REMOVE_ITEM found "${file}")
          endif()
        endforeach()
      endforeach()
      cmake_path(GET folder FILENAME name)
      string(REGEX REPLACE "[.][A-Za-z0-9_]+$" "" suite "${name}")
      set(left_out FALSE)
      if(found AND NOT name IN_LIST targets AND NOT suite IN_LIST targets)
        list(GET roots 0 top)
        cmake_path(GET top PARENT_PATH source)
        _fuzzkeep_is_declared(left_out "${source}" "${suite}")
      endif()
      if(found AND NOT left_out)
        list(APPEND orphans "${folder}")
      endif()
    endforeach()
  endforeach()
  set(${out} "${orphans}" PARENT_SCOPE)
endfunction()

function(_fuzzkeep_describe_orphan out folder)
  set(${out}
      "no fuzz target replays the regressions in\n  ${folder}\nIf its target was renamed, \
rename the folder too, or name it in CORPUS. If the target is gone, retire them with: fuzzkeep retire \
--reason target-removed"
      PARENT_SCOPE)
endfunction()
