# shellcheck shell=bash
# What plain ctest makes of a corpus.

# Runs the "rerun:" command that the failure of a case printed.
rerun_of() {
  grep -a -A4 -F -- "FAIL $1: " all-output | sed -n 's/^  rerun: //p' | head -n 1
}

test_odd_file_names_are_cases_that_their_own_command_selects() {
  single 'if (size > 0) abort();'
  # shellcheck disable=SC2016,SC1003
  local names=('a[' 'b;c' '${X}' -d sub/x 'é 字' 'e\' "it's" '"' '%3B' 'a.c' 'abc' 'x]' '*') name
  for name in "${names[@]}" @at $'new\nline' .hidden .dot/file sub/.hidden; do put "corpus/t/$name" x; done
  cases
  expect_output "$((${#names[@]} + 2)) tests failed out of $((${#names[@]} + 3))"
  expect_case t/@empty Passed
  cp "$OUT" all-output
  for name in "${names[@]}" @@at 'new\x0aline'; do
    run bash -c "$(rerun_of "t/$name")"
    expect_output '1 tests failed out of 1$'
    expect grep -aqF -- "FAIL t/$name: " "$OUT"
  done
}

test_a_failure_shows_the_file_its_bytes_and_a_debugger_command() {
  single 'if (STARTS("bad")) abort();' 'ENVIRONMENT "A=b c"'
  put corpus/t/one 'bad\x1b[31m'
  cases
  expect_output "file: +$PWD/corpus/t/one"
  expect_output 'input: "bad\\x1b\[31m" \(8 bytes\)'
  expect_output "debug: $PWD/$BUILD/bin/fuzzkeep debug t/one"
}

test_only_a_harness_that_returns_passes() {
  single 'if (size == 0) return 0;
    if (STARTS("quick")) _exit(0);
    if (STARTS("exit")) exit(data[4]);
    if (STARTS("loop")) for (;;) sink = 0;
    if (STARTS("sleep")) sleep(1000);
    if (STARTS("write")) ((uint8_t *)data)[0] = 0;
    if (STARTS("child")) { if (fork() == 0) return 0; sleep(1); _exit(0); }
    if (STARTS("later")) atexit(abort);
    if (STARTS("memory")) memset(kept = malloc(200 << 20), 1, 200 << 20);
    if (STARTS("skip")) { puts("SKIP"); abort(); }' 'TIMEOUT 1500ms RSS_LIMIT_MB 100'
  local name
  for name in quick loop sleep write child later memory skip fine; do put "corpus/t/$name" "$name"; done
  for name in 00 4d 7d; do put "corpus/t/exit-$name" "exit\\x$name" && put "corpus/t/crash-$name" "exit\\x$name"; done
  configure -DFUZZKEEP_SANITIZED_REPLAY=OFF
  cases -j4
  for name in quick loop sleep write child later memory skip {exit,crash}-{00,4d,7d}; do
    expect_case "t/$name" Failed
  done
  expect_case t/fine Passed
  expect_output 'longer than TIMEOUT'
  expect_output 'more memory than RSS_LIMIT_MB'
  expect no_own_processes
}

test_a_constructor_that_exits_passes_nothing() {
  single '' '' '__attribute__((constructor)) static void leave(void) { exit(0); }'
  cases
  expect_case t/@empty Failed
  expect_output 'before any input ran'
}

test_assert_is_on_in_a_release_build() {
  project <<<'add_fuzz_target(t SOURCES t.c)'
  harness t.c 'assert(size != 1);'
  put corpus/t/one x
  configure -DCMAKE_BUILD_TYPE=Release
  build
  cases
  expect_case t/one Failed
  expect_case t/@empty Passed
}

test_what_cannot_be_read_is_a_failing_case() {
  project <<'EOF'
add_fuzz_target(t SOURCES t.c SEEDS gone more more/a "${CMAKE_CURRENT_SOURCE_DIR}/../outside")
add_fuzz_target(empty SOURCES t.c)
add_fuzz_target(missing SOURCES t.c)
add_fuzz_target(file SOURCES t.c)
EOF
  harness t.c ''
  put corpus/t/good x && put more/a x && put more/deep/b x && put ../outside/c x && put corpus/file x
  mkdir corpus/empty
  mkfifo corpus/t/fifo
  ln -s nowhere corpus/t/dangling && ln -s loop corpus/t/loop && ln -s . corpus/t/self
  ln -s good corpus/t/link
  truncate -s 65M corpus/t/huge
  configure
  build
  cases
  local name
  for name in t/{fifo,dangling,loop,self,huge,@seeds/gone} file/.; do expect_case "$name" Failed; done
  for name in t/{good,link,@seeds/more/a,@seeds/more/deep/b,@seeds/outside/c} {empty,missing}/@empty; do
    expect_case "$name" Passed
  done
  expect_output '7 tests failed'
  expect_output 'limit of 64 MiB'
}

test_an_unreadable_file_or_folder_is_a_failing_case() {
  single ''
  put corpus/t/closed x && put corpus/t/shut/inside x
  chmod 0 corpus/t/closed corpus/t/shut
  run unprivileged ctest --test-dir build --output-on-failure
  expect_case t/closed Failed
  expect_case t/shut Failed
  expect_output 'Permission denied'
}

test_keywords_reach_the_harness_and_the_tests() {
  project <<'EOF'
add_test(NAME mine COMMAND true)
add_fuzz_target(t SOURCES t.c DEFINITIONS ANSWER=42 INCLUDE_DIRECTORIES include
  COMPILE_OPTIONS -DOPTION COMPILE_FEATURES c_std_11 LINK_OPTIONS LINKER:--wrap=rand CORPUS inputs
  ENVIRONMENT A=1 "B=x y;z" LABELS first second WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}/include"
  MAX_LEN 5 ENGINE_ARGS --mine=1 -only_ascii=1)
target_link_libraries(t_fuzz_harness m)
target_compile_definitions(t_fuzz_harness PRIVATE LATER)
EOF
  put include/mine.h '#if !defined(OPTION) || !defined(LATER)\n#error\n#endif\n'
  harness t.c 'assert(ANSWER == 42 && rand() == 7 && initialized == 1 && size <= 5);
    assert(!strcmp(getenv("A"), "1") && !strcmp(getenv("B"), "x y;z"));
    assert(access("mine.h", R_OK) == 0 && (size == 0 || data[0] < 128));' '#include <mine.h>
    static int initialized;
    int __wrap_rand(void) { return 7; }
    int LLVMFuzzerInitialize(int *argc, char ***argv) {
      for (int i = 0; i < *argc; i++) initialized += !strcmp((*argv)[i], "--mine=1");
      return 0;
    }
    size_t LLVMFuzzerMutate(uint8_t *, size_t, size_t);
    size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
      return LLVMFuzzerMutate(data, size, most);
    }'
  put inputs/seed x && put inputs/crash-old y
  configure
  build
  cases
  expect_status 0
  ctest --test-dir build --show-only=json-v1 >tests.json
  local labels='.tests | map({(.name): [.properties[] | select(.name == "LABELS").value[]]}) | add'
  expect_json "$labels"' == {"mine": [], "t/@empty": ["first", "fuzz", "second"],
    "t/seed": ["first", "fuzz", "second"], "t/@build": ["first", "fuzz", "second"],
    "t/@sanitized": ["first", "fuzz", "second"],
    "t/crash-old": ["first", "fuzz", "fuzz-regression", "second"]}' tests.json
  fuzz --time 20000x
  expect_verdict PASS
}

test_a_harness_that_is_not_built_fails_and_says_so() {
  project <<<'add_fuzz_target(t SOURCES t.c)'
  harness t.c ''
  put corpus/t/one x
  configure
  cases --output-junit junit.xml
  expect_case t/one Failed
  expect_output 'not built'
  expect grep -q 'failures="2"' build/junit.xml
  build
  rm build/t_fuzz_harness
  cases
  expect_case t/one Failed
  expect_output 'cannot run .*t_fuzz_harness'
}

test_an_over_read_in_a_library_is_red_green_red_without_reconfiguring() {
  project <<<'add_library(l l.c)
    add_fuzz_target(t SOURCES t.c LIBRARIES l)'
  harness t.c 'sink = last(data, size);' 'int last(const uint8_t *, size_t);'
  local buggy='int last(const char *data, unsigned long size) { return data[size]; }'
  put l.c "$buggy"
  configure
  build
  cases
  refute test -e build/_fuzzkeep/libfuzzer
  put corpus/t/crash-0 '' && put corpus/t/sub/crash-3 abc && put corpus/t/seed abc
  git init -q . && git add corpus l.c t.c CMakeLists.txt
  cases
  expect_case t/crash-0 Failed
  expect_case t/sub/crash-3 Failed
  expect_case t/seed Passed
  expect_output 'heap-buffer-overflow.* in last'
  expect_equal "$(git status --porcelain | grep -v '^A ')" '?? build/'
  put l.c 'int last(const char *data, unsigned long size) { return size ? data[size - 1] : 0; }'
  build
  cases
  expect_status 0
  put l.c "$buggy"
  cases -R crash-3
  expect_case t/sub/crash-3 Failed

  # Without its fixture the instrumented build may be stale, so nothing is proved.
  cases -R crash-3 -FS '.*' -V
  expect_case t/sub/crash-3 Skipped
  expect_output 'did not run'
  ASAN_OPTIONS=exitcode=0:halt_on_error=0:poison_heap=0 cases -R crash-3
  expect_case t/sub/crash-3 Failed
}

test_without_clang_the_projects_compiler_replays_what_it_can() {
  project <<<'add_fuzz_target(t SOURCES t.c)'
  harness t.c 'if (STARTS("over")) sink = data[size];'
  put corpus/t/crash-over over && put corpus/t/crash-fixed fixed && put corpus/t/crash-ub ub
  put corpus/t/.fuzzkeep/crash-ub.json '\xef\xbb\xbf{"format": 1,\r\n"kind": "undefined-behavior"}\r\n'
  configure -DFUZZKEEP_CLANG=/no/such/clang
  build
  cases -V
  expect_case t/crash-over Failed
  expect_case t/crash-fixed Passed
  expect_case t/crash-ub Skipped
  expect_output "gcc .* may miss"
  fuzz
  expect_verdict BLOCKED
  expect_output 'install the packages clang'
}

test_without_any_instrumented_build_a_regression_never_just_passes() {
  project <<<'add_fuzz_target(t SOURCES t.c)'
  harness t.c 'if (STARTS("plain")) abort();' '#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    #error no sanitizers here
    #endif'
  put corpus/t/crash-quiet x && put corpus/t/crash-plain plain
  configure
  build
  cases
  expect_case t/crash-quiet Skipped
  expect_case t/crash-plain Failed
  CI=true cases
  expect_case t/crash-quiet Failed
  expect_output 'had no instrumented build'
  expect_output 'no sanitizers here'
  configure -DFUZZKEEP_SANITIZED_REPLAY=ON
  cases
  expect_case t/crash-quiet Failed
  expect_output 'cause is the environment'
  rm -rf build/_fuzzkeep/{libfuzzer,sanitizers}
  configure -DFUZZKEEP_SANITIZED_REPLAY=OFF
  cases
  expect_case t/crash-quiet Passed
  refute test -e build/_fuzzkeep/libfuzzer
}

test_a_damaged_record_fails_only_its_own_case() {
  single ''
  configure -DFUZZKEEP_SANITIZED_REPLAY=OFF
  put corpus/t/crash-a x && put corpus/t/crash-b x && put corpus/t/.fuzzkeep/crash-a.json '<<<<<<< HEAD'
  cases
  expect_case t/crash-a Failed
  expect_case t/crash-b Passed
  expect_output 'not a valid record'
}

test_batch_runs_seeds_together_and_names_every_failing_one() {
  single 'if (STARTS("bad")) abort(); if (STARTS("quit")) _exit(0); if (STARTS("hang")) pause();
    if (STARTS("set")) sink = 1; if (STARTS("use") && sink) abort();' \
    'BATCH TIMEOUT 1s SEEDS more'
  configure -DFUZZKEEP_SANITIZED_REPLAY=OFF
  local i
  for i in $(seq 50); do put "corpus/t/good-$i" "$i"; done
  put corpus/t/crash-old x && put more/extra x
  cases
  expect_output '0 tests failed out of 3'
  for i in $(seq 7); do put "corpus/t/bad-$i" bad; done
  put corpus/t/hang hang && put more/quit quit && mkfifo corpus/t/fifo
  cases
  expect_case t/@batch Failed
  expect_case t/crash-old Passed
  for i in corpus/t/{bad-1,bad-7,hang,fifo} more/quit; do expect_output "^FAIL .*$PWD/$i: "; done
  expect_output '10 of 61 seeds failed'
  put corpus/t/set set && put corpus/t/use use
  cases
  expect_output 'corpus/t/use: .* only after earlier seeds'
}

test_a_target_may_have_a_name_that_cmake_reads_as_false() {
  project <<<'add_fuzz_target(off SOURCES t.c)'
  harness t.c 'if (STARTS("over")) sink = data[size];'
  put corpus/off/seed 'ove'
  configure
  build
  ok ctest --test-dir build --no-tests=error -R '^off/seed$'
  put outside over
  fuzzkeep import off outside
  expect_status 1
  run ctest --test-dir build --output-on-failure -R '^off/crash-'
  expect_output heap-buffer-overflow
}
