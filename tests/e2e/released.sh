# shellcheck shell=bash
# What commits 5b348f2 and f62097e released. Add to these tests; never change or remove one.
#
# tests/released/corpus-1 is what the first wrote for released_project, and corpus-2 what the second
# wrote for later_project. Their hidden names start with "dot-" there, so that `fuzzkeep check` does not
# take them for corpora of this repository.

# It uses every keyword and every C function. -DFIXED=ON takes its bugs out.
released_project() {
  project <<'EOF'
add_compile_definitions(FIXED=$<BOOL:${FIXED}>)
add_library(l INTERFACE)
target_compile_definitions(l INTERFACE FROM_LIBRARY)
add_fuzz_target(t SOURCES t.c LIBRARIES l DEFINITIONS DEFINED INCLUDE_DIRECTORIES include
  COMPILE_OPTIONS -DOPTION COMPILE_FEATURES c_std_11 LINK_OPTIONS LINKER:--wrap=rand CORPUS corpus/t
  SEEDS seeds DICTIONARY words TIME 2000x TIMEOUT 1m MAX_LEN 64 RSS_LIMIT_MB 1000
  ENGINE_ARGS -only_ascii=1 --own ENVIRONMENT A=b WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}/include" LABELS mine)
fuzzkeep_add_target(p SOURCES p.c PROPERTY every_draw MAX_COUNT 5 BATCH TIME 2000x)
set_target_properties(t_fuzz_harness PROPERTIES FUZZKEEP_INSTRUMENT ON)
EOF
  put include/mine.h '#if !defined(FROM_LIBRARY) || !defined(DEFINED) || !defined(OPTION)\n#error\n#endif\n'
  put seeds/one 1 && put words '"word"\n'
  harness t.c 'assert(rand() == 7 && getenv("A") != NULL && access("mine.h", R_OK) == 0);
    if (!FIXED && STARTS("read past")) sink = data[size];
    if (!FIXED && STARTS("lose it")) { kept = malloc(9); kept = NULL; }
    if (!FIXED && STARTS("overflow")) sink = INT_MAX + (int)size;
    assert(FIXED || !STARTS("retire me"));' '#include <mine.h>
    int __wrap_rand(void) { return 7; }'
  cat >p.c <<'EOF'
#include <fuzzkeep/fuzzkeep.h>
#include <string.h>
static void digit(fk_test *t, void *item, void *context) { *(int *)item = (int)fk_int(t, "digit", 0, 9); }
FK_PROPERTY(other, t) { FK_CHECK(t, !fk_bool(t, "b")); }
FK_PROPERTY(every_draw, t) {
  size_t size, count;
  bool all = fk_int(t, "i", -1000, 1000) == -77;
  all &= fk_uint(t, "u", 0, UINT64_MAX) == 0x5eed1234;
  all &= fk_bool(t, "b");
  all &= fk_double(t, "d", 0, 10) == 2.5;
  all &= fk_any_double(t, "a") == -1e300;
  all &= fk_choice(t, "c", "x|y|z") == 2;
  const uint8_t *data = fk_data(t, "data", 0, 9, &size);
  all &= size == 2 && data[0] == 0 && data[1] == 255;
  fk_begin(t, "texts");
  all &= strcmp(fk_string(t, "s", 9), "a\"b") == 0;
  all &= strcmp(fk_utf8(t, "e", 9), "\xc3\xa9") == 0;
  fk_end(t);
  int *digits = fk_list(t, "digits", 0, 3, &count, sizeof *digits, digit, NULL);
  FK_ASSUME(t, fk_memory(t, 1) != NULL);
  FK_CHECK_MSG(t, FIXED || !(all && count == 2 && digits[0] == 4 && digits[1] == 5), "all %d", 10);
}
FK_SEED(every_draw, all, s) {
  fk_seed_int(s, "i", -77);
  fk_seed_uint(s, "u", 0x5eed1234);
  fk_seed_bool(s, "b", true);
  fk_seed_double(s, "d", 2.5);
  fk_seed_double(s, "a", -1e300);
  fk_seed_string(s, "c", "z");
  fk_seed_data(s, "data", "\0\xff", 2);
  fk_seed_begin(s, "texts");
  fk_seed_string(s, "s", "a\"b");
  fk_seed_string(s, "e", "\xc3\xa9");
  fk_seed_end(s);
  fk_seed_list(s, "digits");
  fk_seed_int(s, NULL, 4);
  fk_seed_int(s, NULL, 5);
  fk_seed_end(s);
}
EOF
}

# A sequence, a finding of each further sanitizer, and C++ draws. The file `fixed` takes its bugs out.
later_project() {
  project C CXX <<'EOF'
add_compile_definitions("FIXED=(access(\"${CMAKE_SOURCE_DIR}/fixed\", F_OK) == 0)")
find_package(Threads REQUIRED)
add_fuzz_target(t SOURCES t.c LIBRARIES Threads::Threads SANITIZERS address memory thread)
add_fuzz_target(p SOURCES p.cpp COMPILE_FEATURES cxx_std_17)
EOF
  harness t.c 'static int armed;
    pthread_t other;
    armed = armed || STARTS("arm");
    if (STARTS("fire")) assert(FIXED || !armed);
    if (STARTS("unset") && !FIXED) { kept = malloc(8); if (*(int *)kept == 7) sink = 1; free(kept); }
    if (STARTS("race") && !FIXED) { pthread_create(&other, NULL, count, NULL); count(NULL); pthread_join(other, NULL); }' \
    '#include <pthread.h>
    static void *count(void *unused) { sink++; return unused; }'
  cat >p.cpp <<'EOF'
#include <fuzzkeep/fuzzkeep.hpp>
#include <unistd.h>
#include <variant>
enum class Unit { inch, metre };
struct Box { int width; int height; std::string label; };
FK_PROPERTY(fits, t) {
  const auto boxes = fk::draw<std::vector<Box>>(t, "boxes");
  const auto unit = fk::draw(t, "unit", fk::range(Unit::inch, Unit::metre));
  const auto scale = fk::draw(t, "scale", fk::one_of(fk::just(1), fk::map([](int x) { return 10 * x; }, fk::range(1, 9))));
  const auto lid = fk::draw<std::variant<bool, Box>>(t, "lid");
  FK_CHECK(t, boxes.empty() || boxes[0].width < 1000 || unit == Unit::inch || scale < 20 || lid.index() == 0 || FIXED);
}
EOF
}

# released_corpus [number]
released_corpus() {
  local path
  cp -r "$FK_ROOT/tests/released/corpus-${1:-1}" corpus
  for path in corpus/*/dot-*; do mv "$path" "${path/dot-/.}"; done
}

# expect_members <jq path> <file> <member>...
expect_members() {
  expect_json "[\"$(IFS=, && echo "${*:3}")\" | split(\",\")[]] - ($1 | keys) == []" "$2"
}

test_the_verbs_and_their_flags_stay() {
  local reports='--json=f --junit=f --markdown=f' building='--build-time=1h --built' verb flags flag
  local fuzzing='--time=1s --jobs=1 --seed=1 --keep-going --minimize-time=1s'
  while read -r verb flags; do
    for flag in $flags --build=b --config=c; do
      ok "$FK_PROGRAM" -B b "$verb" "$flag" --help
    done
  done <<EOF
run $fuzzing $reports $building
status --json=f
list
show $building
import --regression --raw --dry-run --minimize-time=1s $reports $building
coverage --min-coverage=1 --with-cache --exclude=x --html=d --lcov=f $reports $building
promote --dry-run $building
prune --cache-files=1 --dry-run $building
retire --reason=duplicate --note=n --replace-with=f --dry-run $building
check --base=r $reports $building
gate --base=r --require-proof --min-coverage=1 --exclude=x --review=c --review-time=1s $fuzzing $reports $building
migrate --dry-run $building
bundle $building
doctor
EOF
  run "$FK_PROGRAM" run --never-released --help
  expect_status 2
}

test_a_released_project_and_its_corpus_keep_their_meaning() {
  released_project
  released_corpus
  local before name
  before=$(find corpus -type f -exec sha1sum {} + | sort)
  configure -DFUZZKEEP_{ENABLE=ON,INSTRUMENT=OFF,SANITIZED_REPLAY=ON,ENGINE=libfuzzer,EXTRA_FLAGS=-DEXTRA} \
    "-DFUZZKEEP_CACHE_DIR=$SCRATCH/cache"
  build --target t_fuzz_harness p_fuzz_harness

  FUZZ_SEED=1 cases -E @sanitized # which came later
  for name in t/{@empty,@build,@seeds/seeds/one,@@at,sub/seed} p/{@empty,@batch,@random}; do
    expect_case "$name" Passed
  done
  for name in p/@code/all $(regressions t) $(regressions p); do expect_case "${name#corpus/}" Failed; done
  expect_output '5 tests failed'
  cases -N -L '^fuzz-regression$' -L '^mine$' -L '^fuzz$' -FA '.*'
  expect_output 'Total Tests: 3$'

  # Each regression fails as its record says, with the values that it holds.
  fuzz --time 2x
  expect_verdict FAIL
  expect_equal "$(jq -c '[.targets[].findings[] | [.kind, (.signature | sub(" at `.*"; "")), .values]] | sort' report.json)" \
    "$(jq -sc 'map([.kind, .signature, .values // []]) | sort' corpus/*/.fuzzkeep/*.json |
      sed -E 's/\{digit = (.)\}/\1/g')" # a report shortens these
  expect_members . report.json format verdict reason verb targets steps
  expect_members '.targets[0]' report.json name verdict reason executions seed checked coverage \
    new_inputs worker_ms known_ms avoided log warnings findings
  expect_members '.targets[0].findings[0]' report.json kind signature file reproducible state message \
    frames size original_size input_hex values hits log rerun advice
  expect_members '.targets[0].findings[0].frames[0]' report.json function place

  configure -DFIXED=ON
  FUZZ_JOBS=1 FUZZ_SEED=3 FUZZ_TIME=4000x FUZZ_KEEP_GOING=1 FUZZ_MINIMIZE_TIME=0 FUZZ_BUILD_TIME=1h \
    ok cmake --build "$BUILD" --target fuzz-all
  expect_json '.verdict == "PASS" and [.targets[].seed] == [3, 3]' "$BUILD/_fuzzkeep/last-run.json"
  expect test -d "$SCRATCH/cache/t"
  cases
  expect_status 0
  fuzzkeep status --json status.json
  expect_members '.runs[0]' status.json id state pid phase executions verdict reason
  expect_equal "$(find corpus -type f -exec sha1sum {} + | sort)" "$before"

  # The retired record still accounts for the regression that is gone.
  put corpus/t/"$(basename corpus/t/.fuzzkeep/retired/*.json .json)" 'retire me'
  git init -q . && git add corpus && git -c user.name=test -c user.email=test@example.invalid commit -qm corpus
  fuzzkeep check
  expect_verdict FAIL
  rm corpus/t/"$(basename corpus/t/.fuzzkeep/retired/*.json .json)"
  fuzzkeep check --json report.json
  expect_verdict PASS
  expect_members '.steps[0]' report.json name verdict reason evidence
}

test_a_later_corpus_opens_whole() {
  later_project
  released_corpus 2
  local before name
  before=$(find corpus -type f -exec sha1sum {} + | sort)
  jq -s add corpus/*/.fuzzkeep/*.json >members.json
  expect_members . members.json sanitizer repeats calls needs_msan values
  configure -DFUZZKEEP_SANITIZED_REPLAY=ON
  build
  cases -L fuzz-regression
  for name in $(regressions t) $(regressions p); do expect_case "${name#corpus/}" Failed; done
  expect_output ' 4 tests failed'
  for name in 'FIXED \|\| !armed' use-of-uninitialized-value 'data.race' 'Box\{1000, 0, ""\}'; do expect_output "$name"; done
  refute_output stale

  touch fixed
  cases -L fuzz-regression
  for name in $(regressions t) $(regressions p); do expect_case "${name#corpus/}" Passed; done
  fuzzkeep check
  expect_verdict PASS
  expect_equal "$(find corpus -type f -exec sha1sum {} + | sort)" "$before"

  # With the results that migrate adds, the record notices fields that change places.
  fuzzkeep migrate p
  expect_status 0
  sed -i 's/int width; int height;/int height; int width;/' p.cpp
  build
  cases -R p/crash-
  expect_output "stale: 'boxes' was"
}

test_exit_codes_and_the_members_of_a_record_stay() {
  single 'if (STARTS("bad")) abort();' 'TIME 1x'
  fuzz
  expect_verdict INCONCLUSIVE
  fuzz --time 2m
  expect_verdict FAIL
  expect_members . corpus/t/.fuzzkeep/crash-*.json format kind signature frames origin engine seed \
    executions compiler commit original_size
  fuzz nothing
  expect_status 2
  configure -DFUZZKEEP_CLANG=/no/such/clang
  run cmake --build "$BUILD" --target fuzz-t
  expect_failure
  fuzz
  expect_verdict BLOCKED
}
