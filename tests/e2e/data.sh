# shellcheck shell=bash disable=SC2119
# The keyword DATA. bundle.sh has it in a bundle.

reader='static int first(const char *path) {
  FILE *file = fopen(path, "r");
  assert(file != NULL);
  int c = getc(file);
  fclose(file);
  return c;
}'

test_data_is_there_in_every_working_directory() {
  put fuzz/tables/a A && put 'fuzz/b c' B && put top/c C && put place/tables/d D && put place/own O
  harness fuzz/t.c 'assert(first("tables/a") == 65 && first("b c") == 66 && first("top/c") == 67);
    assert(first("made") == 77 && first("own") == 79);
    if (STARTS("Go")) sink = data[size];' "$reader"
  harness fuzz/u.c 'assert(first("tables/a") == 65 && first("tables/d") == 68 && first("own") == 79);
    sink = size > 3;' "$reader"
  cat >fuzz/CMakeLists.txt <<'EOF'
add_custom_command(OUTPUT made COMMAND echo M >made)
add_custom_target(make_it DEPENDS made)
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/own" O)
add_fuzz_target(t SOURCES t.c TIME 2m
  DATA tables tables/a "b c" "${PROJECT_SOURCE_DIR}/top" "${CMAKE_CURRENT_BINARY_DIR}/made")
add_dependencies(t_fuzz_harness make_it)
add_fuzz_target(u SOURCES u.c DATA tables/a WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/place" TIME 2000x)
EOF
  project <<<'add_subdirectory(fuzz)'
  configure
  local before
  before=$(find fuzz top place | sort)
  fuzz t
  expect_verdict FAIL
  expect_equal "$(cat "$(regressions)")" Go
  fuzz u
  expect_verdict PASS
  fuzzkeep coverage u
  expect_verdict PASS
  rm -r "$BUILD/_fuzzkeep/data"
  cases
  expect_case t/@empty Passed
  expect_case u/@empty Passed
  expect_output heap-buffer-overflow
  expect_equal "$(find fuzz top place | sort)" "$before"

  put fuzz/tables/a changed
  cases
  expect_case u/@empty Failed
}

test_data_that_is_gone_is_no_pass() {
  put table x
  single 'sink = size > 3;' 'DATA table'
  rm table
  cases
  expect_case t/@empty Failed
  expect_output 'DATA .*/table does not exist'
  fuzz
  expect_verdict BLOCKED
  expect_output 'DATA .*/table does not exist'
}
