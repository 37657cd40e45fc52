# The case @random for PortableCase.cmake, which includes this. lib/case/random.c is its model.

function(choose_seed out)
  set(seed "$ENV{FUZZ_SEED}")
  string(TOLOWER "$ENV{CI}" ci)
  if(seed STREQUAL "" AND NOT ci MATCHES "^(0|false)?$")
    set(seed 1)
  elseif(seed MATCHES "^(random)?$")
    string(RANDOM LENGTH 9 ALPHABET 123456789 seed)
  elseif(NOT seed MATCHES "^0*[1-9][0-9]*$" OR seed GREATER 4294967295)
    fail("FUZZ_SEED is '${seed}'; it must be 1 to 4294967295, or random")
  endif()
  set(${out} "${seed}" PARENT_SCOPE)
endfunction()

choose_seed(seed)
set(saved "${target_build}/_fuzzkeep/random/${target_name}-${seed}")
file(MAKE_DIRECTORY "${target_build}/_fuzzkeep/random")
file(REMOVE "${saved}")
# Without POSIX the harness cannot time an input, so this bounds them all, and the shrinking.
math(EXPR seconds "${seconds} * 3 + 90 + ${target_max_count} / 1000")
execute_process(
  COMMAND ${target_emulator} "${target_executable}" ${target_engine_arg} --fuzzkeep-random=${seed}
          --fuzzkeep-max-count=${target_max_count} --fuzzkeep-timeout-ms=${target_timeout_ms}
          --fuzzkeep-rss-limit-mb=${target_rss_limit_mb} "--fuzzkeep-save=${saved}"
  WORKING_DIRECTORY "${target_directory}" TIMEOUT ${seconds} RESULT_VARIABLE result
  OUTPUT_VARIABLE output ERROR_VARIABLE output)
show_output("${output}")
if(NOT result STREQUAL "0" OR NOT output MATCHES "\nfuzzkeep: the harness returned\r?\n")
  set(text "with seed=${seed} max_count=${target_max_count} (${result})")
  execute_process(
    COMMAND git rev-parse HEAD WORKING_DIRECTORY "${target_source}" TIMEOUT 5
    RESULT_VARIABLE unknown OUTPUT_VARIABLE commit ERROR_QUIET OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT unknown)
    string(APPEND text "\nrevision: ${commit}")
  endif()
  string(REGEX REPLACE "[.+]" "[\\0]" pattern "${test}")
  string(APPEND text
         "\nrerun: cmake -E env FUZZ_SEED=${seed} ctest --test-dir \"${target_build}\" "
         "-C \"${target_config}\" --output-on-failure -R \"^${pattern}$\"")
  if(EXISTS "${saved}")
    string(APPEND text "\nkeep:  fuzzkeep import ${target_name} \"${saved}\"")
  endif()
  fail("${text}")
endif()
