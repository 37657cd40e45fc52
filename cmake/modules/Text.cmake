# Paths and quoting, for text that goes into generated CMake code, globs and shell scripts.

# Sets `out` to `text` as one quoted CMake argument.
function(_fuzzkeep_quote out text)
  string(REGEX REPLACE "([\\\\\"$])" "\\\\\\1" text "${text}")
  string(REPLACE "\r" "\\r" text "${text}")
  set(${out} "\"${text}\"" PARENT_SCOPE)
endfunction()

# Appends a set() call to the variable named by `out`.
function(_fuzzkeep_append_set out variable value)
  _fuzzkeep_quote(value "${value}")
  set(${out} "${${out}}set(${variable} ${value})\n" PARENT_SCOPE)
endfunction()

# The same for a cache entry that overrides any before it.
function(_fuzzkeep_append_cache out entry value)
  _fuzzkeep_quote(value "${value}")
  set(${out} "${${out}}set(${entry} ${value} CACHE STRING \"\" FORCE)\n" PARENT_SCOPE)
endfunction()

# Sets each variable that is named to the global property _FUZZKEEP_<NAME>.
function(_fuzzkeep_recall)
  foreach(name IN LISTS ARGN)
    string(TOUPPER ${name} upper)
    get_property(value GLOBAL PROPERTY _FUZZKEEP_${upper})
    set(${name} "${value}" PARENT_SCOPE)
  endforeach()
endfunction()

# Sets `out` to a glob that matches `path` and nothing else.
function(_fuzzkeep_glob_literal out path)
  string(REGEX REPLACE "([[*?])" "[\\1]" path "${path}")
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

function(_fuzzkeep_shell_word out text)
  string(REPLACE "'" "'\\''" text "${text}")
  set(${out} "'${text}'" PARENT_SCOPE)
endfunction()

# Sets `out` to `path` made absolute from `base`, unless a generator expression starts it.
function(_fuzzkeep_absolute out path base)
  if(NOT path MATCHES "^\\$<")
    get_filename_component(path "${path}" ABSOLUTE BASE_DIR "${base}")
  endif()
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

# Writes a file so that no reader sees part of it.
function(_fuzzkeep_write path content)
  string(RANDOM LENGTH 12 unique)
  file(WRITE "${path}.${unique}" "${content}")
  file(RENAME "${path}.${unique}" "${path}")
endfunction()

function(_fuzzkeep_version out)
  file(STRINGS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../tools/fuzzkeep/version.h" line
       REGEX "define FK_VERSION")
  string(REGEX MATCH "[0-9.]+" version "${line}")
  set(${out} ${version} PARENT_SCOPE)
endfunction()
