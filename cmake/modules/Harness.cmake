# Makes the executable <name>_fuzz_harness. These functions read `name` and `arg_*`.

# Lets g++ find <fuzzer/FuzzedDataProvider.h>, and none of clang's other headers.
function(_fuzzkeep_offer_data_provider harness)
  set(folder "${CMAKE_BINARY_DIR}/_fuzzkeep/include")
  get_property(offered GLOBAL PROPERTY _FUZZKEEP_DATA_PROVIDER)
  if(NOT offered)
    set_property(GLOBAL PROPERTY _FUZZKEEP_DATA_PROVIDER TRUE)
    set(content "#error \"<fuzzer/FuzzedDataProvider.h> comes with clang: install the packages ")
    string(APPEND content "clang and libclang-rt-dev, then run cmake again\"\n")
    _fuzzkeep_clang_candidates(candidates "${FUZZKEEP_CLANG}" "")
    foreach(clang IN LISTS candidates)
      execute_process(COMMAND "${clang}" -print-resource-dir OUTPUT_VARIABLE resources
                      OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET TIMEOUT 60)
      if(EXISTS "${resources}/include/fuzzer/FuzzedDataProvider.h")
        set(content "#include \"${resources}/include/fuzzer/FuzzedDataProvider.h\"\n")
        break()
      endif()
    endforeach()
    file(CONFIGURE OUTPUT "${folder}/fuzzer/FuzzedDataProvider.h" CONTENT "@content@" @ONLY)
  endif()
  # Searched last, so that a copy in the project wins.
  target_compile_options(${harness} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-idirafter${folder}>")
endfunction()

function(_fuzzkeep_add_harness)
  set(harness ${name}_fuzz_harness)
  if(NOT FUZZKEEP_ENABLE) # it still exists, for the project's target_*() calls
    add_executable(${harness} EXCLUDE_FROM_ALL ${arg_SOURCES})
    foreach(language C CXX)
      if(DEFINED arg_PROGRAM AND CMAKE_${language}_COMPILER_LOADED) # its objects may come later
        set_property(TARGET ${harness} PROPERTY LINKER_LANGUAGE ${language})
      endif()
    endforeach()
    return()
  endif()
  if(NOT TARGET fuzzkeep_runtime)
    _fuzzkeep_declare_runtime()
  endif()
  add_executable(${harness} ${arg_SOURCES})

  # As a property, the libraries leave both signatures of target_link_libraries() to the project.
  get_property(inherited TARGET ${harness} PROPERTY LINK_LIBRARIES)
  set_property(TARGET ${harness} PROPERTY LINK_LIBRARIES fuzzkeep_runtime ${inherited})
  if(arg_LIBRARIES MATCHES "(^|;)(debug|optimized|general|PRIVATE|PUBLIC)(;|$)")
    target_link_libraries(${harness} PRIVATE ${arg_LIBRARIES})
  else()
    set_property(TARGET ${harness} APPEND PROPERTY LINK_LIBRARIES ${arg_LIBRARIES})
  endif()
  set_property(TARGET ${harness} PROPERTY _FUZZKEEP_PROGRAM ${arg_PROGRAM})
  set_property(TARGET ${harness} PROPERTY _FUZZKEEP_ENVIRONMENT "${arg_ENVIRONMENT}")
  target_compile_definitions(${harness} PRIVATE ${arg_DEFINITIONS})
  target_include_directories(${harness} PRIVATE ${arg_INCLUDE_DIRECTORIES})
  _fuzzkeep_recall(root)
  target_include_directories(${harness} SYSTEM PRIVATE "${root}/lib/include")
  if(DEFINED arg_PROPERTY)
    target_compile_definitions(${harness} PRIVATE "FUZZKEEP_PROPERTY=\"${arg_PROPERTY}\"")
  elseif(arg_ALL_PROPERTIES)
    target_compile_definitions(${harness} PRIVATE "FUZZKEEP_PROPERTY=\"-\"")
  endif()
  target_compile_options(${harness} PRIVATE ${arg_COMPILE_OPTIONS})
  target_link_options(${harness} PRIVATE ${arg_LINK_OPTIONS})
  if(DEFINED arg_COMPILE_FEATURES)
    target_compile_features(${harness} PRIVATE ${arg_COMPILE_FEATURES})
  endif()
  if(CMAKE_CXX_COMPILER_LOADED AND CMAKE_CXX_COMPILER_ID MATCHES "^(GNU|Clang)$" AND NOT MSVC)
    _fuzzkeep_offer_data_provider(${harness})
  endif()
endfunction()

# Compiles `source` through a file that includes it, where assert() follows NDEBUG. A property of the
# source itself would reach the other targets that have it. Sets `out` to that file.
function(_fuzzkeep_include_source out harness source)
  string(MD5 key "${source}")
  cmake_path(GET source FILENAME name)
  set(wrapper "${CMAKE_BINARY_DIR}/_fuzzkeep/included/${key}/${name}")
  file(CONFIGURE OUTPUT "${wrapper}" CONTENT "#include \"@source@\"\n" @ONLY)
  foreach(property COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS INCLUDE_DIRECTORIES LANGUAGE
                   OBJECT_DEPENDS HEADER_FILE_ONLY SKIP_PRECOMPILE_HEADERS)
    get_property(value SOURCE "${source}" TARGET_DIRECTORY ${harness} PROPERTY ${property})
    if(NOT "${value}" STREQUAL "")
      set_property(SOURCE "${wrapper}" TARGET_DIRECTORY ${harness} PROPERTY ${property} "${value}")
    endif()
  endforeach()
  # A custom command may make the source, and runs only for a target that names it.
  set_property(SOURCE "${wrapper}" TARGET_DIRECTORY ${harness} APPEND PROPERTY OBJECT_DEPENDS
                                                                               "${source}")
  set(${out} "${wrapper}" PARENT_SCOPE)
endfunction()

# Sets `text` to that of a source of the project, or to "". Sets `is_harness` by that text.
function(_fuzzkeep_read_source path)
  set(text "")
  cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${path}" in_tree)
  if(path MATCHES "\\.(c|cc|cpp|cxx)$" AND EXISTS "${path}"
     AND (NOT in_tree OR CMAKE_BINARY_DIR STREQUAL CMAKE_SOURCE_DIR))
    file(READ "${path}" text)
  endif()
  string(REGEX MATCH "LLVMFuzzerTestOneInput|FK_PROPERTY" is_harness "${text}")
  set(text "${text}" PARENT_SCOPE)
  set(is_harness "${is_harness}" PARENT_SCOPE)
endfunction()

# Appends to `code` what OldCommit.cmake needs to declare the target `name` in another commit. Notes
# which of its sources are the harness itself.
function(_fuzzkeep_note_harness name)
  set(harness ${name}_fuzz_harness)
  get_target_property(folder ${harness} SOURCE_DIR)
  get_property(sources TARGET ${harness} PROPERTY SOURCES)
  get_property(libraries TARGET ${harness} PROPERTY LINK_LIBRARIES)
  set(paths "")
  foreach(source IN LISTS sources)
    _fuzzkeep_absolute(path "${source}" "${folder}")
    _fuzzkeep_read_source("${path}")
    list(APPEND paths "${path}")
    if(is_harness)
      set_property(TARGET ${harness} APPEND PROPERTY _FUZZKEEP_HARNESS_FILES "${path}")
    endif()
  endforeach()
  set(targets "")
  foreach(library IN LISTS libraries)
    if(TARGET "${library}")
      list(APPEND targets "${library}")
    endif()
  endforeach()
  _fuzzkeep_append_set(code ${name}_SOURCES "${paths}")
  _fuzzkeep_append_set(code ${name}_TARGETS "${targets}")
  foreach(property LINK_LIBRARIES LINK_OPTIONS INCLUDE_DIRECTORIES COMPILE_DEFINITIONS
                   COMPILE_OPTIONS COMPILE_FEATURES C_STANDARD CXX_STANDARD)
    get_property(value TARGET ${harness} PROPERTY ${property})
    _fuzzkeep_append_set(code ${name}_${property} "${value}")
  endforeach()
  set(code "${code}" PARENT_SCOPE)
endfunction()

# Some sources test NDEBUG themselves. One that refuses to compile with it gets its wish. One that is
# no harness is library code, whose assertions may use what exists only without NDEBUG.
function(_fuzzkeep_respect_tests_of_ndebug harness)
  get_target_property(folder ${harness} SOURCE_DIR)
  get_target_property(sources ${harness} SOURCES)
  set(directive "\n[ \t]*#[ \t]*")
  set(compiled "")
  foreach(source IN LISTS sources)
    _fuzzkeep_absolute(path "${source}" "${folder}")
    _fuzzkeep_read_source("${path}")
    if("\n${text}" MATCHES "${directive}if(def| defined)[ (]+NDEBUG[^\n&]*${directive}error")
      target_compile_options(${harness} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:-UNDEBUG>")
    elseif("\n${text}" MATCHES "${directive}(el)?if[^\n/]*NDEBUG" AND NOT is_harness)
      _fuzzkeep_include_source(source ${harness} "${path}")
    endif()
    list(APPEND compiled "${source}")
  endforeach()
  if(NOT compiled STREQUAL sources)
    set_property(TARGET ${harness} PROPERTY SOURCES "${compiled}")
  endif()
endfunction()

# Keeps assert() on in the harness's own sources; lib/harness/assert/assert.h says how. It is done
# last, when the project has said all that it will about the harness.
function(_fuzzkeep_finish_harness harness)
  _fuzzkeep_recall(root language)
  get_target_property(folder ${harness} SOURCE_DIR)
  get_directory_property(compiler DIRECTORY "${folder}" DEFINITION CMAKE_${language}_COMPILER_ID)
  get_directory_property(msvc DIRECTORY "${folder}" DEFINITION MSVC)
  if(msvc OR NOT compiler MATCHES "GNU|Clang")
    target_compile_options(${harness} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:-UNDEBUG>")
    return()
  endif()
  target_include_directories(${harness} SYSTEM PRIVATE "${root}/lib/harness/assert")
  set_property(TARGET ${harness} PROPERTY UNITY_BUILD OFF) # which would include those sources
  _fuzzkeep_respect_tests_of_ndebug(${harness})
  get_property(precompiled TARGET ${harness} PROPERTY PRECOMPILE_HEADERS_REUSE_FROM)
  if(precompiled)
    target_compile_options(
      ${harness} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:-Wp,-include,fuzzkeep_precompiled.h>")
  endif()
  # By convention, no header declares a harness's entry points.
  target_compile_options(
    ${harness}
    PRIVATE "$<$<COMPILE_LANGUAGE:C>:-Wno-missing-prototypes>"
            "$<$<COMPILE_LANGUAGE:C,CXX>:-Wno-missing-declarations>"
            "$<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:-Wno-missing-prototypes>")
endfunction()
