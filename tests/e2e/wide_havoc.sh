# shellcheck shell=bash
# Havoc beside the other engines. Most harnesses do nothing under libFuzzer, so each finding is another's.

# havoc_harness <file> <body> [code]
havoc_harness() {
  harness "$1" "if (blind) return 0;
    $2" "${3:-}"'
    #ifndef __has_feature
    #define __has_feature(name) 0
    #endif
    #if defined(__clang__) && !__has_feature(address_sanitizer)
    #define FAST 1
    #else
    #define FAST 0
    #endif
    static int blind;
    int LLVMFuzzerInitialize(int *argc, char ***argv) {
      for (int i = 0; i < *argc; i++) blind |= !strncmp((*argv)[i], "-seed=", 6);
      return 0;
    }'
}

havoc_single() {
  project <<<"add_fuzz_target(t SOURCES t.c TIME 3m ${2:-})"
  havoc_harness t.c "$1" "${3:-}"
  configure
}

engines_in_the_log() {
  grep -oh 'engine "[^"]*"' "$(jq -r '.targets[0].log' report.json)"* | sort -u | cut -d'"' -f2
}

# Two can meet by chance, where the log leaves out the middle of a worker's output.
known_ten_times_in_a_row() {
  cat build/_fuzzkeep/runs/*/t/engine.log* | grep -av '^$' | uniq -c | grep -aE '^ *[0-9]{2,} fuzzkeep: that failure is known'
}

turns() {
  cat build/_fuzzkeep/runs/*/t/engine.log* | grep -ac ', engine "'
}

has_had_turns() {
  (($(turns) >= $1))
}

# Only the fast build calls the library. The sanitized one has no branch and no comparison to go by.
test_the_fast_build_solves_a_shared_library_and_a_sanitizer_checks_the_input() {
  project <<'END'
add_library(words SHARED words.c)
add_fuzz_target(t SOURCES t.c LIBRARIES words TIME 3m)
END
  put words.c '#include <string.h>\nstatic volatile char step = 3;
    int known(const char *word, unsigned number) {
      char table[9] = "";
      for (int row = 0; row < 20; row++) {
        for (int i = 0; i < 8; i++) table[i] = (char)(65 + row + i * step);
        if (!strcmp(word, table) && row == 17)
          switch (number) { case 5: return step; case 77777: return -step; case 0x51c0ffee: return 1; }
      }
      return 0;
    }'
  havoc_harness t.c 'char word[9] = "";
    unsigned number;
    if (size < 12) return 0;
    memcpy(word, data, 8), memcpy(&number, data + 8, 4);
    if (FAST) { if (known(word, number) == 1) sink++; return 0; }
    volatile char *block = malloc(1);
    sink = block[is_answer(data)];
    free((void *)block);' 'int known(const char *word, unsigned number);
    __attribute__((no_sanitize("coverage"), noinline)) static int is_answer(const uint8_t *data) {
      unsigned wrong = (data[8] ^ 0xee) | (data[9] ^ 0xff) | (data[10] ^ 0xc0) | (data[11] ^ 0x51);
      for (int i = 0; i < 8; i++) wrong |= data[i] ^ (82 + 3 * i);
      return wrong == 0;
    }'
  configure
  fuzz --jobs 1
  expect_verdict FAIL
  expect_output 'Making a fast copy'
  expect_json '.targets[0] | (.findings | map(.kind)) == ["heap-buffer-overflow"] and (.limits | any(test("no sanitizers")))'
  expect_equal "$(head -c 8 "$(regressions)")" 'RUX[^adg'
}

test_a_known_failure_hides_no_second_bug_behind_the_same_bytes() {
  havoc_single 'uint32_t key = 0;
    if (size >= 5) memcpy(&key, data + 1, 4);
    if (STARTS("a")) assert(key != 0x5eed1e55);
    assert(!STARTS("a"));'
  start build/bin/fuzzkeep run --keep-going --jobs 1 --time forever --json report.json
  eventually grep -rq 'key !=' corpus
  eventually grep -rqs --include='engine.log*' 'failure is known' build/_fuzzkeep/runs
  send INT
  finish
  expect_regressions 2
  expect_json '.targets[0] | .known_ms > 0'
  expect no_own_processes
}

test_the_fast_build_searches_behind_a_failure_of_every_input_but_gives_no_pass() {
  project <<<'add_fuzz_target(t SOURCES t.c)'
  harness t.c 'sink = 1 << (size + 40);
    if (STARTS("behind")) sink++;'
  configure
  ok build/bin/fuzzkeep accept t/@empty --reason later
  mkdir build/_fuzzkeep/fast
  start build/bin/fuzzkeep run --jobs 1 --time forever --json report.json
  eventually grep -rqs '^behind' build/_fuzzkeep/cache
  send INT
  finish
  expect_verdict INCONCLUSIVE
  expect_output 'every input hit a known failure'
}

test_what_havoc_cuts_short_or_needs_earlier_inputs_for_is_found() {
  havoc_single 'static int armed;
    const char *bug = getenv("BUG");
    if (!strcmp(bug, "timeout") && STARTS("h")) for (;;) sink++;
    if (!strcmp(bug, "oom") && STARTS("m")) for (int i = 0; i < 9; i++) { memset(blocks[i] = malloc(40 << 20), 1, 40 << 20); }
    for (int i = 0; i < 9; i++) { free(blocks[i]); blocks[i] = NULL; }
    if (!strcmp(bug, "leak") && STARTS("l")) { kept = malloc(9); kept = NULL; }
    if (!strcmp(bug, "abort")) { if (armed && STARTS("f")) abort(); armed |= STARTS("a"); }' \
    'TIMEOUT 500ms RSS_LIMIT_MB 200' 'static void *volatile blocks[9];'
  export BUG
  for BUG in timeout oom leak abort; do
    rm -rf corpus build/_fuzzkeep/cache
    fuzz --minimize-time 0 --time 9s
    expect_json ".targets[0].findings | map([.kind, .state]) == [[\"$BUG\", \"saved\"]]"
  done
  expect_json '.targets[0].findings[0].calls == 2'
}

# ASan looks through the whole range before it reports, which takes longer than a slow input may.
test_a_write_of_a_wild_length_is_not_cut_short() {
  havoc_single 'char *copy = malloc(16);
    if (STARTS("w")) memset(copy, 1, (uint32_t)-size);
    sink += copy[0] == 1;
    free(copy);'
  fuzz --minimize-time 0 --time 30s --jobs 1
  expect_json '.targets[0] | .verdict == "FAIL" and all(.limits[]; contains("cut short") | not)'
}

# The sleep stands for a busy machine, on which a worker waits for a core before it sees a signal.
test_a_worker_that_waits_for_a_core_is_not_killed_before_it_answers() {
  havoc_single 'sigset_t all, before, pending;
    if (!STARTS("w")) return 0;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    for (int i = 0; i < 1000000 && (sigpending(&pending), !sigismember(&pending, SIGURG)); i++) sink++;
    if (sigismember(&pending, SIGURG)) usleep(100000), fputs("has a core again\n", stderr);
    sigprocmask(SIG_SETMASK, &before, NULL);'
  start build/bin/fuzzkeep run --jobs 1 --time forever
  eventually grep -rqs --include='engine.log*' 'has a core again' build/_fuzzkeep/runs
  send INT
  finish
}

test_a_failure_in_the_fast_build_is_a_fail() {
  havoc_single 'const char *bug = getenv("BUG");
    if (!strcmp(bug, "alone") && FAST && !__has_feature(memory_sanitizer) && STARTS("f")) abort();
    if (!strcmp(bug, "uninitialized")) {
      volatile char *session = malloc(40);
      if (session[32] == 1) abort();
      if (STARTS("q")) session[32] = 1;
      free((void *)session);
    }'
  mkdir build/_fuzzkeep/fast
  BUG=alone fuzz --jobs 1
  expect_verdict FAIL
  expect_output 'not reproducible alone.*failed in the fast build'
  expect_regressions 0
  BUG=uninitialized fuzz --jobs 1
  expect_json '.targets[0].findings | map([.kind, .sanitizer, .state]) == [["use-of-uninitialized-value", "memory", "saved"]]'
  rm -r corpus

  havoc_harness t.c 'void missing(void); if (FAST) missing();'
  start build/bin/fuzzkeep run --jobs 1 --time forever --json report.json
  eventually grep -q 'goes on without the fast build' "$OUT"
  send INT
  finish
  expect_verdict PASS
}

# expect_engines <name>...: the report has these, and they account for its executions.
expect_engines() {
  expect_verdict PASS
  expect_equal "$(jq -r '.targets[0].engines | map(.name) | sort | join(" ")' report.json)" "$*"
  expect_json '.targets[0] | (.engines | map(.executions) | add) == .executions'
}

test_engines_share_a_timed_run_unless_the_user_chooses_one() {
  project <<'END'
add_fuzz_target(t SOURCES t.c)
add_fuzz_target(flags SOURCES t.c ENGINE_ARGS -only_ascii=1)
END
  harness t.c 'if (STARTS("word")) sink++;'
  configure
  mkdir -p build/_fuzzkeep/cache/t
  seq 1000 1999 | split -a 3 -l 1 - build/_fuzzkeep/cache/t/
  fuzz t --time 6s --jobs 2
  expect_engines havoc libFuzzer
  expect grep -aqE 'seed corpus: files: [0-9]{1,2} ' build/_fuzzkeep/runs/*/t/engine.log
  expect_json '.targets[0].engines | map(.new_edges) | add > 0'
  refute test -e build/_fuzzkeep/fast
  fuzz t --time 10000x
  expect_engines havoc
  fuzz flags --time 1s
  expect_engines libFuzzer
  expect_output 'only libFuzzer searched, because of -only_ascii=1'
  configure -DFUZZKEEP_ENGINE=havoc
  fuzz flags --time 2s --jobs 2
  expect_engines havoc
  expect_output 'havoc ignores ENGINE_ARGS -only_ascii=1'
  configure -DFUZZKEEP_ENGINE=libfuzzer
  fuzz t --time 2s --jobs 2
  expect_engines libFuzzer
}

test_havoc_takes_the_dictionary_of_a_flag() {
  put build/words '"\\x01\\xfe\\x02\\xfd\\x03"\n'
  project <<<'add_fuzz_target(t SOURCES t.c ENGINE_ARGS -dict=words)'
  harness t.c 'if (size >= 5) check(data);' '
    __attribute__((no_sanitize("coverage"), noinline)) static void check(const uint8_t *data) {
      assert(data[0] != 1 || data[1] != 0xfe || data[2] != 2 || data[3] != 0xfd || data[4] != 3);
    }'
  configure
  fuzz --time 200000x --jobs 1 --seed 1
  expect_json '.verdict == "FAIL" and (.targets[0].engines | map(.name)) == ["havoc"]'
}

test_a_record_names_the_engine_that_found_it() {
  project <<<'add_fuzz_target(t SOURCES t.c TIME 3m)'
  harness t.c 'if (STARTS("a") && !(in_engine && libfuzzer != !!getenv("LIBFUZZER"))) abort();' "$IN_ENGINE"'
    static int libfuzzer;
    int LLVMFuzzerInitialize(int *argc, char ***argv) {
      for (int i = 0; i < *argc; i++) libfuzzer |= !strncmp((*argv)[i], "-seed=", 6);
      return 0;
    }'
  configure
  fuzz
  expect_json '.engine == "havoc"' corpus/t/.fuzzkeep/crash-*.json
  rm -r corpus build/_fuzzkeep/cache
  LIBFUZZER=1 fuzz
  expect_json '.engine == "libFuzzer"' corpus/t/.fuzzkeep/crash-*.json
}

# Confirming the failure waits until the other target's workers have gone on.
test_other_workers_go_on_while_a_failure_is_confirmed() {
  project <<'END'
add_fuzz_target(failing SOURCES failing.c TIME 5m TIMEOUT 5m)
add_fuzz_target(other SOURCES other.c TIME 5m)
END
  harness failing.c 'if (STARTS("a") && !in_engine) {
      fclose(fopen(getenv("CONFIRMING"), "a"));
      while (access(getenv("GO_ON"), F_OK) != 0) usleep(10000);
    }
    if (STARTS("a")) abort();' "$IN_ENGINE"
  harness other.c 'static int seen;
    if (in_engine && access(getenv("CONFIRMING"), F_OK) == 0 && access(getenv("GO_ON"), F_OK) != 0 && ++seen == 1000)
      fclose(fopen(getenv("GO_ON"), "a"));' "$IN_ENGINE"
  configure
  CONFIRMING=$PWD/confirming GO_ON=$PWD/go-on start build/bin/fuzzkeep run --jobs 2 --keep-going
  eventually grep -rqs abort corpus/failing
  send INT
  finish
  expect_regressions 1 failing
}

test_a_known_hang_does_not_use_the_time_of_another_target() {
  project <<<'add_fuzz_target(a SOURCES a.c TIMEOUT 3s)
    add_fuzz_target(b SOURCES b.c)'
  harness a.c 'if (size > 1 && data[0] == 66) for (;;) sleep(1);'
  harness b.c 'sink = STARTS("hello");'
  put corpus/a/timeout-known BB
  configure -DFUZZKEEP_ENGINE=libfuzzer
  fuzz --time 3s --jobs 1 --keep-going --seed 1
  expect_json '.targets[1] | .verdict == "PASS" and .worker_ms > 1000'
}

test_a_full_memory_evicts_and_is_named_as_a_limit() {
  single "if (size < 500000) return 0;
    volatile int way = data[0] % 64;
    $(seq 64 | sed 's/.*/if (way == &) sink = &;/')
    if (way == 63 && data[1] == 77) abort();" 'RSS_LIMIT_MB 256'
  mkdir -p corpus/t
  head -c 1000000 /dev/zero >corpus/t/seed
  fuzz --keep-going --time 10000x --jobs 1 --seed 1 --minimize-time 0
  expect_regressions 1
  expect_json '.targets[0].limits | any(test("no room to keep mutating"))'
}

# The blocks stand for a cache that libFuzzer cannot hold, or with REAL for a leak that only it reaches.
test_memory_that_only_libfuzzer_needs_is_no_failure_of_the_harness() {
  single 'if (grows && count < 8) memset(blocks[count++] = malloc(40 << 20), 1, 40 << 20);' \
    'RSS_LIMIT_MB 200 TIME 3m' 'static void *volatile blocks[8];
    static int count, grows;
    int LLVMFuzzerInitialize(int *argc, char ***argv) {
      static char word[9999];
      int libfuzzer = 0, worker = 0;
      FILE *words = fopen("/proc/self/cmdline", "r");
      char *line = word;
      for (size_t room = sizeof word; getdelim(&line, &room, 0, words) > 0;)
        libfuzzer |= !strncmp(word, "-seed=", 6), worker |= !strcmp(word, "--fuzzkeep-fuzz");
      fclose(words);
      grows = libfuzzer || (getenv("REAL") && !worker);
      return 0;
    }'
  start build/bin/fuzzkeep run --jobs 1
  eventually grep -qE 'goes on without libFuzzer: .* more memory|^VERDICT' "$OUT"
  refute grep -q FAIL "$OUT"
  send INT
  finish
  rm -r build/_fuzzkeep/cache
  REAL=1 fuzz --jobs 1 --minimize-time 0
  expect_json '.targets[0].findings | map([.kind, .state]) == [["oom", "saved"]]'
}

# Only AFL++'s build has a comparison to go by.
test_afl_takes_turns_when_it_is_installed_and_a_run_can_do_without_it() {
  project <<<'add_fuzz_target(t SOURCES t.c TIME 5m)'
  harness t.c 'uint32_t key = 0;
    if (size >= 4) memcpy(&key, data, 4);
    if (getenv("__AFL_SHM_ID") && *(volatile uint32_t *)&key == 0x51c0ffee) sink++;
    check(key);' '__attribute__((no_sanitize("coverage"), noinline)) static void check(uint32_t key) {
      assert(key != 0x51c0ffee);
    }'
  configure
  mkdir build/_fuzzkeep/{fast,aflplusplus}
  fuzz --jobs 1
  expect_verdict FAIL
  expect_equal "$(od -An -tx1 "$(regressions)")" ' ee ff c0 51'
  expect_json '.targets[0].warnings == []'
  expect grep -qx 'AFL++' <<<"$(engines_in_the_log)"

  rm -r corpus build/_fuzzkeep/cache
  put broken/afl-fuzz '#!/bin/sh\nexit 1\n'
  chmod +x broken/afl-fuzz
  start env "PATH=$PWD/broken:$PATH" AFL_PATH=/usr/lib/afl build/bin/fuzzkeep run --time forever
  eventually grep -q 'goes on without AFL++' "$OUT"
  send INT
  finish
  expect_verdict PASS
  expect no_own_processes
}

# The first worker reaches many edges, and then stays in one input.
test_a_slow_input_does_not_keep_the_other_engines_from_their_turn() {
  project <<<'add_fuzz_target(t SOURCES t.c TIMEOUT 10m)'
  harness t.c "static int seen[64], count;
    if (size == 0) return 0;
    volatile int way = data[0] % 64;
    $(seq 64 | sed 's/.*/if (way == &) sink = &;/')
    count += !seen[way]++;
    if (count == 50 && access(\"$PWD/once\", F_OK) != 0 && fopen(\"$PWD/once\", \"a\")) for (;;) sink = 0;"
  configure
  start build/bin/fuzzkeep run --jobs 1 --time forever
  eventually test -e once
  eventually has_had_turns $(($(turns) + 2))
  send INT
  finish
  expect_verdict PASS
}

# The slow inputs share their edges and their function with the one that hangs.
test_inputs_that_were_cut_short_run_to_their_end_once_coverage_has_stopped() {
  havoc_single 'unsigned long hash = size, rare = 0;
    if (size < 4 || data[0] != 73) return 0;
    for (size_t i = 0; i < size; i++) hash = hash * 1000003 ^ data[i];
    int log = open("met", O_WRONLY | O_CREAT | O_APPEND, 0666), back = open("met", O_RDONLY);
    if (getenv("HANG")) sink = write(log, &hash, sizeof hash) + pread(back, &rare, sizeof rare, 40 * sizeof rare);
    close(log), close(back);
    for (clock_t end = clock() + 40000 + 1000000000000 * (hash == rare); clock() < end;) sink++;' \
    'TIMEOUT 1s' '#include <fcntl.h>
    #include <time.h>'
  fuzz --jobs 1 --time 3s
  expect_verdict PASS
  rm -r build/_fuzzkeep/cache
  HANG=1 fuzz --jobs 1 --time 1m --minimize-time 0
  expect_json '.targets[0].findings | map([.kind, .state]) == [["timeout", "saved"]]'
}

test_inputs_that_the_cache_cannot_take_are_named_as_a_limit() {
  havoc_single 'if (STARTS("a")) sink++;'
  mkdir -p build/_fuzzkeep/cache/t
  chmod a-w build/_fuzzkeep/cache/t
  run unprivileged build/bin/fuzzkeep run --time 4s --json report.json
  expect_json '.targets[0].limits | any(test("new inputs could not be written"))'
}

test_an_input_that_the_fast_build_rejects_is_checked_too() {
  havoc_single 'uint32_t key = 0;
    if (size >= 4) memcpy(&key, data, 4);
    if (FAST && key == 0x51c0ffee) return sink = -1;
    if (!FAST) check(key);' '' '__attribute__((no_sanitize("coverage"), noinline)) static void check(uint32_t key) {
      assert(key != 0x51c0ffee);
    }'
  mkdir build/_fuzzkeep/fast
  fuzz --jobs 1 --time 1m
  expect_verdict FAIL
  expect_equal "$(od -An -tx1 "$(regressions)")" ' ee ff c0 51'
}

test_two_assertions_that_end_in_one_call_are_two_bugs() {
  havoc_single 'const char *volatile text = "first";
    if (size < 3 || data[0] != 97) return 0;
    if (data[1] % 64 == 7) text = "second";
    __assert_fail(text, __FILE__, __LINE__, __func__);'
  start build/bin/fuzzkeep run --keep-going --jobs 1 --time forever
  eventually grep -rqs 'assertion.*first' corpus
  eventually grep -rqs 'assertion.*second' corpus
  send INT
  finish
  expect_regressions 2
}

test_a_known_signal_needs_no_report_and_hides_no_other_signal() {
  havoc_single 'void (*volatile wild)(void) = (void (*)(void))0x1000;
    uint32_t key = 0;
    if (size >= 5) memcpy(&key, data + 1, 4);
    if (key == 0x5eed1e55) wild();
    if (size > 0 && data[0] % 4 == 1) raise(SIGFPE);' '' '#include <signal.h>'
  start build/bin/fuzzkeep run --keep-going --jobs 1 --time forever
  eventually grep -rqs '"segv"' corpus
  eventually known_ten_times_in_a_row
  send INT
  finish
  expect_regressions 2
}

test_a_signal_whose_stack_cannot_be_unwound_is_still_reported() {
  havoc_single 'void (*volatile wild)(void) = (void (*)(void))0x1000;
    if (STARTS("a")) wild();'
  fuzz --jobs 1
  expect_verdict FAIL
  expect grep -aq 'SEGV on unknown address 0x0*1000 ' "$(jq -r '.targets[0].log' report.json)"
}

test_a_harness_that_creates_files_is_never_cut_short() {
  havoc_single 'assert(mkdir("lock", 0700) == 0);
    if (size > 2 && data[0] % 4 == 1) free(memset(kept = malloc(8 << 20), 1, 8 << 20));
    rmdir("lock");' '' '#include <sys/stat.h>'
  fuzz --jobs 1 --time 5s
  expect_verdict PASS
  expect_equal "$(find . -name lock)" ''
}

test_the_fast_build_keeps_the_heap_and_the_last_loader_error_intact() {
  havoc_single 'assert(dlopen("/no/such.so", RTLD_NOW) == NULL);
    sink = strncasecmp((char[]){(char)size, 0}, "a", 1) + (strstr((char[]){(char)size, 0}, "ab") != NULL);
    assert(dlerror() != NULL);' 'ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0' '#include <dlfcn.h>
    #include <strings.h>'
  mkdir build/_fuzzkeep/fast
  start build/bin/fuzzkeep run --jobs 1 --time forever --json report.json
  eventually grep -rqs --include='engine.log*' 'engine "fast havoc"' build/_fuzzkeep/runs
  eventually has_had_turns 8
  send INT
  finish
  expect_verdict PASS
  expect_json '.targets[0] | .warnings == [] and (.limits | any(test("no sanitizers")))'
}

# Each failure ends libFuzzer's process, and the next one has to find the late branches again.
test_an_edge_that_is_found_again_is_not_new() {
  project <<<'add_fuzz_target(t SOURCES t.c)'
  harness t.c "static volatile int calls, sink;
    if (size > 2 && data[1] == 'N' && data[2] == 'O') abort();
    if (++calls > 100 && size > 0) switch (data[0] % 32) {
      $(seq 0 31 | sed 's/.*/case &: for (sink = 0; sink < &; sink++) {} break;/') }"
  configure -DFUZZKEEP_ENGINE=libfuzzer
  fuzz --time 300000x --seed 1 --jobs 1 --keep-going --minimize-time 0
  expect_verdict FAIL
  expect_json '.targets[0] | .engines[0].new_edges > 30 and .engines[0].new_edges <= .coverage'
}
