# shellcheck shell=bash
# Ordinary harnesses that must get the right answer. wide_hunt.sh has many more.

test_sanitized_names_each_seed_that_only_a_sanitizer_fails() {
  single 'if (STARTS("past") || (size == 0 && getenv("EMPTY"))) sink = data[size];
    if (STARTS("leak")) { kept = malloc(3); kept = NULL; }'
  put corpus/t/fine fine && put corpus/t/one past && put corpus/t/sub/two leak
  cases
  expect_status 0
  refute_output @sanitized
  put corpus/t/crash-fixed fine
  cases
  expect_case t/@sanitized Failed
  expect_output 'FAIL [^ ]*/t/one: .*FAIL [^ ]*/t/sub/two: .* 2 of 3 seeds failed'
  rm -r corpus/t/crash-fixed corpus/t/one corpus/t/sub
  configure -DFUZZKEEP_SANITIZED_REPLAY=ON
  cases
  expect_case t/@sanitized Passed
  EMPTY=1 cases
  expect_output 'FAIL the empty input'
  put corpus/t/crash-fixed fine
  configure -DFUZZKEEP_SANITIZED_REPLAY=OFF
  cases -N
  refute_output @sanitized
}

test_a_write_anywhere_in_a_long_input_is_found() {
  single 'if (size > 200 && data[size / 2] == 44) ((uint8_t *)data)[size / 2] = 0;' 'TIME 5m'
  put corpus/t/long "$(printf %0300d 0)"
  fuzz --minimize-time 0
  expect_json '.targets[0].findings[0] | .kind == "input-modified" and .state == "saved"'
}

test_a_regression_of_a_property_is_stale_for_a_plain_harness() {
  project <<<'add_fuzz_target(t SOURCES t.c TIME 2000x)'
  put t.c '#include <fuzzkeep/fuzzkeep.h>\nFK_PROPERTY(p, t) { FK_CHECK(t, fk_int(t, "n", 0, 9) != 7); }'
  configure
  fuzz
  harness t.c 'if (STARTS("7") && !getenv("FIXED")) abort();'
  FIXED=1 fuzz
  expect_verdict FAIL
  expect_output 'stale.*fuzzkeep retire'
  cases -L fuzz-regression
  expect_output 'saved for an FK_PROPERTY.*1 tests failed'
  put input 7
  fuzzkeep retire "$(regressions)" --reason wrong-assertion --replace-with input
  FIXED=1 cases
  expect_status 0
}

test_a_leak_on_a_path_that_throws_or_jumps_is_saved() {
  project CXX <<<'add_fuzz_target(t SOURCES t.cpp)'
  harness t.cpp 'if (setjmp(back) == 0) try { parse(data, size); } catch (int) { note(); }' '
    #include <setjmp.h>
    #define APART __attribute__((noinline))
    static jmp_buf back;
    struct reader { char *buffer; };
    APART void fill(reader &r, const uint8_t *data, size_t size) {
      r.buffer = STARTS("j") ? (char *)malloc(8) : STARTS("t") ? strdup("thrown") : NULL;
      if (STARTS("j")) longjmp(back, 1);
      if (STARTS("t")) throw 1;
    }
    APART void parse(const uint8_t *data, size_t size) { reader r; fill(r, data, size); free(r.buffer); }
    APART void deeper() { char text[9]; sink = snprintf(text, sizeof text, "%d", sink); }
    APART void note() { deeper(); sink++; }'
  configure
  local input
  for input in j t; do
    rm -rf corpus && put input "$input..."
    fuzzkeep import t input
    expect_equal "$(cat corpus/t/leak-*)" "$input"
    cases -L fuzz-regression
    expect_output 'LeakSanitizer.*1 tests failed'
  done
}

test_bugs_behind_fatal_helpers_are_apart_and_one_bug_stays_one() {
  project <<<'add_fuzz_target(t SOURCES t.c helpers.c)'
  put helpers.c '#include <stdio.h>\n#include <stdlib.h>\n#define APART __attribute__((noinline))
    void (*volatile hook)(void);
    APART void c(int how) { if (hook) hook(); if (how) exit(how); abort(); }
    APART void b(int how) { if (how > 1) puts("late"); c(how); }'
  harness t.c 'if (size > 0) { header(*data); body(*data); }
    if (STARTS("x")) left(data);
    if (STARTS("y")) right(data);
    require(!STARTS("1"));
    require(!STARTS("2"));
    if (STARTS("3")) { panic(); sink = 3; }
    if (STARTS("4")) { sink = 4; panic(); }
    if (STARTS("5")) { sink = 5; quit(); }
    if (STARTS("6")) { puts(""); _Exit(0); }'  '#define APART __attribute__((noinline))
    void b(int how);
    APART void a(int how) { if (sink) puts("why"); b(how); sink++; }
    APART void header(int byte) { if (byte == 104) a(0);
      if (byte == 105) { sink = 0; a(sink); sink = 2; } }
    APART void body(int byte) { if (byte == 98) a(0); if (byte == 99) a(1); }
    APART void check(const uint8_t *data) { if (*data > 100) abort(); }
    APART void inner(const uint8_t *data) { if (sink >= 0) check(data); sink++; }
    APART void outer(const uint8_t *data) { if (sink >= 0) inner(data); sink++; }
    APART void test(int ok) { if (!ok) abort(); }
    APART void insist(int ok) { test(ok); sink++; }
    APART void require(int ok) { insist(ok); sink++; }

    APART void fault(void) { *(volatile int *)kept = 1; }
    APART void fatal(void) { fault(); sink++; }
    APART void panic(void) { fatal(); sink++; }
    APART void quit(void) { _exit(1); }
    APART void left(const uint8_t *data) { outer(data); sink++; }
    APART void right(const uint8_t *data) { sink++; outer(data); sink++; }'
  configure
  local input
  for input in h i b c x y {1..6}; do put "in/$input" "$input.."; done
  fuzzkeep import t in
  expect_equal "$(regressions | xargs cat | fold -w1 | sort | tr -d '\n')" 123456bchix
}

test_a_harness_cannot_blind_us_by_closing_or_reusing_descriptors() {
  single 'const char *how = getenv("HOW");
    if (!strcmp(how, "reopen")) kept = freopen("/dev/null", "w", stderr);
    if (!strcmp(how, "close")) for (int fd = 0; fd < 300; fd++) close(fd);
    if (!strcmp(how, "reuse")) { static int null; if (!null) null = open("/dev/null", O_RDWR);
      for (int fd = 0; fd < 220; fd++) dup2(null, fd); }
    if (getenv("FIXED")) return sink = size > 3, 0;
    if (STARTS("a")) sink = data[size];
    if (STARTS("b")) sink = INT_MAX - 9 + data[0];' 'TIME 3000x' '#include <fcntl.h>'
  put corpus/t/1 c && put corpus/t/2 d
  export HOW
  for HOW in reopen close reuse; do
    rm -rf corpus/t/crash-* corpus/t/.fuzzkeep build/_fuzzkeep/cache
    fuzz --keep-going --jobs 1 --seed 1
    expect_json '[.targets[0].findings[].kind] | sort == ["heap-buffer-overflow", "undefined-behavior"]'
    FIXED=1 fuzz
    expect_verdict PASS
    FIXED=1 cases
    expect_status 0
  done
}

test_a_plugin_is_really_unloaded_and_still_guides_the_engine() {
  project <<'END'
add_library(plugin MODULE plugin.c)
add_fuzz_target(t SOURCES t.c LIBRARIES ${CMAKE_DL_LIBS} DEFINITIONS PLUGIN="$<TARGET_FILE:plugin>")
add_dependencies(t_fuzz_harness plugin)
END
  put plugin.c '#include <stdlib.h>\nstatic volatile int calls;
    void parse(const char *d, size_t n) {
      if (calls++ > 0) exit(3);
      if (n > 0 && d[0] == 7) { calls++; if (n > 1 && d[1] == 8 && getenv("BUG")) abort(); }
    }'
  harness t.c 'void *plugin = dlopen(PLUGIN, RTLD_NOW);
    ((void (*)(const uint8_t *, size_t))dlsym(plugin, "parse"))(data, size);
    dlclose(plugin);' '#include <dlfcn.h>'
  configure
  fuzz --time 5000x --jobs 1 --seed 1
  expect_verdict PASS
  expect_json '.targets[0].reached.functions == 2'
  BUG=1 fuzz --time 5m --minimize-time 0
  expect_json '.targets[0].findings[0].signature | startswith("abort in parse")'
}

test_a_child_may_exit_or_return() {
  single 'int status = 0;
    if (!STARTS("e") && !STARTS("r")) return 0;
    char *volatile own = malloc(4);
    if (fork() == 0) { own = NULL; if (STARTS("r")) return 0; exit(size > 1 ? 7 : 0); }
    wait(&status);
    free(own);
    assert(WEXITSTATUS(status) == (STARTS("e") && size > 1 ? 7 : 0));
    assert(!STARTS("e") || read(ends[0], &status, 1) == 1);' 'TIME 2000x' '#include <fcntl.h>
    #include <sys/wait.h>
    static int ends[2];
    static void leave(void) { sink = write(ends[1], "", 1); }
    __attribute__((constructor)) static void enter(void) {
      sink = pipe(ends) + fcntl(ends[0], F_SETFL, O_NONBLOCK) + atexit(leave);
    }'
  put corpus/t/crash-1 e && put corpus/t/2 ee && put corpus/t/3 r
  fuzz
  expect_verdict PASS
  cases
  expect_status 0
}

test_cases_and_workers_do_not_collide_on_a_file() {
  single 'char back[64] = "";
    const char *name = getenv("NAME");
    assert(access("../t.c", R_OK) == 0);
    if (size > sizeof back || (getenv("LATE") && !STARTS("s"))) return 0;
    FILE *file = fopen(name, "w");
    fwrite(data, 1, size, file);
    fclose(file);
    usleep(atoi(getenv("PAUSE")));
    file = fopen(name, "r");
    size_t got = fread(back, 1, sizeof back, file);
    fclose(file);
    assert(getenv("TRUSTING") ? strcmp(back, "bad") != 0 : got == size && memcmp(back, data, size) == 0);' 'TIME 2000x'
  local i
  for i in $(seq 8); do put "corpus/t/$i" "seed $i"; done
  export NAME PAUSE=30000
  for NAME in input.tmp "$SCRATCH/absolute"; do
    cases -j 4
    expect_status 0
  done
  put corpus/t/4 bad
  TRUSTING=1 cases -j 4
  expect_case t/4 Failed
  expect_output '1 tests failed'
  rm corpus/t/4
  PAUSE=200 fuzz --jobs 2
  expect_verdict PASS
  expect_json '.targets[0].limits | any(test("one worker.*absolute"))'
  rm -r corpus build/_fuzzkeep/cache
  LATE=1 PAUSE=200 fuzz --jobs 2 --time 30000x
  expect_verdict PASS
}

test_cases_and_workers_do_not_collide_on_a_folder() {
  single 'if (!STARTS("s")) return 0;
    assert(mkdir("unpacked", 0777) == 0);
    usleep(atoi(getenv("PAUSE")));
    rmdir("unpacked");' 'TIME 20000x' '#include <sys/stat.h>'
  PAUSE=300 fuzz --jobs 2
  expect_verdict PASS
  local i
  for i in $(seq 6); do put "corpus/t/$i" "seed $i"; done
  PAUSE=30000 cases -j 4
  expect_status 0
}

test_a_case_that_fails_once_for_no_reason_stays_red_beside_others() {
  single 'FILE *log = fopen("/dev/null", "w");
    fputs("noise", log), fclose(log);
    if (STARTS("once") && access("once", F_OK) != 0) { fclose(fopen("once", "w")); usleep(100000); abort(); }
    usleep(30000);'

  put corpus/t/a once && put corpus/t/b b && put corpus/t/c c
  cases -j 4
  expect_case t/a Failed
}

test_what_the_project_switches_off_is_off_and_listed() {
  project <<'END'
add_fuzz_target(file SOURCES t.c ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_SOURCE_DIR}/leaks.txt)
add_fuzz_target(options SOURCES t.c DEFINITIONS OPTIONS)
add_fuzz_target(list SOURCES t.c DEFINITIONS LIST)
END
  put leaks.txt 'leak:known_leak\n'
  harness t.c 'static int done;
    if (STARTS("k") && !done++) known_leak();
    if (STARTS("u") && getenv("BUG")) sink = data[size];' '
    static inline __attribute__((always_inline)) void known_leak(void) { kept = malloc(8); kept = NULL; }
    #ifdef OPTIONS
    const char *__asan_default_options(void) { return "detect_leaks=0 exitcode=0"; }
    void __sanitizer_on_print(const char *text) {}
    #endif
    #ifdef LIST
    const char *__lsan_default_suppressions(void) { return "leak:known_leak"; }
    #endif'
  local name
  for name in file options list; do put "corpus/$name/crash-known" k; done
  configure
  fuzz --time 6000x
  expect_verdict PASS
  expect_output 'options: check off: detect_leaks=0 \(ASAN_OPTIONS in the source\)'
  expect_json '[.targets[].checks_off | length] == [1, 1, 1]'
  cases
  expect_status 0
  BUG=1 fuzz --time 5m
  expect_json '[.targets[].findings[0] | .state, (.frames | length)] == ["saved", 1, "saved", 1, "saved", 1]'
}

test_a_pass_says_how_far_it_got() {
  project <<'END'
add_library(parser parser.c version.c)
add_library(plain version.c)
set_target_properties(plain PROPERTIES FUZZKEEP_INSTRUMENT OFF)
add_fuzz_target(good SOURCES good.c LIBRARIES parser MAX_LEN 64)
add_fuzz_target(idle SOURCES idle.c LIBRARIES parser)
add_fuzz_target(blind SOURCES idle.c LIBRARIES plain)
END
  {
    echo 'volatile int seen; void unused(void) { seen = 0; } void parse(int byte) {'
    seq 40 | sed 's/.*/if (byte == &) seen += &;/'
    echo '}'
  } >parser.c
  put version.c 'int version(void) { return 1; }'
  harness good.c 'if (size > 0) parse(getenv("EACH_IS_NEW") ? ++calls : *data);' 'void parse(int); static int calls;'
  harness idle.c 'if (size > 3) sink = version();' 'int version(void);'
  configure
  fuzz --time 150000x --jobs 1 --seed 1
  expect_verdict PASS
  expect_output 'good: reached 2 of 3 functions and [0-9]+ of [0-9]+ edges; coverage had stopped growing'
  expect_json '.targets[0] | .limits == [] and .reached.edges > 40 and .reached.edges < .reached.edges_total'
  expect_output 'idle: limit: the harness reaches almost none of its libraries[^:]*: [^:]*: [^:]* PASS idle'
  expect_output 'blind: limit: plain is not instrumented'
  expect_json '.targets[1].limits | any(contains("MAX_LEN"))'
  rm -r build/_fuzzkeep/cache
  EACH_IS_NEW=1 fuzz good --time 40x --jobs 1 --seed 1
  expect_json '.targets[0].growing'
}

test_a_shared_file_excuses_no_overflow_and_no_sequence() {
  single 'static int calls;
    static char *table;
    if (!STARTS("k")) return 0;
    fclose(fopen("trace.log", "w"));
    table = table ? table : malloc(50);
    if (getenv("ONCE") && access("once", F_OK) != 0) { fclose(fopen("once", "w")); table[50] = 1; }
    if (!getenv("ONCE") && ++calls == 50) abort();' 'TIME 100000x'
  ONCE=1 fuzz --jobs 2
  expect_verdict FAIL
  rm -rf build/once build/_fuzzkeep/cache
  fuzz --jobs 2 --minimize-time 0
  expect_verdict FAIL
  expect_json '.targets[0].findings[0].calls == 50'
}

test_other_kinds_of_fixed_name_do_not_collide() {
  single 'const char *how = getenv("HOW");
    char back[64] = "";
    if (size >= sizeof back) return 0;
    if (*how == 97) remove("journal");
    int file = *how == 97 ? open("journal", O_CREAT | O_RDWR | O_APPEND, 0600)
             : *how == 115 ? shm_open(getenv("SHM"), O_CREAT | O_RDWR, 0600) : open("map", O_CREAT | O_RDWR, 0600);
    if (*how == 97) {
      assert(write(file, data, size) == (ssize_t)size);
      usleep(atoi(getenv("PAUSE")));
      assert(access("journal", F_OK) == 0 && lseek(file, 0, SEEK_END) == (off_t)size);
    } else {
      if (!STARTS("bad")) usleep(atoi(getenv("PAUSE")) / 3);
      assert(ftruncate(file, sizeof back) == 0);
      char *map = memcpy(mmap(NULL, sizeof back, 3, MAP_SHARED, file, 0), memcpy(back, data, size), sizeof back);
      usleep(atoi(getenv("PAUSE")));
      assert(*how == 115 ? !memcmp(map, back, sizeof back) : strcmp(map, "bad"));
      munmap(map, sizeof back);
    }
    close(file);' 'TIME 4000x' $'#include <fcntl.h>\n#include <sys/mman.h>'
  local i
  export HOW SHM=/fuzzkeep-test-$$
  for HOW in append shared; do
    PAUSE=100 fuzz --jobs 2
    rm -f "/dev/shm$SHM"
    expect_json '.verdict == "PASS" and (.targets[0].limits | any(test("one worker")))'
  done
  for i in $(seq 5); do put "corpus/t/$i" "seed $i"; done
  put corpus/t/2 bad
  HOW=mapped PAUSE=60000 cases -j 4
  expect_case t/2 Failed
  HOW=append PAUSE=30000 cases -j 4
  expect_status 0
}

test_what_inputs_leave_to_exit_handlers_is_cleaned_up() {
  project <<<'add_fuzz_target(lock SOURCES t.c BATCH TIME 3000x)'
  harness t.c 'static int begun;
    sink = size > 3;
    if (!begun++) { assert(mkdir("held", 0777) == 0); atexit(release); }' '#include <sys/stat.h>
    static void release(void) { rmdir("held"); }'
  put corpus/lock/a a && put corpus/lock/b b
  configure
  build
  cases
  expect_status 0
}

test_recursion_neither_merges_nor_splits_calls_of_a_fatal_helper() {
  project <<<'add_fuzz_target(lock SOURCES t.c)' # a run has a file of that name too
  harness t.c 'if (STARTS("e")) parse(data + 1, size - 1);' '
    __attribute__((noinline)) void die(const char *why) { fputs(why, stderr); abort(); }
    __attribute__((noinline)) void parse(const uint8_t *data, size_t size) {
      if (STARTS("(")) parse(data + 1, size - 1);
      if (STARTS("a")) die("a");
      if (STARTS("b")) { sink = 2; die("b"); }
      sink++;
    }'
  configure
  put in/1 'e(a' && put in/2 'e(b' && put in/3 ea && put in/4 'e(((b'
  fuzzkeep import lock in --minimize-time 0 --json report.json
  expect_json '[.targets[0].findings[].state] == ["saved", "saved"]'
  fuzz --keep-going --time 2000x --minimize-time 0
  expect_json '.targets[0].executions > 0'
}

# Looking for fixed names gives up after a second.
test_inputs_that_are_given_up_end_between_two_calls() {
  single 'if (!STARTS("s")) return 0;
    assert(mkdir("unpacked", 0777) == 0);
    usleep(300000);
    rmdir("unpacked");' '' '#include <sys/stat.h>'
  local i
  for i in $(seq 6); do put "corpus/t/$i" "seed $i"; done
  fuzz --jobs 2 --time 1x
  refute test -e build/unpacked
  expect_regressions 0
}
