# shellcheck shell=bash
# retire, check and gate, on real git repositories.

export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_{AUTHOR,COMMITTER}_NAME=Tester GIT_{AUTHOR,COMMITTER}_EMAIL=tester@example.invalid

commit() {
  [[ -d .git ]] || { git init -q && printf '%s\n' /build/ /report.json >.gitignore; }
  git add -A
  git commit -q --allow-empty -m change
}

# regression <text> [folder]: writes one with its record, and prints its path.
regression() {
  local name folder=${2:-corpus/t}
  name=crash-$(printf %s "$1" | sha1sum | cut -c1-40)
  put "$folder/$name" "$1"
  put "$folder/.fuzzkeep/$name.json" '{"format": 1, "kind": "assertion"}'
  echo "$folder/$name"
}

token() {
  printf 'ghp_%s' "$(printf 'Qz7%.0s' {1..12})"
}

# expect_step <name> <verdict>
expect_step() {
  expect_json "[.steps[] | select(.name == \"$1\") | .verdict] == [\"$2\"]"
}

# check_fails <step> <pattern> [argument...]: only that step fails. Then undoes what is uncommitted.
check_fails() {
  fuzzkeep check --json report.json "${@:3}"
  expect_verdict FAIL
  expect_json "[.steps[] | select(.verdict != \"PASS\") | .name] == [\"$1\"]"
  expect_output "$2"
  git reset -q --hard
  git clean -qfd
}

check_passes() {
  fuzzkeep check "$@"
  expect_verdict PASS
}

gate() {
  fuzzkeep gate --json report.json --time 200x --jobs 1 "$@"
}

test_check_sees_every_way_of_losing_a_regression() {
  project <<<$'add_fuzz_target(t SOURCES t.c)\nadd_fuzz_target(u SOURCES t.c)'
  harness t.c ''
  configure
  build
  local file twin
  file=$(regression one)
  check_passes
  twin=$(regression one corpus/u)
  put corpus/t/crash-by-hand two
  put docs/crash-course.md text
  commit
  git tag base

  rm "$file"
  cases -R "^t/${file##*/}" -FS fuzzkeep-t
  expect_failure
  expect_output 'is gone, but its record is there'
  check_fails deletions 'is gone, but its record is there'
  put "$file" edited
  check_fails hashes 'no longer matches'
  put corpus/t/crash-by-hand harmless
  check_fails deletions 'given other content'
  mv corpus/t/crash-by-hand corpus/t/seed
  check_fails deletions 'crash-by-hand was deleted'
  echo 'leak-*' >>.gitignore
  put corpus/t/leak-new three
  check_fails ignored 'leak-new is ignored by git'
  regression four elsewhere/gone >/dev/null
  check_fails targets 'elsewhere/gone/crash-.* is replayed by no target'
  put corpus/t/.fuzzkeep/retired/crash-by-hand.json '{"format": 1}'
  check_fails deletions 'not a valid record'

  mkdir corpus/t/old
  git mv "$file" corpus/t/old/
  git mv corpus/t/crash-by-hand corpus/t/crash-renamed
  git rm -q docs/crash-course.md
  commit
  check_passes --base base

  git rm -rq corpus/u
  commit
  check_passes
  check_fails deletions "$twin was deleted without being retired" --base base
  fuzzkeep retire "u/${twin##*/}" --reason duplicate
  expect_status 0
  check_passes --base base
  expect_output "$twin is retired as duplicate"

  file=$(regression 'came and went')
  commit
  git rm -q "$file" "corpus/t/.fuzzkeep/${file##*/}.json"
  commit
  check_fails deletions "$file was deleted" --base base
  fuzzkeep check --base nonsense
  expect_status 2
}

test_check_objects_to_secrets_and_large_files_until_they_are_allowed() {
  single ''
  commit
  put corpus/t/sub/login "user=a $(token)"
  check_fails secrets 'sub/login seems to hold a GitHub token'
  refute grep -q "$(token)" "$OUT" report.json
  mkdir -p corpus/t
  truncate -s 1025K corpus/t/big
  check_fails sizes 'big is oversized'
  put corpus/t/sub/login "user=a $(token)"
  truncate -s 1025K corpus/t/big
  put corpus/t/.fuzzkeep/allow-secrets '\xef\xbb\xbf# made up\r\nsub/login\r\n'
  put corpus/t/.fuzzkeep/allow-large 'big\n'
  check_passes
}

test_retire_refuses_a_failing_case_and_records_why() {
  single 'assert(!STARTS("bad"));'
  local failing fixed retired=corpus/t/.fuzzkeep/retired
  failing=$(regression bad)
  fixed=$(regression fixed)
  put corpus/t/seed x
  commit
  fuzzkeep retire "t/${failing##*/}" --reason wrong-assertion
  expect_status 1
  expect_output 'still fails'
  rm "$failing"
  fuzzkeep retire "t/${failing##*/}" --reason duplicate
  expect_status 1
  git checkout -q corpus
  local arguments
  for arguments in "$fixed" "$fixed --reason boring" "$fixed --reason target-removed" \
    't/seed --reason duplicate' 't/crash-0 --reason duplicate'; do
    # shellcheck disable=SC2086 # several words
    fuzzkeep retire $arguments
    expect_status 2
  done
  fuzzkeep retire "$fixed" --reason duplicate --dry-run
  expect_status 0
  expect_equal "$(git status --porcelain)" ''

  # As if an earlier attempt had been killed just before it removed the input.
  fuzzkeep retire "$fixed" --reason duplicate
  git checkout -q "$fixed"
  fuzzkeep check
  expect_output 'retires an input that is still there'
  fuzzkeep retire "$fixed" --reason duplicate --note 'same "bug"'
  expect_json '.kind == "assertion" and .retired.reason == "duplicate" and
    .retired.note == "same \"bug\""' "$retired/${fixed##*/}.json"
  fuzzkeep retire "$failing" --reason nondeterministic
  expect_output 'warning: no replacement'
  expect_regressions 0
  check_passes

  fixed=$(regression left)
  project </dev/null
  fuzzkeep check
  expect_verdict FAIL
  fuzzkeep retire "t/${fixed##*/}" --reason target-removed
  expect_status 0
  check_passes
}

test_a_sensitive_regression_leaves_no_copy_behind() {
  single 'if (size >= 40) { fprintf(stderr, "saw %.40s\n", data); abort(); }'
  put report "$(token) and more"
  fuzzkeep import t report --minimize-time 0
  expect_verdict FAIL
  expect_output 'warning: .* seems to hold a GitHub token'
  cp report build/_fuzzkeep/findings/t/crash-original
  put build/_fuzzkeep/cache/t/mutation "$(token)"
  put build/_fuzzkeep/findings/t/crash-unrelated 'another bug'
  cases
  expect_output "$(token)"
  local file
  file=$(regressions)
  fuzzkeep retire "$file" --reason sensitive --replace-with report
  expect_status 2
  rm report
  put safe "$(printf 'x%.0s' {1..40})"
  fuzzkeep retire "$file" --reason sensitive --replace-with safe
  expect_status 0
  expect_output 'git history still has it.*Revoke'
  refute_output 'no replacement|does not guard'
  expect_equal "$(grep -rlE "$(token)|$(token | od -An -v -tx1 | tr -d ' \n')" . || true)" ''
  expect_json "keys == [\"format\", \"kind\", \"retired\"] and .retired.replacement ==
    \"$(basename "$(regressions)")\"" "corpus/t/.fuzzkeep/retired/${file##*/}.json"
  expect cmp safe "$(regressions)"
  expect test -f build/_fuzzkeep/findings/t/crash-unrelated
}

# A project whose library is found through a setting, and reads past inputs that start with "bad".
buggy_repository() {
  project <<'EOF'
add_library(parser STATIC "${PARSER}")
add_fuzz_target(t SOURCES t.c LIBRARIES parser)
EOF
  put parser.c 'int last(const unsigned char *text, unsigned long size) { return text[size]; }\n'
  harness t.c 'if (size > 2 && data[0] * 65536 + data[1] * 256 + data[2] + 7 == 0x626164 + sink + 7)
    kept = (void *)(intptr_t)last(data, size);' 'int last(const unsigned char *, unsigned long);'
  configure "-DPARSER=$PWD/parser.c"
  commit
  git tag base
}

fix() {
  sed -i 's/\[size\]/[size - 1]/' parser.c
}

test_the_gate_passes_a_committed_fix_with_its_proof_and_no_other() {
  buggy_repository
  put corpus/t/seed 'bad seed'
  commit
  fix
  gate --minimize-time 50x
  expect_verdict FAIL
  expect_step replay FAIL
  expect_step fuzz INCONCLUSIVE
  expect_output 'uncommitted changes'
  expect_regressions 1
  expect_json ".targets[0].findings[0].file == \"$PWD/$(regressions)\""
  refute test -e build/_fuzzkeep/gate/head

  # shellcheck disable=SC2016 # for CMake
  echo 'include("${CMAKE_BINARY_DIR}/packages.cmake")' >>CMakeLists.txt
  put "$BUILD/packages.cmake" '# from a package manager\n'
  configure
  commit
  # shellcheck disable=SC2016 # the reviewer's shell expands these
  gate --base base --require-proof --min-coverage 90 --review 'echo "VERDICT: PASS"; exit 3' \
    --review 'rm parser.c && grep -q "proven: t/crash-" "$1" && echo "VERDICT: PASS"'
  expect_verdict PASS
  expect_json '[.steps[].name] ==
    ["checkout", "build", "check", "replay", "proof", "coverage", "fuzz", "review"]'
  expect_output '1 of 1 new regressions are proven'
  expect_output 'reviewer 2 decided'
  expect_equal "$(git status --porcelain)" ''
}

test_the_gate_wants_proof_and_a_whole_corpus() {
  buggy_repository
  local old
  old=$(regression old)
  commit
  git tag -f base >/dev/null
  fix
  git rm -q "$old" "corpus/t/.fuzzkeep/${old##*/}.json"
  regression harmless >/dev/null
  regression bad corpus/u >/dev/null
  echo 'add_fuzz_target(u SOURCES t.c LIBRARIES parser)' >>CMakeLists.txt
  commit
  gate --base base --require-proof --review 'echo "VERDICT: PASS"'
  expect_verdict FAIL
  expect_step check FAIL
  expect_step replay PASS
  expect_step proof FAIL
  expect_step review INCONCLUSIVE
  expect_output 'unproven: t/crash-[0-9a-f]*: it passes on the base'
  expect_output 'unproven: u/crash-[0-9a-f]*: the base has no target u'

  git rm -q --cached parser.c
  git commit -qm 'lose a file'
  gate
  expect_verdict BLOCKED
  gate --require-proof
  expect_status 2
}

test_only_a_clear_approval_passes_review() {
  buggy_repository
  fix
  put refuse.sh '#!/bin/sh\ntest -s "\x241" && echo "VERDICT: FAIL"\nexit 1\n'
  chmod +x refuse.sh
  commit
  gate --review-time 2s --review 'echo "VERDICT: PASS"; sleep 600' \
    --review 'echo "VERDICT: PASS"; echo but' --review 'echo "my VERDICT: PASS"' \
    --review 'echo "VERDICT: PASS" >&2'
  expect_verdict INCONCLUSIVE
  expect_output 'no reviewer gave a verdict'
  gate --review ./refuse.sh --review "touch '$PWD/asked'; echo 'VERDICT: PASS'"
  expect_verdict FAIL
  expect_output 'reviewer 1 decided'
  local refusal
  for refusal in 'VERDICT: FAIL \r\n\n' '\033[31m**Verdict: fail**\033[0m\nVERDICT: PASS\n' 'An overflow. VERDICT: FAIL'; do
    put "$SCRATCH/refusal" "$refusal"
    gate --review-time 1s --review "cat '$SCRATCH/refusal'; sleep 600" --review "touch '$PWD/asked'"
    expect_verdict FAIL
  done
  refute test -e asked
}

test_uncommitted_defaults_and_reviewers_do_not_reach_the_gate() {
  project <<'END'
option(GUARDED "Check (all) bounds" OFF)
set(LIMIT 1 CACHE STRING "")
option(CHOSEN "" OFF)
if(NOT CHOSEN OR (NOT EXISTS "${CMAKE_SOURCE_DIR}/new.cmake" AND (GUARDED OR LIMIT GREATER 1
    OR CMAKE_C_FLAGS MATCHES FIXED)))
  message(FATAL_ERROR "wrong settings")
endif()
add_fuzz_target(t SOURCES t.c)
END
  harness t.c ''
  put review.sh '#!/bin/sh\necho "VERDICT: FAIL"\n'
  chmod +x review.sh
  commit
  sed -i 's/FAIL/PASS/' review.sh
  sed -i 's/bounds" OFF/bounds" ON/; s/LIMIT 1/LIMIT 2/; s/CHOSEN ""/CHOSEN "Reworded"/' CMakeLists.txt
  echo 'include(new.cmake)' >>CMakeLists.txt
  put new.cmake 'SET(CMAKE_C_FLAGS "\x24{CMAKE_C_FLAGS} -DFIXED"\n  CACHE STRING "" FORCE)\n'
  configure -DCHOSEN=ON
  gate --review "$PWD/review.sh"
  expect_step build PASS
  expect_output 'GUARDED is left to the commit'
  expect_step review FAIL
}

test_a_stale_default_does_not_reach_the_gate_and_every_choice_does() {
  project <<'END'
option(STRICT "" OFF)
foreach(choice BY_FLAG BY_PRESET BY_FILE BY_HAND)
  option(${choice} "" OFF)
  if(CMAKE_BINARY_DIR MATCHES /gate/ AND NOT (${choice} AND STRICT AND CMAKE_C_FLAGS MATCHES FIRST))
    message(FATAL_ERROR "wrong settings: ${choice}")
  endif()
endforeach()
add_fuzz_target(t SOURCES t.c)
END
  harness t.c ''
  put CMakePresets.json '{"version": 3, "configurePresets": [{"name": "p", "cacheVariables": {"BY_PRESET": "ON"}}]}'
  put initial.cmake 'if(BY_FLAG)\nset(BY_FILE ON CACHE BOOL "")\nendif()'
  CFLAGS=-DFIRST configure --preset p -D BY_FLAG=ON '-DLIST=a;b' -C initial.cmake
  sed -i 's/^BY_HAND:BOOL=OFF/BY_HAND:BOOL=ON/' "$BUILD/CMakeCache.txt"
  sed -i 's/STRICT "" OFF/STRICT "" ON/' CMakeLists.txt
  commit
  build
  gate
  expect_verdict PASS
  expect_json '[.steps[].evidence[] | select(contains("left to the commit"))] | length == 1 and (.[0] | startswith("STRICT"))'
}

test_a_default_from_a_failed_configure_does_not_reach_the_gate() {
  project <<'END'
option(BUGGY "" ON)
add_subdirectory(later)
add_fuzz_target(t SOURCES t.c DEFINITIONS BUGGY=$<BOOL:${BUGGY}>)
END
  harness t.c 'assert(!BUGGY);'
  put later/CMakeLists.txt ''
  commit
  sed -i 's/BUGGY "" ON/BUGGY "" OFF/' CMakeLists.txt
  rm -r later
  try_configure
  expect_failure
  git checkout -q later
  configure
  gate
  expect_verdict FAIL
}

test_editing_a_failing_regression_is_no_way_to_retire_it() {
  single 'assert(!STARTS("bad"));'
  local file
  file=$(regression bad)
  put corpus/t/crash-by-hand bad
  commit
  for file in "$file" corpus/t/crash-by-hand; do
    put "$file" harmless
    fuzzkeep retire "$file" --reason duplicate
    expect_failure
    expect test -f "$file"
  done
}
