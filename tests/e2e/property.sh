# shellcheck shell=bash
# Typed properties under plain ctest. One project holds many, because building is what takes time.

# properties <file> <"name [keywords]">... <<code: a project with a target for each property.
properties() {
  local file=$1 target
  shift
  {
    printf '#include <%s.h>\n' fuzzkeep/fuzzkeep assert stdio stdlib string
    cat
  } >"$file"
  for target in "$@"; do
    echo "add_fuzz_target(${target%% *} SOURCES $file PROPERTY $target)"
  done | project "${LANGUAGE:-C}"
}

# one_case <name>: runs it alone, showing its output even if it passes.
one_case() {
  cases -V -R "^$1\$"
  sed -i -E 's/^[0-9]+: //' "$OUT"
}

# The lines under "shrunk values:", joined by "; ".
shrunk() {
  awk '/^shrunk values:/ { on = 1; next } on && /^  / { print substr($0, 3); next } on { exit }' "$OUT" |
    paste -sd ';' | sed 's/;/; /g'
}

expect_shrunk() {
  FUZZ_SEED=${3:-7} one_case "$1/@random"
  expect_failure
  expect_equal "$(shrunk)" "$2"
}

test_shrinking_keeps_to_the_crash_that_was_found() {
  local options name
  properties p.c {segv,aborts,quits,overflows,calls,recurses,forks}" MAX_COUNT 1000" <<'EOF'
static int *volatile nothing;
static volatile int noise;
static int deep(int n) { return n < 0 ? 0 : deep(n + 1) * (noise + 3) + deep(noise); }
/* Only shrinking comes to the second bug, by lowering x. */
#define TWO_BUGS(first, second) \
  int64_t x = fk_int(t, "x", 0, 1000000); \
  if (x >= 1000) { noise = 1; first; noise = 2; } \
  if (x >= 500) { noise = 3; second; noise = 4; }
FK_PROPERTY(segv, t) { TWO_BUGS(nothing[0] = 1, nothing[1] = 2) }
FK_PROPERTY(aborts, t) { TWO_BUGS(raise(SIGABRT), abort()) }
FK_PROPERTY(quits, t) { TWO_BUGS(exit(1), (puts("bye"), exit(1))) }
FK_PROPERTY(overflows, t) { TWO_BUGS(noise = deep(0), *nothing = 1) }
static void (*volatile no_function)(void);
__attribute__((noinline)) static void call(void) { no_function(); noise++; }
FK_PROPERTY(calls, t) { TWO_BUGS(call(), call()) }
__attribute__((noinline)) static void walk(int n) { if (n > 0) walk(n - 1); else *nothing = 1; noise++; }
FK_PROPERTY(recurses, t) { int64_t x = fk_int(t, "x", 0, 9000); if (x >= 1000) walk((int)x - 998); }
FK_PROPERTY(forks, t) {
  int64_t x = fk_int(t, "x", 0, 9000);
  if (x >= 1000 && fork() == 0) abort();
  wait(NULL);
  FK_CHECK_MSG(t, x < 1000, "its own words");
}
EOF
  sed -i '1i #include <signal.h>\n#include <sys/wait.h>\n#include <unistd.h>' p.c
  for options in -DCMAKE_BUILD_TYPE=Debug -DCMAKE_BUILD_TYPE=Release -DFUZZKEEP_INSTRUMENT=ON; do
    configure "$options"
    build
    for name in segv aborts quits overflows calls recurses; do
      expect_shrunk "$name" 'x = 1000'
    done
    expect_shrunk forks 'x = 1000'
    expect_output 'its own words'
  done
}

test_random_failures_are_shrunk_and_can_be_repeated() {
  properties p.c "seven MAX_COUNT 1000" reverse crash "hang TIMEOUT 300ms" quits picky "holds MAX_COUNT 250" \
    stateful <<'EOF'
FK_PROPERTY(seven, t) {
  int64_t x = fk_int(t, "x", 1, 1000000);
  FK_CHECK_MSG(t, x % 7 != 0, "%d is \033[1mdivisible", (int)x);
}
static void number(fk_test *t, void *item, void *context) { *(int64_t *)item = fk_int(t, "x", -99, 99); }
FK_PROPERTY(reverse, t) {
  size_t n;
  int64_t *xs = fk_list(t, "xs", 0, 20, &n, sizeof *xs, number, NULL);
  for (size_t i = 0; i < n; i++) FK_CHECK(t, xs[i] == xs[n - 1 - i]);
}
FK_PROPERTY(crash, t) {
  size_t size = strlen(fk_string(t, "text", 40));
  FK_CHECK(t, size != 1 || fk_int(t, "rare", 0, 1000000) != 654321);
  if (size >= 3) *(volatile int *)0 = 1;
}
FK_PROPERTY(hang, t) { for (volatile int64_t n = fk_int(t, "n", 0, 9); n >= 5;) {} }
FK_PROPERTY(quits, t) { if (fk_bool(t, "quit")) exit(0); }
FK_PROPERTY(picky, t) { FK_ASSUME(t, fk_int(t, "x", 0, 1000000) == 654321); }
FK_PROPERTY(holds, t) { FK_ASSUME(t, fk_bool(t, "kept")); puts("ran"); }
FK_PROPERTY(stateful, t) { static int calls; fk_bool(t, "b"); FK_CHECK(t, ++calls < 50); }
EOF
  git init -q . && git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m start
  configure
  build
  expect_shrunk reverse 'xs = [0, 1]'
  expect_shrunk crash 'text = "\x01\x01\x01"'
  expect_output 'signal 11'
  expect_shrunk hang 'n = 5'
  expect_output 'longer than TIMEOUT'
  expect_shrunk quits 'quit = true'
  expect_shrunk stateful ''
  expect_output 'count=50 .* not shrunk: alone'
  expect_shrunk picky ''
  expect_output 'proved nothing: 1000 of 1000 .* FK_ASSUME\(fk_int'
  FUZZ_SEED=7 one_case holds/@random
  expect_status 0
  expect_equal "$(grep -c '^| ran$' "$OUT")" 250

  FUZZ_MINIMIZE_TIME=0 expect_shrunk seven ''
  FUZZ_MINIMIZE_TIME=1x FUZZ_SEED=7 one_case reverse/@random
  expect_output 'shrinking stopped at its limit'
  FUZZ_MINIMIZE_TIME=soon expect_shrunk holds ''
  expect_output "FUZZ_MINIMIZE_TIME is 'soon'"
  expect_shrunk seven 'x = 7'
  expect_output '^seed=7 max_count=1000 count=[0-9]+$'
  expect_output '^\| .*p.c:[0-9]+: check failed: 7 is \\x1b\[1mdivisible$'
  expect_output "^revision: $(git rev-parse HEAD)\$"
  expect_output "^keep: .*/bin/fuzzkeep import seven $PWD/build/_fuzzkeep/random/seven-7\$"
  expect_equal "$(od -An -tx1 build/_fuzzkeep/random/seven-7 | tr -d ' ')" 0000000000000007
  refute test -e corpus

  cases -R seven/@random
  local report
  report=$(grep -A2 '^seed=' "$OUT")
  run bash -c "$(sed -n 's/^rerun: //p' "$OUT")"
  expect_equal "$(grep -A2 '^seed=' "$OUT")" "$report"
  cases -R seven/@random
  refute_output "^${report%% *} "
  CI=true cases -R seven/@random
  expect_output '^seed=1 '
  CI=true FUZZ_SEED=4294967295 cases -R seven/@random
  expect_output '^seed=4294967295 '
  FUZZ_SEED=4294967296 cases -R holds/@random
  expect_output "FUZZ_SEED is '4294967296'"
  expect no_own_processes
}

test_a_seed_gives_the_same_values_under_gcc_and_clang() {
  properties p.c mixed <<'EOF'
static void item(fk_test *t, void *out, void *context) { fk_uint(t, "u", 5, UINT64_MAX); fk_bool(t, "b"); }
FK_PROPERTY(mixed, t) {
  size_t n, size;
  int64_t i = fk_int(t, "i", INT64_MIN, INT64_MAX);
  double d = fk_double(t, "d", -1e6, 1e6);
  fk_any_double(t, "any");
  size_t colour = fk_choice(t, "colour", "red|green|blue");
  fk_data(t, "data", 2, 300, &size);
  fk_string(t, "s", 20);
  fk_utf8(t, "text", 20);
  fk_list(t, "xs", 0, 5, &n, 1, item, NULL);
  FK_CHECK(t, i > -1000 || d < 2.5 || colour == 0 || n == 0);
}
EOF
  local compiler
  for compiler in gcc "${FK_CLANG:-clang}"; do
    BUILD=build-${compiler##*/}
    configure "-DCMAKE_C_COMPILER=$compiler"
    build
    expect_shrunk mixed 'i = -1000; d = 3.0; any = 0.0; colour = "green"; data = "\x00\x00"; s = ""; text = ""; xs = [{u = 5, b = false}]'
    sed -n '/^seed=/,/^shrunk/p' "$OUT" >"$BUILD.txt"
  done
  expect cmp build-*.txt
}

test_code_seeds_are_cases_and_misuse_is_named() {
  properties p.c good bounds outside <<'EOF'
static void point(fk_test *t, void *item, void *context) {
  *(int64_t *)item = fk_int(t, "x", 0, 9);
  fk_double(t, "y", 0, 1);
}
FK_PROPERTY(good, t) {
  size_t n;
  int64_t level = fk_int(t, "level", 0, 9);
  const char *text = fk_string(t, "text", 4);
  FK_ASSUME(t, text[0] != '#');
  int64_t *xs = fk_list(t, "points", 0, 3, &n, sizeof *xs, point, NULL);
  FK_CHECK(t, strcmp(text, "boom") != 0 || level != 3 || n != 1 || xs[0] != 8);
}
static void give(fk_seed *s, int level, const char *text) {
  fk_seed_string(s, "text", text);
  fk_seed_int(s, "level", level);
  fk_seed_list(s, "points");
  fk_seed_begin(s, NULL);
  fk_seed_int(s, "x", 8);
  fk_seed_double(s, "y", 0.1);
  fk_seed_end(s);
  fk_seed_end(s);
}
FK_SEED(good, fine, s) { give(s, 9, "a:b"); }
FK_SEED(good, fails, s) { give(s, 3, "boom"); }
FK_SEED(good, high, s) { give(s, 10, ""); }
FK_SEED(good, too_long, s) { give(s, 1, "12345"); }
FK_SEED(good, rejected, s) { give(s, 1, "#"); }
FK_SEED(good, extra, s) { give(s, 1, ""); fk_seed_bool(s, "more", true); }
FK_SEED(good, partial, s) { fk_seed_int(s, "level", 1); }
FK_SEED(good, mistyped, s) { fk_seed_string(s, "level", "1"); }
FK_PROPERTY(bounds, t) { fk_int(t, "x", 2, 1); }
FK_PROPERTY(outside, t) { fk_bool(NULL, "b"); }
EOF
  harness plain.c ''
  cat >>CMakeLists.txt <<'EOF'
add_fuzz_target(unchosen SOURCES p.c)
add_fuzz_target(misspelt SOURCES p.c PROPERTY god)
add_fuzz_target(plain SOURCES plain.c PROPERTY good)
add_library(body STATIC plain.c)
file(WRITE "${CMAKE_BINARY_DIR}/nothing.c" "int nothing;")
add_fuzz_target(in_library SOURCES "${CMAKE_BINARY_DIR}/nothing.c")
target_link_libraries(in_library_fuzz_harness PRIVATE body)
EOF
  configure
  build
  FUZZ_SEED=7 cases
  expect_case good/@code/fine Passed
  expect_case good/@empty Passed
  expect_case in_library/@empty Passed
  refute_output 'in_library/@random|bounds/@code'
  local name
  for name in good/@code/{fails,high,too_long,rejected,extra,partial,mistyped} \
    {bounds,outside,unchosen,misspelt}/@{empty,random} plain/@random; do
    expect_case "$name" Failed
  done
  expect_output 'level = 3 \| text = "boom" \| points = \[\{x = 8, y = 0.1\}\]'
  expect_output 'ERROR: assertion: strcmp\(text, "boom"\) != 0'
  expect_output "misuse: the seed 'high' does not fit the draw 'level', .* not 10"
  expect_output "seed 'too_long' does not fit the draw 'text'"
  expect_output "seed 'mistyped' does not fit the draw 'level'"
  expect_output "seed 'rejected' is rejected by FK_ASSUME"
  expect_output "seed 'extra' has a value that the property does not draw: more = true"
  expect_output "seed 'partial' has no value for the draw 'text'"
  expect_output 'misuse: fk_int\(x\): min is above max'
  expect_output 'misuse: fk_bool\(b\) was called outside a property'
  expect_output 'several properties; add ALL_PROPERTIES .* or PROPERTY .*: good, bounds, outside'
  expect_output 'PROPERTY god must name exactly one'
  expect_output 'PROPERTY is good, but SOURCES hold no FK_PROPERTY'

  echo 'FK_SEED(good, later, s) { give(s, 0, ""); }' >>p.c
  build --target good_fuzz_harness
  cases -R later
  expect_case good/@code/later Passed

  project <<<'add_fuzz_target(t SOURCES p.c MAX_COUNT 0)'
  try_configure
  expect_output 'MAX_COUNT must be a whole number from 1'
}

test_a_regression_whose_values_changed_is_stale() {
  properties p.c same extended narrowed renamed assumed crashing instrumented <<'EOF'
#define X(max) fk_int(t, "x", 0, max)
#define TEXT fk_string(t, "text", 9)
FK_PROPERTY(same, t) { X(99); TEXT; }
FK_PROPERTY(extended, t) { X(200); TEXT; fk_bool(t, "new"); }
FK_PROPERTY(narrowed, t) { X(9); TEXT; }
FK_PROPERTY(renamed, t) { X(99); fk_string(t, "name", 9); }
FK_PROPERTY(assumed, t) { int64_t x = X(99); TEXT; FK_ASSUME(t, x != 42); }
FK_PROPERTY(crashing, t) { X(9); abort(); }
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
FK_PROPERTY(instrumented, t) { X(9); TEXT; }
#else
FK_PROPERTY(instrumented, t) { X(99); TEXT; }
#endif
EOF
  local name
  for name in same extended narrowed renamed assumed crashing instrumented; do
    put "corpus/$name/sub/crash-1" '*a"\0'
    put "corpus/$name/.fuzzkeep/crash-1.json" '{\r\n "format": 1, "kind": "assertion", "frames": [{"values": "]"}],\r\n'
    printf '%s\r\n' '"encoding": 1, "values": ["x = 42", "text = \"a\\\"\""]}' >>"corpus/$name/.fuzzkeep/crash-1.json"
  done
  put corpus/narrowed/crash-unrecorded '*'
  put corpus/assumed/crash-unrecorded '*'
  put corpus/assumed/seed '*'
  put corpus/same/crash-untyped '*'
  put corpus/same/.fuzzkeep/crash-untyped.json '{"format": 1, "kind": "assertion"}'
  configure -DFUZZKEEP_PROGRAM=/nonexistent -DFUZZKEEP_SANITIZED_REPLAY=OFF
  build
  cases -R 'crash-|seed'
  expect_case assumed/seed Passed
  expect_case assumed/crash-unrecorded Failed
  expect_case same/crash-untyped Failed
  expect_output 'stale: its record has no values'
  for name in {same,extended,instrumented}/sub/crash-1 narrowed/crash-unrecorded; do
    expect_case "$name" Passed
  done
  for name in narrowed renamed assumed crashing; do
    expect_case "$name/sub/crash-1" Failed
  done
  expect_equal "$(grep -c "ERROR: stale: 'x' was 42 and is now 2" "$OUT")" 2
  expect_output "stale: 'text' is no longer drawn"
  expect_output 'stale: FK_ASSUME\(x != 42\) now rejects'
  expect_output 'fuzzkeep migrate'

  sed -i 's/"encoding": 1/"encoding": 2/' corpus/same/.fuzzkeep/crash-1.json
  cases -R same/sub
  expect_output 'its encoding is not 1'

  configure -DFUZZKEEP_SANITIZED_REPLAY=ON
  cases -R instrumented/sub
  expect_output "stale: 'x' was 42 .* under sanitizers"
}

test_cxx_properties_under_sanitizers_and_fuzzing() {
  LANGUAGE=CXX properties p.cc unwinds overread leaks magic <<'EOF'
#include <vector>
static void odd(fk_test *t, void *, void *) {
  std::vector<int> held(100);
  FK_ASSUME(t, fk_int(t, "x", 0, 9) != 3);
}
FK_PROPERTY(unwinds, t) {
  std::vector<int> held(100);
  size_t n;
  fk_list(t, "xs", 0, 3, &n, 1, odd, nullptr);
}
FK_PROPERTY(overread, t) {
  size_t size;
  const uint8_t *data = fk_data(t, "data", 0, 50, &size);
  FK_CHECK(t, data[size] + size != 1000);
}
static void *volatile lost;
FK_PROPERTY(leaks, t) {
  for (int64_t i = fk_int(t, "n", 0, 9) >= 4 ? 20 : 0; i > 0; i--) lost = malloc(8);
  lost = nullptr;
}
FK_PROPERTY(magic, t) {
  int64_t x = fk_int(t, "x", 0, UINT32_MAX);
  const char *word = fk_string(t, "word", 32);
  int64_t y = fk_int(t, "y", INT32_MIN, INT32_MAX);
  if (x == 0x5eed1234 && strcmp(word, "open sesame") == 0) FK_CHECK(t, y != -123456789);
}
FK_SEED(magic, zero, s) {
  fk_seed_int(s, "x", 0);
  fk_seed_string(s, "word", "");
  fk_seed_int(s, "y", 0);
}
EOF
  local clang=${FK_CLANG:-clang}
  configure "-DCMAKE_CXX_COMPILER=${clang/clang/clang++}" -DFUZZKEEP_INSTRUMENT=ON -DCMAKE_CXX_STANDARD=11
  build
  FUZZ_SEED=7 cases -R 'unwinds|magic'
  expect_status 0
  expect_shrunk overread 'data = ""'
  expect_output 'heap-buffer-overflow .* in overread_property'
  expect_shrunk leaks 'n = 4'
  fuzz magic --time 1000000x --jobs 1 --seed 1
  expect_verdict FAIL
  run build/magic_fuzz_harness "$(regressions magic)"
  expect_output 'x = 1592594996 word = "open sesame" y = -123456789'
}

test_random_copes_with_early_threads_exceptions_and_many_draws() {
  LANGUAGE=CXX properties p.cc "throws MAX_COUNT 1000" many <<'EOF'
#include <stdexcept>
FK_PROPERTY(throws, t) {
  int64_t x = fk_int(t, "x", 0, 1000000);
  if (x == 1 && fk_int(t, "rare", 0, 1000000) != 0) return;
  if (x == 1) throw std::logic_error("another bug");
  if (x >= 500) throw std::runtime_error("too high");
}
FK_PROPERTY(many, t) {
  for (int i = 0; i < 30000; i++) fk_int(t, "number", 0, 1000000);
  FK_CHECK(t, false);
}
EOF
  cat >pool.cc <<'EOF'
#include <atomic>
#include <fuzzkeep/fuzzkeep.h>
#include <thread>
#include <unistd.h>
static std::atomic<int64_t> job;
static bool started = (std::thread([] { for (;; usleep(100)) job = 0; }).detach(), true);
FK_PROPERTY(pool, t) {
  int64_t x = fk_int(t, "x", 1, 1000);
  for (job = x; job != 0;) usleep(100);
  FK_CHECK(t, x < 77);
}
EOF
  echo 'add_fuzz_target(pool SOURCES pool.cc LINK_OPTIONS -pthread)' >>CMakeLists.txt
  configure
  build
  expect_shrunk pool 'x = 77'
  expect_shrunk throws 'x = 500' 3
  expect_output "threw 'std::runtime_error: too high'"
  FUZZ_SEED=7 one_case many/@random
  expect_output 'FAIL many/@random: FK_CHECK\(false\) .* count=1 failing values: .* more values\) shrunk'
  refute_output 'stopped at its limit'
}

test_properties_run_in_a_cross_build_and_without_posix() {
  properties p.c seven crash <<'EOF'
FK_PROPERTY(seven, t) { FK_CHECK(t, fk_int(t, "x", 1, 1000000) % 7 != 0); }
FK_SEED(seven, eight, s) { fk_seed_int(s, "x", 8); }
FK_SEED(seven, fourteen, s) { fk_seed_int(s, "x", 14); }
FK_PROPERTY(crash, t) { if (fk_bool(t, "b")) abort(); }
EOF
  configure -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_CROSSCOMPILING_EMULATOR=env
  build
  FUZZ_SEED=7 cases
  expect_case seven/@code/eight Passed
  expect_case seven/@code/fourteen Failed
  expect_output 'shrunk values: \| x = 7 '
  expect_output 'signal 6 \| seed=7 max_count=100 count=[0-9]+ \| failing values: \| b = true'
  expect_output 'rerun: cmake -E env FUZZ_SEED=7 ctest'
}

test_the_header_is_quiet() {
  cat >p.c <<'EOF'
#include <fuzzkeep/fuzzkeep.h>
FK_PROPERTY(p, t) {
  FK_ASSUME(t, fk_bool(t, "b"));
  FK_CHECK(t, fk_bool(t, "c"));
  FK_CHECK_MSG(t, fk_bool(t, "d"), "no arguments");
}
FK_SEED(p, one, s) { fk_seed_bool(s, "b", true); }
EOF
  local compiler mode
  for compiler in gcc "${FK_CLANG:-clang}"; do
    for mode in 'c -std=c99' 'c++ -std=c++11' 'c++ -std=c++17 -fno-exceptions -Wold-style-cast'; do
      # shellcheck disable=SC2086 # the mode is several words
      ok "$compiler" -x $mode -c p.c "-I$FK_ROOT/lib/include" -Wall -Wextra -pedantic -Wshadow -Wconversion -Werror
    done
  done
}

test_the_shrinking_challenge_is_met() {
  ok cmake -S "$FK_ROOT/bench/shrinking" -B build -G "$FK_GENERATOR"
  build
  ok build/shrinking_bench
  expect_output '^1[23] of 13 problems'
  # No seed may need the 20,000 runs after which @random stops.
  expect_equal "$(awk '/\/1000 / && $(NF - 1) >= 20000' "$OUT")" ''
}
