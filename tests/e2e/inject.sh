# shellcheck shell=bash
# INJECT: allocations and I/O that are made to fail.

# library <file> <code>
library() {
  printf '#include <%s.h>\n' assert errno fcntl stdio stdlib string sys/uio unistd >"$1"
  echo "$2" >>"$1"
}

# A leak if the second allocation fails. $1 comes first, and $2 is the fix.
leaking_library() {
  library lib.c "char *volatile held;
int work(const char *text, size_t size) {
  ${1:-}
  if (size < 2 || text[0] != 'o' || text[1] != 'k') return 0;
  char *first = malloc(10);
  if (!first) return -1;
  held = strndup(text, size);
  if (!held) { ${2:-} return -1; }
  free(held), free(first);
  return 0;
}"
}

# with_library <keywords> [type of library]
with_library() {
  project <<<"add_library(lib ${2:-} lib.c)
    add_fuzz_target(t SOURCES t.c LIBRARIES lib $1)"
  harness t.c 'sink = work((const char *)data, size);' 'int work(const char *, size_t);'
}

test_a_leak_in_recovery_is_red_until_it_is_fixed_whatever_else_changes() {
  leaking_library
  with_library 'TIME 20000x'
  configure
  build
  local before
  before=$(sha1sum build/t_fuzz_harness build/liblib.a)
  FUZZ_INJECT=Allocation fuzz --seed 1
  expect_verdict FAIL
  expect_output 'strndup was made to fail with ENOMEM +in +work +[^ ]*lib.c:15'
  expect_json '.targets[0].findings | length == 1 and (.[0] | .kind == "leak" and .size == 2 and
    .injected.kind == "allocation" and .injected.frames[0].function == "work")'
  cases -L fuzz-regression
  expect_output 'strndup was made to fail.*1 tests failed'

  with_library 'TIME 20000x INJECT io'
  build
  cases -R @inject
  expect_case t/@inject Skipped
  with_library 'TIME 20000x INJECT allocation'
  put corpus/t/seed 'ok, a seed'
  build
  expect_equal "$(sha1sum build/t_fuzz_harness build/liblib.a)" "$before"
  cases
  expect_case t/@inject Failed
  expect_case t/seed Passed

  leaking_library 'for (int i = 0; i < 7; i++) free(held = malloc(1));'
  with_library ''
  build
  cases -L fuzz-regression
  expect_output 'strndup was made to fail.*1 tests failed'
  fuzz --time 100x
  expect_json '.verdict == "FAIL" and .targets[0].findings[0].state == "known"'

  leaking_library '' 'free(first);'
  with_library 'TIME 2000x INJECT allocation io' SHARED
  fuzz
  expect_verdict PASS
  expect_json '.targets[0].injected | .contexts == 2 and .edges >= 2'
  expect_output 'limit: INJECT io made nothing fail'
  cases
  expect_status 0
  expect_case t/@inject Passed
  fuzzkeep coverage --json report.json --exclude 't\.c'
  expect_json '.reached.branches == .reached.branches_total - 2'
  fuzzkeep coverage --json report.json --exclude 't\.c' --inject none
  expect_json '.reached.branches == .reached.branches_total - 4'
}

test_each_bug_of_one_input_has_its_regression_and_aborting_is_one() {
  library lib.c 'char *volatile held;
static void *need(size_t size) { void *block = malloc(size); if (!block) abort(); return block; }
int work(const char *text, size_t size) {
  free(held = need(1));
  free(held = need(2));
  if (!(held = malloc(3))) exit(1);
  free(held);
  held = malloc(4);
  assert(held);
  free(held);
  held = malloc(5);
  if (!getenv("FIRST") || held) held[0] = 1;
  free(held);
  held = calloc(1, 6);
  if (!getenv("SECOND") || held) held[1] = 1;
  free(held);
  return 0;
}'
  with_library 'TIME 100x INJECT allocation' SHARED
  configure
  fuzz --keep-going
  expect_json '[.targets[0].findings[] | select(.state == "saved") | .kind] | sort ==
    ["oom-abort", "undefined-behavior", "undefined-behavior"]'
  expect_output 'aborts or exits when memory runs out'
  expect_regressions 3
  local tests
  mapfile -t tests < <(jq -r '.targets[0].findings[].test' report.json)

  fuzzkeep debug "${tests[2]}" <<<'frame'
  expect grep -qE '^.gdb. #[0-9]+ .* work .*lib.c:23' "$OUT"
  fuzzkeep accept "${tests[0]}" "${tests[1]}" --reason 'by design'
  expect_status 0
  cases
  expect_case t/@inject Failed
  expect_case "${tests[2]}" Failed
  SECOND=1 cases
  expect_status 0
  expect_case t/@inject Skipped
  expect_case "${tests[0]}" Skipped
  expect_case "${tests[2]}" Passed
  SECOND=1 fuzz
  expect_verdict PASS
  FIRST=1 SECOND=1 cases -L fuzz-accepted
  expect_output 'fixed, but still accepted.*1 tests failed'
  FIRST=1 SECOND=1 fuzz
  expect_output 'fixed, but still accepted.*VERDICT: FAIL'
}

test_an_accepted_abort_hides_no_later_bug_of_its_input() {
  library lib.c 'char *volatile held;
void note(const char *text) { if (text[0]) fputs(text, stderr); }
void die(void) { note("no memory"); abort(); }
static void check(int count) { if (count != 1) abort(); }
int work(const char *text, size_t size) {
  note("begun");
  if (!(held = malloc(1))) die();
  free(held);
  if (!(held = malloc(2))) die();
  free(held);
  if (getenv("LATER")) { int count = !!(held = malloc(3)); free(held); check(count); }
  return 0;
}'
  with_library 'TIME 100x'
  configure
  fuzz --keep-going --inject allocation
  expect_json '[.targets[0].findings[].kind] == ["oom-abort"]'
  fuzzkeep accept "$(regressions)" --reason 'by design'
  export LATER=1
  cases -L fuzz-accepted
  expect_output 'another failure than the accepted one.*1 tests failed'
  fuzz
  expect_json '[.targets[0].findings[] | .kind, .state] == ["oom-abort", "accepted", "abort", "saved"]'
  fuzzkeep accept "$(regressions | grep allocation)" --reason later
  cases
  expect_status 0

  harness t.c 'pthread_t other;
    pthread_create(&other, NULL, run, NULL), pthread_join(other, NULL);' '#include <pthread.h>
    int work(const char *, size_t);
    static void *run(void *unused) { work("", 0); return unused; }'
  fuzzkeep accept "$(regressions | head -n 1)" "$(regressions | tail -n 1)" --undo
  build
  cases -L fuzz-regression
  expect_case "t/$(basename "$(regressions | head -n 1)")" Skipped
  fuzz
  expect_output 'not shown to be fixed, because its calls come on other threads.*VERDICT: INCONCLUSIVE'
}

test_a_failed_check_of_the_harness_or_of_a_cleanup_is_no_abort_on_purpose() {
  library lib.c 'char *volatile held;
void destroy(char *block) { assert(block); free(block); }
int work(const char *text, size_t size) {
  if (!(held = malloc(1))) return -1;
  free(held);
  if (!(held = malloc(2))) return 0;
  free(held);
  if (!(held = malloc(3))) return destroy(held), -1;
  free(held);
  held = malloc(4), held[0] = 1;
  free(held);
  return 0;
}'
  with_library 'TIME 100x INJECT allocation'
  harness t.c 'int result = work((const char *)data, size);
    assert((result != 0) == (fk_inject_failures() > 0));' '#include <fuzzkeep/inject.h>
    int work(const char *, size_t);'
  configure
  fuzz --keep-going
  expect_json '[.targets[0].findings[] | .frames[0].function] == ["LLVMFuzzerTestOneInput", "destroy", "work"]
    and all(.targets[0].findings[]; .kind != "oom-abort")'
  local command
  command=$(sed -n 's/^ *to accept: fuzzkeep \(.*\) --reason.*/\1/p' "$OUT" | head -n 1)
  # shellcheck disable=SC2086 # it is several words
  fuzzkeep $command --reason later
  expect_status 0
}

test_the_one_call_is_named_and_the_harness_may_use_a_replaced_new() {
  project C CXX <<<'add_fuzz_target(t SOURCES t.cpp new.cpp lib.c TIME 100x INJECT allocation)'
  put new.cpp '#include <cstdlib>\n#include <new>
    void *operator new(size_t size) { void *block = malloc(size); if (!block) throw std::bad_alloc(); return block; }
    void operator delete(void *block) noexcept { free(block); }'
  library lib.c 'char *volatile held;
void work(void) {
  free(held = malloc(1));
  held = strdup("text"), held[0] = 1;
  free(held);
}'
  harness t.cpp 'kept = malloc(1);
    void *own = kept;
    kept = nullptr;
    std::vector<int> numbers(size + 9);
    free(own);
    work();' '#include <vector>
    extern "C" void work();'
  configure
  fuzz --keep-going
  expect_json '[.targets[0].findings[].injected.call] == ["strdup was made to fail with ENOMEM"]'
}

test_io_fails_in_every_way_and_correct_code_passes() {
  library lib.c '#define BUG(name) (getenv("BUG") && !strcmp(getenv("BUG"), name))
int save(const char *text, size_t size) {
  int file = open("/dev/null", O_WRONLY);
  if (file < 0) return -1;
  for (ssize_t done = 0; size > 0; size -= done) {
    done = write(file, text, size);
    if (done < 0 && errno == EINTR && !BUG("EINTR")) done = 0;
    if (done < 0 && !BUG("descriptor")) close(file);
    if (done < 0) return -1;
    assert(!BUG("less") || done == 0 || (size_t)done == size);
  }
  if (close(file) != 0 && !BUG("close")) return -1;
  char bytes[4];
  int ends[2];
  fprintf(stderr, "file %d", file);
  assert(pipe(ends) == 0);
  ssize_t moved = write(ends[1], "word", 4);
  assert(moved == 4 || moved < 0);
  if (moved > 0) moved = readv(ends[0], (struct iovec[]){{bytes, 0}, {bytes, 4}}, 2);
  assert(moved != 0);
  int failed = moved < 0 && errno != EINTR;
  if (close(ends[0]) | close(ends[1]) | failed) return -1;
  FILE *stream = fopen("/dev/zero", "r");
  if (!stream) return -1;
  failed = fread(bytes, 1, sizeof bytes, stream) < sizeof bytes;
  assert(failed == !!ferror(stream));
  return (fclose(stream) != 0) | failed ? -1 : 0;
}'
  project <<<'add_library(lib lib.c)
    add_fuzz_target(t SOURCES t.c LIBRARIES lib INJECT io)'
  harness t.c 'FILE *own = fopen("/dev/null", "w");
    assert(own && fclose(own) == 0);
    fk_inject_pause();
    assert(save("paused", 6) == 0 || getenv("BUG"));
    fk_inject_resume();
    int result = save((const char *)data, size);
    assert((result != 0) == (fk_inject_failures() > 0));' '#include <fuzzkeep/inject.h>
    int save(const char *, size_t);
    int LLVMFuzzerInitialize(int *argc, char ***argv) { assert(save("first", 5) == 0); return 0; }'
  put corpus/t/seed text
  configure
  build
  cases
  expect_status 0
  local bug
  for bug in EINTR less close; do
    BUG=$bug cases -R @inject
    expect_output "I/O failed. [A-Za-z ]*${bug}.*1 tests failed"
  done
  BUG=descriptor cases -R @inject
  expect_output 'descriptor-leak .I/O failed. write was made to fail with ENOSPC'
}

test_in_headers_of_cxx_bad_alloc_is_correct_and_its_leak_is_not() {
  project CXX <<<'add_fuzz_target(t SOURCES t.cpp INJECT allocation TIME 500x)'
  put lib.hpp '#include <cstdlib>\n#include <memory>\n#include <string>\n#include <vector>
    struct item { std::string name = std::string(40, 65); };
    inline size_t work(int count) {
      std::vector<int> numbers(3);
      std::unique_ptr<int> own(new int);
      int *bare = getenv("BUG") && count > 4 ? new int : nullptr;
      numbers.resize(100 + count);
      delete bare;
      return numbers.size();
    }'
  put t.cpp '#include <fuzzkeep/fuzzkeep.h>\n#include "lib.hpp"
    static std::string own() noexcept { return std::string(99, 66); }
    FK_PROPERTY(p, t) {
      std::string text = own();
      int count = (int)fk_int(t, "count", 0, 9);
      FK_CHECK(t, work(count) == 100u + count);
      FK_CHECK(t, item().name.size() + fk_int(t, "more", 0, 9) >= 40);
    }
    FK_SEED(p, seven, s) { fk_seed_int(s, "count", 7); fk_seed_int(s, "more", 1); }'
  configure
  fuzz
  expect_verdict PASS
  expect_json '.targets[0].injected.contexts == 4'
  cases
  expect_status 0
  BUG=1 cases -R @inject
  expect_output 'FAIL the FK_SEED seven'
  BUG=1 fuzz
  expect_output 'operator new was made to fail with std::bad_alloc +in +work\(int\) +[^ ]*lib.hpp:10'
  expect_json '.targets[0].findings[0] | .kind == "leak" and .values[0] == "count = 5"'
  BUG=1 cases -L fuzz-regression
  expect_output '1 tests failed'
  cases -L fuzz-regression
  expect_status 0
}

test_a_project_that_wraps_malloc_works_and_gcc_alone_replays() {
  leaking_library
  with_library 'INJECT allocation LINK_OPTIONS -Wl,--wrap=malloc,--wrap=fprintf'
  harness t.c 'int before = wrapped;
    if (work((const char *)data, size) == 0 && STARTS("ok")) assert(wrapped > before);
    assert(fprintf(stdout, "%d", before) == printed);' '
    int work(const char *, size_t);
    static volatile int wrapped;
    static volatile int printed;
    int __wrap_fprintf(FILE *file, const char *format, ...) { return ++printed; }
    void *__real_malloc(size_t);
    void *__wrap_malloc(size_t size) { wrapped++; return __real_malloc(size); }'
  put corpus/t/seed ok
  configure
  fuzz --time 100x
  expect_json '[.targets[0].findings[].kind] == ["leak"]'
  configure -DFUZZKEEP_CLANG=/no/clang
  build
  cases -L fuzz-regression
  expect_output 'strndup was made to fail.*1 tests failed'
  leaking_library '' 'free(first);'
  build
  cases
  expect_status 0
  expect_case t/@inject Passed
}

test_a_program_has_its_calls_made_to_fail_during_a_timed_search() {
  project <<<'add_executable(tool tool.c)
    add_fuzz_target(t PROGRAM tool INJECT allocation)'
  library tool.c 'char *volatile held;
int main(void) {
  if (!(held = malloc(1))) exit(2);
  if (getchar() == 120) held = malloc(2), held[0] = 1;
  return 0;
}'
  configure
  fuzz --time 5m
  expect_json '.targets[0].findings | length == 1 and .[0].input_hex == "78"'
  cases -L fuzz-regression
  expect_output 'malloc was made to fail.*1 tests failed'
}

test_every_function_that_is_renamed_has_a_stand_in() {
  ok gcc -D_GNU_SOURCE -I"$FK_ROOT/lib" -c "$FK_ROOT/lib/inject/calls.c"
  expect_equal "$(nm calls.o | sed -n 's/.* T fk_inject_//p' | grep -v ^_Zn | sort)" \
    "$(sed -n 's/^    " \(.*\)".*/\1/p' "$FK_ROOT/lib/instrument/rename.c" | xargs -n 1 | sort)"
}

test_a_misspelt_kind_is_refused() {
  local keywords
  harness t.c ''
  for keywords in 'INJECT alocation' 'DEFINITIONS A INJECT io memory' 'INJECT'; do
    project <<<"add_fuzz_target(t SOURCES t.c $keywords)"
    try_configure
    expect_output "INJECT is '[a-z;]*'; write allocation, io or both"
    expect_failure
  done
  project <<<'add_fuzz_target(t SOURCES t.c)'
  configure
  fuzz --inject malloc
  expect_status 2
  expect_output "FUZZ_INJECT is 'malloc'"
}
