# Reads the log of a step of an instrumented build that failed.

# Sets `out` to where the first of the texts that follow is in the variable `text`, or to -1.
function(find_first out)
  set(first -1)
  foreach(mark IN LISTS ARGN)
    string(FIND "${text}" "${mark}" at)
    if(NOT at EQUAL -1 AND (first EQUAL -1 OR at LESS first))
      set(first ${at})
    endif()
  endforeach()
  set(${out} ${first} PARENT_SCOPE)
endfunction()

# Sets `detail` to the part of the log that starts with its first error, and `headline` to that error.
function(first_error log)
  file(READ "${log}" text)
  string(ASCII 27 escape)
  string(REGEX REPLACE "${escape}\\[[0-9;]*[mK]" "" text "\n${text}")
  find_first(at "\nFAILED: ") # Ninja's mark; what came before went well
  if(NOT at EQUAL -1)
    string(SUBSTRING "${text}" ${at} -1 text)
  endif()
  find_first(at ": error: " "fatal error: " "runtime error: " ": Error: " "==ERROR: " "CMake Error"
             "undefined reference to" "multiple definition of" ": cannot find ")
  find_first(summary ": error: linker command failed" ": error: ld returned")
  if(at EQUAL summary AND NOT at EQUAL -1) # the linker's own words come before that line
    string(SUBSTRING "${text}" 0 ${at} before)
    string(FIND "${before}" "\n" at REVERSE)
    string(FIND "${before}" "ld: final link failed" closing REVERSE)
    if(NOT closing EQUAL -1)
      string(SUBSTRING "${text}" 0 ${closing} before)
      string(FIND "${before}" "\n" at REVERSE)
    endif()
  endif()
  set(room 1500)
  if(at EQUAL -1) # no tool has named an error, so the step that failed and its output have to do
    find_first(at "\nFAILED: " ": *** ")
    math(EXPR at "${at} + 1")
    set(room 3000)
  endif()
  string(SUBSTRING "${text}" 0 ${at} before)
  string(FIND "${before}" "\n" at REVERSE)
  math(EXPR at "${at} + 1")
  string(SUBSTRING "${text}" ${at} ${room} detail)
  if(detail MATCHES "^CMake Error[^\n]*(\n  [^\n]+)*")
    string(REGEX REPLACE "\n +" " " headline "${CMAKE_MATCH_0}")
  elseif(detail MATCHES "^(FAILED: [^\n]*[^ \n]) *\n[^\n]*\n([^\n]*)") # the command lies between
    set(headline "${CMAKE_MATCH_1}: ${CMAKE_MATCH_2}")
  else()
    string(REGEX MATCH "^[^\n]*" headline "${detail}")
  endif()
  if(detail MATCHES "^[^\n]*: \\*\\*\\* ") # make names the step after its output
    string(LENGTH "${before}" length)
    if(length GREATER 1000)
      math(EXPR length "${length} - 1000")
      string(SUBSTRING "${before}" ${length} -1 before)
    endif()
    string(REGEX REPLACE "[^\n]*$" "" before "${before}")
    string(PREPEND detail "${before}")
  endif()
  string(SUBSTRING "${headline}" 0 500 headline)
  string(REGEX REPLACE "[. ]+$" "" headline "${headline}")
  set(headline "${headline}" PARENT_SCOPE)
  set(detail "${detail}" PARENT_SCOPE)
endfunction()

# Sets `out` to what the user can do about `detail`.
function(advise out step detail)
  if(detail MATCHES "runtime error: |ERROR: [A-Za-z]+Sanitizer")
    set(advice
        "A program that the build runs fails under sanitizers. Fix that, or leave its target \
uninstrumented: set_target_properties(<target> PROPERTIES FUZZKEEP_INSTRUMENT OFF)")
  elseif(detail MATCHES "multiple definition of .main'|duplicate symbol: main")
    set(advice "FuzzKeep supplies main(). Leave the harness's own out of SOURCES, or switch it off \
with DEFINITIONS")
  elseif(detail MATCHES "omp\\.h|-lomp|libomp|OpenMP")
    set(advice "Install clang's OpenMP, the package libomp-dev")
  elseif(detail MATCHES
         "cannot find -lstdc\\+\\+|'(c[a-z]+|string|vector|iostream|memory)' file not")
    set(advice
        "Clang uses the C++ library of the newest gcc that is installed; install the package \
libstdc++-<N>-dev of that version")
  elseif(detail MATCHES "undefined [^\n]*typeinfo for")
    set(advice "A library that is built elsewhere has no RTTI. Configure with \
-DFUZZKEEP_EXTRA_FLAGS=-fno-sanitize=vptr")
  elseif(detail MATCHES "undefined [^\n]*__(asan|ubsan|sanitizer)_")
    set(advice "A step links instrumented code without the sanitizers. Build it as a CMake target, \
or set FUZZKEEP_INSTRUMENT OFF on the library that it links")
  elseif(detail MATCHES "^FAILED: |: \\*\\*\\* " AND NOT detail MATCHES "error: ")
    set(advice "Make that step work in a second build tree too")
  elseif(step STREQUAL "configure")
    set(advice "Make the project configure with this compiler too")
  else()
    set(advice "Make the project build with this compiler too")
  endif()
  if(advice MATCHES "this compiler too$" AND compiler MATCHES "^Clang")
    string(APPEND advice ", or name another clang with -DFUZZKEEP_CLANG=")
  endif()
  set(${out} "${advice}" PARENT_SCOPE)
endfunction()

# Sets `failure` and `detail`. Reads `compiler`.
function(explain_failure step log)
  first_error("${log}")
  advise(advice ${step} "${detail}")
  set(detail "${detail}" PARENT_SCOPE)
  set(failure "${compiler} cannot ${step} the project with instrumentation: ${headline}. \
${advice}. The whole log is ${log}" PARENT_SCOPE)
endfunction()
