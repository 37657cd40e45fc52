# shellcheck shell=bash
# What add_fuzz_target() refuses, and what it warns about.

test_bad_arguments_are_refused_with_their_cause() {
  harness t.c '' && touch t.cc
  local call cause
  while IFS='|' read -r call cause; do
    project <<<"add_fuzz_target(used SOURCES t.c)
      add_fuzz_target($call)"
    try_configure
    expect_failure
    expect_output "$cause"
  done <<'EOF'
t SOURCE t.c|did you mean SOURCES
t SOURCES t.c LIBRARY m|did you mean LIBRARIES
t SOURCES t.c LIBRARIES m TIEM 5s|did you mean TIME
t SOURCES t.c LABELS a TIME_OUT 5s|did you mean TIMEOUT
t SOURCES t.c DEFINITIONS A DICT d|did you mean DICTIONARY
t SOURCES t.c time 5s|did you mean TIME
t SOURCES t.c SEEDS s MAXLEN 5|did you mean MAX_LEN
t SOURCES t.c LABELS a SEED t.c|did you mean SEEDS
t SOURCES t.c DATA_FILES t.c|did you mean DATA
t SOURCES t.c LIBRARIES m DATA none|none does not exist
t SOURCES t.c DATA ../project/../output|Give it as an absolute path
t SOURCES t.c DATA .|name what is in it
t SOURCES t.c WHATEVER|neither a keyword nor a source
t SOURCES t.c TIME 5s 6s|unknown arguments: 6s
t SOURCES t.c TIME 0|TIME '0' is no budget
t SOURCES t.c TIME 0x|TIME '0x' is no budget
t SOURCES t.c TIME soon|TIME 'soon' is no budget
t SOURCES t.c TIME 1M|TIME '1M' is no budget
t SOURCES t.c TIME|TIME needs a value
t SOURCES t.c TIMEOUT 5x|TIMEOUT '5x' is no duration
t SOURCES t.c MAX_LEN 1k|MAX_LEN must be a whole number
t SOURCES t.c DICTIONARY none.dict|none.dict does not exist
t SOURCES t.c ENVIRONMENT A|not of the form NAME=value
t SOURCES t.c ENGINE_ARGS -fork=2|set FUZZ_JOBS
t SOURCES t.c ENGINE_ARGS runs|not of the form -flag=value
t SOURCES t.cc|enable_language\(CXX\)
t|SOURCES is missing
SOURCES t.c|first argument is the target's name
used SOURCES t.c|already used
all SOURCES t.c|taken by the target fuzz-all
a/b SOURCES t.c|a name is made of
EOF
}

test_good_arguments_that_look_like_keywords_are_taken() {
  harness t.c ''
  project <<<'add_fuzz_target(t SOURCES t.c DEFINITIONS DEBUG TIMER=1 USE_TIMEOUT LABELS time corpus
    LIBRARIES TIME 1m30s TIMEOUT 0.25)'
  configure
  expect grep -qx 'timeout_ms 250' build/_fuzzkeep/manifest/config-/t

  project <<<'add_fuzz_target(t SOURCES t.c LABELS PATCH DATA v1.2 TIMER SOURCE fast SEED
      DEFINITIONS MATCH DICT TIMES SEED=1 ENV A=1 DATA LIBRARIES LIBS m)
    add_fuzz_target(DATA SOURCES t.c LABELS slow DATA t.c)
    add_fuzz_target(u SOURCES t.c PROPERTY DATA)'
  configure
  expect_equal "$(sed -n 's/^label //p' build/_fuzzkeep/manifest/config-/t | xargs)" 'PATCH DATA v1.2 TIMER SOURCE fast SEED'
  expect grep -q -- '-DDATA -DDICT -DENV -DMATCH' build/compile_commands.json
  expect grep -qx 'data_name t.c' build/_fuzzkeep/manifest/config-/DATA
  expect grep -qx 'property DATA' build/_fuzzkeep/manifest/config-/u
}

test_a_root_without_testing_gets_the_line_to_add() {
  harness t.c ''
  project <<<'add_fuzz_target(t SOURCES t.c)'
  sed -i /enable_testing/d CMakeLists.txt
  try_configure
  expect_status 0
  expect_output 'Warning.*enable_testing\(\)'

  # Testing that is enabled only after the folder was added still finds its cases.
  put sub/CMakeLists.txt 'add_fuzz_target(t SOURCES ../t.c)'
  sed -i 's/add_fuzz_target.*/add_subdirectory(sub)\nenable_testing()/' CMakeLists.txt
  configure
  cases -N
  expect_output t/@empty
}

test_regressions_that_a_rename_leaves_behind_get_a_warning() {
  harness t.c ''
  project <<<'add_fuzz_target(new SOURCES t.c)'
  put corpus/old/crash-1 x && put corpus/new/crash-1 x && put corpus/unrelated/seed x
  try_configure
  expect_output "no fuzz target replays the regressions in $PWD/corpus/old "
  refute_output 'corpus/(new|unrelated)'
}

test_a_projects_own_add_fuzz_target_is_left_alone() {
  harness t.c ''
  project <<<'add_fuzz_target(theirs)
    fuzzkeep_add_target(ours SOURCES t.c)'
  sed -i '3i function(add_fuzz_target)\n  message(STATUS "their own")\nendfunction()' CMakeLists.txt
  configure
  expect_output 'their own'
  cases -N
  expect_output ours/@empty
}
