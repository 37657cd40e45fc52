# The environment variables that a second tree must be configured with to be the same project. They
# are chosen by name, because the rest of the environment may hold secrets.
#
# A variable is taken for a secret if it has TOKEN, PASSWORD, KEY or the like in its name, or a URL
# with a login or a query in its value.

# Sets `out` to the project's own CMake files. Other build trees and FuzzKeep may lie among them.
function(_fuzzkeep_project_files out)
  _fuzzkeep_recall(root)
  _fuzzkeep_folders_below(files "${CMAKE_SOURCE_DIR}")
  list(TRANSFORM files APPEND /CMakeLists.txt)
  execute_process(
    COMMAND find . -mindepth 1 "(" -name ".*" -o -name CMakeFiles -o -name _fuzzkeep -o -samefile
            "${root}" -o -samefile "${CMAKE_BINARY_DIR}" ")" -prune -o "(" -name "*.cmake" -o -name
            CMakeCache.txt ")" ! -path "*[][;]*" -print WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
    OUTPUT_VARIABLE found ERROR_QUIET TIMEOUT 60)
  string(REGEX MATCHALL "[^\n]+" found "${found}")
  set(trees "${found}")
  list(FILTER trees INCLUDE REGEX "/.*/CMakeCache[.]txt$")
  list(TRANSFORM trees REPLACE "CMakeCache[.]txt$" "")
  list(TRANSFORM trees REPLACE "[^A-Za-z0-9/_-]" ".")
  foreach(tree IN LISTS trees ITEMS ./CMakeCache.txt)
    list(FILTER found EXCLUDE REGEX "^${tree}")
  endforeach()
  list(TRANSFORM found PREPEND "${CMAKE_SOURCE_DIR}/")
  set(${out} ${files} ${found} ${CMAKE_TOOLCHAIN_FILE} PARENT_SCOPE)
endfunction()

# Appends to `names` the variables that `file` reads. A name that the file puts together stands for
# those in `present` that fit its fixed parts, or else that the file mentions.
function(_fuzzkeep_add_read_variables file present)
  file(READ "${file}" text)
  string(FIND "${text}" ENV at)
  if(at EQUAL -1)
    return()
  endif()
  string(REGEX REPLACE "(^|\n|[)])[ \t]*#[^\n]*" "\n" text "${text}")
  string(REGEX REPLACE "[$]{[A-Za-z0-9_]+}" "*" text "${text}")
  string(REGEX REPLACE "(set|SET) *[(] *\"?ENV{" "" text "${text}")
  string(REGEX MATCHALL "ENV{[A-Za-z0-9_*]+}|[ \t\n]ENV[ \t\n]+[A-Za-z0-9_*]+" reads "${text}")
  list(TRANSFORM reads REPLACE "^.?ENV.[ \t\n]*([A-Za-z0-9_*]+)}?$" "\\1")
  list(REMOVE_DUPLICATES reads)
  foreach(read IN LISTS reads)
    string(REPLACE "*" ".*" pattern "${read}")
    if(pattern STREQUAL read)
      list(APPEND names ${read})
      continue()
    endif()
    foreach(name IN LISTS present)
      if(name MATCHES "^${pattern}$" AND (read MATCHES "[A-Za-z]" OR text MATCHES
                                                                     "[ \t\n(\"]${name}[ \t\n)\"]"))
        list(APPEND names ${name})
      endif()
    endforeach()
  endforeach()
  set(names "${names}" PARENT_SCOPE)
endfunction()

# Sets `out` to code that gives those variables the values that they have now.
function(_fuzzkeep_environment_code out)
  set(names
      PATH
      CPATH
      C_INCLUDE_PATH
      CPLUS_INCLUDE_PATH
      LIBRARY_PATH
      SOURCE_DATE_EPOCH
      PKG_CONFIG
      PKG_CONFIG_PATH
      PKG_CONFIG_LIBDIR
      PKG_CONFIG_SYSROOT_DIR
      CMAKE_PREFIX_PATH
      CMAKE_INCLUDE_PATH
      CMAKE_LIBRARY_PATH
      CMAKE_PROGRAM_PATH
      VCPKG_ROOT
      VCPKG_DEFAULT_TRIPLET
      CONDA_PREFIX
      VIRTUAL_ENV)
  execute_process(COMMAND env OUTPUT_VARIABLE present)
  string(REGEX MATCHALL "\n[A-Za-z0-9_]+=" present "\n${present}")
  string(REGEX REPLACE "[\n=]" "" present "${present}")
  _fuzzkeep_project_files(files)
  foreach(file IN LISTS files)
    if(EXISTS "${file}" AND NOT IS_DIRECTORY "${file}")
      _fuzzkeep_add_read_variables("${file}" "${present}")
    endif()
  endforeach()
  # These belong to the process that configures the second tree.
  string(JOIN "|" of_the_process "CC|CXX|LD_.*|.*SAN_OPTIONS|CCC_.*|FUZZ(KEEP)?_.*|GIT_.*"
         "MAKE.*|MFLAGS|TMPDIR|(OLD)?PWD|_|CMAKE_(TOOLCHAIN_FILE|CONFIGURATION_TYPES|BUILD_.*)")
  list(FILTER names EXCLUDE REGEX "^(${of_the_process})$")
  list(REMOVE_DUPLICATES names)
  list(SORT names)
  set(secret "PASSW|PASSPHRASE")
  string(APPEND secret "|(TOKEN|SECRET|CREDENTIAL|COOKIE|(API|ACCESS|PRIVATE)_?KEY)S?([^A-Z]|$)")
  string(APPEND secret "|(^|_)(KEY|PASS|PWD|PAT|AUTH|AUTHORIZATION|DSN|WEBHOOK)(_|$)")
  set(code "")
  foreach(name IN LISTS names)
    string(TOUPPER ${name} upper)
    if(NOT DEFINED ENV{${name}})
      string(APPEND code "unset(ENV{${name}})\n")
    elseif("$ENV{${name}}" MATCHES "^(|0|1|ON|OFF)$"
           OR NOT (upper MATCHES "${secret}" OR "$ENV{${name}}" MATCHES
                                                "://[^/]*@|://.*[?].*=|-----BEGIN"))
      _fuzzkeep_append_set(code "ENV{${name}}" "$ENV{${name}}")
    endif()
  endforeach()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

# FuzzKeep 0.1 kept whole environments in /dev/shm, where they outlive their build trees.
function(_fuzzkeep_remove_old_environments)
  execute_process(
    COMMAND /bin/sh -c [[old=/dev/shm/fuzzkeep-$(id -u) && [ -O "$old" ] && rm -rf "$old"]]
    OUTPUT_QUIET ERROR_QUIET)
endfunction()
