# shellcheck shell=bash
# The gate in less usual repositories, and when it is killed.

# shellcheck source=tests/e2e/guard.sh
source "$FK_ROOT/tests/e2e/guard.sh"

test_a_killed_gate_loses_no_finding_and_no_path_leads_into_its_copy() {
  project <<<'add_fuzz_target(t SOURCES t.c)'
  harness t.c 'assert(size < 2);'
  configure
  commit
  start build/bin/fuzzkeep gate --time forever --keep-going --jobs 1
  eventually compgen -G 'build/_fuzzkeep/gate/head/source/corpus/t/.fuzzkeep/crash-*'
  # shellcheck disable=SC2154 # `start` sets it
  kill -KILL "$pid"
  finish
  eventually no_own_processes
  expect_regressions 0
  gate --minimize-time 100x
  expect_verdict FAIL
  expect_equal "$(grep -c 'finding is now in your working tree' "$OUT")" 2 # the killed gate's, and its own

  # What it prints leads into the user's own trees.
  refute_output gate/head
  refute grep -q gate/head report.json
  local file rerun
  file=$(sed -n 's/^  commit: *//p' "$OUT")
  rerun=$(sed -n 's/^  rerun: *//p' "$OUT")
  expect test -f "$file"
  expect test -f "$(sed -n 's/^  report: *//p' "$OUT")"
  build
  run sh -c "$rerun"
  expect_case "${file#corpus/}" Failed
}

test_a_fix_in_a_submodule_is_proven_in_a_shallow_clone() {
  mkdir ../library ../origin
  (cd ../library && put parser.c 'int last(const char *text, long size) { return text[size]; }\n' && commit)
  (
    cd ../origin || exit
    project <<'EOF'
add_library(parser SHARED library/parser.c)
add_fuzz_target(t SOURCES t.c LIBRARIES parser)
EOF
    harness t.c 'if (size > 0) sink = last(data, size);' 'int last(const void *, long);'
    commit
    git -c protocol.file.allow=always submodule --quiet add "$SCRATCH/library" library
    commit
    git branch base
    (cd "$SCRATCH/library" && fix && commit)
    git -C library pull --quiet --ff-only
    regression x >/dev/null
    commit
  )
  git -c protocol.file.allow=always clone --quiet --depth 1 --recurse-submodules \
    "file://$SCRATCH/origin" .
  git fetch --quiet --depth 1 origin base:refs/remotes/origin/base
  FK_GENERATOR='Unix Makefiles' configure
  gate --base origin/base --require-proof
  expect_verdict PASS
  expect_output '1 of 1 new regressions are proven'
}

test_retiring_a_secret_keeps_what_a_killed_gate_found() {
  single ''
  local file
  file=$(regression secret)
  commit
  put build/_fuzzkeep/gate/head/build/_fuzzkeep/findings/t/crash-other 'another bug'
  put build/_fuzzkeep/gate/head/build/_fuzzkeep/findings/t/crash-copy secret
  fuzzkeep retire "$file" --reason sensitive
  expect_status 0
  expect test -f build/_fuzzkeep/findings/t/crash-other
  expect_equal "$(find build -name crash-copy)" ''
}

test_a_fix_that_changes_a_default_is_proven() {
  project <<'END'
option(GUARDED "" OFF)
add_fuzz_target(t SOURCES t.c DEFINITIONS GUARDED=$<BOOL:${GUARDED}>)
END
  harness t.c 'assert(GUARDED || !STARTS("bad"));'
  commit
  git tag base
  sed -i 's/OFF/ON/' CMakeLists.txt
  regression bad >/dev/null
  commit
  configure
  gate --base base --require-proof
  expect_verdict PASS
}
