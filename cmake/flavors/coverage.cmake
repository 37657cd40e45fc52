# Clang without sanitizers, with two measures: source-based counters for llvm-cov, and every edge of
# the unoptimized code, which says exactly what one input adds to those.
include("${CMAKE_CURRENT_LIST_DIR}/sanitizers.cmake")
list(FILTER compile EXCLUDE REGEX "sanitize|^-O")
# A code generator that runs during the build must not leave a profile in the source tree.
set(link -fprofile-instr-generate=/dev/null -fsanitize-coverage=trace-pc-guard,no-prune)
list(APPEND compile -O0 -fcoverage-mapping ${link} ${unguided})
list(APPEND compile -ffunction-sections -fdata-sections) # so that relocations show each call
set(harness_link "")
list(REMOVE_ITEM runtime intercept/exceptions)
set(library_link -Wl,-z,nodelete) # its profile is written when the process exits
if(flavor STREQUAL "coverage") # the other flavors that start from this one have hooks of their own
  list(APPEND runtime harness/features intercept/edge_hooks)
  set(harness_link -Wl,--undefined=fk_hooked_modules)
endif()

# Writes the manifest of the files that hold a harness's code. It has the objects of static
# libraries, because the linker leaves out those that the harness never calls.
function(_fuzzkeep_list_covered_files harness)
  set(lines "format 1\nobject $<TARGET_FILE:${harness}>\n")
  _fuzzkeep_plugins(plugins ${harness})
  _fuzzkeep_linked(libraries others ${harness} ${plugins})
  foreach(library IN LISTS libraries)
    get_target_property(type ${library} TYPE)
    get_target_property(imported ${library} IMPORTED)
    if(imported)
      continue()
    elseif(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
      string(APPEND lines "object $<TARGET_FILE:${library}>\n")
    elseif(type STREQUAL "STATIC_LIBRARY")
      _fuzzkeep_list_objects(object ${library})
    endif()
  endforeach()
  string(REGEX REPLACE "_fuzz_harness$" "" name ${harness})
  file(GENERATE OUTPUT "${CMAKE_BINARY_DIR}/_fuzzkeep/objects/${name}" CONTENT "${lines}")
endfunction()

foreach(covered IN LISTS harnesses)
  _fuzzkeep_list_covered_files(${covered})
endforeach()
