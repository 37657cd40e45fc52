# unit/<name>_test.c is a cmocka program. Each test_* function in e2e/<suite>.sh is a test of its
# own; suites named wide_* are the slow ones, which the preset `wide` runs.
find_library(FUZZKEEP_CMOCKA_LIBRARY cmocka REQUIRED)
_fuzzkeep_glob_literal(here "${CMAKE_CURRENT_SOURCE_DIR}")

file(GLOB units CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${here}/unit/*_test.c")
foreach(source IN LISTS units)
  string(REGEX REPLACE "^unit/(.*)_test.c$" "\\1" name "${source}")
  add_executable(${name}_test ${source})
  target_link_libraries(${name}_test PRIVATE fuzzkeep_internals fuzzkeep_property
                                             "${FUZZKEEP_CMOCKA_LIBRARY}")
  target_include_directories(${name}_test PRIVATE "${PROJECT_SOURCE_DIR}/lib/include")
  add_test(NAME unit/${name} COMMAND ${name}_test)
  set_tests_properties(unit/${name} PROPERTIES LABELS unit)
endforeach()
foreach(part blame comparisons corpus fields mutant mutate parts picker pieces substitute weights)
  target_sources(havoc_test PRIVATE "${PROJECT_SOURCE_DIR}/lib/havoc/${part}.c")
endforeach()

function(add_suite_test name suite test label)
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/driver.sh"
                                "${CMAKE_CURRENT_SOURCE_DIR}/e2e/${suite}.sh" ${test})
  set_tests_properties(
    ${name}
    PROPERTIES
      LABELS "${label}" TIMEOUT 900 ENVIRONMENT
      "FK_PROGRAM=$<TARGET_FILE:fuzzkeep_program>;FK_CACHE=${CMAKE_BINARY_DIR}/.cache;${ARGN}")
endfunction()

# Together these run an input in every mode, and take a finding from fuzzing to a red test.
set(quick_suites configuring corpus data help mutator property_program released replay)
# These suites are about the engine, the sanitizers or what clang prints, so they also run on a newer clang.
set(engine_suites campaigns explain fuzzing new triage verdicts wide_havoc wide_sanitizers
                  wide_search)
# These search or wait for long, so they are wide whatever their suite is.
set(long_tests
    a_failure_that_needs_earlier_inputs_becomes_one_regression
    a_run_without_mutation_or_instrumentation_is_no_pass
    a_runtime_that_cannot_start_blocks_and_blames_no_input
    a_project_on_libcxx_fuzzes
    a_leak_that_the_engine_misses_is_found_when_the_worker_ends
    a_write_anywhere_in_a_long_input_is_found
    cases_and_workers_do_not_collide_on_a_file
    each_kind_of_failure_is_found_saved_and_red_in_a_gcc_build
    only_a_clear_approval_passes_review
    shrinking_keeps_to_the_crash_that_was_found
    zlib_1_2_12_overflows_its_header_buffer_and_1_2_13_does_not)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/e2e" "${here}/e2e/*.sh")
foreach(file IN LISTS suites)
  get_filename_component(suite "${file}" NAME_WE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "e2e/${file}")
  file(STRINGS "e2e/${file}" tests REGEX "^test_[a-z0-9_]+\\(\\)")
  list(TRANSFORM tests REPLACE "^test_([a-z0-9_]+).*" "\\1")
  foreach(test IN LISTS tests)
    if(suite MATCHES "^wide_" OR test IN_LIST long_tests)
      add_suite_test(${suite}/${test} ${suite} ${test} wide)
    elseif(suite IN_LIST quick_suites)
      add_suite_test(${suite}/${test} ${suite} ${test} e2e)
    else()
      add_suite_test(${suite}/${test} ${suite} ${test} "e2e;slow")
    endif()
    if(suite IN_LIST engine_suites)
      add_suite_test(clang-19/${suite}/${test} ${suite} ${test} wide FK_CLANG=clang-19)
    endif()
  endforeach()
endforeach()
