#!/usr/bin/env bash
# bench/engines.sh: compares two engines, and a custom mutator with none.
# Each run has one worker and an empty cache.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cp -r "$root"/harnesses/{examples,mutator} .
cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.22)
project(bench C)
enable_testing()
add_subdirectory("$root" fuzzkeep)
add_subdirectory(examples)
add_subdirectory(mutator)
add_fuzz_target(note_plain SOURCES mutator/note_fuzz.c LIBRARIES note)
END

# measure <engine> <target> <seed file or "">
measure() {
  cmake -S . -B build -G Ninja -DFUZZKEEP_BUGGY_EXAMPLES=ON "-DFUZZKEEP_ENGINE=$1" \
    "-DFUZZKEEP_PROGRAM=${FK_PROGRAM:-}" >/dev/null
  for seed in 1 2 3 4 5; do
    rm -rf corpus build/_fuzzkeep/cache
    mkdir -p "corpus/$2"
    [[ -z $3 ]] || cp "$3" "corpus/$2"
    build/bin/fuzzkeep run "$2" --time 10s --jobs 1 --seed $seed --minimize-time 0 >log || true
    jq -r --arg run "$1 $2 seed $seed" \
      '.targets[0] | "\($run): \(.verdict), \(.executions) executions in \(.worker_ms) ms"' \
      build/_fuzzkeep/last-run.json
  done
}

measure libfuzzer magic ''
measure aflplusplus magic ''
measure libfuzzer note "$root/corpus/note/hello.gz"
measure libfuzzer note_plain "$root/corpus/note/hello.gz"
