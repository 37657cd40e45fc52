# shellcheck shell=bash
# Many bugs and many targets in one run.

test_three_planted_bugs_give_exactly_three_regressions() {
  single 'assert(!(size > 1 && data[0] == 1 && data[1] == 2));
    if (STARTS("over")) sink = data[size];
    if (size >= 4 && data[0] == 71 && data[1] == 111 && data[2] == 33 && data[3] == 63) deep();' '' \
    'static void deep(void) { abort(); }'
  FUZZ_KEEP_GOING=1 fuzz --time 100000x --jobs 1 --seed 1
  expect_verdict FAIL
  expect_regressions 3
  expect_output 'known failures .* of the budget'
  expect_json '.targets[0] | .executions == 100000 and .known_ms > 0'
  expect test "$(sed -n 's/.*known failures came up \([0-9,]*\) .*/\1/p' "$OUT" | tr -d ,)" -lt 500

  # They are known now, and stop a run that does not keep going.
  fuzz --keep-going --time 20000x
  expect_regressions 3
  expect_json '.targets[0] | .executions == 20000 and all(.findings[]; .state == "known")'
  fuzz
  expect_json '.verdict == "FAIL" and .targets[0].executions == 0'
}

test_a_target_that_fails_does_not_stop_the_others() {
  project <<'EOF'
add_fuzz_target(a SOURCES bad.c TIME 1s)
add_fuzz_target(good_b SOURCES good.c TIME 500ms)
add_fuzz_target(good_c SOURCES good.c TIME 3000x)
EOF
  harness bad.c 'if (size == 1) abort();' && harness good.c 'sink = size > 3;'
  configure
  run cmake --build build --target fuzz-all
  expect_failure
  expect_json '.verdict == "FAIL" and [.targets[].verdict] == ["FAIL", "PASS", "PASS"]
    and .targets[2].executions == 3000' build/_fuzzkeep/last-run.json
  fuzz 'good_*' --time 5001x
  expect_verdict PASS
  expect_json '[.targets[].executions] == [2501, 2500]'
  fuzz 'good_*' --time 1s --jobs 1
  expect_verdict PASS
}

test_two_runs_at_once_save_one_regression() {
  project <<<'add_fuzz_target(t SOURCES t.c TIME 5m)'
  harness t.c 'if (size > 2 && data[0] == 33) abort();'
  configure
  build/bin/fuzzkeep run --json other.json --minimize-time 0 >other.txt 2>&1 &
  fuzz --minimize-time 0
  wait $! || true
  expect_verdict FAIL
  expect_json '.verdict == "FAIL"' other.json
  expect_regressions 1
}

test_a_seeded_run_repeats_and_its_record_says_how() {
  single 'uint32_t hash = 0;
    for (size_t i = 0; i < size; i++) hash = hash * 31 + data[i];
    FILE *trace = fopen(getenv("TRACE"), "a");
    fprintf(trace, "%u\n", hash);
    fclose(trace);
    if (size > 2 && data[0] == 71 && data[1] == 111 && getenv("BUG")) abort();'
  put corpus/t/a hello && put corpus/t/b world
  local trace
  for trace in 7-first 7-second 8-other; do
    rm -rf build/_fuzzkeep/cache
    TRACE=$trace FUZZ_SEED=${trace%-*} fuzz --time 5000x --jobs 1
    expect_output "FUZZ_SEED=${trace%-*}"
  done
  expect cmp build/7-first build/7-second
  refute cmp -s build/7-first build/8-other

  git init -q . && git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m start
  TRACE=/dev/null BUG=1 fuzz --time 5m --seed 9
  expect_json ".format == 1 and .seed == 9 and .executions > 0 and (.compiler | startswith(\"Clang\"))
    and .commit == \"$(git rev-parse HEAD)\"" corpus/t/.fuzzkeep/*.json
}

test_keeping_going_gets_past_a_bug_that_nearly_every_input_has() {
  single 'if (size > 0 && !memchr(data, 58, size)) sink = data[size];
    if (STARTS("deep:")) abort();'
  put corpus/t/seed a:b
  fuzz --keep-going --time 5000x --jobs 1 --seed 1
  expect_regressions 2
  expect_json '.targets[0] | .executions == 5000 and .warnings == [] and .findings[0].hits > 0'
}

test_a_build_during_a_run_does_not_change_what_it_fuzzes() {
  single 'if (size == 1 && access("go", F_OK) != 0) {
      fclose(fopen("waiting", "w"));
      while (access("go", F_OK) != 0) usleep(1000);
    }' 'TIMEOUT 5m'
  start build/bin/fuzzkeep run --jobs 1 --time 250000x
  eventually test -e build/waiting
  harness t.c 'abort();'
  cmake --build build/_fuzzkeep/libfuzzer --target t_fuzz_harness >/dev/null
  touch build/go
  finish
  expect_verdict PASS
}

test_a_worker_goes_on_when_it_can_keep_none_of_the_known_inputs() {
  project <<'EOF'
add_fuzz_target(vanishing SOURCES vanishing.c)
add_fuzz_target(choosy SOURCES choosy.c)
add_fuzz_target(refusing SOURCES refusing.c)
EOF
  # Another worker removes a cached input when it finds a shorter one.
  harness vanishing.c 'if (fuzzing) unlink(getenv("CACHED"));' 'static int fuzzing;
    int LLVMFuzzerInitialize(int *argc, char ***argv) { fuzzing = *argc > 5; return 0; }'
  harness choosy.c 'if (size < 3) return -1; if (data[0] == 7) sink = 1;'
  harness refusing.c 'if (size > 0) return -1;'
  configure -DFUZZKEEP_ENGINE=libfuzzer
  export CACHED=$PWD/build/_fuzzkeep/cache/vanishing/only
  put "$CACHED" abc
  fuzz vanishing choosy --time 20000x --jobs 1
  expect_verdict PASS
  refute test -e "$CACHED"
  fuzz refusing --time 10000x
  expect_verdict INCONCLUSIVE
  expect_output 'rejected every input'
}
