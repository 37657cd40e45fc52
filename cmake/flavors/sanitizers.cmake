# Any compiler with ASan and UBSan: replays, and cannot fuzz.

# The optimizer must not delete a bug (an unused allocation) or blur where it is (tail calls).
set(compile
    -O1 -g -fno-omit-frame-pointer -fno-optimize-sibling-calls -fno-lto -fno-builtin-malloc
    -fno-builtin-calloc -fno-builtin-realloc -fno-builtin-free -fno-builtin-strdup
    -fno-finite-loops -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
# The checks of libstdc++ that keep its ABI. lib/instrument/include/__config follows this macro.
list(APPEND compile -D_GLIBCXX_ASSERTIONS)
# Each check is named, because a compiler may drop one from the group, as clang 21 did with vptr.
string(JOIN "," checks
       "address,undefined,alignment,bool,builtin,enum,float-cast-overflow,integer-divide-by-zero"
       "nonnull-attribute,null,pointer-overflow,return,returns-nonnull-attribute,shift"
       "signed-integer-overflow,unreachable,vla-bound")
if(compiler MATCHES "Clang")
  string(APPEND checks ",array-bounds")
  if(launcher) # which takes it back beside -fno-rtti, where clang refuses it
    string(APPEND checks ",vptr")
  endif()
endif()
# ASan reports what object-size would, and better.
set(link -fsanitize=${checks} -fno-sanitize=object-size)
set(harness_link "")
if(compiler MATCHES "Clang")
  # Only newer clangs check calls through a cast function pointer, which C libraries are full of.
  list(APPEND link -fno-sanitize=function)
  # Code that is merged from several branches has no line.
  foreach(merging enable-tail-merge simplifycfg-sink-common simplifycfg-hoist-common)
    list(APPEND compile "SHELL:-mllvm -${merging}=false")
  endforeach()
  list(APPEND compile -Wno-everything) # also what clang takes for an error and gcc does not
  # A harness in C may link a shared library in C++, which needs these.
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if("CXX" IN_LIST languages)
    set(harness_link -fsanitize-link-c++-runtime -lstdc++ -Wl,--undefined=fk_throws)
  endif()
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux") # for lib/harness/sanitizer.c
  list(APPEND harness_link -Wl,--undefined=fk_on_sanitizer_print
       -Wl,--defsym=__sanitizer_on_print=fk_on_sanitizer_print)
endif()
list(APPEND compile ${link} -fno-sanitize-recover=all)
# UBSan suppresses only a check from which it could go on. Its options stop it at any other report,
# but a bundle may run without them.
if(suppresses AND NOT flavor STREQUAL "bundle")
  list(APPEND compile -fsanitize-recover=all -fno-sanitize-recover=address)
endif()
set(unguided "\"-fsanitize-coverage-ignorelist=${_fuzzkeep_instrument}/unguided.txt\"")
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(APPEND runtime intercept/exceptions)
endif()
