# Writes the manifests that discovery, the case launcher and the program read.
# lib/target/manifest.h describes the format.

# Sets `out` to the manifest lines for SEEDS. A label is the path within the project, or else the
# last part of it, and no two labels overlap.
function(_fuzzkeep_seed_lines out)
  set(lines "")
  set(paths "")
  set(labels "")
  foreach(seed IN LISTS arg_SEEDS)
    _fuzzkeep_absolute(path "${seed}" "${CMAKE_CURRENT_SOURCE_DIR}")
    if(path IN_LIST paths)
      continue()
    endif()
    list(APPEND paths "${path}")
    cmake_path(IS_PREFIX PROJECT_SOURCE_DIR "${path}" in_source)
    cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${path}" in_build)
    if(in_source AND NOT in_build AND NOT path STREQUAL PROJECT_SOURCE_DIR)
      cmake_path(RELATIVE_PATH path BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE label)
    else()
      cmake_path(GET path FILENAME label)
    endif()
    foreach(other IN LISTS labels)
      cmake_path(IS_PREFIX other "${label}" below)
      cmake_path(IS_PREFIX label "${other}" above)
      if(below OR above)
        list(LENGTH paths position)
        set(label "${position}~${label}")
        break()
      endif()
    endforeach()
    list(APPEND labels "${label}")
    string(APPEND lines "seed_path ${path}\nseed_label ${label}\n")
  endforeach()
  set(${out} "${lines}" PARENT_SCOPE)
endfunction()

function(_fuzzkeep_sanitized_replay out)
  string(TOUPPER "${FUZZKEEP_SANITIZED_REPLAY}" mode)
  if(mode MATCHES "^(ON|TRUE|YES|1)$")
    set(mode ON)
  elseif(mode MATCHES "^(OFF|FALSE|NO|0)$")
    set(mode OFF)
  elseif(NOT mode STREQUAL "AUTO")
    message(FATAL_ERROR "FUZZKEEP_SANITIZED_REPLAY is '${mode}'; it must be AUTO, ON or OFF")
  endif()
  set(${out} ${mode} PARENT_SCOPE)
endfunction()

# Reads `name` and `arg_*`. Sets `corpus`.
function(_fuzzkeep_write_target_manifest)
  set(defaults "CORPUS=${PROJECT_SOURCE_DIR}/corpus/${name}" TIME=30s TIMEOUT=10s RSS_LIMIT_MB=2048
               WORKING_DIRECTORY=. MAX_COUNT=100)
  foreach(default IN LISTS defaults)
    string(REGEX MATCH "^([A-Z_]+)=(.*)$" default "${default}")
    if("${arg_${CMAKE_MATCH_1}}" STREQUAL "")
      set(arg_${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
    endif()
  endforeach()
  _fuzzkeep_absolute(corpus "${arg_CORPUS}" "${CMAKE_CURRENT_SOURCE_DIR}")
  _fuzzkeep_absolute(directory "${arg_WORKING_DIRECTORY}" "${CMAKE_CURRENT_BINARY_DIR}")
  _fuzzkeep_milliseconds(timeout "${arg_TIMEOUT}")
  _fuzzkeep_sanitized_replay(mode)
  _fuzzkeep_seed_lines(seeds)
  _fuzzkeep_data_lines(data directory)
  string(
    CONCAT
      content
      "format 1\nname ${name}\nexecutable $<TARGET_FILE:${name}_fuzz_harness>\n"
      "build ${CMAKE_BINARY_DIR}\nconfig $<CONFIG>\ncorpus ${corpus}\ndirectory ${directory}\n"
      "time ${arg_TIME}\ntimeout_ms ${timeout}\nmax_len ${arg_MAX_LEN}\n"
      "rss_limit_mb ${arg_RSS_LIMIT_MB}\nsanitized_replay ${mode}\nbatch ${arg_BATCH}\n${seeds}"
      "property ${arg_PROPERTY}\nmax_count ${arg_MAX_COUNT}\nsource ${CMAKE_CURRENT_SOURCE_DIR}\n"
      "${data}$<GENEX_EVAL:$<TARGET_PROPERTY:${name}_fuzz_harness,_FUZZKEEP_LIBRARY_LINES>>"
      "label $<JOIN:$<1:${arg_LABELS}>,\nlabel >\n"
      "emulator $<JOIN:$<TARGET_PROPERTY:${name}_fuzz_harness,CROSSCOMPILING_EMULATOR>,\nemulator >\n"
  )
  get_property(launcher GLOBAL PROPERTY _FUZZKEEP_LAUNCHER)
  string(APPEND content "launcher ${launcher}\n")
  get_property(multi GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi)
    string(APPEND content "ctest_config $<CONFIG>\n")
  endif()
  if(NOT "${arg_DICTIONARY}" STREQUAL "")
    _fuzzkeep_absolute(dictionary "${arg_DICTIONARY}" "${CMAKE_CURRENT_SOURCE_DIR}")
    cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${dictionary}" generated)
    if(NOT EXISTS "${dictionary}" AND NOT generated AND NOT dictionary MATCHES "\\$<")
      _fuzzkeep_refuse("DICTIONARY ${dictionary} does not exist")
    endif()
    string(APPEND content "dictionary ${dictionary}\n")
  endif()
  foreach(entry IN LISTS arg_ENVIRONMENT)
    string(APPEND content "environment ${entry}\n")
  endforeach()
  foreach(argument IN LISTS arg_ENGINE_ARGS)
    string(APPEND content "engine_arg ${argument}\n")
  endforeach()
  file(GENERATE OUTPUT "${CMAKE_BINARY_DIR}/_fuzzkeep/manifest/config-$<CONFIG>/${name}"
       CONTENT "${content}" NEWLINE_STYLE UNIX)
  set(corpus "${corpus}" PARENT_SCOPE)
endfunction()

# Describes the build tree: to scripts in project.cmake, and to the program in manifest/project.
function(_fuzzkeep_write_project_manifest)
  foreach(key root targets flavor foreign)
    string(TOUPPER ${key} upper)
    get_property(${key} GLOBAL PROPERTY _FUZZKEEP_${upper})
  endforeach()
  get_property(multi GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(configs "${CMAKE_BUILD_TYPE}")
  if(multi)
    set(configs "${CMAKE_CONFIGURATION_TYPES}")
  endif()
  set(source "${CMAKE_SOURCE_DIR}")
  set(build "${CMAKE_BINARY_DIR}")
  set(cmake "${CMAKE_COMMAND}")
  set(ctest "${CMAKE_CTEST_COMMAND}")
  set(generator "${CMAKE_GENERATOR}")
  set(make_program "${CMAKE_MAKE_PROGRAM}")
  set(toolchain "${CMAKE_TOOLCHAIN_FILE}")
  set(clang "${FUZZKEEP_CLANG}")
  set(extra_flags "${FUZZKEEP_EXTRA_FLAGS}")
  string(TOLOWER "${FUZZKEEP_ENGINE}" engine)
  if(NOT engine MATCHES "^(libfuzzer|aflplusplus)$")
    message(FATAL_ERROR "FUZZKEEP_ENGINE is '${FUZZKEEP_ENGINE}'; write libfuzzer or aflplusplus")
  endif()
  set(cache "${build}/_fuzzkeep/cache")
  if(NOT FUZZKEEP_CACHE_DIR STREQUAL "")
    _fuzzkeep_absolute(cache "${FUZZKEEP_CACHE_DIR}" "${build}")
  endif()

  set(code "")
  set(lines "format 1\n")
  foreach(
    key
    root
    source
    build
    cmake
    ctest
    generator
    make_program
    toolchain
    clang
    cache
    flavor
    extra_flags
    engine
    foreign
    multi
    configs
    targets)
    _fuzzkeep_append_set(code fuzzkeep_${key} "${${key}}")
    foreach(value IN LISTS ${key})
      string(APPEND lines "${key} ${value}\n")
    endforeach()
  endforeach()
  get_property(toolchain_code GLOBAL PROPERTY _FUZZKEEP_COMPILERS)
  _fuzzkeep_write("${build}/_fuzzkeep/project.cmake" "${code}${toolchain_code}")
  _fuzzkeep_write("${build}/_fuzzkeep/manifest/project" "${lines}")
endfunction()
