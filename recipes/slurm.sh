#!/usr/bin/env bash
# Fuzzes the commit HEAD in a Slurm job array, and then merges into this checkout. Run it from the
# repository's root, which every node must see, and leave the checkout as it is until the merge.
#
#     SHARDS=4 CORES=8 FUZZ_TIME=1h ./slurm.sh [option for cmake...]
#
# Set SBATCH_PARTITION and SBATCH_TIMELIMIT as your cluster needs. The limit must cover the builds.
set -euo pipefail

cache=$PWD/build/fuzzkeep-cache
export FUZZ_JOBS=${CORES:-1}

case ${FUZZ_STEP:-submit} in
submit)
  mkdir -p "$cache" build/fuzzkeep-nights
  FUZZ_NIGHT=$(mktemp -d "$PWD/build/fuzzkeep-nights/$(date +%F)-XXXX")
  FUZZ_COMMIT=$(git rev-parse HEAD)
  export FUZZ_NIGHT FUZZ_COMMIT SHARDS=${SHARDS:-4} FUZZ_TIME=${FUZZ_TIME:-1h}
  array=$(FUZZ_STEP=shard sbatch --parsable --job-name fuzz-shard --array "1-$SHARDS" \
    --cpus-per-task "$FUZZ_JOBS" --output "$FUZZ_NIGHT/log-%a" "$0" "$@")
  # A shard that failed or was cancelled may have findings, so the merge follows any end.
  FUZZ_STEP=merge sbatch --job-name fuzz-merge --dependency "afterany:${array%;*}" \
    --cpus-per-task "$FUZZ_JOBS" --output "$FUZZ_NIGHT/log-merge" "$0" "$@"
  echo "The verdict will be in $FUZZ_NIGHT/log-merge"
  ;;
shard)
  own=$(mktemp -d)
  trap 'rm -rf "$own"' EXIT
  git clone -q --no-checkout . "$own/source"
  git -C "$own/source" checkout -q "$FUZZ_COMMIT"
  git -C "$own/source" submodule -q update --init --recursive
  cp -r "$cache" "$own/cache"
  cmake -S "$own/source" -B "$own/build" -DFUZZKEEP_SANITIZED_REPLAY=ON "-DFUZZKEEP_CACHE_DIR=$own/cache" "$@"
  trap : TERM # so that the clone stays until FuzzKeep has stopped
  "$own/build/bin/fuzzkeep" run --keep-going --shard "$SLURM_ARRAY_TASK_ID/$SHARDS" \
    --out "$FUZZ_NIGHT/shard-$SLURM_ARRAY_TASK_ID"
  ;;
merge)
  cmake -S . -B build/fuzzkeep -DFUZZKEEP_SANITIZED_REPLAY=ON "-DFUZZKEEP_CACHE_DIR=$cache" "$@"
  exec build/fuzzkeep/bin/fuzzkeep merge "$FUZZ_NIGHT"/shard-* --markdown "$FUZZ_NIGHT/summary.md"
  ;;
esac
