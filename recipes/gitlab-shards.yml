# Paste into .gitlab-ci.yml, in place of the job fuzz-nightly of gitlab-ci.yml.
fuzz-shard:
  extends: .fuzzkeep
  parallel: 4
  timeout: 2h
  variables:
    FUZZ_TIME: 1h
    FUZZ_SANITIZERS: address,memory,thread
  script:
    - cmake -S . -B build/fuzzkeep -DFUZZKEEP_SANITIZED_REPLAY=ON "-DFUZZKEEP_CACHE_DIR=$PWD/build/fuzzkeep-cache"
    - build/fuzzkeep/bin/fuzzkeep run --keep-going --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "build/shards/$CI_NODE_INDEX"
  cache:
    policy: pull
  artifacts:
    paths:
      - build/shards
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"

# It saves the cache, with the history, for the next night's shards.
fuzz-merge:
  extends: .fuzzkeep
  needs: [fuzz-shard]
  timeout: 2h
  script:
    - cmake -S . -B build/fuzzkeep -DFUZZKEEP_SANITIZED_REPLAY=ON "-DFUZZKEEP_CACHE_DIR=$PWD/build/fuzzkeep-cache"
    - build/fuzzkeep/bin/fuzzkeep merge build/shards/* --junit build/fuzzkeep/fuzz.xml --sarif build/fuzzkeep/fuzz.sarif
  after_script:
    - build/fuzzkeep/bin/fuzzkeep coverage --with-cache --html build/fuzzkeep/report
  artifacts:
    # Add any CORPUS folder that lies elsewhere.
    paths:
      - corpus
      - build/fuzzkeep/_fuzzkeep/findings
      - build/fuzzkeep/fuzz.sarif
      - build/fuzzkeep/report
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: always
