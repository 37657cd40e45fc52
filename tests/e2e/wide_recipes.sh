# shellcheck shell=bash
# The files in recipes/, as an adopter would use them.
# shellcheck source=tests/support/loop.sh
source "$FK_ROOT/tests/support/loop.sh"

adopter() {
  magic_project "set(FUZZKEEP_PROGRAM \"$FK_PROGRAM\")
    add_subdirectory(\"$FK_ROOT\" fuzzkeep)"
}

# recipe <file> <Python expression over `recipe` that gives a list>: its items, one to a line.
recipe() {
  /usr/bin/python3 -c 'import sys, yaml
recipe = yaml.safe_load(open(sys.argv[1]))
print("\n".join(eval(sys.argv[2])))' "$FK_ROOT/recipes/$1" "$2"
}

# expect_job <script> <paths that it keeps>: red on the bug, with all paths there; then green.
expect_job() {
  local path
  FUZZ_TIME=5m run bash -e -c "$1"
  expect_status 1
  expect_regressions 1
  while read -r path; do
    expect test -e "$path"
  done <<<"$2"
  git init -q . && git add CMakeLists.txt corpus lib ./*.c && git -c user.name=t -c user.email=t@example.invalid commit -qm found
  echo '/* innocent */' >>lib/magic.c
  FUZZ_TIME=5000x FUZZ_BASE=HEAD CI_MERGE_REQUEST_DIFF_BASE_SHA=HEAD ok bash -e -c "$1"
  expect_output 'old: t: heap-buffer-overflow'
  cp "$FK_ROOT"/harnesses/examples/magic_fixed.c lib/magic.c
  FUZZ_TIME=5000x ok bash -e -c "$1"
  expect_output 'VERDICT: PASS'
  git -c user.name=t -c user.email=t@example.invalid commit -qam fixed
  FUZZ_BASE=HEAD CI_MERGE_REQUEST_DIFF_BASE_SHA=HEAD ok bash -e -c "$1"
  expect_output 'affects no target'
  git rm -q corpus/t/crash-* corpus/t/.fuzzkeep/crash-*
  FUZZ_TIME=5000x run bash -e -c "$1"
  expect_status 1
  expect_output 'FAIL deletions'
  git checkout -q HEAD corpus
}

# Commands that install run as they are written, but apt-get only works out what it would do.
simulate_apt() {
  # shellcheck disable=SC2016 # for the script
  put "$SCRATCH/bin/apt-get" '#!/bin/sh\n[ "$1" = update ] || exec /usr/bin/apt-get --simulate "$@"\n'
  put "$SCRATCH/bin/sudo" '#!/bin/sh\nexec "$@"\n'
  chmod +x "$SCRATCH"/bin/*
  PATH=$SCRATCH/bin:$PATH
}

test_the_github_workflow_passes_actionlint_and_its_steps_work() {
  ok "$FK_ROOT/build/wide/actionlint/bin/actionlint" "$FK_ROOT"/recipes/{github-actions,clusterfuzzlite}.yml
  adopter
  simulate_apt
  export FUZZ_KEEP_GOING=false GITHUB_STEP_SUMMARY=$SCRATCH/summary RUNNER_TEMP=$SCRATCH
  local steps='recipe["jobs"]["fuzz"]["steps"]'
  expect_job "$(recipe github-actions.yml "[s['run'] for s in $steps if 'run' in s and 'failure()' not in s.get('if', '')]")" \
    "$(recipe github-actions.yml "[v.strip() for s in $steps for k, v in s.get('with', {}).items() if k in ('path', 'sarif_file') and 'runner' not in v]")"
  put 'corpus/t/id:000000,time:0' x
  ok bash -e -c "$(recipe github-actions.yml "[s['run'] for s in $steps if 'run' in s and 'failure()' in s.get('if', '')]")"
  ok tar -tzf "$SCRATCH/fuzz-findings.tar.gz"
  expect_output 'id:000000'
  expect_output '[.]fuzzkeep/crash-'
  expect grep -q heap-buffer-overflow "$GITHUB_STEP_SUMMARY"
}

test_the_script_of_the_gitlab_job_works() {
  adopter
  simulate_apt
  local job='recipe[".fuzzkeep"]'
  expect_job "$(recipe gitlab-ci.yml "${job}['before_script'] + ${job}['script']")" "$(recipe gitlab-ci.yml \
    "${job}['cache']['paths'] + ${job}['artifacts']['paths'] + ${job}['artifacts']['reports']['junit']")"
}

test_the_steps_of_the_dockerfile_end_in_a_bundle() {
  adopter
  simulate_apt
  cp -r "$FK_ROOT/recipes/.clusterfuzzlite" .
  expect_equal "$(recipe .clusterfuzzlite/project.yaml '[recipe["language"]]')" c++
  mkdir "$SCRATCH"/{src,work,out}
  # shellcheck disable=SC2016 # for the script
  ok env "SRC=$SCRATCH/src" "WORK=$SCRATCH/work" "OUT=$SCRATCH/out" CC=clang CXX=clang++ \
    {C,CXX}FLAGS=-fsanitize=address,fuzzer-no-link LIB_FUZZING_ENGINE=-fsanitize=fuzzer bash -euc \
    "$(sed '/^FROM /d; s/^RUN //; s/^COPY/cp -r/; s/^WORKDIR/cd/; s/^ENV //' .clusterfuzzlite/Dockerfile)"'
    "$SRC/build.sh"'
  expect test -f "$SCRATCH/src/my-repository/CMakeLists.txt"
  run "$SCRATCH/out/t" -seed=1
  expect_output heap-buffer-overflow
}

test_the_presets_replay_and_fuzz() {
  adopter
  cp "$FK_ROOT/recipes/FuzzKeepPresets.json" .
  echo '{"version": 6, "include": ["FuzzKeepPresets.json"]}' >CMakePresets.json
  ok cmake --workflow --preset fuzzkeep-replay
  expect_case t/seed Passed
  run cmake --workflow --preset fuzzkeep-smoke
  expect_failure
  expect_output 'Fuzzing t for 1m.*VERDICT: FAIL'
  expect test -d build/fuzzkeep-cache/t
  run cmake --workflow --preset fuzzkeep-replay
  expect_case "t/$(basename "$(regressions)")" Failed

  # It goes on past the open regression, so only an interrupt ends it before the hour does.
  start cmake --workflow --preset fuzzkeep-nightly
  eventually grep -q 'Fuzzing t for 1h' "$OUT"
  # shellcheck disable=SC2154 # set by start
  kill -INT -- "-$pid"
  finish
  expect_failure
  eventually no_own_processes
}

# expect_night <script of a shard> <script of the merge>: two shards find the bug, each in a clone.
# The merge saves it once, and leaves a cache and a history for the next night.
expect_night() {
  local shard
  put .gitignore 'build\n'
  git init -q . && git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm start
  for shard in 1 2; do
    git clone -q . "$SCRATCH/$shard"
    SHARD=$shard SHARDS=2 CI_NODE_INDEX=$shard CI_NODE_TOTAL=2 FUZZ_TIME=100000x run env -C "$SCRATCH/$shard" bash -e -c "$1"
    expect_verdict FAIL
    mkdir -p build/shards && mv "$SCRATCH/$shard"/build/shards/* build/shards
    rm -rf "${SCRATCH:?}/$shard"
  done
  run bash -e -c "$2"
  expect_verdict FAIL
  expect_regressions 1
  expect test -s build/fuzzkeep-cache/@history.jsonl
  expect test -n "$(ls build/fuzzkeep-cache/t)"
}

test_the_github_matrix_passes_actionlint_and_its_steps_work() {
  ok "$FK_ROOT/build/wide/actionlint/bin/actionlint" "$FK_ROOT/recipes/github-shards.yml"
  adopter
  simulate_apt
  export GITHUB_STEP_SUMMARY=$SCRATCH/summary RUNNER_TEMP=$SCRATCH
  local steps="[s['run'] for s in recipe['jobs']['JOB']['steps'] if 'run' in s and 'if' not in s]"
  expect_night "$(recipe github-shards.yml "${steps/JOB/shard}")" "$(recipe github-shards.yml "${steps/JOB/merge}")"
  steps=${steps/not in/in}
  ok bash -e -c "$(recipe github-shards.yml "${steps/JOB/merge}")"
  ok tar -tzf "$SCRATCH/fuzz-night.tar.gz"
  expect_output 'corpus/t/crash-.*report/index.html'
}

test_the_scripts_of_the_parallel_gitlab_jobs_work() {
  adopter
  expect_night "$(recipe gitlab-shards.yml 'recipe["fuzz-shard"]["script"]')" \
    "$(recipe gitlab-shards.yml 'recipe["fuzz-merge"]["script"]')"
  run bash -e -c "$(recipe gitlab-shards.yml 'recipe["fuzz-merge"]["after_script"]')"
  recipe gitlab-shards.yml 'recipe["fuzz-merge"]["artifacts"]["paths"]' | expect xargs ls -d >/dev/null
}

# A cluster of one node, in a network of its own that has only the loopback address. Its jobs end
# with it, since it has process ids of its own too.
start_slurm() {
  export SLURM_CONF=$SCRATCH/slurm.conf
  mkdir "$SCRATCH"/{state,spool}
  printf '%s\n' ClusterName=test 'SlurmctldHost=localhost(127.0.0.1)' AuthType=auth/none CredType=cred/none \
    MpiDefault=none ProctrackType=proctrack/linuxproc SelectType=select/cons_tres SelectTypeParameters=CR_CPU \
    SlurmdParameters=config_overrides MailProg=/bin/true SchedulerParameters=sched_interval=1,batch_sched_delay=0 \
    "StateSaveLocation=$SCRATCH/state" "SlurmdSpoolDir=$SCRATCH/spool" "SlurmctldPidFile=$SCRATCH/slurmctld.pid" \
    "SlurmdPidFile=$SCRATCH/slurmd.pid" 'NodeName=localhost NodeAddr=127.0.0.1 CPUs=2' \
    'PartitionName=all Nodes=localhost Default=YES State=UP' >"$SLURM_CONF"
  OUT=$SCRATCH/slurm.log start unshare --net --uts --pid --mount-proc --kill-child bash -ec \
    'hostname localhost; ip link set lo up
    ip address add 127.0.0.2/8 dev lo # with only 127.0.0.1, getaddrinfo() finds no IPv4
    /usr/sbin/slurmctld -D -c & /usr/sbin/slurmd -D & wait'
  eventually test -s "$SCRATCH/slurmctld.pid"
}

on_cluster() {
  nsenter --target "$pid" --net --uts "$@"
}

queue_is_empty() {
  local listed
  listed=$(on_cluster squeue --noheader) && [[ -z $listed ]]
}

test_slurm_merges_a_job_array_of_which_one_job_was_cancelled() {
  adopter
  put .gitignore 'build\n'
  git init -q . && git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm start
  start_slurm
  # shellcheck disable=SC2016 # for the jobs
  put "$SCRATCH/longer" '[[ ${SLURM_ARRAY_TASK_ID:-} != 2 ]] || FUZZ_TIME=1h\n'
  BASH_ENV=$SCRATCH/longer SHARDS=2 FUZZ_TIME=100000x ok on_cluster "$FK_ROOT/recipes/slurm.sh"
  local night=(build/fuzzkeep-nights/*)
  eventually grep -qs '^FAIL t' "${night[0]}/log-2"
  ok on_cluster scancel 1_2
  eventually queue_is_empty
  ok cat "${night[0]}/log-merge"
  expect_output 'FAIL shard 1/2: .* FAIL shard 2/2: .* it is unfinished.* VERDICT: FAIL $'
  expect_regressions 1
  expect test -n "$(ls build/fuzzkeep-cache/t)"
}
