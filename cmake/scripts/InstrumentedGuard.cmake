# Keeps the steps of an instrumented build from changing the files of the normal build and of the source tree.
# lib/instrument/guard.c does it. Call begin_guard() before the steps, and end_guard() after. Both
# read `tree`.

# Sets `host_library` to the guard for this machine's programs, and `library` to that for the
# project's, which may be 32-bit ones. Reads `host_compiler`.
function(build_guard)
  set(tools "${BUILD}/_fuzzkeep/tools")
  _fuzzkeep_build_tool(library "${tools}" libfuzzkeep-guard.so "${host_compiler}" instrument/guard
                       -shared -ldl)
  set(host_library "${library}" PARENT_SCOPE)
  list(FILTER fuzzkeep_machine INCLUDE REGEX "^-m(x?32|31)$")
  if(fuzzkeep_machine)
    _fuzzkeep_build_tool(library "${tools}/32-bit" libfuzzkeep-guard.so
                         "${host_compiler};${fuzzkeep_machine}" instrument/guard -shared -ldl)
  endif()
  set(library "${library}" PARENT_SCOPE)
endfunction()

# Sets `guard` to the entries of the environment that switch it on.
function(begin_guard)
  build_guard()
  file(REMOVE_RECURSE "${tree}/stand-ins")
  # A server that a step starts, such as a compiler cache's, is guarded only while this folder exists.
  string(RANDOM LENGTH 12 unique)
  file(MAKE_DIRECTORY "${tree}/stand-ins/${unique}")
  file(TOUCH "${tree}/watched")
  file(REAL_PATH "${BUILD}/_fuzzkeep" own)
  file(REAL_PATH "${fuzzkeep_source}" source)
  set(guard "FUZZKEEP_GUARD=${tree}/stand-ins/${unique}" "FUZZKEEP_GUARD_OWN=${own}"
            "FUZZKEEP_GUARD_SOURCE=${source}/")
  # A space separates the entries of LD_PRELOAD. And only in a search does the loader pass over a
  # library of the other word size in silence.
  if(library MATCHES " " OR NOT library STREQUAL host_library)
    cmake_path(GET host_library PARENT_PATH host_folder)
    cmake_path(GET library PARENT_PATH folder)
    cmake_path(GET library FILENAME library)
    string(JOIN ":" folders "${host_folder}" "${folder}" $ENV{LD_LIBRARY_PATH})
    list(APPEND guard "LD_LIBRARY_PATH=${folders}")
  endif()
  string(JOIN ":" libraries "${library}" $ENV{LD_PRELOAD})
  set(guard ${guard} "LD_PRELOAD=${libraries}" PARENT_SCOPE)
endfunction()

# The guard lets new files be, and does not reach a program that is linked statically.
function(note_changed_sources)
  set(skipped -name ".?*" -o -name _fuzzkeep -o -name Testing -o -name corpus -o -samefile
              "${BUILD}")
  execute_process(
    COMMAND find . "(" ${skipped} ")" ! -name . -prune -o "(" -type f -o -lname "*_fuzzkeep/*" ")"
            -newer "${tree}/watched" -print WORKING_DIRECTORY "${fuzzkeep_source}"
    OUTPUT_FILE "${tree}/changed.txt" ERROR_QUIET TIMEOUT 60)
endfunction()

# `idle` is true if no step has run.
function(end_guard idle)
  if(NOT idle)
    file(REAL_PATH "${fuzzkeep_source}" source)
    execute_process(COMMAND "${step_tool}" stand-ins "${tree}" "${source}/")
    note_changed_sources()
  endif()
  file(REMOVE_RECURSE "${tree}/stand-ins")
endfunction()

# Sets `out` to the warnings about `tree`, one to a line.
function(guard_warnings out)
  set(guarded "the project writes these files outside the build tree: @. The instrumented build \
would change them, and uses the normal build's version instead; write them to the build tree.")
  set(changed
      "these files of the source tree changed while the instrumented build was made: @. If \
the project generates them, the normal build now sees the instrumented build's version; generate \
them into the build tree instead.")
  set(warnings "")
  foreach(kind guarded changed)
    set(files "")
    if(EXISTS "${tree}/${kind}.txt")
      file(STRINGS "${tree}/${kind}.txt" files REGEX . ENCODING UTF-8)
    endif()
    if(files)
      list(REMOVE_DUPLICATES files)
      list(JOIN files ", " files)
      string(SUBSTRING "${files}" 0 500 files)
      string(REPLACE @ "${files}" warning "${${kind}}")
      string(APPEND warnings "${warning}\n")
    endif()
  endforeach()
  set(${out} "${warnings}" PARENT_SCOPE)
endfunction()
