# Writes down how this tree is configured, so that an instrumented build can be configured alike.

# A language may be enabled in one folder only, so this looks wherever it is called.
function(_fuzzkeep_record_compilers)
  foreach(language C CXX)
    get_property(recorded GLOBAL PROPERTY _FUZZKEEP_RECORDED_${language})
    if(CMAKE_${language}_COMPILER_LOADED AND NOT recorded)
      set(code "")
      _fuzzkeep_compiler_words(command flags ${language} "${CMAKE_CURRENT_SOURCE_DIR}")
      _fuzzkeep_append_set(code fuzzkeep_${language}_COMPILER "${command}")
      _fuzzkeep_append_set(code fuzzkeep_${language}_COMPILER_FLAGS "${flags}")
      foreach(key COMPILER_ID COMPILER_VERSION STANDARD_DEFAULT)
        _fuzzkeep_append_set(code fuzzkeep_${language}_${key} "${CMAKE_${language}_${key}}")
      endforeach()
      set_property(GLOBAL PROPERTY _FUZZKEEP_RECORDED_${language} TRUE)
      set_property(GLOBAL APPEND_STRING PROPERTY _FUZZKEEP_COMPILERS "${code}")
    endif()
  endforeach()
endfunction()

# Sets `out` to the places below the build tree where external projects build and install.
function(_fuzzkeep_external_places out)
  _fuzzkeep_targets_of_type(targets UTILITY)
  set(places "")
  foreach(target IN LISTS targets)
    foreach(key BINARY_DIR INSTALL_DIR CMAKE_ARGS CMAKE_CACHE_ARGS)
      get_property(values TARGET ${target} PROPERTY _EP_${key})
      if(key MATCHES "ARGS$")
        list(FILTER values INCLUDE REGEX "^-DCMAKE_INSTALL_PREFIX[:=]")
        list(TRANSFORM values REPLACE "^-D[A-Z_:]+=" "")
      endif()
      list(APPEND places ${values})
    endforeach()
  endforeach()
  list(REMOVE_ITEM places "${CMAKE_BINARY_DIR}")
  set(${out} "${places}" PARENT_SCOPE)
endfunction()

# Sets `out` to the value of a cache entry for the instrumented build. Places that the project writes to
# move into the instrumented build; things that it found in this tree stay where they are. Reads
# `external_places`.
function(_fuzzkeep_forwarded_value out entry type)
  get_property(value CACHE "${entry}" PROPERTY VALUE)
  _fuzzkeep_quote(quoted "${value}")
  _fuzzkeep_quote(build "${CMAKE_BINARY_DIR}")
  string(REGEX REPLACE "^\"(.*)\"$" "\\1" build "${build}")
  string(FIND "${quoted}" "${build}" at)
  cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${CMAKE_SOURCE_DIR}" in_source)
  set(found
      "^(CMAKE_(PREFIX|MODULE|INCLUDE|LIBRARY|PROGRAM|FIND_ROOT)_PATH|CMAKE_PROJECT_.*|_?VCPKG_.*")
  string(APPEND found
         "|.*_(SOURCE_DIR.*|SOURCE_CACHE|ROOT|INCLUDE_DIRS?|LIBRAR(Y|IES).*|EXECUTABLE))$")
  if(at GREATER_EQUAL 0 AND NOT in_source)
    _fuzzkeep_glob_literal(literal "${value}")
    file(GLOB package "${literal}/*Config.cmake" "${literal}/*-config.cmake")
    set(external FALSE)
    foreach(place IN LISTS external_places)
      cmake_path(IS_PREFIX place "${value}" below)
      cmake_path(IS_PREFIX value "${place}" above)
      if(below OR above)
        set(external TRUE)
      endif()
    endforeach()
    if(external OR entry MATCHES "OUTPUT|BINARY_DIR" OR NOT (entry MATCHES "${found}" OR package))
      foreach(end / "\"" ";" " ")
        string(REPLACE "${build}${end}" "\${fuzzkeep_tree}${end}" quoted "${quoted}")
      endforeach()
    endif()
  endif()
  set(${out} "${quoted}" PARENT_SCOPE)
endfunction()

# Sets `out` to code that points FetchContent at the sources that this tree has already fetched.
function(_fuzzkeep_fetched_sources out entries)
  set(code "")
  list(FILTER entries INCLUDE REGEX "^FETCHCONTENT_SOURCE_DIR_")
  foreach(entry IN LISTS entries)
    string(REPLACE FETCHCONTENT_SOURCE_DIR_ "" content "${entry}")
    set(source "")
    if(COMMAND FetchContent_GetProperties)
      FetchContent_GetProperties(${content} SOURCE_DIR source)
    endif()
    if(source)
      _fuzzkeep_quote(source "${source}")
      string(APPEND code "set(${entry} ${source} CACHE PATH \"\" FORCE)\n")
    endif()
  endforeach()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

# settings.cmake is an initial cache. Whoever includes it sets `fuzzkeep_tree` to the new tree.
function(_fuzzkeep_write_settings)
  string(
    JOIN "|" of_this_toolchain
    "CMAKE_(C|CXX|ASM)_(COMPILER|COMPILER_(AR|RANLIB|ARG1|CLANG_SCAN_DEPS))"
    "CMAKE_(C|CXX)_(CLANG_TIDY|CPPCHECK|CPPLINT|INCLUDE_WHAT_YOU_USE)"
    "CMAKE_(AR|RANLIB|LINKER|NM|OBJCOPY|OBJDUMP|STRIP|READELF|ADDR2LINE|DLLTOOL|TAPI|MT)"
    "CMAKE_(TOOLCHAIN_FILE|MAKE_PROGRAM|BUILD_TYPE|CONFIGURATION_TYPES|CROSS_CONFIGS|DEFAULT_.*)"
    "CMAKE_(EXPORT_COMPILE_COMMANDS|INTERPROCEDURAL_OPTIMIZATION.*)"
    "OpenMP_.*|FETCHCONTENT_BASE_DIR|FUZZKEEP_INSTRUMENT|FUZZKEEP_ENGINE")
  get_cmake_property(entries CACHE_VARIABLES)
  list(FILTER entries EXCLUDE REGEX "^(${of_this_toolchain})$")
  list(SORT entries)
  _fuzzkeep_external_places(external_places)
  set(settings "")
  foreach(entry IN LISTS entries)
    get_property(type CACHE "${entry}" PROPERTY TYPE)
    get_property(help CACHE "${entry}" PROPERTY HELPSTRING)
    # mark_as_advanced() can make an entry without a value, and its variable stays undefined.
    if(type MATCHES "^(BOOL|STRING|PATH|FILEPATH|UNINITIALIZED)$"
       AND NOT help MATCHES "^.This variable does not exist")
      list(APPEND settings "${entry}")
    endif()
  endforeach()
  _fuzzkeep_fetched_sources(sources "${entries}")
  set(environment "")
  set(declared "")
  if(CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
    _fuzzkeep_environment_code(environment)
    _fuzzkeep_remove_old_environments()
    file(REAL_PATH /proc/self/cwd current) # where the project's execute_process() calls start
    _fuzzkeep_write("${CMAKE_BINARY_DIR}/_fuzzkeep/configured-in" "${current}")
    _fuzzkeep_note_choices(declared "${settings}")
  endif()
  set(code "")
  string(MD5 empty "")
  foreach(entry IN LISTS settings)
    get_property(type CACHE "${entry}" PROPERTY TYPE)
    # A find module takes a path that is already there for the user's, and skips the test that left it
    # empty.
    if(NOT type MATCHES "PATH$" OR NOT "${entry}=${empty}" IN_LIST declared)
      _fuzzkeep_forwarded_value(value "${entry}" ${type})
      _fuzzkeep_quote(entry "${entry}")
      string(REPLACE UNINITIALIZED STRING type ${type})
      string(APPEND code "set(${entry} ${value} CACHE ${type} \"\" FORCE)\n")
    endif()
  endforeach()
  _fuzzkeep_write("${CMAKE_BINARY_DIR}/_fuzzkeep/settings.cmake" "${code}${environment}${sources}")
endfunction()
