# Tells the keywords of add_fuzz_target() from their values, and from slips of the keyboard.

# Sets `flags`, `singles` and `lists` to the keywords, and `arg_*` to the arguments of the caller.
macro(_fuzzkeep_parse_arguments)
  set(flags BATCH ALL_PROPERTIES)
  set(singles CORPUS DICTIONARY TIME TIMEOUT MAX_LEN RSS_LIMIT_MB WORKING_DIRECTORY PROPERTY
              MAX_COUNT)
  set(lists SOURCES LIBRARIES DEFINITIONS INCLUDE_DIRECTORIES COMPILE_OPTIONS COMPILE_FEATURES
            LINK_OPTIONS SEEDS ENGINE_ARGS ENVIRONMENT LABELS INJECT)
  cmake_parse_arguments(PARSE_ARGV 1 arg "${flags}" "${singles}" "${lists}")
  # Beside SOURCES, these two words are valid labels or definitions.
  unset(arg_PROGRAM)
  unset(arg_ARGS)
  if(NOT DEFINED arg_SOURCES)
    list(APPEND singles PROGRAM)
    list(APPEND lists ARGS)
    cmake_parse_arguments(PARSE_ARGV 1 arg "${flags}" "${singles}" "${lists}")
  endif()
  # The word is also a valid label or definition, and is one unless a sanitizer follows it.
  unset(arg_SANITIZERS)
  if(NOT SANITIZERS IN_LIST arg_LABELS AND NOT SANITIZERS IN_LIST arg_DEFINITIONS
     OR "${arg_LABELS};${arg_DEFINITIONS}" MATCHES "SANITIZERS;(address|memory|thread)")
    list(APPEND lists SANITIZERS)
    cmake_parse_arguments(PARSE_ARGV 1 arg "${flags}" "${singles}" "${lists}")
  endif()
  _fuzzkeep_has_data_keyword(has_data)
  if(has_data)
    list(APPEND lists DATA)
    cmake_parse_arguments(PARSE_ARGV 1 arg "${flags}" "${singles}" "${lists}")
  else()
    unset(arg_DATA)
  endif()
endmacro()

function(_fuzzkeep_looks_like_path out word)
  set(${out} FALSE PARENT_SCOPE)
  string(REGEX REPLACE "/.*" "" first "${word}")
  if(word MATCHES "^[^=]+\\.[A-Za-z][A-Za-z0-9]*$|^[./]"
     OR (NOT word STREQUAL "" AND EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${first}"))
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Sets `out` to whether the arguments, parsed without DATA, hold that keyword. The word is also a
# valid label or definition, and is one unless a path follows it.
function(_fuzzkeep_has_data_keyword out)
  set(${out} FALSE PARENT_SCOPE)
  foreach(list IN LISTS lists ITEMS UNPARSED_ARGUMENTS)
    list(FIND arg_${list} DATA at)
    if(at EQUAL -1)
      continue()
    endif()
    set(words "${arg_${list}};")
    math(EXPR at "${at} + 1")
    list(GET words ${at} next)
    _fuzzkeep_looks_like_path(path "${next}")
    if(list MATCHES "^(LABELS|DEFINITIONS)$" AND NOT path)
      continue()
    elseif(list STREQUAL "LIBRARIES" AND (TARGET DATA OR next STREQUAL "" OR TARGET "${next}"))
      continue()
    elseif(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/DATA" AND list MATCHES "^(SEEDS|INCLUDE_DIR)")
      continue()
    endif()
    set(${out} TRUE PARENT_SCOPE)
  endforeach()
endfunction()

# Sets `out` to the keyword that `word` was probably meant to be, or to "".
function(_fuzzkeep_near_keyword out word)
  set(${out} "" PARENT_SCOPE)
  set(synonyms
      "LIBRARIES:LIBRARY|LIBS|LINK_LIBRARIES|DEPENDS"
      "DEFINITIONS:DEFINES|COMPILE_DEFINITIONS"
      "INCLUDE_DIRECTORIES:INCLUDES|INCLUDE_DIRS?|INCLUDE_DIRECTORY"
      "COMPILE_OPTIONS:COMPILE_FLAGS|CFLAGS"
      "LINK_OPTIONS:LINK_FLAGS|LDFLAGS"
      "CORPUS:CORPUS_DIR|CORPORA|SEED_CORPUS"
      "SOURCES:SRCS"
      "DICTIONARY:DICT"
      "TIME:FUZZ_TIME|DURATION|MAX_TOTAL_TIME"
      "MAX_LEN:MAX_LENGTH|MAX_SIZE"
      "RSS_LIMIT_MB:RSS_LIMIT"
      "ENGINE_ARGS:ENGINE_FLAGS|FUZZER_ARGS|ARGS"
      "ENVIRONMENT:ENV"
      "WORKING_DIRECTORY:WORKING_DIR|WORKDIR"
      "DATA:DATA_FILES?|RESOURCES"
      "ALL_PROPERTIES:ALL_PROPERTY|ALL_PROPS")
  foreach(entry IN LISTS synonyms)
    string(REGEX MATCH "^([A-Z_]+):(.*)$" entry "${entry}")
    set(keyword "${CMAKE_MATCH_1}")
    if(word MATCHES "^(${CMAKE_MATCH_2})$")
      set(${out} "${keyword}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  # One pattern for every spelling that is a single slip away from the word.
  string(LENGTH "${word}" length)
  math(EXPR last "${length} - 1")
  set(pattern "${word}.?")
  foreach(at RANGE ${last})
    string(SUBSTRING "${word}" 0 ${at} before)
    string(SUBSTRING "${word}" ${at} -1 rest)
    string(REGEX MATCH "^(.)(.?)(.*)$" rest "${rest}")
    string(APPEND pattern "|${before}.?${CMAKE_MATCH_2}${CMAKE_MATCH_3}|${before}.${rest}"
           "|${before}${CMAKE_MATCH_2}${CMAKE_MATCH_1}${CMAKE_MATCH_3}")
  endforeach()
  set(keywords ${flags} ${singles} ${lists} DATA)
  list(FILTER keywords INCLUDE REGEX "^(${pattern})$")
  if(keywords)
    list(GET keywords 0 keyword)
    set(${out} "${keyword}" PARENT_SCOPE)
  endif()
endfunction()

# Sets `out` to whether the word `next` is made for `keyword`, and would be an odd value of `list`.
function(_fuzzkeep_belongs_to out keyword list next)
  set(belongs FALSE)
  if(keyword MATCHES "^(TIME|TIMEOUT|MAX_LEN|RSS_LIMIT_MB|MAX_COUNT)$")
    string(REGEX MATCH "^([0-9.]+(ms|[smhx])?)+$|^forever$" belongs "${next}")
  elseif(keyword MATCHES "OPTIONS$|^ENGINE_ARGS$" AND NOT list MATCHES "OPTIONS$|^(LIB|DEF|ARG)")
    string(REGEX MATCH "^-." belongs "${next}")
  elseif(keyword MATCHES "^(DEFINITIONS|ENVIRONMENT)$" AND NOT list MATCHES "^(DEF|LABELS)")
    string(REGEX MATCH "^[A-Za-z_0-9]+=" belongs "${next}")
  elseif(list STREQUAL "DEFINITIONS" AND NOT keyword IN_LIST flags)
    string(REGEX MATCH "^[^=]*[./:][^=]*$|^[a-z]$" belongs "${next}")
  elseif(list MATCHES "^(LABELS|ARGS)$" AND keyword MATCHES
                                            "^(SOURCES|DICTIONARY|SEEDS|CORPUS|DATA)$")
    if(next MATCHES "[./]" AND EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${next}")
      set(belongs TRUE)
    endif()
  elseif(list STREQUAL "LIBRARIES" AND NOT next MATCHES "\\.(a|so|o|lib|dylib)([.0-9]*)$")
    if(NOT next STREQUAL "" AND NOT TARGET "${next}" AND EXISTS
                                                         "${CMAKE_CURRENT_SOURCE_DIR}/${next}")
      set(belongs TRUE)
    endif()
  endif()
  set(${out} "${belongs}" PARENT_SCOPE)
endfunction()

# A misspelt keyword would pass for one more value of the list before it. Any word can be a label, a
# definition or a library, so there it takes a value of that keyword to give it away.
function(_fuzzkeep_check_for_near_keywords list)
  set(following "${arg_${list}}")
  foreach(word IN LISTS arg_${list})
    list(POP_FRONT following)
    if(NOT word MATCHES "^[A-Za-z][A-Za-z_-][A-Za-z_-]+$" OR word MATCHES
                                                             "^.......................")
      continue()
    endif()
    if(TARGET "${word}" OR EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${word}")
      continue()
    endif()
    string(MAKE_C_IDENTIFIER "${word}" upper)
    string(TOUPPER "${upper}" upper)
    if(word MATCHES "^[A-Z_-]+$" OR list STREQUAL "UNPARSED_ARGUMENTS")
      _fuzzkeep_near_keyword(keyword "${upper}")
    elseif(list MATCHES "^(SOURCES|ENVIRONMENT|ENGINE_ARGS)$" AND upper MATCHES "^(${all})$")
      set(keyword "${upper}")
    elseif(NOT list MATCHES "^(LABELS|ARGS)$" AND upper MATCHES
                                                  "^(TIME|TIMEOUT|MAX_LEN|RSS_LIMIT_MB)$")
      set(keyword "${upper}")
    else()
      continue()
    endif()
    if(keyword AND list MATCHES "^(LABELS|DEFINITIONS|LIBRARIES|ARGS)$")
      set(rest "${following};")
      list(GET rest 0 next)
      _fuzzkeep_belongs_to(belongs ${keyword} ${list} "${next}")
      if(NOT belongs MATCHES "^(FALSE)?$")
        _fuzzkeep_refuse("${word} is no keyword; did you mean ${keyword}? If it is one of the \
${list}, put it last among them.")
      endif()
    elseif(keyword)
      _fuzzkeep_refuse("${word} is no keyword; did you mean ${keyword}?")
    elseif(word STREQUAL "PROGRAM")
      _fuzzkeep_refuse("give either SOURCES or PROGRAM")
    elseif(list STREQUAL "SOURCES")
      _fuzzkeep_refuse("${word} is neither a keyword nor a source file")
    endif()
  endforeach()
endfunction()
