# shellcheck shell=bash
# A failure that was seen is a FAIL, PASS needs checks that worked, and a regression stays red.

# expect_finding <target> <kind> [state]
expect_finding() {
  expect_json ".targets[] | select(.name == \"$1\") | .findings | map([.kind, .state]) == [[\"$2\", \"${3:-saved}\"]]"
}

# targets <name>...: a project with a target for each <name>.c, and the lines on standard input.
targets() {
  local name
  {
    for name in "$@"; do echo "add_fuzz_target($name SOURCES $name.c)"; done
    cat
  } | project
  configure
}

test_a_need_that_rises_smoothly_with_the_length_is_a_fail() {
  single 'free(kept = malloc((size > 1000 ? size / 80 : 0) << 20));' 'RSS_LIMIT_MB 100 ENVIRONMENT ASAN_OPTIONS=poison_heap=0'
  fuzz --jobs 1 --time 1m --minimize-time 0
  expect_finding t oom
  expect_output 'rule them out with MAX_LEN'
  fuzzkeep retire "$(regressions)" --reason wrong-assertion
  expect_status 1
  sed -i 's/RSS_LIMIT_MB/MAX_LEN 1000 &/' CMakeLists.txt
  build
  fuzzkeep retire "$(regressions)" --reason wrong-assertion
  expect_status 0
  put build/_fuzzkeep/cache/t/long "$(seq 3000)"
  fuzz --jobs 1 --time 5000x
  expect_verdict PASS
}

# Each slow input comes once, and the other target fails in the middle of it.
test_a_timeout_counts_though_it_comes_once_and_another_target_fails_meanwhile() {
  project <<'END'
add_fuzz_target(other SOURCES other.c ENGINE_ARGS -only_ascii=1)
add_fuzz_target(slow SOURCES slow.c TIMEOUT 1s ENGINE_ARGS -only_ascii=1)
END
  harness other.c 'if (size > 0 && access("halfway", F_OK) == 0) { usleep(100000); abort(); }'
  harness slow.c 'static int calls;
    if (++calls != 1000 || access("begun", F_OK) == 0) return 0;
    fclose(fopen("begun", "a")), spend(), fclose(fopen("halfway", "a")), spend();' '#include <time.h>
    static void spend(void) {
      if (getenv("SLEEP")) usleep(800000);
      else for (clock_t end = clock() + 800000; clock() < end;) sink++;
    }'
  configure
  local how
  for how in COMPUTE SLEEP; do
    rm -rf corpus build/{begun,halfway}
    run env "$how=1" build/bin/fuzzkeep run --json report.json --jobs 2 --time 1m --minimize-time 1s
    expect_finding other abort
    expect_finding slow timeout not-reproducible
  done
}

test_a_failure_beside_a_fixed_file_is_red_with_any_number_of_jobs() {
  single 'fclose(fopen("debug.log", "w"));
    usleep(50000);
    if (STARTS("!") && mkdir("once", 0777) == 0) abort();' '' '#include <sys/stat.h>'
  local i
  for i in 1 2 3 5 6; do put "corpus/t/$i" "seed $i"; done
  put corpus/t/4 '!'
  cases -j 4
  expect_case t/4 Failed
  expect_output '1 tests failed'
}

# Each case waits for the other to have begun.
test_cases_that_change_only_their_own_files_run_side_by_side() {
  single 'if (size != 1) return 0;
    char random[] = "own-XXXXXX", numbered[32];
    sprintf(numbered, "own-%d", (int)getpid());
    assert(close(mkstemp(random)) == 0 && fclose(fopen(numbered, "w")) == 0);
    if (*data == 99) fclose(fopen("fixed", "w"));
    assert(unlink(random) == 0 && unlink(numbered) == 0);
    fclose(fopen("/dev/null", "w"));
    fclose(fopen(*data == 97 ? "a.log" : "b.log", "a"));
    while (access(*data == 97 ? "b.log" : "a.log", F_OK) != 0) usleep(1000);'
  put corpus/t/a a && put corpus/t/b b
  cases -j 2 -R 't/[ab]$'
  expect_status 0
  put corpus/t/c c
  cases -R t/c
  expect_status 0
  expect_equal "$(find build -name 'own-*')" ''
}

test_cases_take_turns_at_a_fixed_name_that_is_opened_as_by_mkstemp() {
  single 'assert(close(open("only", O_RDWR | O_CREAT | O_EXCL, 0600)) == 0);
    usleep(100000);
    assert(unlink("only") == 0);' '' '#include <fcntl.h>'
  local i
  for i in 1 2 3 4; do put "corpus/t/$i" "seed $i"; done
  cases -j 4 -R 't/[1-4]'
  expect_status 0
}

test_workers_share_no_file_however_it_is_made() {
  harness renamed.c 'char back[64], name[] = "save-XXXXXX";
    if (size > sizeof back || !STARTS("s")) return 0;
    int file = mkstemp(name);
    assert(write(file, data, size) == (ssize_t)size && close(file) == 0 && rename(name, "state") == 0);
    FILE *again = fopen("state", "r");
    assert(fread(back, 1, sizeof back, again) == size && memcmp(back, data, size) == 0);
    fclose(again);'
  harness checked.c 'if (!STARTS("s")) return 0;
    assert(access("lock", F_OK) != 0 && symlink("x", "lock") == 0 && unlink("lock") == 0);'
  harness own.c 'char name[] = "own-XXXXXX";
    if (STARTS("s")) assert(close(mkstemp(name)) == 0 && unlink(name) == 0);'
  harness exclusive.c 'int file = STARTS("s") ? open("only", O_RDWR | O_CREAT | O_EXCL, 0600) : -2;
    assert(file == -2 || (close(file) == 0 && unlink("only") == 0));' '#include <fcntl.h>'
  harness signalled.c 'if (!STARTS("s")) return 0;
    char name[] = "own-XXXXXX";
    assert(close(mkstemp(name)) == 0 && unlink(name) == 0);
    if (fork() == 0) _exit(0);
    for (int i = 0; i < 20; i++) assert(close(creat(name, 0666)) == 0 && unlink(name) == 0);
    while (wait(NULL) < 0) {}' '#include <fcntl.h>
    #include <signal.h>
    #include <sys/wait.h>
    static void ignore(int number) { sink = number; }
    int LLVMFuzzerInitialize(int *argc, char ***argv) {
      return sigaction(SIGCHLD, &(struct sigaction){.sa_handler = ignore}, NULL);
    }'
  targets renamed checked exclusive signalled own </dev/null
  local name
  for name in renamed checked exclusive signalled own; do
    fuzz "$name" --jobs 2 --time 1s
    expect_verdict PASS
  done
  expect_json '.targets[0].limits | all(test("one worker") | not)'
}

test_what_only_another_build_stack_or_phase_shows_is_saved_and_red() {
  harness gcc.c 'if (!STARTS("g")) return 0;
    sink++;
    #ifndef __clang__
    abort();
    #endif'
  harness exit.c 'static int closed; if (STARTS("c") && !closed++) free(pool);' 'static char *volatile pool;
    __attribute__((constructor)) static void begin(void) { pool = malloc(8); }
    __attribute__((destructor)) static void end(void) { free(pool); }'
  harness depth.c 'char *top = __builtin_frame_address(0);
    if (is_near(top) && STARTS("d")) sink = data[size];' '__attribute__((noinline)) static int is_near(char *top) {
      char here;
      kept = &here;
      return labs(top - &here) < 65536;
    }'
  harness returned.c 'if (STARTS("r")) { escape(); sink = *(int *)kept; }' \
    '__attribute__((noinline)) static void escape(void) { int local = 1; kept = &local; }'
  harness descriptor.c 'static int once;
    if (!once++) sink = open("/dev/null", O_RDONLY);
    if (STARTS("o")) { int first = dup(0); sink = dup(0); close(first); }' '#include <fcntl.h>'
  targets gcc exit depth returned descriptor </dev/null
  fuzz --jobs 1 --seed 1 --time 100000x
  expect_finding gcc abort
  expect_finding exit double-free
  expect_finding depth heap-buffer-overflow
  expect_finding returned stack-use-after-return
  expect_finding descriptor descriptor-leak
  cases -L fuzz-regression
  expect_output ' 5 tests failed'

  mv corpus/returned/crash-* corpus/returned/seed && rm -r corpus/returned/.fuzzkeep
  configure -DFUZZKEEP_SANITIZED_REPLAY=ON
  cases -R returned/@sanitized
  expect_output 'stack-use-after-return'
}

test_a_failure_that_needs_the_fake_stack_names_the_option() {
  single 'if (size > 2) assert(is_near(__builtin_frame_address(0)));' '' '
    __attribute__((noinline)) static int is_near(char *top) {
      char here;
      kept = &here;
      return labs(top - &here) < 65536;
    }'
  fuzz --jobs 1 --time 4000x
  expect_finding t assertion
  expect_output 'detect_stack_use_after_return=0'
  cases -L fuzz-regression
  expect_output 'detect_stack_use_after_return=0.* 1 tests failed'
  sed -i 's/SOURCES/ENVIRONMENT ASAN_OPTIONS=detect_stack_use_after_return=0 &/' CMakeLists.txt
  fuzz --jobs 1 --time 4000x
  expect_verdict PASS
  expect_output 'check off: detect_stack_use_after_return=0'
}

test_an_allocator_that_the_sanitizer_does_not_see_blocks() {
  put alloc.c '#include <stddef.h>
    void *__real_malloc(size_t size);
    void __real_free(void *block);
    #ifndef ROUND
    #define ROUND 0
    #endif
    static char pool[1 << 20];
    void *__wrap_malloc(size_t size) {
      return POOL ? pool : (char *)__real_malloc(((size - 1) | ROUND) + 17) + 16;
    }
    void __wrap_free(void *block) { if (!POOL) __real_free((char *)block - 16); }'
  put new.cpp '#include <cstddef>\nstatic char pool[1 << 24];\nstatic std::size_t used;
    void *operator new(std::size_t size) { return pool + (used += size / 16 * 16 + 16) - size / 16 * 16 - 16; }
    void operator delete(void *) noexcept {}\nvoid operator delete(void *, std::size_t) noexcept {}'
  harness t.c 'free(kept = malloc(size));'
  project C CXX <<'END'
set(wrapped SOURCES t.c alloc.c LINK_OPTIONS -Wl,--wrap=malloc,--wrap=free)
add_fuzz_target(pool ${wrapped} DEFINITIONS POOL=1)
add_fuzz_target(counting ${wrapped} DEFINITIONS POOL=0)
add_fuzz_target(named ${wrapped} DEFINITIONS POOL=1 ENVIRONMENT ASAN_OPTIONS=poison_heap=0)
add_fuzz_target(new SOURCES t.c new.cpp)
add_fuzz_target(rounding ${wrapped} DEFINITIONS POOL=0 ROUND=63)
END
  configure
  fuzz --jobs 1 --time 4000x
  expect_json '[.targets[].verdict] == ["BLOCKED", "PASS", "PASS", "BLOCKED", "BLOCKED"]'
  expect_output 'BLOCKED pool: .*its own malloc.*check off: poison_heap=0.*BLOCKED new: .*its own operator new'
  put corpus/pool/crash-old x
  cases -R pool/crash-old
  expect_case pool/crash-old Failed
}

test_initializing_may_close_every_descriptor_and_add_flags() {
  harness closing.c 'if (STARTS("c")) sink = data[size];' 'int LLVMFuzzerInitialize(int *argc, char ***argv) {
      for (int i = 0; i < 1024; i++) close(i);
      return 0;
    }'
  harness adding.c 'assert(size <= 8); sink = size > 3;' 'int LLVMFuzzerInitialize(int *argc, char ***argv) {
      static char *words[64];
      *argv = memcpy(words, *argv, *argc * sizeof *words);
      words[(*argc)++] = "-max_len=8";
      return 0;
    }'
  targets closing adding </dev/null
  fuzz closing --jobs 1
  expect_finding closing heap-buffer-overflow
  fuzzkeep list
  refute_output 'failing input'
  fuzz adding --jobs 1 --time 2s
  expect_verdict PASS
  expect grep -q 'engine "havoc"' "$(jq -r '.targets[0].log' report.json)"
}

test_a_regression_stays_red_under_a_larger_stack_and_with_other_content() {
  single 'descend(data, size);' '' '__attribute__((noinline)) static int descend(const uint8_t *data, size_t size) {
      volatile char room[32768];
      room[size % sizeof room] = 1;
      return STARTS("[") ? descend(data + 1, size - 1) + room[size % sizeof room] : 0;
    }'
  put input "$(printf '[%.0s' {1..200})"
  ulimit -Ss 4096
  fuzzkeep import t input
  expect_output stack-overflow
  ulimit -Ss 16384
  cases -L fuzz-regression
  expect_output '1 tests failed'
  fuzz --time 1x
  expect_finding t stack-overflow known

  put "$(regressions)" 'version https://git-lfs.github.com/spec/v1\n'
  cases -L fuzz-regression
  expect_output 'no longer matches the hash in its name.*git lfs pull.*1 tests failed'
  fuzz --time 1x
  expect_finding t damaged known
}

test_regressions_that_no_target_replays_are_red_unless_their_target_is_optional() {
  project <<'END'
add_fuzz_target(t SOURCES t.c SEEDS corpus/shared)
add_fuzz_target(u SOURCES t.c CORPUS fuzz/u)
if(WITH_MORE)
  add_fuzz_target(optional SOURCES t.c)
endif()
# add_fuzz_target(old SOURCES t.c)
#[[ see [1]
add_fuzz_target(old SOURCES t.c)
]]
add_fuzz_target(w_1 SOURCES t.c)
END
  harness t.c ''
  put corpus/shared/crash-a a && put corpus/optional/crash-a a && put fuzz/notes/crash-a a
  configure -DFUZZKEEP_SANITIZED_REPLAY=OFF
  build
  cases
  expect_status 0
  put corpus/w^1/crash-a a
  put corpus/old/sub/crash-a a && put fuzz/v/crash-a a && put fuzz/v/.fuzzkeep/crash-a.json '{}'
  cases -L fuzz-regression
  expect_case @orphans/old Failed
  expect_case @orphans/v Failed
  expect_output 'rename the folder too.* 3 tests failed'
}

test_a_link_that_a_killed_run_left_is_never_fuzzed() {
  single '' 'TIME 2000x'
  fuzz
  harness t.c 'if (STARTS("a")) abort();'
  # The program has the process id of this shell.
  # shellcheck disable=SC2016
  run bash -c 'cp "$0" "$0.held-by-$(printf %07d $$)" && exec build/bin/fuzzkeep run --time 50000x' build/_fuzzkeep/libfuzzer/t_fuzz_harness
  expect_verdict FAIL
}

test_reach_is_true_beside_a_known_bug_and_an_unrelated_module() {
  project <<'END'
add_library(parts SHARED used.c other.c)
add_fuzz_target(t SOURCES t.c LIBRARIES parts)
END
  local name
  for name in used:40 other:1500; do
    put "${name%:*}.c" "static volatile int seen;\nvoid ${name%:*}(const unsigned char *data) {
      $(seq "${name#*:}" | sed 's/.*/if (data[& % 8] == & % 251) seen = &;/')\n}"
  done
  harness t.c 'if (size >= 8) used(data);
    if (getenv("BUG") && size >= 8 && data[1] == 1) abort();' 'void used(const uint8_t *data);'
  configure
  fuzz --jobs 1 --seed 1 --time 50000x
  expect_verdict PASS
  refute_output 'almost none'
  BUG=1 fuzz --jobs 1 --keep-going --time 1s
  expect_json '.targets[0] | .reached.edges * 2 > .coverage'
}
