# Turns the variables of the OSS-Fuzz build contract into an instrumented build of the flavor `ossfuzz`.

# Sets `out` to the words of `text`, quoted for a shell.
function(shell_words out text)
  separate_arguments(words UNIX_COMMAND "${text}")
  set(quoted "")
  foreach(word IN LISTS words)
    _fuzzkeep_shell_word(word "${word}")
    string(APPEND quoted " ${word}")
  endforeach()
  set(${out} "${quoted}" PARENT_SCOPE)
endfunction()

# Sets `compiler`, `C_compiler`, `CXX_compiler` and `flavor_cache`, or else `failure`.
function(read_oss_fuzz_environment)
  foreach(language variable IN ZIP_LISTS oss_fuzz_languages oss_fuzz_compilers)
    separate_arguments(words UNIX_COMMAND "$ENV{${variable}}")
    if(NOT words)
      set(failure "LIB_FUZZING_ENGINE is set, as in OSS-Fuzz, but ${variable} is not" PARENT_SCOPE)
      return()
    endif()
    set(${language}_compiler "${words}" PARENT_SCOPE)
    list(LENGTH words count)
    _fuzzkeep_append_cache(flavor_cache _FUZZKEEP_${language}_WORDS ${count})
    # The normal tree may be left from a build for another sanitizer.
    set(flags CMAKE_${language}_FLAGS)
    _fuzzkeep_quote(given "$ENV{${language}FLAGS}")
    string(APPEND flavor_cache
           "string(REGEX REPLACE \" -f(no-)?sanitize[^ ]*\" \"\" kept \" \${${flags}}\")\n"
           "string(JOIN \" \" kept \"\${kept}\" ${given})\n"
           "set(${flags} \"\${kept}\" CACHE STRING \"\" FORCE)\n")
  endforeach()
  shell_words(linker "$ENV{CXX} $ENV{CXXFLAGS}")
  shell_words(engine "$ENV{LIB_FUZZING_ENGINE}")
  _fuzzkeep_append_cache(flavor_cache _FUZZKEEP_LINKER "${linker}")
  _fuzzkeep_append_cache(flavor_cache _FUZZKEEP_LINKED_ENGINE "${engine}")
  set(flavor_cache "${flavor_cache}" PARENT_SCOPE)
  set(compiler "$ENV{CC}" PARENT_SCOPE)
endfunction()

set(oss_fuzz_languages C CXX)
set(oss_fuzz_compilers CC CXX)
