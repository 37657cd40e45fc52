# shellcheck shell=bash
# fuzzkeep bundle. wide_oss_fuzz.sh has the OSS-Fuzz environment.
# shellcheck source=tests/support/loop.sh
source "$FK_ROOT/tests/support/loop.sh"

test_a_bundle_has_the_layout_and_runs_after_a_move() {
  magic_sources
  project <<<'add_library(magic SHARED lib/magic.c)
    add_fuzz_target(t.v1 SOURCES t.c LIBRARIES magic CORPUS corpus/t SEEDS more DICTIONARY words
      MAX_LEN 99 TIMEOUT 2500ms ENGINE_ARGS -max_len=64 -only_ascii=1 ENVIRONMENT A=b)'
  put 'more/sub/-a b' Gx && put corpus/t/.hidden x && put words '\xef\xbb\xbf# comment\r\n"Go"\r\n'
  configure
  fuzzkeep bundle out
  expect_status 0
  expect_output 'warning: .*ENVIRONMENT'
  refute_output dlopen
  expect_equal "$(cd out && find . -type f | sort | xargs)" \
    './lib/libmagic.so ./t_v1 ./t_v1.dict ./t_v1.options ./t_v1_seed_corpus.zip'
  expect_equal "$(find out -type f -executable)" out/t_v1
  expect_equal "$(xargs <out/t_v1.options)" \
    '[libfuzzer] timeout = 3 rss_limit_mb = 2048 max_len = 64 only_ascii = 1'
  expect_equal "$(unzip -p out/t_v1_seed_corpus.zip)" helloGx

  put words 'no quotes'
  fuzzkeep bundle other
  expect_status 3
  expect_output 'words:1'

  mv out "$SCRATCH/moved" && rm -r "$BUILD"
  run "$SCRATCH/moved/t_v1" -seed=1 "-dict=$SCRATCH/moved/t_v1.dict"
  expect_output 'AddressSanitizer: heap-buffer-overflow'
}

test_what_cannot_be_bundled_is_refused_with_its_cause() {
  harness t.c ''
  project <<<'add_fuzz_target(a.b SOURCES t.c)
    add_fuzz_target(a_b SOURCES t.c)'
  configure
  fuzzkeep bundle out
  expect_status 3
  expect_output 'a_b, which is taken'
  fuzzkeep bundle ''
  expect_status 2
  LIB_FUZZING_ENGINE=-fsanitize=fuzzer fuzzkeep bundle out a_b
  expect_status 3
  expect_output 'but CC is not'
}

test_the_seeds_in_a_propertys_code_are_bundled() {
  project <<<'add_fuzz_target(p SOURCES p.c PROPERTY p)
    add_fuzz_target(other SOURCES p.c PROPERTY other)'
  put p.c '#include <fuzzkeep/fuzzkeep.h>
    FK_PROPERTY(p, t) { FK_CHECK(t, fk_int(t, "n", 0, 4294967295) != 0x5eed1234); }
    FK_PROPERTY(other, t) { fk_int(t, "n", 0, 9); }
    FK_SEED(p, rare, s) { fk_seed_int(s, "n", 0x5eed1234); }
    FK_SEED(p, unfit, s) { fk_seed_int(s, "n", -1); }'
  configure
  fuzzkeep bundle out
  expect_status 0
  expect_output 'p: warning: the FK_SEED unfit is left out'
  refute_output 'other: warning'
  expect_equal "$(cd out && echo ./*.zip)" ./p_seed_corpus.zip
  ok unzip out/p_seed_corpus.zip -d seeds
  run out/p -runs=0 seeds
  expect_output 'fuzzkeep: ERROR: assertion'
}

test_a_bundle_carries_data_plugins_and_sanitizer_options() {
  put plugin.c 'int version = 7;' && put tables/deep/a.txt A && put one.txt 1 && put leaks.supp 'leak:lose\n'
  put namesake.c 'int version = 8;' && chmod +x one.txt
  project <<'END'
add_library(plugin MODULE plugin.c)
set_target_properties(plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY plugins)
add_fuzz_target(t SOURCES t.c LIBRARIES dl DATA tables one.txt DEFINITIONS "BUILT=\"$<TARGET_FILE:plugin>\""
  ENVIRONMENT ASAN_OPTIONS=malloc_fill_byte=1:malloc_fill_byte=85 "LSAN_OPTIONS=suppressions='${CMAKE_SOURCE_DIR}/leaks.supp'")
add_library(namesake MODULE namesake.c)
set_target_properties(namesake PROPERTIES OUTPUT_NAME other LIBRARY_OUTPUT_DIRECTORY a)
add_library(other MODULE plugin.c)
target_compile_definitions(t_fuzz_harness PRIVATE "NAMESAKE=\"$<TARGET_FILE:namesake>\"")
add_dependencies(t_fuzz_harness plugin namesake other)
END
  harness t.c 'assert(first("tables/deep/a.txt") == 65 && first("one.txt") == 49);
    assert(version("./plugins/libplugin.so") == 7 && version("libplugin.so") == 7 && version(BUILT) == 7);
    assert(version(NAMESAKE) == 8 && version("./libother.so") == 7);
    assert(lose() == 85);
    assert(!STARTS("bad"));' '#include <dlfcn.h>
    static int first(const char *path) { FILE *f = fopen(path, "r"); assert(f); int c = getc(f); fclose(f); return c; }
    static int version(const char *path) { void *p = dlopen(path, RTLD_NOW); assert(p); return *(int *)dlsym(p, "version"); }
    __attribute__((noinline)) static int lose(void) { int c = *(char *)(kept = malloc(9)); kept = 0; return c; }'
  configure
  fuzzkeep bundle out
  expect_status 0
  refute_output warning
  expect_equal "$(find out -type f -executable)" out/t
  expect grep -qx 'malloc_fill_byte = 85' out/t.options
  mv out "$SCRATCH/moved bundle" && rm -r "$BUILD" tables one.txt leaks.supp

  put inputs/good good && put words '"bad"'
  ok "$SCRATCH/moved bundle/t" -runs=0 inputs
  expect_output '1 files found'
  ASAN_OPTIONS=malloc_fill_byte=2 run "$SCRATCH/moved bundle/t" inputs/good
  expect_output 'lose\(\) == 85'
  run "$SCRATCH/moved bundle/t" -seed=1 -detect_leaks=0 -dict=words inputs
  expect_output 'STARTS'
  expect grep -aq bad crash-*
}

test_data_that_would_collide_in_a_bundle_is_refused() {
  harness t.c ''
  put a/x 1 && put b/x 2 && put a/CMakeLists.txt 'add_fuzz_target(a SOURCES ../t.c DATA x)'
  put b/CMakeLists.txt 'add_fuzz_target(b SOURCES ../t.c DATA x)'
  project <<<'add_subdirectory(a)
    add_subdirectory(b)'
  configure
  fuzzkeep bundle out
  expect_status 3
  expect_output 'would both be x'
}
