# shellcheck shell=bash
# Telling failures apart, and keeping them.

test_each_kind_of_failure_is_found_saved_and_red_in_a_gcc_build() {
  single 'const char *bug = getenv("BUG");
    if (!STARTS("!!")) return 0;
    if (!strcmp(bug, "overflow")) sink = INT_MAX - 32 + data[0];
    if (!strcmp(bug, "allocation")) free(kept = malloc(3UL << 30));
    if (!strcmp(bug, "growth")) for (;;) memset(kept = malloc(1 << 20), 1, 1 << 20);
    if (!strcmp(bug, "write")) ((uint8_t *)data)[0] = 0;
    if (!strcmp(bug, "leak")) { kept = malloc(9); kept = NULL; }
    if (!strcmp(bug, "loop")) spin();
    if (!strcmp(bug, "recursion")) ping();
    if (!strcmp(bug, "exit")) exit(0);
    if (!strcmp(bug, "quick")) _exit(0);
    if (!strcmp(bug, "kill")) raise(SIGKILL);
    if (!strcmp(bug, "trap")) __builtin_trap();' 'TIMEOUT 1s RSS_LIMIT_MB 300 TIME 5m' '
    static void spin(void) { for (;;) sink = 0; }
    static void ping(void);
    static void pong(void) { if (sink >= 0) ping(); sink++; }
    static void ping(void) { if (sink >= 0) pong(); sink++; }'
  local prefix signature
  export BUG ASAN_OPTIONS=exitcode=0:detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=halt_on_error=0
  while read -r BUG prefix signature; do
    rm -rf corpus build/_fuzzkeep/cache
    fuzz --minimize-time 20x </dev/null
    expect_verdict FAIL
    expect_json ".targets[0].findings | length == 1 and (.[0] | .reproducible and
      (.signature | startswith(\"$signature\")) and (.file | contains(\"/corpus/t/$prefix-\")))"
    cases -L fuzz-regression </dev/null
    expect_output '1 tests failed'
  done <<'EOF'
overflow crash undefined-behavior (signed-integer-overflow) in LLVMFuzzerTestOneInput
allocation oom oom in LLVMFuzzerTestOneInput
growth oom oom
write crash input-modified
leak leak leak in LLVMFuzzerTestOneInput
loop timeout timeout in spin
recursion crash stack-overflow in ping < pong
exit crash exit in LLVMFuzzerTestOneInput
quick crash exit
kill crash signal
trap crash trap in LLVMFuzzerTestOneInput
EOF
  expect no_own_processes
}

test_signatures_keep_asserts_apart_fold_recursion_and_survive_moved_lines() {
  local body='assert(!STARTS("a")); assert(!STARTS("b")); if (STARTS("r")) even(size);'
  local code='static void even(size_t n);
    static void odd(size_t n) { volatile char pad[n + 1]; pad[n] = 0; if (sink >= 0) even(n); sink++; }
    static void even(size_t n) { if (sink >= 0) odd(n); sink++; }'
  single "$body" '' "$code"
  put in/a 'a..' && put in/b 'b..'
  local i
  for i in 1 50 333 1000 4001; do printf "r%${i}s" '' >"in/r$i"; done
  fuzzkeep import t in/* --json report.json --minimize-time 10x
  expect_regressions 3
  harness t.c "$body" $'\n\nint moved(void) { return 1; }\n'"$code"
  fuzzkeep import t in/* --json again.json
  expect_regressions 3
  expect_equal "$(jq -c '[.targets[0].findings[].signature] | sort' again.json)" \
    "$(jq -c '[.targets[0].findings[].signature] | sort' report.json)"
  refute grep -rqF -e "$SCRATCH" -e "$(hostname)" corpus/t/.fuzzkeep

  fuzzkeep list
  expect_output 'stack-overflow in even < odd'
  local test
  test=t/crash-$(printf a | sha1sum | cut -c-40)
  fuzzkeep show "$test"
  expect_output 'input: +"a".*still fails: assertion.*stack now: +LLVMFuzzerTestOneInput'
  harness t.c ''
  fuzzkeep show "$test"
  expect_output 'now: +passes'
}

test_a_fixed_regression_hides_no_new_failure_with_its_signature() {
  single 'if (STARTS("a")) abort();'
  put input a
  fuzzkeep import t input
  harness t.c 'if (STARTS("b")) abort();'
  fuzz --time 5m
  expect_regressions 2
}

test_what_cannot_be_reproduced_is_a_fail_and_no_regression() {
  single 'static int calls;
    const char *bug = getenv("BUG");
    sink = size > 3;
    if (!strcmp(bug, "once") && ++calls == 1000 && mkdir(bug, 0777) == 0) abort();
    if (!strcmp(bug, "spin") && ++calls == 1000 && mkdir(bug, 0777) == 0) for (;;) sink = 0;
    if (!strcmp(bug, "chance") && size > 0) {
      FILE *count = fopen("count", "a");
      fputc(0, count);
      if (fflush(count), ftell(count) % 3) abort();
      fclose(count);
    }' 'TIMEOUT 300ms TIME 5m' '#include <sys/stat.h>'
  export BUG
  for BUG in once spin chance; do
    fuzz --jobs 1
    expect_verdict FAIL
    expect_output 'not reproducible alone.*global state'
    expect_json '.targets[0].findings | length == 1 and (.[0].reproducible | not)'
    expect test -e "$(jq -r .targets[0].findings[0].file report.json)"
    expect test -s "$(jq -r .targets[0].findings[0].log report.json)"
    refute test -e corpus
  done
}

test_a_leak_that_the_engine_misses_is_found_when_the_worker_ends() {
  # After a thousand inputs that keep memory, libFuzzer stops looking for leaks.
  single 'if (calls < 2500) { hoard[calls++] = malloc(1); return 0; }
    if (STARTS("!")) { kept = malloc(9); kept = NULL; }' 'TIME 50000x' \
    'static int calls; static void *volatile hoard[2500];
    int LLVMFuzzerInitialize(int *argc, char ***argv) {
      for (int i = 0; i < *argc; i++) if (!strncmp((*argv)[i], "-seed", 5)) return 0;
      return (calls = 2500), 0;
    }'
  fuzz --jobs 1 --seed 1
  expect_verdict FAIL
  expect_equal "$(cat corpus/t/leak-*)" '!'
}

test_a_harness_that_starts_threads_is_minimized_without_forks() {
  single 'char byte = 0;
    assert(write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1);
    if (STARTS("!")) abort();' 'LIBRARIES pthread' '#include <pthread.h>
    static int there[2], back[2];
    static void *echo(void *byte) { for (;;) if (read(there[0], &byte, 1) == 1) sink = write(back[1], &byte, 1); }
    int LLVMFuzzerInitialize(int *argc, char ***argv) {
      pthread_t thread;
      return pipe(there) + pipe(back) + pthread_create(&thread, NULL, echo, NULL);
    }'
  put input '!...'
  fuzzkeep import t input
  expect_equal "$(cat "$(regressions)")" '!'
}

test_a_read_only_corpus_loses_no_finding() {
  single 'if (STARTS("!!")) abort();' 'TIME 5m'
  mkdir -p corpus/t && chmod a-w corpus/t
  run unprivileged build/bin/fuzzkeep run --json report.json
  expect_verdict FAIL
  expect_output 'Permission denied'
  expect_equal "$(cat "$(jq -r .targets[0].findings[0].file report.json)")" '!!'
  chmod u+w corpus/t
  rm -r build/_fuzzkeep/cache
  fuzz --time 1x
  expect_equal "$(cat "$(regressions)")" '!!'
}

test_when_nothing_can_be_written_the_report_holds_the_input() {
  single 'if (STARTS("!!")) abort();'
  mkdir -p corpus/t build/_fuzzkeep/findings/t && chmod a-w corpus/t build/_fuzzkeep/findings/t
  put input '!!'
  run unprivileged build/bin/fuzzkeep import t input --json report.json
  expect_verdict FAIL
  expect_output 'input: +"!!".*only copy'
  expect_json '.targets[0].findings[0].input_hex == "2121"'
}

test_a_failure_that_a_killed_run_found_is_saved_by_the_next() {
  single 'if (STARTS("!!")) {
      if (getenv("STUCK") && !in_engine) { fclose(fopen("../confirming", "w")); pause(); }
      abort();
    }' 'TIME 5m' "$IN_ENGINE"
  STUCK=1 start build/bin/fuzzkeep run --jobs 2
  eventually test -e confirming
  send KILL
  finish
  eventually no_own_processes
  refute test -e corpus
  rm -r build/_fuzzkeep/cache
  fuzz --time 1x
  expect_verdict FAIL
  expect_equal "$(cat "$(regressions)")" '!!'
}

test_hangs_and_bugs_in_a_folder_named_bits_are_told_apart() {
  project <<<'add_fuzz_target(t SOURCES bits/t.c TIMEOUT 300ms)'
  harness bits/t.c 'if (STARTS("a")) outer(data); if (STARTS("x")) one(data + size); if (STARTS("y")) two(data + size);' '
    static void inner(void) { for (;;) sink = 0; }
    static void outer(const uint8_t *data) { if (data[1] == 49) inner(); for (;;) sink = 1; }
    static void one(const uint8_t *end) { sink = *end; }
    static void two(const uint8_t *end) { sink = *end + 1; }'
  put in/a0 a0 && put in/a1 a1 && put in/x x && put in/y y
  configure
  fuzzkeep import t in/a0 in/a1 in/x in/y --minimize-time 0
  expect_regressions 4
}

test_failures_outside_the_call_of_the_harness_are_no_pass() {
  single 'if (STARTS("doom")) doomed = 1;
    if (getenv("CHILD") && STARTS("!")) { if (fork() == 0) _exit(data[size]); wait(NULL); }' 'BATCH TIME 20000x' '
    #include <sys/wait.h>
    static int doomed;
    __attribute__((destructor)) static void leave(void) { if (doomed && getenv("DOOM")) abort(); }
    int LLVMFuzzerInitialize(int *argc, char ***argv) {
      assert(!getenv("UNSET"));
      return getenv("SILENT") ? fclose(stderr) : 0;
    }'
  put corpus/t/a a && put corpus/t/doom doom
  DOOM=1 fuzz
  expect_verdict FAIL
  expect_output corpus/t/doom
  DOOM=1 cases
  expect_output '1 of 2 seeds failed'
  UNSET=1 fuzz
  expect_verdict FAIL
  expect_regressions 0
  SILENT=1 fuzz
  expect_verdict PASS
  CHILD=1 fuzz --seed 1 --jobs 1 --time 3000x
  expect_verdict FAIL
}
