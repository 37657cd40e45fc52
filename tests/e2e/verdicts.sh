# shellcheck shell=bash
# No result is rounded up to a pass.

status_says() {
  grep -qE "$1" <(build/bin/fuzzkeep status)
}

start_fuzzing() {
  start build/bin/fuzzkeep run --json report.json --jobs 2 "$@"
  eventually status_says '^running: .* is fuzzing.* [0-9]+,[0-9,]+ executions'
}

test_interrupts_and_kills_leave_no_process_and_no_pass() {
  single 'static int forked;
    if (!forked++ && fork() == 0) for (setsid();;) pause();
    sink = size > 3;' 'TIME 1h'
  fuzz --time 2000x
  expect_verdict PASS
  expect status_says '^finished: PASS'

  start_fuzzing
  send INT && finish
  expect_verdict INCONCLUSIVE
  expect_json '.reason | contains("the user")'
  expect no_own_processes

  start_fuzzing --time forever
  send INT && finish
  expect_verdict PASS

  start_fuzzing --time forever
  send TERM && finish
  expect_verdict INCONCLUSIVE
  expect_json '.reason | contains("outside signal")'

  start_fuzzing
  send STOP
  eventually status_says '^stalled'
  send KILL && finish
  eventually no_own_processes
  expect status_says '^died'
  expect_json '.verdict == "INCONCLUSIVE"'
  expect_json '.verdict == "INCONCLUSIVE"' build/_fuzzkeep/last-run.json
}

# The id of a worker that has been running inputs, and has not ended.
worker() {
  cat build/worker
}

test_a_worker_that_is_killed_or_held_from_outside_is_no_finding() {
  single 'static long calls;
    if (++calls == 2000) { FILE *id = fopen("id", "w"); fprintf(id, "%d", getpid()); fclose(id); rename("id", "worker"); }
    if (calls == 2000) while (access("go", F_OK) != 0) usleep(1000);
    sink = size > 3;' 'TIMEOUT 3s'
  local signal
  for signal in KILL TERM INT USR1; do
    rm -f build/worker
    start build/bin/fuzzkeep run --json report.json --jobs 1 --time 1h
    eventually test -e build/worker
    kill "-$signal" "$(worker)" && finish
    expect_verdict INCONCLUSIVE
    expect_json '(.reason | contains("outside signal")) and .targets[0].findings == []'
  done
  rm build/worker
  start build/bin/fuzzkeep run --json report.json --jobs 1 --time 100000x
  eventually test -e build/worker
  kill -STOP "$(worker)" && touch build/go && finish
  expect_json '.verdict == "INCONCLUSIVE" and .targets[0].findings == []'
  expect no_own_processes
}

test_one_worker_that_crashes_fails_the_run() {
  single 'static long calls;
    if (++calls == 5000 && mkdir("first", 0777) == 0) abort();
    sink = size > 3;' 'TIME 100000x' '#include <sys/stat.h>'
  fuzz --jobs 2
  expect_verdict FAIL
}

test_a_run_without_mutation_or_instrumentation_is_no_pass() {
  project <<'EOF'
add_fuzz_target(t SOURCES t.c)
add_fuzz_target(blind SOURCES t.c TIME 2000x)
set_target_properties(blind_fuzz_harness PROPERTIES FUZZKEEP_INSTRUMENT OFF)
add_fuzz_target(typo SOURCES t.c TIME 1h ENGINE_ARGS -use_value_profil=1)
EOF
  harness t.c 'if (STARTS("slow")) usleep(100000); sink = size > 3;'
  local i
  for i in $(seq 20); do put "corpus/t/$i" "slow$i"; done
  configure
  fuzz t --time 500ms
  expect_verdict INCONCLUSIVE
  expect_output 'mutation'
  fuzz blind
  expect_verdict BLOCKED
  fuzz typo
  expect_verdict BLOCKED
  expect_output 'use_value_profil'
}

test_a_runtime_that_cannot_start_blocks_and_blames_no_input() {
  single 'sink = size > 3;' '' '#ifdef __clang__
    __attribute__((constructor)) static void babble(void) {
      while (getenv("LOOP")) fputs("AddressSanitizer:DEADLYSIGNAL\n", stderr);
    }
    #endif'
  put corpus/t/seed x
  local setting
  for setting in ASAN_OPTIONS=redzone=3 LOOP=1; do
    run env "$setting" build/bin/fuzzkeep run --json report.json
    expect_verdict BLOCKED
    expect_json '.targets[0].findings == []'
    expect test "$(wc -c <"$OUT")" -lt 10000
  done
  expect no_own_processes
}

test_harmless_inherited_options_still_apply() {
  single 'if (STARTS("!")) { char *fresh = malloc(1); assert(*fresh != 0x55); free(fresh); }'
  put input '!'
  ASAN_OPTIONS=exitcode=0:malloc_fill_byte=85 fuzzkeep import t input
  expect_verdict FAIL
}

test_a_broken_or_hanging_build_blocks() {
  project <<'EOF'
add_fuzz_target(t SOURCES t.c TIME 2000x)
add_fuzz_target(broken SOURCES broken.c)
add_fuzz_target(stuck SOURCES t.c)
add_custom_target(wait COMMAND "${CMAKE_SOURCE_DIR}/sleep" 1000)
add_dependencies(stuck_fuzz_harness wait)
EOF
  harness t.c 'sink = size > 3;' && harness broken.c 'not C'
  cp "$(command -v sleep)" .
  configure
  fuzz broken t
  expect_verdict BLOCKED
  expect_json '[.targets[].verdict] == ["BLOCKED", "PASS"]'
  FUZZ_BUILD_TIME=2s fuzz stuck
  expect_verdict BLOCKED
  expect_output watchdog
  expect no_own_processes
  start build/bin/fuzzkeep run stuck
  eventually pgrep -f "^$PWD/sleep" >/dev/null
  send KILL && finish
  eventually no_own_processes
}

test_a_harness_that_prints_without_end_fills_no_disk() {
  single 'static char noise[1 << 16]; fwrite(noise, 1, sizeof noise, stdout); sink = size > 3;'
  fuzz --time 16000x
  expect_verdict PASS
  expect test "$(du -sk build/_fuzzkeep/runs | cut -f1)" -lt 5000
}

test_wrong_usage_exits_with_2_and_says_what_to_type() {
  single ''
  local arguments advice
  while IFS='|' read -r arguments advice; do
    # shellcheck disable=SC2086
    fuzzkeep $arguments
    expect_status 2
    expect_output "$advice"
  done <<'EOF'
|--help
rnu|--help
run nothing|targets are: t
run --tiem 5s|no option --tiem
run --time|needs a value
run --time 0|10000x or forever
run --time -1|10000x or forever
run --seed 0|1 to 4294967295
run --seed 4294967296|1 to 4294967295
run --jobs 0|FUZZ_JOBS
run -B /|not a build tree
show t/none|fuzzkeep list
import t|usage
EOF
  FUZZ_KEEP_GOING=maybe fuzzkeep run
  expect_status 2
}

test_a_run_that_never_starts_leaves_no_old_pass() {
  single 'sink = size > 3;' 'TIME 2000x'
  fuzz
  expect_verdict PASS
  FUZZ_TIME=soon fuzz
  expect_json '.verdict == "BLOCKED"'
  expect_json '.verdict == "BLOCKED"' build/_fuzzkeep/last-run.json
  fuzz
  harness t.c 'not C'
  run cmake --build build --target fuzz-t
  refute test -e build/_fuzzkeep/last-run.json
}

test_the_users_text_stays_text_in_every_report() {
  single 'if (size > 0) { fputs("\033]0;title\a<b>", stderr); assert(!"</pre><script>*a*|`\033[1m"); }'
  put $'corpus/t/crash-\e[31m<img>&\xff' '\x1b[2J]]></failure>'
  echo earlier >summary.md
  GITHUB_STEP_SUMMARY=summary.md fuzz --junit junit.xml --markdown summary.md
  expect_verdict FAIL
  refute grep -qP '[\x00-\x08\x0b-\x1f]' "$OUT" junit.xml summary.md report.json
  expect_equal "$(xmllint --xpath 'count(//*)' junit.xml)" 3
  expect grep -qF '</pre><script>*a*' <(xmllint --xpath 'string(//failure)' junit.xml)
  expect_equal "$(grep -o '<[^>]*>' summary.md | tr -d '\n')" '<pre></pre>'
  refute grep -q '[*`]' summary.md
  expect_equal "$(head -n 1 summary.md)" earlier
  expect_json '.targets[0].findings[0].signature | contains("<script>")'
}
