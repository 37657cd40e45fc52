#!/usr/bin/env bash
# tests/driver.sh <suite> <test>: runs one test_* function of a suite in an empty scratch folder.
#
# A test writes a small project there and drives it through the real cmake, ctest and fuzzkeep.
#   FK_PROGRAM    a built fuzzkeep for the projects to share; without it each builds its own
#   FK_CACHE      a hidden folder in which the projects share FuzzKeep's own objects
#   FK_CLANG      the clang to fuzz with
#   FK_KEEP=1     keep the scratch folder
set -euo pipefail

FK_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
FK_GENERATOR=Ninja
BUILD=build
status=0
started=()

fail() {
  echo "FAILED: $*" >&2
  local frame=0
  while caller $frame >&2; do frame=$((frame + 1)); done
  [[ ! -f $OUT ]] || tail -c 12000 "$OUT" >&2
  exit 1
}

# project [language...] <<body: a CMakeLists.txt that has testing and FuzzKeep, then the body.
# shellcheck disable=SC2120 # the suites pass arguments
project() {
  {
    echo "cmake_minimum_required(VERSION 3.22)"
    echo "project(consumer ${*:-C})"
    echo "enable_testing()"
    echo "add_subdirectory(\"$FK_ROOT\" fuzzkeep)"
    cat
  } >CMakeLists.txt
}

# harness <file> <body> [code before it]: a harness whose body sees `data` and `size`.
harness() {
  mkdir -p "$(dirname "$1")"
  printf '#include <%s.h>\n' assert limits signal stdint stdio stdlib string unistd >"$1"
  cat >>"$1" <<EOF
#define STARTS(text) (size >= sizeof text - 1 && memcmp(data, text, sizeof text - 1) == 0)
static volatile int sink;
static void *volatile kept;
${3:-}
#ifdef __cplusplus
extern "C"
#endif
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  $2
  return 0;
}
EOF
}

# Code for a harness: `in_engine` is true in a worker, and false where an input is only replayed.
# shellcheck disable=SC2034 # the suites use it
IN_ENGINE='static int in_engine;
  __attribute__((constructor)) static void look_at_flags(int argc, char **argv) {
    for (int i = 0; i < argc; i++) in_engine |= !strcmp(argv[i], "--fuzzkeep-fuzz");
  }'

# single <body> [keywords] [code before]: configures and builds a project with one target, `t`.
single() {
  project <<<"add_fuzz_target(t SOURCES t.c ${2:-})"
  harness t.c "$1" "${3:-}"
  configure
  build
}

# put <file> <printf %b text>
put() {
  mkdir -p "$(dirname -- "$1")"
  printf '%b' "$2" >"$1"
}

# run <command...>: never fails; leaves the exit code in $status and the output in the file $OUT.
run() {
  status=0
  "$@" >"$OUT" 2>&1 || status=$?
}

ok() {
  run "$@"
  expect_status 0
}

try_configure() {
  run cmake -S . -B "$BUILD" -G "$FK_GENERATOR" -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++ \
    --no-warn-unused-cli "-DFUZZKEEP_PROGRAM=${FK_PROGRAM:-}" "-DFUZZKEEP_CLANG=${FK_CLANG:-}" "$@"
}

# shellcheck disable=SC2120 # the suites pass arguments
configure() {
  try_configure "$@"
  expect_status 0
  refute_output 'CMake (Warning|Deprecation)'
}

# shellcheck disable=SC2120
build() {
  ok cmake --build "$BUILD" "$@"
  refute_output 'warning:'
}

# cases [ctest argument...]
cases() {
  run ctest --test-dir "$BUILD" --output-on-failure --no-tests=error "$@"
}

fuzzkeep() {
  run "$BUILD/bin/fuzzkeep" "$@"
}

# fuzz [argument...]: `fuzzkeep run`, with its JSON in report.json.
fuzz() {
  fuzzkeep run --json report.json "$@"
}

# unprivileged <command...>: file permissions apply to it, even if the tests run as root.
unprivileged() {
  if ((EUID == 0)); then
    setpriv --bounding-set=-dac_override,-dac_read_search "$@"
  else
    "$@"
  fi
}

# start <command...>: runs it in the background, in a session of its own, and sets $pid.
start() {
  setsid env --default-signal=INT "$@" >"$OUT" 2>&1 &
  pid=$!
  started+=("$pid")
}

# send <signal>: to what `start` began, and all of its process group.
send() {
  kill "-$1" -- "-$pid"
}

# finish: waits for what `start` began, and sets $status.
finish() {
  status=0
  wait "$pid" || status=$?
}

# eventually <command...>: waits until it succeeds.
eventually() {
  local tries=0
  until "$@"; do
    ((++tries < 2400)) || fail "never came true: $*"
    sleep 0.05
  done
}

expect() {
  "$@" || fail "not true: $*"
}

# Any other exit code than 1 is an error, such as that of grep without its file.
refute() {
  local code=0
  "$@" || code=$?
  ((code == 1)) || fail "exit code $code, expected 1 for false: $*"
}

expect_equal() {
  [[ $1 == "$2" ]] || fail "got '$1', expected '$2'"
}

expect_status() {
  ((status == $1)) || fail "exit code $status, expected $1"
}

expect_failure() {
  ((status != 0)) || fail "exit code 0, expected a failure"
}

# The output as one line, because CMake wraps its messages.
flat_output() {
  tr -s ' \n' ' ' <"$OUT"
}

expect_output() {
  grep -aqE -- "$1" "$OUT" || grep -aqE -- "$1" <(flat_output) || fail "output lacks /$1/"
}

refute_output() {
  refute grep -aqE -- "$1" "$OUT"
}

# expect_case <name> <Passed|Failed|Skipped>, after `cases`.
expect_case() {
  grep -aqE -- "\.\.\.(\*\*\*| +)$2 " <(grep -aF -- ": $1 ." "$OUT") || fail "$1 is not $2"
}

# expect_verdict <word>: the last line and the exit code.
expect_verdict() {
  local -A codes=([PASS]=0 [FAIL]=1 [BLOCKED]=3 [INCONCLUSIVE]=4)
  expect_equal "$(tail -n 1 "$OUT")" "VERDICT: $1"
  expect_status "${codes[$1]}"
}

# expect_json <jq condition> [file]
expect_json() {
  jq -e "$1" "${2:-report.json}" >/dev/null || fail "not true: $1 in $(cat "${2:-report.json}")"
}

# regressions [target]: the path of each, one to a line.
regressions() {
  [[ ! -d corpus/${1:-t} ]] ||
    find "corpus/${1:-t}" -maxdepth 1 -regextype egrep -regex '.*/(crash|leak|timeout|oom)-[^/]*' | sort
}

expect_regressions() {
  expect_equal "$(regressions "${2:-t}" | wc -l)" "$1"
}

# The ids of the live processes that run a program from the scratch folder.
own_processes() {
  { find /proc -mindepth 2 -maxdepth 2 -name exe -lname "$SCRATCH/*" 2>/dev/null || true; } |
    cut -d/ -f3
}

no_own_processes() {
  [[ -z $(own_processes) ]]
}

clean_up() {
  local id
  for id in "${started[@]}"; do
    ! grep -qx "$id" <(jobs -p) || kill -KILL "$id" 2>/dev/null || true
  done
  if [[ -n ${FK_KEEP:-} ]]; then
    echo "kept $SCRATCH"
  else
    chmod -R u+rwX "$SCRATCH" && rm -rf "$SCRATCH"
  fi
}

suite=$(realpath "$1")
unset CI CC CXX CFLAGS CXXFLAGS LDFLAGS ASAN_OPTIONS UBSAN_OPTIONS LSAN_OPTIONS "${!FUZZ_@}" \
  "${!FUZZKEEP_@}" "${!CTEST_@}" "${!CMAKE_@}" "${!GIT_@}"
export LC_ALL=C.UTF-8
# Every project compiles FuzzKeep's own code, which takes longer than all else in most tests.
if [[ -n ${FK_CACHE:-} ]]; then
  export FUZZKEEP_OWN_LAUNCHER="env;CCACHE_DIR=$FK_CACHE;CCACHE_NOSTATS=1;ccache"
fi
SCRATCH=$(realpath "$(mktemp -d)")
OUT=$SCRATCH/output
trap clean_up EXIT
mkdir "$SCRATCH/project"
cd "$SCRATCH/project"
# shellcheck source=/dev/null
source "$suite"
"test_$2"
