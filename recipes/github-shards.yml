# Copy to .github/workflows/fuzz-nightly.yml, and remove the schedule from fuzz.yml.
name: Fuzz at night

on:
  schedule:
    - cron: "17 2 * * *"

permissions:
  contents: read
  security-events: write # to show findings on their lines
  actions: read # that needs this too, in a private repository

jobs:
  shard:
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
      FUZZ_TIME: 1h
      FUZZ_SANITIZERS: address,memory,thread
    steps:
      - uses: actions/checkout@v7

      - name: Install
        run: |
          sudo apt-get update
          sudo apt-get install -y clang libclang-rt-dev llvm libjansson-dev valgrind

      - uses: actions/cache/restore@v6
        with:
          path: build/fuzzkeep-cache
          key: fuzzkeep-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: fuzzkeep-

      - name: Fuzz
        run: |
          cmake -S . -B build/fuzzkeep -DFUZZKEEP_SANITIZED_REPLAY=ON \
            "-DFUZZKEEP_CACHE_DIR=$PWD/build/fuzzkeep-cache"
          build/fuzzkeep/bin/fuzzkeep run --keep-going --shard "$SHARD/$SHARDS" --out "build/shards/$SHARD"

      - uses: actions/upload-artifact@v7
        if: ${{ always() }}
        with:
          name: shard-${{ matrix.shard }}
          path: build/shards
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7

      - name: Install
        run: |
          sudo apt-get update
          sudo apt-get install -y clang libclang-rt-dev llvm libjansson-dev valgrind

      - uses: actions/cache/restore@v6
        with:
          path: build/fuzzkeep-cache
          key: fuzzkeep-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: fuzzkeep-

      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: build/shards
          merge-multiple: true

      - name: Merge
        run: |
          cmake -S . -B build/fuzzkeep -DFUZZKEEP_SANITIZED_REPLAY=ON \
            "-DFUZZKEEP_CACHE_DIR=$PWD/build/fuzzkeep-cache"
          build/fuzzkeep/bin/fuzzkeep merge build/shards/* \
            --markdown "$GITHUB_STEP_SUMMARY" --sarif build/fuzzkeep/fuzz.sarif

      # The next night's shards start from this. It has the history too.
      - uses: actions/cache/save@v6
        if: ${{ !cancelled() }}
        with:
          path: build/fuzzkeep-cache
          key: fuzzkeep-${{ github.run_id }}-${{ github.run_attempt }}

      # This needs code scanning, which a private repository may lack.
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('build/fuzzkeep/fuzz.sarif') != '' }}
        continue-on-error: true
        with:
          sarif_file: build/fuzzkeep/fuzz.sarif
          category: fuzzkeep-schedule

      # The step Merge has given the verdict. Add any CORPUS folder that lies elsewhere.
      - name: Pack the findings and the HTML report
        if: ${{ !cancelled() }}
        run: |
          build/fuzzkeep/bin/fuzzkeep coverage --with-cache --html build/fuzzkeep/report || true
          tar -czf "$RUNNER_TEMP/fuzz-night.tar.gz" --ignore-failed-read \
            corpus build/fuzzkeep/_fuzzkeep/findings build/fuzzkeep/report

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: fuzz-night-${{ github.run_attempt }}
          path: ${{ runner.temp }}/fuzz-night.tar.gz
