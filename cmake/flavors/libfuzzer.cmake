# Clang with ASan, UBSan and libFuzzer's instrumentation: fuzzes with havoc or libFuzzer, and replays.
include("${CMAKE_CURRENT_LIST_DIR}/sanitizers.cmake")
list(APPEND compile -fsanitize=fuzzer-no-link ${unguided})
list(APPEND link -fsanitize=fuzzer-no-link)
set(plain_harness_link ${harness_link} -fsanitize=fuzzer)
list(APPEND harness_link -Wl,--wrap=main,--undefined=__wrap_main -Wl,--undefined=fk_run_havoc)
list(REMOVE_ITEM runtime entry/replay harness/default_mutate)
list(APPEND runtime entry/fuzzing entry/libfuzzer havoc harness/worker harness/modules
     harness/features intercept/module_hooks intercept/exits)

# For lib/havoc/tables.c. The other flavors that start from this one do without.
if(flavor STREQUAL "libfuzzer")
  list(APPEND compile -fsanitize-coverage=trace-loads)
  list(PREPEND runtime intercept/load_hooks) # or a link with libFuzzer would take those of havoc
  set(program_source intercept/load_hooks)
  list(APPEND harness_link -Wl,--export-dynamic-symbol=fk_note_load)
  foreach(width 1 2 4 8 16)
    list(APPEND harness_link -Wl,--export-dynamic-symbol=__sanitizer_cov_load${width})
  endforeach()
endif()

# For exits.c.
list(APPEND harness_link -Wl,--wrap=_exit,--wrap=_Exit,--wrap=quick_exit,--undefined=__wrap__exit)

# For modules.c and module_hooks.c.
set(library_link -Wl,--wrap=__sanitizer_cov_8bit_counters_init,--wrap=__sanitizer_cov_pcs_init)
set(library_source intercept/module_hooks ${program_source})
list(APPEND harness_link ${library_link} -Wl,--undefined=__wrap___sanitizer_cov_pcs_init
     -Wl,--export-dynamic-symbol=fk_module_loaded,--export-dynamic-symbol=fk_module_unloaded)
