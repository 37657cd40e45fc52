# shellcheck shell=bash
# What the search finds, for each kind of target, and that it fails no healthy harness.

test_the_search_finds_each_planted_bug_and_keeps_to_max_len() {
  local subject
  for subject in "$FK_ROOT"/bench/subjects/*.c; do
    echo "add_fuzz_target($(basename "$subject" .c) SOURCES \"$subject\""
    [[ ! -f ${subject%.c}.seed ]] || echo "SEEDS \"${subject%.c}.seed\""
    echo ")"
  done | project
  echo "add_fuzz_target(short SOURCES \"$FK_ROOT/bench/subjects/long_input.c\" MAX_LEN 100)" >>CMakeLists.txt
  configure
  fuzz --time 3500000x --jobs 1 --seed 2 --minimize-time 0
  expect_json '(.targets | length) == 20 and all(.targets[]; .verdict == if .name == "short" then "PASS" else "FAIL" end)'
}

test_walls_of_structure_stand_without_the_parts_that_pass_them() {
  project <<'EOF'
set(subjects "${ROOT}/bench/subjects")
foreach(name nested_lengths nested_checksums)
  add_fuzz_target(${name} SOURCES "${subjects}/${name}.c" SEEDS "${subjects}/${name}.seed")
endforeach()
add_library(scanner SHARED "${subjects}/scanner.c")
target_compile_definitions(scanner PRIVATE LLVMFuzzerTestOneInput=library_input)
target_link_options(scanner PRIVATE -Wl,-Bsymbolic-functions)
add_fuzz_target(scanner SOURCES "${ROOT}/bench/real/plain.c" LIBRARIES scanner)
EOF
  configure "-DROOT=$FK_ROOT"
  FUZZKEEP_HAVOC_WITHOUT=fields,repair,tables fuzz --time 300000x --jobs 1 --seed 1
  expect_verdict PASS
  fuzz --time 900000x --jobs 1 --seed 1
  expect_json '.targets | map(.findings | map(.state)) == [["saved"], ["saved"], ["saved"]]'
}

test_lengths_are_learned_far_into_a_long_seed() {
  single 'if (size < 60000) return 0;
    data += 60000, size -= 60000;
    for (int depth = 0; depth < 5; depth++, data += 2, size -= 2)
      if (size < 2 || data[0] != 0x90 + depth || data[1] + 2U != size) return 0;
    if (size > 150) abort();'
  mkdir -p corpus/t
  { head -c 60000 /dev/zero && printf '\220\14\221\12\222\10\223\6\224\4text'; } >corpus/t/seed
  fuzz --time 150000x --jobs 1 --seed 2 --minimize-time 0
  expect_verdict FAIL
}

test_workers_that_share_a_corpus_count_each_edge_once() {
  single 'for (size_t i = 0; i < size && i < 8; i++) switch (data[i] ^ i * 17) { CASES(0) CASES(100) CASES(200) }' '' '
    #define CASE(n) case n: sink = n; sink++; break;
    #define CASES(n) CASE(n) CASE(n + 3) CASE(n + 11) CASE(n + 14) CASE(n + 22) CASE(n + 31) CASE(n + 47)'
  fuzz --time 400000x --jobs 8 --seed 1
  expect_verdict PASS
  expect_json '.targets[0] | .coverage > 20 and .engines[0].new_edges <= .coverage'
}

test_havoc_solves_comparisons_for_every_kind_of_target() {
  project <<'EOF'
add_fuzz_target(plain SOURCES t.c)
add_fuzz_target(mutator SOURCES t.c "${ROOT}/bench/real/mutator.c")
add_fuzz_target(threads SOURCES t.c thread.c LIBRARIES pthread)
add_fuzz_target(memory SOURCES t.c SANITIZERS memory)
add_fuzz_target(thread SOURCES t.c SANITIZERS thread)
add_fuzz_target(property SOURCES t.c "${ROOT}/bench/real/property.c" PROPERTY takes_any_bytes)
set_source_files_properties(t.c PROPERTIES COMPILE_DEFINITIONS
  $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,property_fuzz_harness>:LLVMFuzzerTestOneInput=library_input>)
EOF
  harness t.c 'if (size < 12) return 0;
    NEED(data[0], 0x91) NEED(data[1], 0x13) NEED(data[2], 0xa7) NEED(data[3], 0x5c)
    NEED(data[4], 0xe2) NEED(data[5], 0x38) NEED(data[6], 0x7b) NEED(data[7], 0xc4)
    NEED(data[8] << 8 | data[9], 0x2df1) NEED(data[10] | data[11] << 8, 0x8e66)
    abort();' '#define NEED(a, b) if ((a) != (b)) return 0; sink++;'
  put thread.c '#include <pthread.h>\n#include <unistd.h>
    static void *idle(void *unused) { for (;;) pause(); }
    __attribute__((constructor)) static void begin(void) { pthread_t id; pthread_create(&id, 0, idle, 0); }'
  configure "-DROOT=$FK_ROOT"
  fuzz --time 600000x --jobs 1 --seed 1 --minimize-time 0
  expect_json '(.targets | length) == 6 and all(.targets[]; .verdict == "FAIL" and (.engines | map(.name)) == ["havoc"])'
}

test_extra_counters_and_the_depth_of_the_stack_guide_the_search() {
  project <<'EOF'
add_fuzz_target(counted SOURCES counted.c MAX_LEN 16)
add_fuzz_target(deep SOURCES deep.c MAX_LEN 16)
EOF
  local score='__attribute__((no_sanitize("coverage"), noinline)) static int score(const uint8_t *data, size_t size) {
      int same = 0;
      while (same < size && same < 4 && data[same] == 37 * same + 11) same++;
      if (same == 4) abort();
      return same;
    }'
  harness counted.c 'counters[score(data, size)] = 1;' "$score"'
    __attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t counters[8];'
  harness deep.c 'descend(10000 << score(data, size));' "$score"'
    __attribute__((noinline)) static void bottom(void) { descended(); }
    __attribute__((no_sanitize("coverage", "address"))) static void descend(int bytes) {
      kept = __builtin_alloca(bytes);
      bottom();
    }'
  sed -i 's/^static volatile int sink;/&\nstatic void nothing(void) {}\nstatic void (*volatile descended)(void) = nothing;/' deep.c
  configure
  FUZZKEEP_HAVOC_WITHOUT=depth fuzz deep --time 300000x --jobs 1 --seed 1
  expect_verdict PASS
  fuzz --time 600000x --jobs 1 --seed 1 --minimize-time 0
  expect_json '.targets | map(.verdict) == ["FAIL", "FAIL"]'
}

test_havoc_itself_stays_within_its_buffers() {
  project <<'EOF'
foreach(length 1 3 8 100 70000)
  add_fuzz_target(plain_${length} SOURCES t.c MAX_LEN ${length})
  add_fuzz_target(mutator_${length} SOURCES t.c "${ROOT}/bench/real/mutator.c" MAX_LEN ${length})
endforeach()
EOF
  harness t.c 'unsigned sum = 0;
    for (size_t i = 0; i < size && i < 40; i++) sum = sum * 33 + data[i];
    if (sum % 100000 == 4711 || STARTS("a word")) sink++;
    if (size == 77 || size > 5000) sink--;'
  put checking '#!/bin/sh\ncase "$*" in *clang*/havoc.c) set -- "$@" -fsanitize=address ;; esac\nexec "$@"\n'
  chmod +x checking
  export FUZZKEEP_OWN_LAUNCHER="$PWD/checking;${FUZZKEEP_OWN_LAUNCHER:-env}"
  configure "-DROOT=$FK_ROOT"
  fuzz --time 1000000x --seed 1
  expect_verdict PASS
  expect grep -q __asan_report build/_fuzzkeep/libfuzzer/_fuzzkeep/runtime/runtime/havoc.o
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
add_fuzz_target(held SOURCES slow.c TIMEOUT 1s MAX_LEN 4096)
EOF
  harness slow.c 'if (size > 4096) usleep(size * 130);'
  harness grows.c 'if (size > 4096) free(kept = malloc(size * size * 8));'
  configure
  fuzz slow --time 430000x --jobs 1 --seed 1 --minimize-time 0
  expect_json '.targets[0].findings | map([.kind, .state]) == [["timeout", "saved"]]'
  fuzz grows --time 430000x --jobs 1 --seed 1 --minimize-time 0
  expect_json '.targets[0].findings | map([.kind, .state]) == [["oom", "saved"]]'
  fuzz held --time 100000x --jobs 1
  expect_verdict PASS
}

test_a_budget_of_executions_cuts_slow_inputs_short_and_still_repeats() {
  single 'if (size < 2 || data[0] % 4 != 1) return 0;
    if (data[1] % 2) free(memset(kept = malloc(50 << 20), 1, 50 << 20));
    else for (size_t i = 0; i < 30000000 || getenv("HANG"); i++) if (data[i % 2] == (uint8_t)i) sink++;' 'TIMEOUT 5s'
  local run
  for run in first second; do
    fuzz --time 3000x --jobs 1 --seed 1
    expect_verdict PASS
    expect_json '.targets[0] | .executions == 3000 and (.limits | any(test("were cut short")))'
    jq .targets[0].limits report.json >build/_fuzzkeep/cache/limits
    mv build/_fuzzkeep/cache "$run"
  done
  expect diff -r first/t second/t
  expect diff first/limits second/limits
  HANG=1 fuzz --time 3000x --jobs 1 --seed 1 --minimize-time 0
  expect_json '.targets[0].findings | map([.kind, .state]) == [["timeout", "saved"]]'

  # Only some of the inputs that are cut short in this loop are endless.
  rm -r corpus build/_fuzzkeep/cache
  single 'if (size < 2 || data[0] % 8 != 2) return 0;
    volatile uint32_t step = data[1] % 4 != 3;
    for (uint32_t i = 0; i < 5000000; i += step) if (data[0] == (uint8_t)i) sink++;' 'TIMEOUT 2s'
  fuzz --time 10000x --jobs 1 --seed 2 --minimize-time 0
  expect_verdict FAIL
}

test_a_mutator_that_makes_nothing_or_overflows_is_no_pass() {
  single 'if (size > 1) abort();' '' '
    size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
      if (getenv("OVERFLOW")) data[most] = 1;
      return 0;
    }'
  fuzz --time 5000x --jobs 1
  expect_verdict INCONCLUSIVE
  OVERFLOW=1 fuzz --time 5000x --jobs 1
  expect_verdict FAIL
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
  ok test "$(stat -c %s costly)" -le 60
}

# Each box starts with its whole size, and the boxes in it must fill it exactly.
test_lengths_that_count_their_header_are_learned_beside_much_other_data() {
  project <<<'add_fuzz_target(t SOURCES t.c)'
  cat >t.c <<'EOF'
#include <stdint.h>
#include <stdlib.h>
static int fills(const uint8_t *at, size_t left, int depth, size_t *longest) {
  for (size_t size = 0; left > 0; at += size, left -= size) {
    if (left < 4 || (size = (size_t)at[0] << 8 | at[1]) < 4 || size > left || at[2] != '.') return 0;
    if (at[3] == 'a' + depth && depth < 4 ? !fills(at + 4, size - 4, depth + 1, longest) : at[3] < 'x') return 0;
    if (depth == 4 && at[3] == 'x') *longest = size;
  }
  return 1;
}
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  size_t longest = 0;
  if (size > 50000 && fills(data, size - 50000, 0, &longest) && longest > 200) abort();
  return 0;
}
EOF
  mkdir -p corpus/t
  { printf '\0\60.a\0\45.b\0\32.c\0\17.d\0\13.xpayload' && printf '\0\7.yend%.0s' 1 2 3 4 &&
    head -c 50000 /dev/zero; } >corpus/t/seed
  configure
  fuzz --time 10000x --jobs 1 --seed 1 --minimize-time 0
  expect_verdict FAIL
}
