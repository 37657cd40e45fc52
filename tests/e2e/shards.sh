# shellcheck shell=bash
# `run --shard`, `merge`, and the history of runs.
# shellcheck source=tests/support/history.sh
source "$FK_ROOT/tests/support/history.sh"

# The targets a and B.b. Each has branches to find, and a ends with the statements in $1.
two_targets() {
  project <<<'add_fuzz_target(a SOURCES a.c)
    add_fuzz_target(B.b SOURCES b.c)'
  local branches='if (STARTS("x")) sink = 1; if (size > 9) for (size_t i = 0; i < size; i++) if (data[i] == 7) sink = 2;'
  harness a.c "$branches
    ${1:-}"
  harness b.c "$branches"
  commit start
  configure
}

# shard <i/n> <folder> [argument...]: as on a machine of its own, it leaves nothing in this checkout.
shard() {
  FUZZKEEP_CACHE_DIR=$SCRATCH/cache-$2 fuzzkeep run --shard "$1" --out "$SCRATCH/$2" --time 3000x --jobs 1 "${@:3}"
  git clean -qfd
  rm -rf build/_fuzzkeep/findings
}

# merge <folder>...
merge() {
  fuzzkeep merge --json report.json "${@/#/$SCRATCH/}"
}

work_of() {
  jq -r '.targets | to_entries | map("\(.key):\(.value.sanitizers | join("+"))") | join(" ")' "$SCRATCH/$1/shard.json"
}

test_shards_divide_the_work_and_merge_into_one_pass() {
  two_targets
  local i
  for i in 1 2 3; do
    shard "$i/3" "s$i" --seed 5
    expect_verdict PASS
  done
  expect_equal "$(work_of s1), $(work_of s2), $(work_of s3)" 'B.b:address, a:address, B.b:address'
  refute test "$(jq '.targets[].seed' "$SCRATCH/s1/shard.json")" = "$(jq '.targets[].seed' "$SCRATCH/s3/shard.json")"
  refute grep -vE '^[a-z0-9/_-]*([.]json)?$' <(find "$SCRATCH"/s[123] -printf '%P\n')

  merge s3 s1 s2 s1
  expect_verdict PASS
  expect_json '.verb == "merge" and (.steps | length) == 3 and (.targets | map(.name)) == ["a", "B.b"]'
  expect_json "(.targets | map(.executions) | add) == $(cat "$SCRATCH"/s?/shard.json | jq -s 'map(.targets[].executions) | add')"
  for i in 1 2 3; do
    expect_json "$(jq -c .targets "$SCRATCH/s$i/shard.json") as \$shard |
      all(.targets[]; .coverage >= (\$shard[.name].coverage // 1) and .new_inputs > 0)"
  done
  expect_equal "$(find build/_fuzzkeep/cache/[aB]* -type f | wc -l)" "$(jq '[.targets[].new_inputs] | add' report.json)"
  merge s1 s2 s3
  expect_verdict PASS
  expect_json 'all(.targets[]; .new_inputs == 0)'

  shard 1/2 s1 --sanitizers address,thread a
  shard 2/2 s2 --sanitizers address,thread a
  expect_equal "$(work_of s1), $(work_of s2)" 'a:address, a:thread'
  merge s1 s2
  expect_verdict PASS
  expect_json '.targets[0] | .sanitizers == ["address", "thread"] and any(.limits[]; test("other targets: B.b"))'

  local words
  for words in '--shard 0/2 --out x' '--shard 3/2 --out x' '--shard 2 --out x' '--shard 1/2' '--out x' \
    '--shard 1/2 --out x --base HEAD' "--shard 1/2 --out $SCRATCH/s1 --time soon"; do
    # shellcheck disable=SC2086 # several words
    fuzzkeep run $words
    expect_status 2
  done
  merge s1 s2 # the folder of a run that could not start must not keep its earlier PASS
  expect_verdict INCONCLUSIVE
}

test_a_missing_damaged_or_foreign_shard_is_no_pass() {
  two_targets
  shard 1/2 s1
  shard 2/2 s2
  shard 2/3 of3
  local input name
  input=$(cd "$SCRATCH/s2" && find . -name 'input-*' | head -n 1)
  put "$SCRATCH/outside/${input##*/}" secret
  local -A harms=(
    ['is missing']='rm shard.json'
    ['is not JSON']='truncate -s 50 shard.json'
    ['has been changed']='sed -i "s/\"shard\": 2/\"shard\": 1/" shard.json'
    ['one is missing']="rm $input"
    ['does not match']="echo >>$input"
    ['is not a regular file']="ln -sf $SCRATCH/outside/${input##*/} $input"
    ['not a regular']="rm $input && mkfifo $input"
    ['larger than the limit']="truncate -s 65M $input"
    ['is not the folder of a target']="rm -r target-a && ln -s $SCRATCH/outside target-a"
    ['not the folder']='mv target-a target--2e-2e-2fa')
  for name in "${!harms[@]}"; do
    rm -rf "$SCRATCH/bad" && cp -r "$SCRATCH/s2" "$SCRATCH/bad"
    (cd "$SCRATCH/bad" && eval "${harms[$name]}")
    merge s1 bad
    expect_verdict INCONCLUSIVE
    expect_output "it is damaged: .*$name"
    expect_json '.targets[] | select(.name == "a") | .verdict == "INCONCLUSIVE"'
  done
  refute grep -rq secret build/_fuzzkeep/cache

  merge s1
  expect_verdict INCONCLUSIVE
  expect_output 'shard 2/2: it is missing'
  expect_json '(.targets | map(.verdict)) == ["INCONCLUSIVE", "PASS"]'
  merge s1 s2 nothing
  expect_verdict INCONCLUSIVE
  merge nothing
  expect_verdict INCONCLUSIVE
  merge s1 of3
  expect_verdict INCONCLUSIVE
  expect_output 'another number of shards'

  put corpus/a/new seed
  merge s1 s2
  expect_verdict PASS
  echo '/* edited */' >>a.c
  merge s1 s2
  expect_verdict INCONCLUSIVE
  expect_output 'other uncommitted changes'
  commit next
  merge s1 s2
  expect_verdict INCONCLUSIVE
  expect_output 'from another commit'

  rm -rf .git
  fuzzkeep run --shard 1/1 --out "$SCRATCH/s1" --time 3000x
  merge s1
  expect_verdict PASS
  echo '/* edited again */' >>a.c
  merge s1
  expect_verdict INCONCLUSIVE
}

test_merge_saves_each_bug_once_and_loses_none() {
  two_targets 'if (STARTS("A")) abort(); if (STARTS("Z")) sink = data[size];
    if (STARTS("M") && getenv("THAT_MACHINE")) __builtin_trap();'
  shard 1/2 s1 a --keep-going --time 100000x --minimize-time 0
  expect_verdict FAIL
  THAT_MACHINE=1 shard 2/2 s2 a --keep-going --time 100000x
  expect_verdict FAIL
  refute grep -rqF "$SCRATCH" "$SCRATCH"/s[12]
  expect_regressions 0 a

  merge s1 s2
  expect_verdict FAIL
  expect_regressions 2 a
  expect_json '(.targets[0].findings | map(.state) | sort) == ["not-reproducible", "saved", "saved"]'
  expect_equal "$(head -c 1 "$(jq -r '.targets[0].findings[] | select(.reproducible | not) | .file' report.json)")" M
  expect_json '.engine == "havoc" and .seed > 0' "$(find corpus/a/.fuzzkeep -name '*.json' | head -n 1)"
  merge s2 s1
  expect_verdict FAIL
  expect_regressions 2 a
  build
  cases -R '^a/'
  expect_output '2 tests failed'

  # From another commit, and without a summary.
  git clean -qfd
  commit next
  rm "$SCRATCH"/s1/shard.json "$SCRATCH"/s1/*/*.json
  merge s1
  expect_verdict FAIL
  expect_regressions 2 a

  # The checkout cannot be built, so the next run gets them.
  git clean -qfd
  echo broken >>a.c
  merge s2
  expect_verdict BLOCKED
  git checkout -q a.c
  fuzz a --time 1x --keep-going
  expect_regressions 2 a

  # A shard that takes over a folder keeps the findings that were there.
  git clean -qfd
  shard 1/1 s2 a --time 1x --keep-going
  shard 1/1 s2 B.b
  shard 1/1 s2 no-such-target
  merge s2
  expect_regressions 2 a
}

test_what_only_another_sanitizer_sees_is_not_lost_on_the_way() {
  two_targets 'if (size == 8 && data[0] % 2 && getenv("BUG")) { int *p = malloc(4); kept = p; if (*(volatile int *)kept) sink = 3; free(p); }'
  put "$SCRATCH/cache-s1/a/odd" 12345678
  shard 1/2 s1 a --sanitizers address,memory
  shard 2/2 s2 a --sanitizers address,memory
  merge s1 s2
  expect_verdict PASS
  put build/_fuzzkeep/cache/a/odd 12345678
  export BUG=1
  merge s1 s2 # which adds no input
  expect_verdict FAIL
  expect_json '.targets[0] | .new_inputs == 0 and .findings[0].sanitizer == "memory"'

  shard 1/1 s3 a --sanitizers memory
  expect_verdict FAIL
  shard 1/1 s3 a
  expect_verdict FAIL
  echo broken >>a.c
  merge s3
  expect_verdict BLOCKED
  git checkout -q a.c
  fuzz a --time 1x
  expect_json '.targets[0].findings[0] | .state == "saved" and .sanitizer == "memory"'
}

test_a_killed_shard_leaves_what_it_had_found() {
  two_targets 'if (size > 40 && data[0] == 9) { usleep(100000); abort(); }'
  FUZZKEEP_CACHE_DIR=$SCRATCH/cache start build/bin/fuzzkeep run a --shard 1/1 --out "$SCRATCH/s1" --time forever \
    --minimize-time forever --jobs 1
  eventually grep -q minimizing "$OUT"
  send KILL
  finish
  eventually no_own_processes
  git clean -qfd
  rm -rf build/_fuzzkeep/findings
  fuzzkeep merge "$SCRATCH/s1" --minimize-time 0
  expect_verdict FAIL
  expect_output 'it is unfinished'
  expect_regressions 1 a

  local signal
  for signal in KILL TERM; do
    rm -rf "$SCRATCH/s2" "$SCRATCH/cache" build/_fuzzkeep/cache
    FUZZKEEP_CACHE_DIR=$SCRATCH/cache start build/bin/fuzzkeep run B.b --shard 1/1 --out "$SCRATCH/s2" --time 1h --jobs 1
    eventually compgen -G "$SCRATCH/s2/*/input-*" >/dev/null
    send "$signal"
    finish
    merge s2
    expect_verdict INCONCLUSIVE
    expect_output 'it is unfinished'
    expect_json '.targets[0].new_inputs > 0'
  done
}

test_merge_confirms_a_failure_of_a_call_and_of_a_seed() {
  project <<<'add_library(code code.c)
    add_fuzz_target(t SOURCES t.c LIBRARIES code INJECT allocation)'
  put code.c '#include <stdlib.h>\nvoid use(void) {\n  char *volatile p = malloc(1);\n  *p = 0;\n  free(p);\n}\n'
  harness t.c 'if (STARTS("m")) use(); assert(!STARTS("a long seed") || size != 11);' 'void use(void);'
  put corpus/t/allocates m
  put corpus/t/red 'a long seed'
  commit start
  configure
  shard 1/2 s1 --keep-going --time 200x
  shard 2/2 s2 --keep-going --time 200x
  merge s1 s2
  expect_verdict FAIL
  expect_json '.targets[0].findings | any(.state == "seed") and all(.reproducible) and
    (map(select(.injected.kind == "allocation")) | length) == 1'
}

test_runs_add_up_to_a_history_that_the_reports_show() {
  two_targets 'if (size == 33 && !memcmp(data, getenv("BAD") ?: "", 1) && getenv("BAD")) abort();'
  local history=build/_fuzzkeep/cache/@history.jsonl
  fuzz --time 40000x --seed 1 --jobs 1
  printf '{"cut sho' >>$history
  put corpus/a/crash-fixed old
  fuzz --time 6000x --seed 2 --jobs 1 --markdown summary.md
  expect grep -qE '^\| a \| PASS .*fixed \+1 \(20..-..-..\) \|' summary.md
  expect grep -qE '^\| B.b \| PASS .*\| no change ' summary.md
  put corpus/a/crash-open '!23456789012345678901234567890123'
  BAD='!' fuzz a
  expect_verdict FAIL
  tail -n 1 $history >line.json
  expect_json ".target == \"a\" and .commit == \"$(git rev-parse HEAD)\" and .edges == null and
    [.open, .accepted, .fixed] == [1, 0, 1]" line.json

  fuzz B.b --time 3000x
  fuzzkeep coverage --html html
  expect grep -q 'Stopped growing[^<]*<b>none</b>' html/index.html
  fuzzkeep run B.b --time 3000x --shard 1/1 --out "$SCRATCH/s1"
  merge s1
  merge s1
  fuzzkeep coverage --html html
  expect grep -q '<body><h2>Progress</h2><p>Stopped growing[^<]*<b>B.b</b>' html/index.html
  expect grep -q '<h3>B.b</h3><p>4 runs' html/index.html
  expect_equal "$(grep -oE "class='edges'[^>]* d='M[0-9. ]+( H[0-9.]+ V[0-9.]+)*'" html/index.html | tr -cd HM)" MHMHHH
}
