# shellcheck shell=bash
# Failures that need earlier inputs, or that only a first input has.

test_a_failure_that_needs_earlier_inputs_becomes_one_regression() {
  single 'static int calls, armed;
    const char *bug = getenv("BUG");
    sink = size > 3;
    if (!strcmp(bug, "thousandth") && ++calls == 1000) abort();
    if (!strcmp(bug, "hoard") && STARTS("h") && calls < 999) memset(hoard[calls++] = malloc(4 << 20), 1, 4 << 20);
    if (!strcmp(bug, "hang") && ++calls == 1000) for (;;) sink = 0;
    if (!strcmp(bug, "overwritten") && STARTS("o")) kept = malloc(5);
    if (!strcmp(bug, "order")) { if (armed && STARTS("fire")) abort(); armed |= STARTS("arm"); }' \
    'RSS_LIMIT_MB 200 TIMEOUT 300ms TIME 5m' 'static void *volatile hoard[999];'
  local wanted
  export BUG
  while read -r BUG wanted; do
    rm -rf corpus build/_fuzzkeep/cache
    fuzz --jobs 1 --minimize-time 100x </dev/null
    expect_verdict FAIL
    expect_output "input: +$wanted"
    expect_json '.targets[0].findings | length == 1 and (.[0] | .state == "saved" and .calls > 1)'
    cases -L fuzz-regression </dev/null
    expect_output '1 tests failed'
    BUG=fixed cases </dev/null
    expect_status 0
  done <<'EOF'
thousandth "" 1000 times \(a sequence of 1000 calls
hoard "h" [0-9]+ times \(
hang "" 1000 times
overwritten "o" 2 times \(
order "arm", then "fire" \(
EOF
  expect_equal "$(cat "$(regressions)")" $'FuzzKeep sequence 1\n1 3\narm\n1 4\nfire'
  BUG=order fuzzkeep show "$(regressions | cut -d/ -f2-)"
  expect_output '"arm", then "fire".*still fails'
  BUG=fixed fuzz --time 5000x
  expect_verdict PASS
}

test_a_run_that_is_killed_while_it_looks_for_a_sequence_loses_nothing() {
  single 'static int calls;
    sink = size > 3;
    if (++calls == 3000 && mkdir("seen", 0777) != 0 && getenv("STUCK")) pause();
    if (calls == 3000) abort();' 'TIME 5m' '#include <sys/stat.h>'
  STUCK=1 start build/bin/fuzzkeep run --jobs 1
  eventually grep -q 'looking for the earlier ones' "$OUT"
  send KILL
  finish
  fuzz --time 100x
  expect_output 'input: +"" 3000 times'
}

test_each_call_of_a_sequence_has_its_own_timeout_and_a_damaged_one_fails() {
  single 'if (size > 0) usleep(100000);' 'TIMEOUT 500ms'
  put corpus/t/slow 'FuzzKeep sequence 1\n8 1\na\n'
  put corpus/t/cut 'FuzzKeep sequence 1\n1 5\na\n'
  put corpus/t/empty 'FuzzKeep sequence 1\n'
  put corpus/t/endless 'FuzzKeep sequence 1\n999999999 0\n\n'
  put corpus/t/newer 'FuzzKeep sequence 2\n1 1\na\n'
  put corpus/t/crlf 'FuzzKeep sequence 1\r\n1 1\r\na\r\n'
  cases
  expect_case t/slow Passed
  expect_output '5 tests failed'
  expect_output 'damaged after byte'
  expect_output 'more calls than the limit'
  expect_output 'not of version 1'
}

test_seeds_that_fail_only_together_or_only_first_fail_everywhere() {
  single 'static int calls;
    const char *bug = getenv("BUG");
    armed |= STARTS("a"); fired |= STARTS("c");
    if (!strcmp(bug, "together") && armed && STARTS("c")) abort();
    if (!strcmp(bug, "first") && calls++ == 0 && STARTS("c")) abort();' 'BATCH TIME 2000x' '
    static int armed, fired;
    __attribute__((destructor)) static void leave(void) {
      if (!strcmp(getenv("BUG"), "exit") && armed && fired) abort();
    }'
  put corpus/t/1 a && put corpus/t/2 b && put corpus/t/3 c
  export BUG
  for BUG in first together exit; do
    rm -rf corpus/t/crash-* corpus/t/.fuzzkeep
    cases
    expect_case t/@batch Failed
    fuzz
    expect_verdict FAIL
    if [[ $BUG == first ]]; then
      expect_json '.targets[0].findings[0] | .state == "seed" and (.file | endswith("/3"))'
    else
      expect_output 'input: +"a", then "c"'
      cases -L fuzz-regression
      expect_output '1 tests failed'
    fi
  done
}

test_a_property_that_keeps_state_gets_a_sequence_with_its_last_values() {
  project <<<'add_fuzz_target(t SOURCES t.c TIME 5m)'
  put t.c '#include <fuzzkeep/fuzzkeep.h>\n#include <stdlib.h>\nFK_PROPERTY(p, t) {
    static int64_t last;
    int64_t n = fk_int(t, "n", 0, 9);
    FK_CHECK(t, last != 3 || n != 7 || getenv("FIXED"));
    last = n;
  }'
  configure
  fuzz
  expect_json '.targets[0].findings[0] | .calls == 2 and .values == ["n = 7"]'
  cases -L fuzz-regression
  expect_failure
  FIXED=1 cases -L fuzz-regression
  expect_status 0
  sed -i 's/"n", 0, 9/"n", 0, 5/' t.c
  fuzzkeep migrate
  expect_output 'left as it is: it is a sequence'
}
