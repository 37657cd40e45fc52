# A cache does not say whether a value is the user's choice or came from the project's code, of today
# or of last year. The gate must take only the choices, so each run of cmake notes them here.

# Sets `out` to the words of this cmake's arguments, and of the preset or initial cache among them.
function(_fuzzkeep_given_words out)
  file(STRINGS /proc/self/cmdline arguments ENCODING UTF-8)
  set(more "")
  if(arguments MATCHES ";(-C|--preset)")
    string(REGEX MATCHALL ";-[CD];?([^;\\]|\\\\.)+" files "${arguments}"
    )# a file may read the values
    string(REGEX MATCH ";--preset[;=][^;]+" preset "${arguments}")
    foreach(source IN ITEMS "${files}" "${preset}")
      execute_process(
        COMMAND "${CMAKE_COMMAND}" ${source} -S "${CMAKE_SOURCE_DIR}" -N -LA --log-level=VERBOSE -B
                "${CMAKE_BINARY_DIR}/_fuzzkeep/no-cache" OUTPUT_VARIABLE listed
        ERROR_VARIABLE listed)
      string(APPEND more "${listed}")
    endforeach()
  endif()
  string(REGEX REPLACE ";-D;?" " " arguments ";${arguments};-D")
  string(REGEX MATCHALL "[ \n][^ :=;\n]+" words "${arguments}${more}")
  list(TRANSFORM words STRIP)
  set(${out} "${words}" PARENT_SCOPE)
endfunction()

# Writes choices.cmake, whose `declared` lists each of `entries` that code has set, with the hash of
# its value. An entry that was edited in the cache is a choice. One that was there before FuzzKeep
# first saw it may be either, and is listed in `unsure`.
function(_fuzzkeep_note_choices entries)
  set(file "${CMAKE_BINARY_DIR}/_fuzzkeep/choices.cmake")
  set(declared "")
  set(unsure "")
  set(seen "")
  set(first_flags "") # which only the first run of cmake takes from the environment
  include("${file}" OPTIONAL)
  list(FILTER entries INCLUDE REGEX "^[A-Za-z0-9_.+-]+$")
  if(EXISTS "${CMAKE_BINARY_DIR}/CMakeCache.txt")
    file(STRINGS "${CMAKE_BINARY_DIR}/CMakeCache.txt" known REGEX "^[^#/]+=" ENCODING UTF-8)
    load_cache("${CMAKE_BINARY_DIR}" READ_WITH_PREFIX before_ ${entries})
  else()
    set(known "")
    set(first_flags "")
    foreach(variable CFLAGS CXXFLAGS LDFLAGS)
      _fuzzkeep_append_set(first_flags "ENV{${variable}}" "$ENV{${variable}}")
    endforeach()
  endif()
  _fuzzkeep_given_words(given)
  set(now_declared "")
  set(now_unsure "")
  foreach(entry IN LISTS entries)
    string(FIND ";${known}" ";${entry}:" at)
    string(MD5 before "${before_${entry}}")
    string(MD5 after "$CACHE{${entry}}")
    if(entry IN_LIST given)
      continue()
    elseif(at EQUAL -1 OR "${entry}=${before}" IN_LIST declared)
      list(APPEND now_declared "${entry}=${after}")
    elseif(NOT entry IN_LIST seen OR "${entry}=${before}" IN_LIST unsure)
      list(APPEND now_unsure "${entry}=${after}")
    endif()
  endforeach()
  set(code "")
  _fuzzkeep_append_set(code declared "${now_declared}")
  _fuzzkeep_append_set(code unsure "${now_unsure}")
  _fuzzkeep_append_set(code seen "${entries}")
  _fuzzkeep_append_set(code first_flags "${first_flags}")
  _fuzzkeep_write("${file}" "${code}")
endfunction()
