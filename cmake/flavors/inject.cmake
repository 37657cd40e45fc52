# Clang with ASan and UBSan, in which allocations and I/O can be made to fail; see
# lib/inject/inject.h. The flavors inject-<other> add the same to that other one.
if(flavor STREQUAL "inject")
  include("${CMAKE_CURRENT_LIST_DIR}/sanitizers.cmake")
  list(APPEND link -fsanitize-coverage=trace-pc-guard)
  # lib/run/sweep.c asks which way a function went after a failure.
  list(APPEND compile -fsanitize-coverage=trace-pc-guard,no-prune -fno-inline-functions ${unguided})
endif()
if(compiler MATCHES "GNU") # or two calls of abort() become one, on one line
  list(APPEND compile -fno-crossjumping -fno-tree-tail-merge)
endif()
# A fortified call has another name.
list(APPEND compile -UFUZZKEEP_RENAMES_CALLS -U_FORTIFY_SOURCE -Wp,-U_FORTIFY_SOURCE)
set(module_source inject/calls)
list(APPEND runtime inject/inject inject/frames)
list(APPEND harness_link -Wl,--undefined=fk_inject_ask,--export-dynamic-symbol=fk_inject_ask)
get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if("CXX" IN_LIST languages)
  list(APPEND runtime inject/bad_alloc.cpp)
  list(APPEND harness_link -Wl,--undefined=fk_catch_bad_alloc
       -Wl,--push-state,--no-as-needed,-lstdc++,--pop-state)
endif()
