# cmake -DMANIFEST=<of an instrumented harness> -DTO=<file> -P BundleExecutable.cmake
#
# Copies a harness, its DATA and its plugins, and into lib/ beside it the shared libraries that
# another machine may lack.
cmake_minimum_required(VERSION 3.22...3.31)
include("${CMAKE_CURRENT_LIST_DIR}/ReadManifest.cmake")
_fuzzkeep_read_manifest(its "${MANIFEST}" executable directory plugin data_base data_name data_path)
get_filename_component(folder "${TO}" DIRECTORY)

# Copies a file or a folder, through links. ClusterFuzz could take an executable file for a target.
function(carry from name)
  set(to "${folder}/${name}")
  file(REAL_PATH "${from}" real_from)
  file(REAL_PATH "${to}" real_to)
  if(real_from STREQUAL real_to)
    return()
  endif()
  get_filename_component(parent "${to}" DIRECTORY)
  file(MAKE_DIRECTORY "${parent}")
  execute_process(COMMAND cp -RLT --remove-destination --no-preserve=mode -- "${from}" "${to}"
                          COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(everywhere "^(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util|gcc_s|stdc\\+\\+)\\.so.*)$")
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${its_executable}" MODULES ${its_plugin}
     RESOLVED_DEPENDENCIES_VAR libraries PRE_EXCLUDE_REGEXES "${everywhere}")
foreach(library IN LISTS libraries its_plugin)
  get_filename_component(name "${library}" NAME)
  carry("${library}" "lib/${name}")
endforeach()

# The bundle is the harness's working directory, so a plugin also lies where it did in that.
if(NOT its_data_base STREQUAL "")
  set(its_directory "${its_data_base}")
endif()
foreach(plugin IN LISTS its_plugin)
  string(REGEX MATCH "/_fuzzkeep/(.*)$" built "${plugin}") # for lib/harness/bundled.c
  carry("${plugin}" "lib/${CMAKE_MATCH_1}")
  cmake_path(RELATIVE_PATH plugin BASE_DIRECTORY "${its_directory}" OUTPUT_VARIABLE name)
  if(NOT name MATCHES "^\\.\\./")
    carry("${plugin}" "${name}")
  endif()
endforeach()
foreach(name path IN ZIP_LISTS its_data_name its_data_path)
  carry("${path}" "${name}")
endforeach()
file(COPY_FILE "${its_executable}" "${TO}")
