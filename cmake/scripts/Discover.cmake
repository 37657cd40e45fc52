# Included by ctest each time it starts, to turn the files of each corpus into tests.
#
# An error here would stop the project's other tests too, so every problem becomes a failing test.
# File names may hold anything, so they travel percent-escaped, one to a line, and whole corpora go
# through single regular expressions. lib/target/inputs.c follows the same rules.
if(COMMAND _fuzzkeep_discover)
  return()
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.22...3.31)
include("${CMAKE_CURRENT_LIST_DIR}/../modules/Text.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/DiscoverProperty.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/ReadManifest.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/StageData.cmake")

# Sets `out` to the paths below `root` that a glob finds, relative and escaped, each between newlines.
function(_fuzzkeep_glob out root)
  _fuzzkeep_glob_literal(literal "${root}")
  file(${ARGN} "${literal}/*")
  string(REPLACE ";${root}/" "//" found ";${found}")
  string(REPLACE "%" "%25" found "${found}")
  string(REPLACE "\n" "%0A" found "${found}")
  string(REPLACE "\r" "%0D" found "${found}")
  string(REPLACE ";" "%3B" found "${found}")
  string(REPLACE "[" "%5B" found "${found}")
  string(REPLACE "]" "%5D" found "${found}")
  string(REPLACE "\\" "%5C" found "${found}")
  string(REGEX REPLACE "^%3B$" "" found "${found}")
  string(REPLACE "//" "\n" found "${found}")
  string(REGEX REPLACE "\n\\.[^\n]*" "" found "${found}")
  if(found MATCHES "/\\.")
    string(REGEX REPLACE "\n[^\n]*/\\.[^\n]*" "" found "${found}")
  endif()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# Undoes the escaping, for text between double quotes in CMake code.
function(_fuzzkeep_unescape out text)
  string(REPLACE "%0A" "\\n" text "${text}")
  string(REPLACE "%0D" "\\r" text "${text}")
  string(REPLACE "%3B" ";" text "${text}")
  string(REPLACE "%5B" "[" text "${text}")
  string(REPLACE "%5D" "]" text "${text}")
  string(REPLACE "%5C" "\\\\" text "${text}")
  string(REPLACE "%25" "%" text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Sets `out` to the inputs below a folder, each after a newline and ready for double quotes.
# A folder that cannot be read counts as an input, so that its case fails.
function(_fuzzkeep_list_inputs out root)
  _fuzzkeep_glob(files "${root}" GLOB found LIST_DIRECTORIES false)
  _fuzzkeep_glob(top "${root}" GLOB found)
  if(NOT files STREQUAL top) # recursion takes longer than both, and most corpora are flat
    _fuzzkeep_glob(files "${root}" GLOB_RECURSE found)

    _fuzzkeep_glob(everything "${root}" GLOB_RECURSE found LIST_DIRECTORIES true)
    string(REPLACE "\n" ";" folders "${everything}")
    string(REPLACE "\n" ";" plain "${files}")
    list(REMOVE_ITEM folders "" ${plain})
    foreach(folder IN LISTS folders)
      string(REGEX REPLACE "([\"$])" "\\\\\\1" raw "${folder}")
      _fuzzkeep_unescape(raw "${raw}")
      cmake_language(EVAL CODE "set(raw \"${raw}\")")
      _fuzzkeep_is_readable(readable "${root}/${raw}")
      if(NOT readable)
        string(APPEND files "\n${folder}")
      endif()
    endforeach()
  endif()
  string(REGEX REPLACE "([\"$])" "\\\\\\1" files "${files}")
  set(${out} "${files}" PARENT_SCOPE)
endfunction()

function(_fuzzkeep_is_readable out folder)
  set(test EXISTS) # which asks for the right to read, until IS_READABLE came
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.29)
    set(test IS_READABLE)
  endif()
  set(${out} FALSE PARENT_SCOPE)
  if(IS_DIRECTORY "${folder}" AND ${test} "${folder}/.")
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Sets `out` to the names of the target's file cases, without "<name>/", each after a newline.
function(_fuzzkeep_list_cases out)
  set(cases "")
  _fuzzkeep_is_readable(readable "${target_corpus}")
  if(readable)
    _fuzzkeep_list_inputs(cases "${target_corpus}")
    string(REPLACE "\n@" "\n@@" cases "${cases}")
  elseif(EXISTS "${target_corpus}" OR IS_SYMLINK "${target_corpus}" OR IS_DIRECTORY
                                                                       "${target_corpus}")
    set(cases "\n.")
  endif()
  foreach(path label IN ZIP_LISTS target_seed_path target_seed_label)
    string(REPLACE "%" "%25" label "${label}")
    string(REGEX REPLACE "([\"$])" "\\\\\\1" label "${label}")
    _fuzzkeep_is_readable(readable "${path}")
    if(readable)
      _fuzzkeep_list_inputs(inputs "${path}")
      string(REPLACE "\n" "\n@seeds/${label}/" inputs "${inputs}")
      string(APPEND cases "${inputs}")
    else()
      string(APPEND cases "\n@seeds/${label}")
    endif()
  endforeach()
  set(${out} "${cases}" PARENT_SCOPE)
endfunction()

# Appends to `code` a test that fails with `text`. `case` is escaped.
function(_fuzzkeep_add_failing_case case text)
  _fuzzkeep_quote(text "-DTEXT=FAIL: ${text}")
  string(REPLACE "%" "%25" text "${text}")
  string(APPEND code "add_test(\"${name}/${case}\" \"\${fuzzkeep_cmake}\" ${text} -P "
         "\"\${fuzzkeep_root}/cmake/scripts/Fail.cmake\")\n")
  set(code "${code}" PARENT_SCOPE)
endfunction()

# Sets `unusable` to the regressions whose record is damaged, and `undefined` to those whose record
# says undefined behaviour. Appends a failing case for each record whose input is gone.
function(_fuzzkeep_read_records regressions)
  set(unusable "")
  set(undefined "")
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
    if(at EQUAL -1)
      set(advice "Restore it from version control, or remove it with: fuzzkeep retire")
      _fuzzkeep_add_failing_case(
        "${input}"
        "the regression ${target_corpus}/${input} is gone, but its record is there. ${advice}")
    elseif(problem)
      list(APPEND unusable "${input}")
    elseif(kind STREQUAL "undefined-behavior")
      list(APPEND undefined "${input}")
    endif()
  endforeach()
  set(code "${code}" PARENT_SCOPE)
  set(unusable "${unusable}" PARENT_SCOPE)
  set(undefined "${undefined}" PARENT_SCOPE)
endfunction()

# Appends to `code` the fixture that brings the instrumented build up to date. It reports to a file
# with a new name, so a case can tell when `ctest -FS` has left the fixture out.
function(_fuzzkeep_add_fixture)
  string(
    APPEND
    code
    "add_test(${name}/@build \"\${fuzzkeep_cmake}\" \"-DBUILD=\${fuzzkeep_build}\" "
    "\"-DCONFIG=\${config}\" -DTARGETS=${name} -DFLAVORS=libfuzzer,sanitizers \"-DREADY=\${ready}\" "
    "-DFIXTURE=ON -P \"\${fuzzkeep_root}/cmake/scripts/InstrumentedBuild.cmake\")\n"
    "set_tests_properties(${name}/@build PROPERTIES FIXTURES_SETUP fuzzkeep-${name} TIMEOUT 3600 "
    "SKIP_REGULAR_EXPRESSION \"^SKIP\")\n")
  set(code "${code}" PARENT_SCOPE)
  if(EXISTS "${fuzzkeep_build}/_fuzzkeep/ready/${name}.problem")
    file(READ "${fuzzkeep_build}/_fuzzkeep/ready/${name}.problem" problem)
    message(NOTICE "FuzzKeep: last time, ${name} had no instrumented build: ${problem}")
  endif()
endfunction()

# Appends to `code` the cases of the regressions.
function(_fuzzkeep_add_regressions regressions)
  _fuzzkeep_read_records("${regressions}")
  set(options "")
  set(properties "LABELS fuzz-regression")
  if(NOT regressions STREQUAL "" AND NOT target_sanitized_replay STREQUAL "OFF"
     AND NOT fuzzkeep_flavor STREQUAL "libfuzzer")
    _fuzzkeep_add_fixture()
    set(options " --ready \"\${ready}\"")
    string(APPEND properties " FIXTURES_REQUIRED fuzzkeep-${name} ${skip_property}")
  endif()
  set(tests "")
  string(REGEX MATCHALL "[^\n]+" regressions "${regressions}")
  foreach(case IN LISTS regressions)
    string(REGEX MATCH "[^/]*$" input "${case}")
    string(APPEND tests " \"${name}/${case}\"")
    if(input IN_LIST unusable)
      _fuzzkeep_add_failing_case(
        "${case}"
        "${target_corpus}/.fuzzkeep/${input}.json is not a valid record. Restore it from version control."
      )
    elseif(input IN_LIST undefined)
      string(
        APPEND code
        "add_test(\"${name}/${case}\" ${launch} \"${name}/${case}\"${options} --needs-clang)\n")
    else()
      string(APPEND code "add_test(\"${name}/${case}\" ${launch} \"${name}/${case}\"${options})\n")
    endif()
  endforeach()
  if(NOT regressions STREQUAL "")
    string(APPEND code "set_tests_properties(${tests} PROPERTIES ${properties})\n")
  endif()
  set(code "${code}" PARENT_SCOPE)
endfunction()

# Appends to `code` all cases of the target `name`.
function(_fuzzkeep_add_cases)
  set(launch "\"\${l}\" \"\${m}\"")
  set(skip_property "SKIP_RETURN_CODE 125")
  # One launcher serves all configurations, so it does not tell whether this one is built.
  if(NOT EXISTS "${target_launcher}" OR (fuzzkeep_multi AND NOT EXISTS "${target_executable}"))
    set(launch
        "\"\${fuzzkeep_cmake}\" -P \"\${fuzzkeep_root}/cmake/scripts/PortableCase.cmake\" -- \"\${m}\""
    )
    set(skip_property "SKIP_REGULAR_EXPRESSION \"^SKIP\"")
    set(target_batch FALSE)
  endif()
  _fuzzkeep_list_cases(cases)
  string(REPLACE "\n" ";" seeds "${cases}")
  list(POP_FRONT seeds) # each name follows a newline
  set(regressions "${seeds}")
  list(FILTER regressions INCLUDE REGEX "-") # which is quick, and leaves few for the real question
  list(FILTER regressions INCLUDE REGEX "(^|/)(crash|leak|timeout|oom)-[^/]*$")
  if(NOT regressions STREQUAL "")
    list(REMOVE_ITEM seeds ${regressions})
  endif()
  list(LENGTH seeds count)
  if(target_batch)
    set(seeds @batch)
  elseif(count GREATER 5000)
    message(NOTICE
            "FuzzKeep: ${name} has ${count} seeds; with the keyword BATCH they run in one test")
  endif()
  _fuzzkeep_list_property_cases(property_cases)
  list(PREPEND seeds @empty ${property_cases})
  string(REGEX REPLACE "([^;]+);?" "add_test(\"${name}/\\1\" ${launch} \"${name}/\\1\")\n" tests
                       "${seeds}")
  string(APPEND code "${tests}")
  string(REGEX REPLACE "([^;]+);?" "\n\\1" regressions "${regressions}")
  _fuzzkeep_add_regressions("${regressions}")
  set(code "${code}" PARENT_SCOPE)
endfunction()

# Sets `config` to the configuration that is under test, and `problem` if that is unclear.
function(_fuzzkeep_choose_config)
  set(config "${fuzzkeep_configs}" PARENT_SCOPE)
  set(problem "" PARENT_SCOPE)
  if(fuzzkeep_multi)
    string(TOUPPER "${CTEST_CONFIGURATION_TYPE}" wanted)
    foreach(candidate IN LISTS fuzzkeep_configs)
      string(TOUPPER "${candidate}" upper)
      if(upper STREQUAL wanted)
        set(config "${candidate}" PARENT_SCOPE)
        return()
      endif()
    endforeach()
    list(JOIN fuzzkeep_configs ", " choices)
    set(config "" PARENT_SCOPE)
    set(problem "run ctest with -C and one of: ${choices}" PARENT_SCOPE)
  endif()
endfunction()

function(_fuzzkeep_discover_target name)
  _fuzzkeep_choose_config()
  set(m "${fuzzkeep_build}/_fuzzkeep/manifest/config-${config}/${name}")
  set(code "")
  if(problem)
    _fuzzkeep_add_failing_case(@empty "${problem}")
  elseif(NOT EXISTS "${m}")
    _fuzzkeep_add_failing_case(@empty
                               "configuring did not finish; run cmake on the build tree again")
  else()
    _fuzzkeep_read_manifest(target "${m}" launcher corpus seed_path seed_label label batch
                            sanitized_replay executable property)
    _fuzzkeep_stage_data(problem "${m}")
    if(problem)
      _fuzzkeep_add_failing_case(@empty "${problem}")
    else()
      _fuzzkeep_add_cases()
    endif()
  endif()
  if(code MATCHES "%")
    _fuzzkeep_unescape(code "${code}")
  endif()

  # In a CTest directory of its own, the target's labels cost nothing and reach no other test.
  set(l "${target_launcher}")
  set(labels fuzz ${target_label})
  string(RANDOM LENGTH 16 nonce)
  set(ready "${fuzzkeep_build}/_fuzzkeep/ready/${name}.${nonce}")
  set(folder "${fuzzkeep_build}/_fuzzkeep/tests/config-${config}/${name}")
  _fuzzkeep_write("${folder}/CTestTestfile.cmake"
                  "${code}set_directory_properties(PROPERTIES LABELS \"\${labels}\")\n")
  subdirs("${folder}")
endfunction()

# Registers the cases of the targets that follow `build`.
function(_fuzzkeep_discover build)
  include("${build}/_fuzzkeep/project.cmake")
  foreach(name IN LISTS ARGN)
    _fuzzkeep_discover_target(${name})
  endforeach()
endfunction()
cmake_policy(POP)
