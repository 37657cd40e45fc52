# The part of discovery that adds the cases which need sanitizers, and their fixtures.

# Sets `unusable` to the regressions whose record is damaged. With the MD5 of a regression's name as
# <key>, sets `options_<key>` to more arguments for its case, and `sanitizer_<key>` unless that is
# `address`. Appends a failing case for each record whose input is gone.
function(_fuzzkeep_read_records regressions)
  set(unusable "")
  _fuzzkeep_glob_literal(literal "${target_corpus}")
  file(GLOB records RELATIVE "${target_corpus}/.fuzzkeep" "${literal}/.fuzzkeep/*-*.json")
  list(FILTER records INCLUDE REGEX "^(crash|leak|timeout|oom)-[0-9A-Za-z_.-]*$")
  foreach(record IN LISTS records)
    string(REGEX REPLACE "\\.json$" "" input "${record}")
    string(REPLACE "\n" "/" paths "${regressions}\n")
    string(FIND "${paths}" "/${input}/" at)
    set(path "${target_corpus}/.fuzzkeep/${record}")
    set(text "")
    if(EXISTS "${path}" AND NOT IS_DIRECTORY "${path}")
      file(READ "${path}" text LIMIT 4194304)
    endif()
    string(REGEX REPLACE "^[^{]?[^{]?[^{]?{" "{" text "${text}") # a byte order mark
    string(JSON kind ERROR_VARIABLE problem GET "${text}" kind)
    string(JSON sanitizer ERROR_VARIABLE absent GET "${text}" sanitizer)
    if(absent)
      set(sanitizer address)
    endif()
    string(JSON repeats ERROR_VARIABLE absent GET "${text}" repeats)
    if(absent)
      set(repeats 1)
    endif()
    string(MD5 key "${input}")
    if(at EQUAL -1)
      set(advice "Restore it from version control, or remove it with: fuzzkeep retire")
      _fuzzkeep_add_failing_case(
        "${input}"
        "the regression ${target_corpus}/${input} is gone, but its record is there. ${advice}")
    elseif(problem OR NOT "${sanitizer} ${repeats}" MATCHES "^(address|memory|thread) [1-9][0-9]*$")
      list(APPEND unusable "${input}")
    elseif(NOT sanitizer STREQUAL "address")
      set(sanitizer_${key} ${sanitizer} PARENT_SCOPE)
      string(JSON needs_msan ERROR_VARIABLE absent GET "${text}" needs_msan)
      if(needs_msan)
        string(APPEND repeats " --needs-msan")
      endif()
      set(options_${key} " --repeats ${repeats}" PARENT_SCOPE)
    elseif(kind STREQUAL "undefined-behavior")
      set(options_${key} " --needs-clang" PARENT_SCOPE)
    endif()
  endforeach()
  set(code "${code}" PARENT_SCOPE)
  set(unusable "${unusable}" PARENT_SCOPE)
endfunction()

# Appends to `code` the fixture that brings a sanitizer's build up to date, unless it is in
# `fixtures`. It reports to a file with a new name, so a case can tell when `ctest -FS` has left the
# fixture out. Appends to `options` and `required` what a case needs to use it.
macro(_fuzzkeep_use_fixture sanitizer)
  set(suffix -${sanitizer})
  set(flavors ${sanitizer})
  if(suffix STREQUAL "-address")
    set(suffix "")
    set(flavors libfuzzer,sanitizers)
  endif()
  string(APPEND options " --ready \"\${ready}${suffix}\"")
  list(APPEND required fuzzkeep-${name}${suffix})
  if(NOT ${sanitizer} IN_LIST fixtures)
    list(APPEND fixtures ${sanitizer})
    _fuzzkeep_add_fixture("${suffix}" ${flavors})
  endif()
endmacro()

function(_fuzzkeep_add_fixture suffix flavors)
  set(script [["${fuzzkeep_root}/cmake/scripts/InstrumentedBuild.cmake"]])
  set(arguments [["-DBUILD=${fuzzkeep_build}" "-DCONFIG=${config}" "-DREADY=${ready}]])
  set(code
      "${code}add_test(${name}/@build${suffix} \"\${fuzzkeep_cmake}\" ${arguments}${suffix}\"
  -DTARGETS=${declared} -DFLAVORS=${flavors} -DFIXTURE=ON -P ${script})
set_tests_properties(${name}/@build${suffix} PROPERTIES FIXTURES_SETUP fuzzkeep-${name}${suffix}
  TIMEOUT 3600 SKIP_REGULAR_EXPRESSION ^SKIP)\n" PARENT_SCOPE)
  string(REGEX MATCH "^[a-z]+" first ${flavors})
  if(EXISTS "${fuzzkeep_build}/_fuzzkeep/ready/${declared}.${first}.problem")
    file(READ "${fuzzkeep_build}/_fuzzkeep/ready/${declared}.${first}.problem" problem)
    message(NOTICE "FuzzKeep: last time, ${name} had no instrumented build: ${problem}")
  endif()
endfunction()

# Appends to `code` the case @sanitized.
macro(_fuzzkeep_add_sanitized_case)
  set(options "")
  set(required "")
  if(NOT (in_place AND target_sanitizer STREQUAL "address"))
    foreach(sanitizer IN LISTS target_sanitizer)
      _fuzzkeep_use_fixture(${sanitizer})
    endforeach()
  endif()
  list(FILTER property_cases INCLUDE REGEX "^@code/")
  string(REGEX REPLACE "@code/([^;]+);?" " --code \\1" labels "${property_cases}")
  string(
    APPEND
    code
    "add_test(${name}/@sanitized ${launch} ${name}/@sanitized${options}${labels})
set_tests_properties(${name}/@sanitized PROPERTIES FIXTURES_REQUIRED \"${required}\" ${skip_property})\n"
  )
endmacro()

# Appends to `code` the cases that need sanitizers: the regressions, and @sanitized.
function(_fuzzkeep_add_regressions regressions)
  _fuzzkeep_read_records("${regressions}")
  set(fixtures "")
  set(groups "") # of the cases with the same fixture
  string(COMPARE EQUAL "${fuzzkeep_flavor}" libfuzzer in_place)
  string(COMPARE EQUAL "${target_sanitized_replay}" OFF plain_only)
  if(target_sanitized_replay STREQUAL "ON" OR (NOT plain_only AND NOT regressions STREQUAL ""))
    _fuzzkeep_add_sanitized_case()
  endif()
  string(REGEX MATCHALL "[^\n]+" regressions "${regressions}")
  foreach(case IN LISTS regressions)
    string(REGEX MATCH "[^/]*$" input "${case}")
    string(MD5 key "${input}")
    set(options "")
    set(required "")
    if(DEFINED sanitizer_${key} AND plain_only) # plain replay cannot show such a failure
      set(options " --ready \"\${ready}-off\"")
    elseif(DEFINED sanitizer_${key})
      _fuzzkeep_use_fixture(${sanitizer_${key}})
    elseif(NOT plain_only AND NOT in_place)
      _fuzzkeep_use_fixture(address)
    endif()
    if(input IN_LIST unusable)
      set(text "is not a valid record. Restore it from version control.")
      _fuzzkeep_add_failing_case("${case}" "${target_corpus}/.fuzzkeep/${input}.json ${text}")
    else()
      string(
        APPEND code
        "add_test(\"${name}/${case}\" ${launch} \"${name}/${case}\"${options}${options_${key}})\n")
    endif()
    string(MD5 group "${required}")
    list(APPEND groups ${group})
    set(required_${group} "${required}")
    string(APPEND tests_${group} " \"${name}/${case}\"")
  endforeach()
  list(REMOVE_DUPLICATES groups)
  foreach(group IN LISTS groups)
    string(APPEND code "set_tests_properties(${tests_${group}} PROPERTIES LABELS fuzz-regression "
           "FIXTURES_REQUIRED \"${required_${group}}\" ${skip_property})\n")
  endforeach()
  set(code "${code}" PARENT_SCOPE)
endfunction()
