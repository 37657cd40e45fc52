# The OSS-Fuzz build contract: the environment has chosen the sanitizer and the engine.
# ../scripts/InstrumentedOssFuzz.cmake reads it.
include("${CMAKE_CURRENT_LIST_DIR}/../modules/Movable.cmake")
set(keep_sanitizers TRUE)
set(runtime harness/bundled) # main() is the engine's
set(compile "")
set(link ${movable_link})
set(library_link ${movable_library_link})
# The engine comes last, so nothing has asked for this yet when the linker reads the libraries.
set(harness_link -Wl,--undefined=LLVMFuzzerTestOneInput)

# Engines are C++, and a C project has no C++ link rule. So a launcher drops the compiler's words,
# whose number is its first argument, and links with $CXX.
file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/link-harness.sh" @ONLY CONTENT
     "shift $(($1 + 1))\nexec @_FUZZKEEP_LINKER@ \"$@\" @_FUZZKEEP_LINKED_ENGINE@\n")

function(_fuzzkeep_adapt_target target)
  _fuzzkeep_make_movable(${target})
  if(target IN_LIST harnesses)
    foreach(language C CXX)
      set_property(
        TARGET ${target}
        PROPERTY ${language}_LINKER_LAUNCHER sh "${CMAKE_BINARY_DIR}/link-harness.sh"
                 ${_FUZZKEEP_${language}_WORDS})
    endforeach()
  endif()
endfunction()
