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
  security-events: write # to show findings on their lines
  actions: read # that needs this too, in a private repository

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    env:
      FUZZ_TIME: ${{ github.event_name == 'schedule' && '1h' || '1m' }}
      FUZZ_KEEP_GOING: ${{ github.event_name == 'schedule' }}
      # Empty means each target's own.
      FUZZ_SANITIZERS: ${{ github.event_name == 'schedule' && 'address,memory,thread' || '' }}
      # A pull request fuzzes only what it can affect, and fails only for its own bugs.
      FUZZ_BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0

      - name: Install
        run: |
          sudo apt-get update
          sudo apt-get install -y clang libclang-rt-dev llvm libjansson-dev valgrind

      # A cache entry cannot be replaced, so each run saves its own and restores the newest.
      - uses: actions/cache/restore@v6
        with:
          path: build/fuzzkeep-cache
          key: fuzzkeep-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: fuzzkeep-

      # For a pull request, the step Fuzz replays the corpus, and tells old failures from new.
      - name: Replay
        run: |
          cmake -S . -B build/fuzzkeep -DFUZZKEEP_SANITIZED_REPLAY=ON \
            "-DFUZZKEEP_CACHE_DIR=$PWD/build/fuzzkeep-cache"
          cmake --build build/fuzzkeep --parallel 4
          [ -n "$FUZZ_BASE" ] ||
            ctest --test-dir build/fuzzkeep -L '^fuzz$' --no-tests=error --output-on-failure

      - name: Check the corpus
        if: ${{ !cancelled() }}
        run: build/fuzzkeep/bin/fuzzkeep check ${FUZZ_BASE:+--base "$FUZZ_BASE"}

      # At night, an unfixed regression does not stop the search for other bugs.
      - name: Fuzz
        if: ${{ success() || (!cancelled() && github.event_name == 'schedule') }}
        run: |
          build/fuzzkeep/bin/fuzzkeep run ${FUZZ_BASE:+--base "$FUZZ_BASE" --fail-on new} \
            --markdown "$GITHUB_STEP_SUMMARY" --sarif build/fuzzkeep/fuzz.sarif

      # This needs code scanning, which a private repository may lack.
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('build/fuzzkeep/fuzz.sarif') != '' }}
        continue-on-error: true
        with:
          sarif_file: build/fuzzkeep/fuzz.sarif
          # An upload closes the alerts of its category that it does not have.
          category: fuzzkeep-${{ github.event_name }}

      - uses: actions/cache/save@v6
        if: ${{ !cancelled() }}
        with:
          path: build/fuzzkeep-cache
          key: fuzzkeep-${{ github.run_id }}-${{ github.run_attempt }}

      # A green pull request may have found an old bug. An artifact cannot hold a name with a colon, as
      # AFL++ gives them. Add any CORPUS folder that lies elsewhere.
      - name: Pack the findings
        if: ${{ failure() || cancelled() || github.event_name == 'pull_request' }}
        run: |
          tar -czf "$RUNNER_TEMP/fuzz-findings.tar.gz" --ignore-failed-read \
            corpus build/fuzzkeep/_fuzzkeep/findings build/fuzzkeep/_fuzzkeep/last-run.json

      - uses: actions/upload-artifact@v7
        if: ${{ failure() || cancelled() || github.event_name == 'pull_request' }}
        with:
          name: fuzz-findings-${{ github.run_attempt }}
          path: ${{ runner.temp }}/fuzz-findings.tar.gz
