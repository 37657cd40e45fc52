# Copy to .github/workflows/fuzz.yml. It needs no presets.
name: Fuzz

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 2 * * *"

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    env:
      FUZZ_TIME: ${{ github.event_name == 'schedule' && '1h' || '1m' }}
      FUZZ_KEEP_GOING: ${{ github.event_name == 'schedule' }}
      # Empty means each target's own.
      FUZZ_SANITIZERS: ${{ github.event_name == 'schedule' && 'address,memory,thread' || '' }}
    steps:
      - uses: actions/checkout@v4

      - name: Install
        run: |
          sudo apt-get update
          sudo apt-get install -y clang libclang-rt-dev llvm libjansson-dev valgrind

      # A cache entry cannot be replaced, so each run saves its own and restores the newest.
      - uses: actions/cache/restore@v4
        with:
          path: build/fuzzkeep-cache
          key: fuzzkeep-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: fuzzkeep-

      - name: Replay
        run: |
          cmake -S . -B build/fuzzkeep -DFUZZKEEP_SANITIZED_REPLAY=ON \
            "-DFUZZKEEP_CACHE_DIR=$PWD/build/fuzzkeep-cache"
          cmake --build build/fuzzkeep --parallel 4
          ctest --test-dir build/fuzzkeep -L '^fuzz$' --no-tests=error --output-on-failure

      # At night, an unfixed regression does not stop the search for other bugs.
      - name: Fuzz
        if: ${{ success() || (!cancelled() && github.event_name == 'schedule') }}
        run: build/fuzzkeep/bin/fuzzkeep run --markdown "$GITHUB_STEP_SUMMARY"

      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: build/fuzzkeep-cache
          key: fuzzkeep-${{ github.run_id }}-${{ github.run_attempt }}

      # Records are in hidden folders. Add any CORPUS folder that lies elsewhere.
      - uses: actions/upload-artifact@v4
        if: ${{ failure() || cancelled() }}
        with:
          name: fuzz-findings-${{ github.run_attempt }}
          include-hidden-files: true
          path: |
            corpus
            build/fuzzkeep/_fuzzkeep/findings
            build/fuzzkeep/_fuzzkeep/last-run.json
