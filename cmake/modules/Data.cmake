# The keyword DATA. A target that has it runs in a folder of its own, which scripts/StageData.cmake
# fills with links: to the data, and to all else in the working directory.
#
# A missing file stops configuring, unless it is in the build tree. If it is missing later, the case
# @empty fails and fuzzing is BLOCKED.

# Sets `out` to the relative path by which a harness opens `path`, which is absolute.
function(_fuzzkeep_data_name out path)
  cmake_path(GET path FILENAME name)
  set(longest 0)
  foreach(base IN ITEMS "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}"
                        "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
    cmake_path(IS_PREFIX base "${path}" inside)
    string(LENGTH "${base}" length)
    if(inside AND length GREATER longest AND NOT base STREQUAL path)
      cmake_path(RELATIVE_PATH path BASE_DIRECTORY "${base}" OUTPUT_VARIABLE name)
      set(longest ${length})
    endif()
  endforeach()
  set(${out} "${name}" PARENT_SCOPE)
endfunction()

# Sets `out` to the manifest lines for DATA, and changes the working directory that `directory_var`
# names. Reads `name` and `arg_DATA`.
function(_fuzzkeep_data_lines out directory_var)
  set(lines "")
  set(names "")
  set(paths "")
  foreach(given IN LISTS arg_DATA)
    _fuzzkeep_absolute(path "${given}" "${CMAKE_CURRENT_SOURCE_DIR}")
    cmake_path(IS_PREFIX CMAKE_CURRENT_SOURCE_DIR "${path}" below)
    cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${path}" generated)
    cmake_path(IS_PREFIX path "${CMAKE_BINARY_DIR}" holds_tree)
    _fuzzkeep_data_name(data_name "${path}")
    if(given MATCHES "\\$<")
      _fuzzkeep_refuse("DATA is opened by a fixed path, so it cannot hold a generator expression")
    elseif(holds_tree OR path STREQUAL CMAKE_CURRENT_SOURCE_DIR)
      _fuzzkeep_refuse("DATA '${given}' is a whole source or build folder; name what is in it")
    elseif(NOT IS_ABSOLUTE "${given}" AND NOT below)
      _fuzzkeep_refuse("DATA ${given} leaves the current folder, which no path in a bundle can. \
Give it as an absolute path; the harness then opens it as ${data_name}")
    elseif(NOT EXISTS "${path}" AND NOT generated)
      _fuzzkeep_refuse("DATA ${path} does not exist")
    elseif(data_name IN_LIST names AND NOT path IN_LIST paths)
      _fuzzkeep_refuse("two paths of DATA would both be opened as ${data_name}")
    endif()
    list(APPEND names "${data_name}")
    list(APPEND paths "${path}")
    string(APPEND lines "data_name ${data_name}\ndata_path ${path}\n")
  endforeach()
  if(NOT lines STREQUAL "")
    string(APPEND lines "data_base ${${directory_var}}\n")
    string(MD5 key "${lines}")
    string(SUBSTRING ${key} 0 8 key)
    set(${directory_var} "${CMAKE_BINARY_DIR}/_fuzzkeep/data/${name}-${key}$<CONFIG>" PARENT_SCOPE)
  endif()
  set(${out} "${lines}" PARENT_SCOPE)
endfunction()
