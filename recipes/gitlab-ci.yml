# Paste into .gitlab-ci.yml, and add a pipeline schedule for the nightly run. It needs no presets.
.fuzzkeep:
  # Before clang 17, ASan crashes at random on a runner with vm.mmap_rnd_bits=32.
  image: debian:13
  variables:
    GIT_DEPTH: "0"
  before_script:
    - apt-get update
    - apt-get install -y --no-install-recommends ca-certificates cmake make git g++ clang libclang-rt-dev llvm libjansson-dev valgrind
  script:
    - cmake -S . -B build/fuzzkeep -DFUZZKEEP_SANITIZED_REPLAY=ON "-DFUZZKEEP_CACHE_DIR=$PWD/build/fuzzkeep-cache"
    - cmake --build build/fuzzkeep --parallel 4
    # Each of the three runs whatever the others find, and any fails the job.
    - test -n "$CI_MERGE_REQUEST_DIFF_BASE_SHA" || ctest --test-dir build/fuzzkeep -L '^fuzz$' --no-tests=error --output-on-failure --output-junit replay.xml || failed=$?
    - build/fuzzkeep/bin/fuzzkeep check ${CI_MERGE_REQUEST_DIFF_BASE_SHA:+--base "$CI_MERGE_REQUEST_DIFF_BASE_SHA"} || failed=$?
    # A merge request fuzzes only what it can affect, replays its corpus here, and fails only for its own bugs.
    - build/fuzzkeep/bin/fuzzkeep run ${CI_MERGE_REQUEST_DIFF_BASE_SHA:+--base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --fail-on new} --junit build/fuzzkeep/fuzz.xml --sarif build/fuzzkeep/fuzz.sarif
    - test "${failed:-0}" = 0
  cache:
    key: fuzzkeep
    when: always
    paths:
      - build/fuzzkeep-cache
  artifacts:
    when: always # a green merge request may have found an old bug
    # Add any CORPUS folder that lies elsewhere.
    paths:
      - corpus
      - build/fuzzkeep/_fuzzkeep/findings
      - build/fuzzkeep/_fuzzkeep/last-run.json
      - build/fuzzkeep/fuzz.sarif
    reports:
      junit:
        - build/fuzzkeep/replay.xml
        - build/fuzzkeep/fuzz.xml

fuzz-smoke:
  extends: .fuzzkeep
  variables:
    FUZZ_TIME: 1m
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

fuzz-nightly:
  extends: .fuzzkeep
  timeout: 2h
  variables:
    FUZZ_TIME: 1h
    FUZZ_KEEP_GOING: "1"
    FUZZ_SANITIZERS: address,memory,thread
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
