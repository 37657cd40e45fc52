# shellcheck shell=bash
# Whose bug it is: `run --fail-on new`, what the gate says of acceptances and harnesses, and `bisect`.
# shellcheck source=tests/support/history.sh
source "$FK_ROOT/tests/support/history.sh"

FOUND='if (n == 3 && !memcmp(d, "old", 3)) seen = d[n];'
SHORT='if (n == 1) seen = d[n] + 1;'

test_a_change_fails_only_for_its_own_bugs() {
  scanner "$FOUND" "$SHORT"
  scanner_project
  configure
  found old
  commit change
  fuzz --fail-on new
  expect_status 2
  scanner 'seen = 0;' "$FOUND" "${SHORT/1;/1 + 0;}"
  fuzz --base HEAD --fail-on new --time 20000x --sarif report.sarif
  expect_verdict PASS
  expect_json '[.targets[0].findings[] | [.state, .new]] == [["known", false], ["saved", false]]'
  expect_json '[.runs[0].results[].baselineState] == ["unchanged", "unchanged"]' report.sarif
  git clean -qf corpus

  # Its smallest input fails on the base too, at the old bug.
  scanner 'if (n > 0 && d[0] == 0x23) seen = d[n] + 2;' "$FOUND" "$SHORT"
  fuzz --base HEAD --fail-on new --time 20000x --seed 1 --sarif report.sarif
  expect_verdict FAIL
  expect_json '.reason | test("new: .*d\\[n\\] \\+ 2")'
  expect_json '[.runs[0].results[].baselineState] | sort == ["new", "unchanged", "unchanged"]' report.sarif
  ok "$BUILD/bin/fuzzkeep" accept "$(jq -r '.targets[0].findings[] | select(.new) | .test' report.json)" --reason mine
  fuzz --base HEAD --fail-on new --time 2000x
  expect_verdict FAIL
}

# pull_request <verdict> <output>
pull_request() {
  fuzz --base HEAD --fail-on new --time 3000x --seed 1 --jobs 1
  expect_verdict "$1"
  expect_output "$2"
}

test_an_old_bug_excuses_no_new_one_on_its_inputs_or_its_line() {
  local lines=('size_t last = n - 1;' 'if (n == 3) last = 3;' 'if (n == 25) last = 24;'
    'if (n > 1) seen = d[last];' 'if (n > 1)' 'seen = d[1];' 'if (n == 1) seen = 1 << (n + 40);')
  scanner "${lines[@]}"
  commit 'no target yet'
  scanner_project
  put corpus/t/seed 'twenty-five bytes of text'
  put corpus/t/crash-old old
  put corpus/t/crash-short s
  configure
  ok "$BUILD/bin/fuzzkeep" accept corpus/t/crash-* --reason later
  pull_request PASS 'accepted'
  scanner "${lines[@]}" 'if (n == 4) abort();'
  put corpus/t/crash-mine mine
  ok "$BUILD/bin/fuzzkeep" accept t/crash-mine --reason mine
  pull_request FAIL 'new: t: abort'
  rm corpus/t/crash-mine corpus/t/.fuzzkeep/crash-mine.json
  scanner "${lines[@]}"
  commit adopted

  scanner "${lines[@]/last = 24/last = 25}"
  sed -i 's/seen = 1 <</seen = 2 <</' scan.c
  pull_request FAIL 'corpus/t/seed fails in that way, and passes on the base'
  expect_output 'its acceptance fits only the base'
  scanner "${lines[@]/last = 24/last = 25}"
  rm corpus/t/crash-old corpus/t/.fuzzkeep/crash-old.json
  pull_request FAIL 'fails in that way, and passes on the base'
  git clean -qf corpus
  git checkout -q corpus
  scanner "${lines[@]}"
  sed -i 's/if (n > 1)$/if (n > 0)/' scan.c
  pull_request FAIL 'new: t: heap-buffer-overflow.* the base fails in another way'
}

test_the_gate_refuses_an_accepted_new_bug_and_a_disarmed_regression() {
  scanner "$FOUND"
  scanner_project
  configure
  commit change
  found old
  local old=$test
  ok "$BUILD/bin/fuzzkeep" accept "$old" --reason later
  commit change
  fuzzkeep gate --base HEAD~1 --time 2000x --require-proof
  expect_verdict PASS
  expect_output "accepts: $old: .* it fails on the base too.* The reason: later"

  scanner "$FOUND" 'if (n == 4 && !memcmp(d, "mine", 4)) abort();'
  found mine
  ok "$BUILD/bin/fuzzkeep" accept "$test" --reason mine
  ok "$BUILD/bin/fuzzkeep" accept "$old" --undo
  harness t.c 'if (size == 4) scan((const char *)data, size); else if (size > 0) scan((const char *)data + 1, size - 1);' \
    'void scan(const char *, size_t);'
  commit change
  fuzzkeep gate --base HEAD~1 --time 1x
  expect_verdict FAIL
  expect_output "FAIL proof: the change accepts a failure that the base does not have: $test"
  expect_output "disarmed: $old"
  refute_output "accepts: $old"
}

test_bisect_names_the_commit_also_before_the_project_had_cmake() {
  scanner 'seen = n > 0 && d[0];'
  commit first
  scanner 'if (n == 3) abort();'
  commit 'another bug'
  scanner 'if (n == 3 && d[0] == 0x6f) seen = d[n];'
  commit culprit
  local culprit
  culprit=$(git rev-parse HEAD)
  put CMakeLists.txt 'cmake_minimum_required(VERSION 3.10)\nproject(consumer C)\nadd_library(other_name scan.c)\n'
  scanner "$FOUND"
  commit 'CMake, and other words'
  scanner 'seen = 0;' "$FOUND" 'if (n > 3)' "$FOUND"
  commit 'an equal line'
  scanner "$FOUND" 'no C'
  commit broken
  scanner 'seen = 1;' "$FOUND" 'if (n > 3)' "$FOUND"
  scanner_project
  configure
  found old
  commit adopted
  echo '/* not committed */' >>scan.c
  local before
  before=$(git status --porcelain && git for-each-ref && git reflog)
  fuzzkeep bisect "${test:8:8}" --json report.json
  expect_verdict PASS
  expect_json ".commit == \"$culprit\""
  expect_output 'skip [0-9a-f]+ broken.* in the commit before, it fails in another way'
  expect_equal "$(git status --porcelain && git for-each-ref && git reflog)" "$before"
}

test_bisect_gives_a_range_or_a_bound_if_that_is_all_it_knows() {
  scanner 'seen = n > 0 && d[0];'
  scanner_project
  commit first
  scanner "$FOUND" 'no C'
  commit broken
  scanner 'if (n == 3) abort();' "$FOUND"
  commit hidden
  scanner "$FOUND"
  commit mended
  configure
  found old
  fuzzkeep bisect "$test" --good HEAD~3 --json report.json
  expect_verdict INCONCLUSIVE
  expect_json ".commit == null and .candidates == $(git rev-list -3 HEAD | jq -R . | jq -s .)"
  git rev-parse HEAD~2 >.git/shallow
  fuzzkeep bisect "$test"
  expect_verdict INCONCLUSIVE
  expect_output 'as old as the harness can reach: it is in [0-9a-f]+ mended'
}
