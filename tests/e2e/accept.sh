# shellcheck shell=bash
# Living with a bug that is not fixed yet: `accept`, `list`, and findings by faulty line.
# shellcheck source=tests/support/history.sh
source "$FK_ROOT/tests/support/history.sh"

test_an_accepted_case_is_skipped_until_it_is_fixed_or_fails_in_another_way() {
  local old=("if (n == 3 && !memcmp(d, \"old\", 3))" 'seen = d[n];')
  scanner "${old[@]}"
  scanner_project
  put corpus/t/seed hello
  configure -DCMAKE_C_FLAGS=-ffile-prefix-map="$PWD"=.
  found old
  fuzzkeep accept t/seed "$test" --reason later
  expect_status 1
  expect_output 't/seed passes.* no record was changed'
  fuzzkeep accept "$test" --reason ' '
  expect_status 2
  ok "$BUILD/bin/fuzzkeep" accept "${test:8:6}" --reason $'a; "b" <c> ${d} 100%0A\n['
  cases -V -L fuzz-accepted
  expect_status 0
  expect_case "$test" Skipped
  expect_output 'accepted: a; "b" <c> [$]\{d\} 100%0A \['

  scanner '/* lines move */' 'seen = 1;' "${old[@]/seen = /seen=}"
  sed -i 's/$/\r/' scan.c
  fuzz --time 20000x --seed 1 --sarif report.sarif --junit report.xml --markdown report.md
  expect_verdict PASS
  expect_output 'scan.c:9 in scan at .seen=d\[n\];. accepted, [0-9,]+ hits: t/crash-.* reason: a;'
  expect_json '.targets[0] | .executions > 10000 and (.findings | length == 1 and (.[0] | .state == "accepted" and .hits > 0))'
  expect_json '.runs[0].results[0].suppressions[0].justification | startswith("a;")' report.sarif
  expect grep -q '<skipped message="accepted: a; &#34;b&#34; &#60;c' report.xml
  expect grep -q 'reason: a;' report.md

  scanner 'if (n > 0 && d[0] == 0x6f) seen = d[n] + 1;' "${old[@]}"
  build
  cases
  expect_case "$test" Failed
  expect_output 'fails in another way'
  fuzz --time 1000x
  expect_verdict FAIL

  scanner 'seen = n > 0 && d[0];'
  build
  cases
  expect_case "$test" Failed
  expect_output 'fixed, but still accepted.* --undo'
  fuzz --time 1000x
  expect_verdict FAIL
  expect_output 'accept t/crash-[0-9a-f]+ --undo'
  ok "$BUILD/bin/fuzzkeep" accept "corpus/$test" --undo
  cases
  expect_status 0
  expect_case "$test" Passed
}

test_an_accepted_failure_hides_no_other_and_findings_are_grouped_by_line() {
  cat >scan.c <<'END'
#include <stddef.h>
volatile int seen;
static void peek(const char *at) { seen = *at; }
void scan(const char *d, size_t n) {
  if (n == 1 && d[0] == 'a')
    seen = d[n];
  if (n == 1 && d[0] == 'b')
    seen = d[n];
  if (n == 1 && d[0] == 'c') peek(d + 1);
  if (n == 1 && d[0] == 'd') peek(d + n);
}
END
  scanner_project
  configure
  found a
  local first=$test
  found c
  ok "$BUILD/bin/fuzzkeep" accept "$first" "$test" --reason later
  fuzz --time 30000x --seed 1 --jobs 1 --keep-going
  expect_verdict FAIL
  expect_json '[.targets[0].findings[] | select(.state == "saved") | .input_hex] | sort == ["62", "64"]'
  expect_json '[.targets[0].findings[].signature] | unique | length == 3'
  expect_output '3 bugs by faulty line: 2 open; 1 accepted'

  sed -i "5,6s/seen = d.n./seen = 0/" scan.c
  fuzzkeep list
  expect_status 0
  expect_output "3 bugs by faulty line: 2 open; 1 fixed .* fixed, but still accepted: $first"
  # shellcheck disable=SC2046 # the words of the command that it printed
  ok "$BUILD/bin/fuzzkeep" accept $(sed -n 's/.*fuzzkeep accept \(.*\) --reason.*/\1/p' "$OUT") --reason later
  ok "$BUILD/bin/fuzzkeep" accept "$first" --undo
  fuzz --time 2s
  expect_verdict PASS
  expect_json '[.targets[0].findings[].state] == ["accepted", "accepted", "accepted"]'

  sed -i "s/d.0. == 'a'/'b' == d[0]/; 6s/0/d[n]/" scan.c
  build
  cases -L fuzz-accepted
  expect_output '1 tests failed' # the input b is at a copy of its line
}

test_an_acceptance_covers_no_other_call_and_no_other_check() {
  cat >scan.c <<'END'
#include <stdlib.h>
volatile int seen, big = 2147483647, one = 1;
static int u8(const char *at) { return *at; }
static void need(int holds) {
  if (!holds) abort();
}
static int u16(const char *at) { return u8(at) + 256 * u8(at + 1); }
void scan(const char *d, size_t n) {
  if (n == 2 && d[0] == 'a') seen = u16(d + 1);
  if (n == 1 && d[0] == 'b') seen = u16(d);
  if (n == 1 && d[0] == 'c') seen = (big + 1) / one;
  if (n == 3 && d[0] == 'd') abort();
  if (n == 4) need(d[0] != 'e');
  if (n == 5) need(d[0] != 'e');
}
END
  scanner_project
  put corpus/t/crash-a aa
  put corpus/t/crash-c c
  put corpus/t/crash-d ddd
  put corpus/t/crash-e eeee
  put corpus/t/like-a ab
  put corpus/t/like-d dee
  configure
  ok "$BUILD/bin/fuzzkeep" accept corpus/t/crash-? --reason later
  cases
  expect_status 0
  fuzzkeep coverage --min-coverage 10
  expect_verdict PASS
  ok "$BUILD/bin/fuzzkeep" bundle "$SCRATCH/bundle"
  expect_equal "$(unzip -Z1 "$SCRATCH/bundle/t_seed_corpus.zip" | wc -l)" 2

  put corpus/t/other b
  sed -i 's/big = .*/big = 0, one = 0;/' scan.c
  build
  cases
  expect_case t/@sanitized Failed
  expect_case t/crash-a Skipped
  expect_case t/crash-c Failed
  fuzz --time 1x --keep-going
  expect_json '[.targets[0].findings[] | select(.state != "accepted") | .input_hex] | sort == ["62", "63"]'
  put corpus/t/other eeeee
  fuzzkeep coverage
  expect_verdict FAIL
}

test_every_kind_of_failure_can_be_accepted_also_in_seeds_and_without_clang() {
  cat >scan.cpp <<'END'
#include <cassert>
#include <cstdlib>
#include <stdexcept>
volatile int seen;
void *volatile kept;
namespace inner {
template <class T> struct reader {
  static T at(const char *d, size_t n) { return d[n]; }
};
[[noreturn]] __attribute__((noinline)) void die() { abort(); }
int deeper(int n) { return n < 0 ? 0 : deeper(n + 1) + seen; }
}
extern "C" void scan(const char *d, size_t n) {
  assert(n > 0);
  if (d[0] == 'o') seen = inner::reader<int>::at(d, n);
  if (d[0] == 'd') inner::die();
  if (d[0] == 'e') throw std::runtime_error("no");
  if (d[0] == 'l') kept = malloc(9), kept = nullptr;
  if (d[0] == 'r') seen = inner::deeper(0);
  if (d[0] == 'u') seen = 1 << (n + 40);
  while (d[0] == 'w') seen = 1;
}
END
  harness t.c 'scan((const char *)data, size);' 'void scan(const char *, size_t);'
  project C CXX <<<'add_library(scan scan.cpp)
    add_fuzz_target(t SOURCES t.c LIBRARIES scan TIMEOUT 1s)'
  local letter
  for letter in o d e l r u w; do
    put "corpus/t/crash-$letter" "$letter"
  done
  put corpus/t/silent 'o, only under sanitizers'
  put corpus/t/loud 'd, in the normal build too'
  configure
  ok "$BUILD/bin/fuzzkeep" accept t/@empty corpus/t/crash-? --reason later
  cases -j2
  expect_status 0
  expect_equal "$(grep -c '\*\*\*Skipped' "$OUT")" 11
  expect_case t/silent Passed
  fuzz --time 3s
  expect_verdict PASS
  expect_json '.targets[0].findings | length == 8 and all(.state == "accepted")'

  BUILD=gcc configure -DFUZZKEEP_CLANG=none-such
  BUILD=gcc build
  BUILD=gcc cases -j2 -L fuzz-accepted
  expect_status 0
  expect_equal "$(grep -c '\*\*\*Skipped' "$OUT")" 8

  sed -i "s/^  assert(n > 0);/&\n  if (n > 25) abort();/" scan.cpp
  build
  cases -R 'loud|sanitized'
  expect_case t/loud Failed
  expect_case t/@sanitized Failed
}

test_a_property_is_green_with_its_accepted_failure() {
  cat >p.c <<'END'
#include <fuzzkeep/fuzzkeep.h>
FK_PROPERTY(small, t) {
  int64_t x = fk_int(t, "x", 0, 1000);
  FK_CHECK(t, x < 100);
}
END
  project <<<'add_fuzz_target(t SOURCES p.c)'
  configure
  fuzz --time 5000x
  expect_verdict FAIL
  ok "$BUILD/bin/fuzzkeep" accept "$(regressions)" --reason later
  FUZZ_SEED=1 cases
  expect_status 0
  expect_case t/@random Skipped
  sed -i 's/^  FK_CHECK/  FK_CHECK(t, x < 50);\n&/' p.c
  build
  FUZZ_SEED=1 cases
  expect_case t/@random Failed
}

test_the_records_of_two_machines_merge() {
  scanner 'if (n > 0 && d[0] == 0x61) seen = d[n];'
  scanner_project
  commit change
  configure
  local engine
  for engine in havoc libfuzzer; do
    git checkout -qb "$engine" main
    [[ $engine == havoc ]] || { sed -i '1i /* lines move */' scan.c && commit change; }
    configure "-DFUZZKEEP_ENGINE=$engine"
    fuzz --time 1m
    expect_verdict FAIL
    [[ $engine == libfuzzer ]] || ok "$BUILD/bin/fuzzkeep" accept "$(regressions)" --reason later
    commit change
  done
  ok git -c user.name=t -c user.email=t@example.invalid merge --no-edit havoc
  expect_json '.accepted.reason == "later" and .engine != null' corpus/t/.fuzzkeep/*.json
  cases -L fuzz-accepted
  expect_status 0
  fuzz --time 1000x
  expect_verdict PASS
}
