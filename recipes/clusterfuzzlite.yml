# Copy to .github/workflows/clusterfuzzlite.yml. It needs the folder .clusterfuzzlite.
name: ClusterFuzzLite

on:
  pull_request:
  schedule:
    - cron: "43 2 * * *"

permissions:
  contents: read
  actions: read # each run starts from the corpus in an earlier one's artifacts

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        sanitizer: [address, undefined]
    steps:
      # These actions check the repository out by themselves.
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          github-token: ${{ github.token }}
          language: c++
          sanitizer: ${{ matrix.sanitizer }}

      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          github-token: ${{ github.token }}
          sanitizer: ${{ matrix.sanitizer }}
          mode: ${{ github.event_name == 'schedule' && 'batch' || 'code-change' }}
          fuzz-seconds: ${{ github.event_name == 'schedule' && 3600 || 300 }}

  # The nightly corpus would otherwise grow without end.
  prune:
    needs: fuzz
    if: ${{ !cancelled() && github.event_name == 'schedule' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          github-token: ${{ github.token }}
          language: c++

      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          github-token: ${{ github.token }}
          mode: prune
          fuzz-seconds: 600
