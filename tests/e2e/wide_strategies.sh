# shellcheck shell=bash
# What FuzzKeep adds to the engine's search, and that it fails no healthy harness.

test_strategies_find_what_the_engines_defaults_miss_and_yield_to_the_user() {
  local subjects=$FK_ROOT/bench/subjects
  project <<EOF
add_fuzz_target(long SOURCES "$subjects/long_input.c")
add_fuzz_target(length_first SOURCES "$subjects/length_first.c")
add_fuzz_target(hashed SOURCES "$subjects/hashed_keywords.c")
add_fuzz_target(masked SOURCES "$subjects/transformed_comparison.c")
add_fuzz_target(short SOURCES "$subjects/long_input.c" MAX_LEN 100)
add_fuzz_target(unguided SOURCES "$subjects/transformed_comparison.c" ENGINE_ARGS -use_value_profile=0)
EOF
  configure
  local name
  for name in long length_first hashed masked; do
    fuzz "$name" --time 9000000x --jobs 1 --seed 1 --minimize-time 0
    expect_verdict FAIL
  done
  refute grep -q 'strategy "value profile"' "$(jq -r .targets[0].log report.json)"
  fuzz short unguided --time 800000x --jobs 1 --seed 1
  expect_verdict PASS
  refute grep -q 'strategy "value profile"' "$(jq -r '.targets[] | select(.name == "unguided").log' report.json)"
}

test_compared_values_are_put_into_the_input_unless_the_user_says_no() {
  project <<'EOF'
add_fuzz_target(t SOURCES t.c)
add_fuzz_target(off SOURCES t.c ENGINE_ARGS -use_cmp=0)
EOF
  harness t.c 'if (size < 12) return 0;
    NEED(data[0], 0x91) NEED(data[1], 0x13) NEED(data[2], 0xa7) NEED(data[3], 0x5c)
    NEED(data[4], 0xe2) NEED(data[5], 0x38) NEED(data[6], 0x7b) NEED(data[7], 0xc4)
    NEED(data[8] << 8 | data[9], 0x2df1) NEED(data[10] | data[11] << 8, 0x8e66)
    abort();' '#define NEED(a, b) if ((a) != (b)) return 0; sink++;'
  put corpus/t/seed abcdefghijkl
  put corpus/off/seed abcdefghijkl
  configure
  fuzz t --time 50000x --jobs 1 --seed 1 --minimize-time 0
  expect_verdict FAIL
  fuzz off --time 50000x --jobs 1 --seed 1
  expect_verdict PASS
}

test_a_harness_keeps_its_own_cross_over_and_extra_counters() {
  single 'counters[0] = size > 3; if (size == 9 && crossed) abort();' '' '
    __attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t counters[8];
    static int crossed;
    size_t LLVMFuzzerCustomCrossOver(const uint8_t *a, size_t a_size, const uint8_t *b, size_t b_size,
                                     uint8_t *out, size_t most, unsigned seed) {
      crossed = 1;
      return 0;
    }'
  fuzz --time 100000x --jobs 1 --seed 1
  expect_verdict FAIL
}

test_a_cross_over_in_a_library_is_called() {
  project <<'EOF'
add_library(shared SHARED cross.c)
add_library(archive STATIC cross.c)
add_fuzz_target(from_shared SOURCES t.c LIBRARIES shared LINK_OPTIONS LINKER:--no-as-needed)
add_fuzz_target(from_archive SOURCES t.c LIBRARIES archive
                LINK_OPTIONS LINKER:--undefined=LLVMFuzzerCustomCrossOver)
EOF
  harness t.c 'if (size == 64 && data[0] == 1 && memcmp(data, data + 1, 63) == 0) abort();'
  cat >cross.c <<'EOF'
#include <string.h>
size_t LLVMFuzzerCustomCrossOver(const char *a, size_t a_size, const char *b, size_t b_size,
                                 char *out, size_t most, unsigned seed) {
  return most < 64 ? 0 : (memset(out, 1, 64), 64);
}
EOF
  configure
  local name
  for name in from_shared from_archive; do
    put "corpus/$name/seed" "$(printf 'seed%.0s' {1..20})"
    fuzz "$name" --time 2000x --jobs 1 --seed 1 --minimize-time 0
    expect_verdict FAIL
  done
}

test_only_a_harnesss_own_mutator_makes_its_inputs() {
  single 'if (size > 1) assert(data[0] == (uint8_t)size && data[1] == 1); sink = size > 9 && data[9] == 1;' '' '
    size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
    size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
      size = LLVMFuzzerMutate(data, size, most);
      data[0] = (uint8_t)size;
      data[1] = 1;
      return size;
    }'
  fuzz --time 400000x --jobs 1 --seed 1
  expect_verdict PASS
}

test_long_inputs_that_exceed_a_limit_fail_unless_the_user_keeps_inputs_short() {
  project <<'EOF'
add_fuzz_target(slow SOURCES slow.c TIMEOUT 1s)
add_fuzz_target(grows SOURCES grows.c RSS_LIMIT_MB 1000)
add_fuzz_target(held SOURCES slow.c TIMEOUT 1s ENGINE_ARGS -len_control=1000000)
EOF
  harness slow.c 'if (size > 4096) usleep(size * 130);'
  harness grows.c 'if (size > 4096) free(kept = malloc(size * size * 8));'
  configure
  fuzz slow --time 430000x --jobs 1 --seed 1 --minimize-time 0
  expect_json '.targets[0].findings | map([.kind, .state]) == [["timeout", "saved"]]'
  fuzz grows --time 430000x --jobs 1 --seed 1 --minimize-time 0
  expect_json '.targets[0].findings | map([.kind, .state]) == [["oom", "saved"]]'
  fuzz held --time 430000x --jobs 1
  expect_verdict PASS
}

test_costly_long_inputs_end_their_turn_under_a_budget_of_executions() {
  single 'if (size > 8000) {
      for (size_t i = 0; i < 20000000; i++) sink = data[i % 8000] == data[0];
      FILE *log = fopen(getenv("COSTLY"), "a");
      fputc(0, log);
      fclose(log);
    }'
  export COSTLY=$PWD/costly
  fuzz --time 6000x --jobs 3 --seed 1
  expect_verdict PASS
  ok test "$(stat -c %s costly)" -le 20
}
