# Builds what FuzzKeep adds to an adopter's tree: the libraries around a harness, and the launcher.
#
# They are made by custom commands that call the compiler, not as targets with sources. So no
# variable, directory property or target property of the project reaches them. They get only the
# flags that choose the machine, without which they could not be linked to the harness.

# Declares the libraries, which _fuzzkeep_build_runtime() gives their rules when all flags are known.
function(_fuzzkeep_declare_runtime)
  set(language C)
  if(NOT CMAKE_C_COMPILER_LOADED)
    set(language CXX) # its driver compiles C too; enabling C could change the project's own targets
  endif()
  set(foreign FALSE)
  if(CMAKE_CROSSCOMPILING_EMULATOR OR NOT CMAKE_SYSTEM_NAME STREQUAL CMAKE_HOST_SYSTEM_NAME
     OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
    set(foreign TRUE)
  endif()
  set(posix FALSE)
  if(UNIX AND CMAKE_${language}_COMPILER_ID MATCHES "GNU|Clang")
    set(posix TRUE)
  endif()
  set(launcher "")
  if(posix AND NOT foreign AND NOT _FUZZKEEP_TREE_FLAVOR)
    set(launcher "${CMAKE_BINARY_DIR}/_fuzzkeep/runtime/fuzzkeep-case")
  endif()
  _fuzzkeep_choose_flavor(flavor ${language})
  foreach(key language foreign posix launcher flavor)
    string(TOUPPER ${key} upper)
    set_property(GLOBAL PROPERTY _FUZZKEEP_${upper} "${${key}}")
  endforeach()

  foreach(part runtime property forking support)
    add_library(fuzzkeep_${part} STATIC IMPORTED GLOBAL)
    set(file "${CMAKE_STATIC_LIBRARY_PREFIX}fuzzkeep_${part}${CMAKE_STATIC_LIBRARY_SUFFIX}")
    set_target_properties(
      fuzzkeep_${part} PROPERTIES IMPORTED_LOCATION "${CMAKE_BINARY_DIR}/_fuzzkeep/runtime/${file}")
    add_dependencies(fuzzkeep_${part} fuzzkeep_case)
  endforeach()
  # As a dependency of the runtime, the property library is linked after the project's libraries. So
  # an LLVMFuzzerTestOneInput in one of those wins over the one in lib/property/entry.c.
  target_link_libraries(fuzzkeep_runtime INTERFACE fuzzkeep_support fuzzkeep_property)
  target_link_libraries(fuzzkeep_property INTERFACE fuzzkeep_runtime fuzzkeep_support)
  target_link_libraries(fuzzkeep_forking INTERFACE fuzzkeep_runtime)
endfunction()

# Sets `out` to those of the words that follow which choose the machine or its C library.
function(_fuzzkeep_machine_flags out)
  string(
    JOIN "|" alone
    "-m(x?32|31|64|arm|thumb.*|(big|little)(-endian)?|(soft|hard)-float|ips[0-9].*|fp[0-9x]+|rtd)"
    "-m(arch|cpu|mcu|abi|float-abi|fpu|nan|cmodel|regparm|branch-protection|.*version-min)=.+"
    "--(target|sysroot|gcc-toolchain|gcc-install-dir|driver-mode)=.+|--?specs=.+|-B.+"
    "--?(stdlib|rtlib|unwindlib)=.+|-fuse-ld=.+|-E[BL]|-nostdinc")
  set(with_value "-target|--sysroot|-isysroot|-arch|-B")
  if("-nostdinc" IN_LIST ARGN)
    string(APPEND with_value "|-isystem")
    string(APPEND alone "|-isystem.+")
  endif()
  set(flags "")
  set(previous "")
  foreach(word IN LISTS ARGN)
    if(previous MATCHES "^(${with_value})$")
      list(APPEND flags "${previous}" "${word}")
    elseif(word MATCHES "^(${alone})$" AND NOT "${previous} ${word}" MATCHES "^-X|-mllvm")
      list(APPEND flags "${word}")
    endif()
    set(previous "${word}")
  endforeach()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# Sets `compile` to the command that compiles C for the machine of `harness`, and `link` to more
# flags for linking. Sets `as_c` to what goes before each source, `memory` to the flag of MSan if the
# harness has it, and `msvc`, `archiver` and `object_suffix`.
function(_fuzzkeep_runtime_toolchain harness)
  get_target_property(folder ${harness} SOURCE_DIR)
  foreach(key COMPILER_ID COMPILER_TARGET COMPILER_EXTERNAL_TOOLCHAIN)
    get_directory_property(${key} DIRECTORY "${folder}" DEFINITION CMAKE_${language}_${key})
  endforeach()
  foreach(key SYSROOT OSX_SYSROOT OSX_ARCHITECTURES OSX_DEPLOYMENT_TARGET AR EXE_LINKER_FLAGS)
    get_directory_property(${key} DIRECTORY "${folder}" DEFINITION CMAKE_${key})
  endforeach()
  get_directory_property(msvc DIRECTORY "${folder}" DEFINITION MSVC)
  _fuzzkeep_compiler_words(command flags ${language} "${folder}")
  if(COMPILER_TARGET AND COMPILER_ID MATCHES "Clang")
    list(APPEND flags "--target=${COMPILER_TARGET}")
  endif()
  if(COMPILER_EXTERNAL_TOOLCHAIN AND COMPILER_ID MATCHES "Clang")
    list(APPEND flags "--gcc-toolchain=${COMPILER_EXTERNAL_TOOLCHAIN}")
  endif()
  if(SYSROOT)
    list(APPEND flags "--sysroot=${SYSROOT}")
  endif()
  if(APPLE)
    list(TRANSFORM OSX_ARCHITECTURES PREPEND "-arch;")
    list(TRANSFORM OSX_SYSROOT PREPEND "-isysroot;")
    list(TRANSFORM OSX_DEPLOYMENT_TARGET PREPEND "-mmacosx-version-min=")
    list(APPEND flags ${OSX_ARCHITECTURES} ${OSX_SYSROOT} ${OSX_DEPLOYMENT_TARGET})
  endif()
  _fuzzkeep_folder_flags(folder_flags ${language} "${folder}")
  _fuzzkeep_machine_flags(machine ${flags} ${folder_flags})
  set_property(GLOBAL PROPERTY _FUZZKEEP_MACHINE "${machine}")
  separate_arguments(link NATIVE_COMMAND "${EXE_LINKER_FLAGS}")
  _fuzzkeep_machine_flags(link ${link})
  set(memory "")
  if(folder_flags MATCHES "-fsanitize=([a-z,-]*,)?memory" AND flavor MATCHES "^(ossfuzz)?$")
    set(memory -fsanitize=memory) # it must see every write
  endif()

  set(as_c "")
  set(object_suffix .o)
  if(msvc)
    set(object_suffix .obj)
    set(compile ${command} ${machine} /nologo /w /TC /std:c11 /Zl)
  elseif(COMPILER_ID MATCHES "GNU|Clang")
    # Without debug information, these frames never count as the user's code in a stack.
    set(compile ${command} ${machine} -std=gnu11 -w -fno-omit-frame-pointer -fPIC -D_GNU_SOURCE
                -D_DARWIN_C_SOURCE)
    set(as_c -x c)
  else()
    set(compile ${command} ${machine})
  endif()
  list(APPEND compile "-I${lib}" "-I${lib}/include")
  set(archiver "${AR}")
  foreach(variable compile as_c link msvc archiver object_suffix memory)
    set(${variable} "${${variable}}" PARENT_SCOPE)
  endforeach()
endfunction()

# Sets `out` to one source that includes the files that follow, which compiles faster than they do.
function(_fuzzkeep_join_sources out name)
  list(TRANSFORM ARGN REPLACE "^.+$" "#include \"\\0.c\"\n")
  list(JOIN ARGN "" content)
  file(CONFIGURE OUTPUT "${output}/${name}.c" CONTENT "${content}")
  set(${out} "../${name}" PARENT_SCOPE)
endfunction()

# Sets `own_libc` to the flags that keep the project's versions of libc's functions from our code.
# lib/harness/libc.h says how.
function(_fuzzkeep_bypass_project_libc)
  file(STRINGS "${lib}/harness/libc.h" names REGEX "^  each")
  string(REGEX MATCHALL "\\([A-Za-z0-9_]+" names "${names}")
  list(TRANSFORM names
       REPLACE "^.(.+)$" "#undef \\1\n#define \\1(...) (fk_libc()->\\1_function)(__VA_ARGS__)\n")
  list(JOIN names "" macros)
  file(CONFIGURE OUTPUT "${output}/libc_calls.h" CONTENT "#include \"harness/libc.h\"\n${macros}")
  set(own_libc -include ../libc_calls.h PARENT_SCOPE)
endfunction()

# Appends to `commands` and `objects`. The sources that follow lack a ".c". FuzzKeep's own tests
# name a compiler cache in FUZZKEEP_OWN_LAUNCHER.
function(_fuzzkeep_compile options)
  if(NOT as_c) # the options are gcc's
    set(options "")
  endif()
  foreach(source IN LISTS ARGN)
    if(NOT source MATCHES "^[.]")
      set(source "${lib}/${source}")
    endif()
    cmake_path(GET source STEM stem)
    set(how ${own_libc} ${options} -c ${as_c} "${source}.c")
    if(source MATCHES "[.]cpp$")
      set(how -std=gnu++11 -c "${source}")
    endif()
    list(APPEND commands COMMAND $ENV{FUZZKEEP_OWN_LAUNCHER} ${compile} ${memory} ${how})
    list(APPEND objects "${stem}${object_suffix}")
  endforeach()
  set(commands "${commands}" PARENT_SCOPE)
  set(objects "${objects}" PARENT_SCOPE)
endfunction()

# Adds the rule for the library fuzzkeep_<part>, from `commands` and `objects`, which it empties.
function(_fuzzkeep_archive part)
  get_target_property(library fuzzkeep_${part} IMPORTED_LOCATION)
  set(archive "${archiver}" rcs "${library}")
  if(msvc)
    set(archive "${archiver}" /nologo "/OUT:${library}")
  endif()
  file(MAKE_DIRECTORY "${output}/${part}")
  add_custom_command(
    OUTPUT "${library}" ${commands}
    COMMAND "${CMAKE_COMMAND}" -E rm -f "${library}"
    COMMAND ${archive} ${objects}
    DEPENDS ${inputs}
    WORKING_DIRECTORY "${output}/${part}"
    VERBATIM
    COMMENT "Building FuzzKeep's ${part} library")
  set(products ${products} "${library}" PARENT_SCOPE)
  set(commands "" PARENT_SCOPE)
  set(objects "" PARENT_SCOPE)
endfunction()

# Sets `runtime` and `speed` to the sources that the flavor adds around a harness, and their options.
# The flavor may also change `memory`.
function(_fuzzkeep_flavor_runtime)
  set(runtime entry/replay harness/default_mutate)
  set(runtime_options "")
  if(flavor)
    set(runtime_options -O2 -DFK_IN_EXECUTABLE)
    set(harnesses "")
    set(_fuzzkeep_instrument "${lib}/instrument")
    include("${root}/cmake/flavors/${flavor}.cmake")
  endif()
  if("havoc" IN_LIST runtime)
    file(GLOB parts RELATIVE "${lib}" "${literal}/havoc/*.c")
    list(TRANSFORM parts REPLACE "[.]c$" "")
    _fuzzkeep_join_sources(joined havoc ${parts})
    list(TRANSFORM runtime REPLACE "^havoc$" "${joined}")
  endif()
  set(runtime "${runtime}" PARENT_SCOPE)
  set(memory "${memory}" PARENT_SCOPE)
  set(speed "${runtime_options}" PARENT_SCOPE)
endfunction()

macro(_fuzzkeep_add_harness_libraries)
  _fuzzkeep_flavor_runtime()
  if(posix AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    _fuzzkeep_compile("" harness/libc)
    _fuzzkeep_bypass_project_libc()
  endif()
  _fuzzkeep_compile("${speed}" support/bytes support/read support/text shrink/shrink
                    target/regression target/sequence)
  _fuzzkeep_archive(support)

  set(sources main call ignored_blocks injected assertion default_initialize framework)
  _fuzzkeep_compile("-fno-asynchronous-unwind-tables;-fno-unwind-tables" harness/barrier)
  if(_FUZZKEEP_TREE_FLAVOR)
    list(APPEND runtime intercept/plugins)
  endif()
  if(posix)
    list(APPEND sources host_posix descriptors sanitizer fork_server)
  else()
    list(APPEND sources host_iso)
  endif()
  list(TRANSFORM sources PREPEND harness/)
  _fuzzkeep_compile("${speed}" ${sources} ${runtime})
  _fuzzkeep_archive(runtime)
endmacro()

# Every project builds this, so what is not on the path of each input is unoptimized. In C++,
# FK_ASSUME throws through fk_list().
macro(_fuzzkeep_add_property_library)
  set(cold
      "property/compare;property/feed;property/fields;property/literal;property/registry"
      "property/session;draws/generate;draws/parse;draws/pattern_parse;draws/record"
      "draws/scalar;draws/values;shrink/numbers;shrink/shrinker;shrink/structure"
      "random/random;run/failure;support/budget")
  if(posix)
    set(run
        "capture;checkers;memory_file;meter;outcome;process;report;runner;signals;watchdog;worker")
    list(TRANSFORM run PREPEND run/)
    list(APPEND cold random/crash random/worker_posix ${run})
  else()
    list(APPEND cold random/worker_iso)
  endif()
  set(hot "draws/draw;draws/encoding;draws/pattern"
          "property/matching;property/nested;property/simple;property/test")
  if(NOT CMAKE_SOURCE_DIR STREQUAL root) # whose own harnesses link some of these a second time
    _fuzzkeep_join_sources(cold cold ${cold})
    _fuzzkeep_join_sources(hot hot ${hot})
  endif()
  _fuzzkeep_compile("-O1;-fexceptions" ${hot})
  _fuzzkeep_compile(-fexceptions ${cold})
  _fuzzkeep_compile("-O1;-fexceptions" property/entry property/mutate)
  _fuzzkeep_archive(property)
endmacro()

macro(_fuzzkeep_add_forking_library)
  _fuzzkeep_compile(-O1 entry/program entry/scratch)
  if(entry/replay IN_LIST runtime)
    _fuzzkeep_compile("" entry/wrapped)
  endif()
  _fuzzkeep_archive(forking)
  foreach(words IN LISTS program_words)
    add_custom_command(
      OUTPUT "${words}.o" COMMAND ${compile} -c ${as_c} "${words}.c" -o "${words}.o"
      DEPENDS "${words}.c" VERBATIM COMMENT "Building the ARGS of a fuzz target")
    list(APPEND products "${words}.o")
  endforeach()
endmacro()

macro(_fuzzkeep_add_launcher)
  file(GLOB sources RELATIVE "${lib}" "${literal}/case/*.c" "${literal}/run/*.c"
                                      "${literal}/target/*.c" "${literal}/support/*.c")
  list(TRANSFORM sources REPLACE "[.]c$" "")
  _fuzzkeep_join_sources(source launcher ${sources})
  set(memory "")
  set(own_libc "")
  _fuzzkeep_compile("" ${source})
  file(MAKE_DIRECTORY "${output}/case")
  add_custom_command(
    OUTPUT "${launcher}" ${commands} COMMAND ${compile} ${objects} ${link} -o "${launcher}"
    DEPENDS ${inputs} WORKING_DIRECTORY "${output}/case" VERBATIM
    COMMENT "Building FuzzKeep's test launcher")
  list(APPEND products "${launcher}")
endmacro()

# Adds the target fuzzkeep_case, which builds it all for the machine that `harness` is for.
function(_fuzzkeep_build_runtime harness)
  _fuzzkeep_recall(root language posix launcher flavor program_words)
  set(lib "${root}/lib")
  set(output "${CMAKE_BINARY_DIR}/_fuzzkeep/runtime")
  _fuzzkeep_glob_literal(literal "${lib}")
  file(GLOB_RECURSE inputs "${literal}/*.[ch]" "${literal}/*.cpp")
  _fuzzkeep_runtime_toolchain(${harness})
  foreach(variable commands objects products own_libc)
    set(${variable} "")
  endforeach()
  _fuzzkeep_add_harness_libraries()
  _fuzzkeep_add_property_library()
  if(program_words)
    _fuzzkeep_add_forking_library()
  endif()
  if(launcher)
    _fuzzkeep_add_launcher()
  endif()
  add_custom_target(fuzzkeep_case DEPENDS ${products})
  set_target_properties(fuzzkeep_case PROPERTIES FOLDER FuzzKeep)
endfunction()
