# shellcheck shell=bash
# `fuzzkeep explain`, and the same in the HTML report.

# steps <count>: so many lines of code.
steps() {
  local i
  for ((i = 0; i < $1; i++)); do echo "    sink += $i;"; done
}

# blocker <mark>: a jq expression for the blocker on the line that has that comment.
blocker() {
  echo "(.targets[0].blockers[] | select(.line == $(grep -n "/\* $1 \*/" lib.c | cut -d: -f1)))"
}

stuck_library() {
  cat >lib.c <<END
#include <stdlib.h>
#include <string.h>
#define LARGE (64 * 1024)
#define REQUIRE(condition) if (!(condition)) return 0
static volatile int sink;
struct reader { int extended; };
static void deep(void) {
$(steps 40)
}
static void shallow(void) { deep(); }
static unsigned crc32(const unsigned char *data, size_t size) { return size * 77U + data[0]; }
static int body(const unsigned char *data, size_t size) {
  unsigned expected = crc32(data, size);
  if (data[size - 1] != expected) { /* checksum */
    if (sink == -1) sink = 0;
    return 0;
  }
$(steps 20)
  return 1;
}
static int version(const unsigned char *data) {
  REQUIRE(data[1] == 7); /* macro */
$(steps 6)
  return 1;
}
int read_all(struct reader *reader, const unsigned char *data, size_t size) {
  char *block = malloc(8);
  if (block == NULL) { /* allocation */
$(steps 60)
  }
  free(block);
  if (size < 8) return 0;
  if (memcmp(data, "<b>\"\n", 5) == 0) shallow(); /* word */
  if (size > LARGE) { /* length */
$(steps 12)
  }
  if (reader->extended) { /* option */
$(steps 9)
  }
  switch (data[2]) {
  case 'c': sink++; break;
  case 'q': /* case */
$(steps 3)
    break;
  }
  return body(data, size) + version(data);
}
void write_all(void) {
$(steps 30)
}
END
  harness t.c 'int reader = 0; read_all(&reader, data, size);' 'int read_all(void *, const uint8_t *, size_t);'
  project <<<"add_library(lib $1 lib.c)
add_fuzz_target(t SOURCES t.c LIBRARIES lib)"
  configure
}

test_blockers_are_ordered_by_the_lines_behind_them_and_have_remedies() {
  stuck_library STATIC
  fuzzkeep explain --json report.json
  expect_json '.targets[0].blockers[0].source == "if (size < 8) return 0;"'
  put "$BUILD/_fuzzkeep/cache/t/one" abcdefghij
  fuzzkeep explain --json report.json
  expect_verdict PASS
  expect_json "$(blocker word) | .lines_behind == 42 and .function == \"read_all\" and .file == \"$PWD/lib.c\" and .remedy == \"dictionary\""
  expect_output '42 lines behind lib.c:[0-9]+, never true, in read_all .* add the line "<b>\\"\\x0A" to'
  expect_json "$(blocker checksum) | .lines_behind == 21 and .always and (.advice | contains(\"FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION\"))"
  expect_json "$(blocker length) | .remedy == \"max_len\" and (.advice | contains(\"65536\"))"
  expect_json "$(blocker option) | .remedy == \"option\" and .lines_behind == 9"
  expect_json "$(blocker macro) | .lines_behind == 7"
  expect_json "$(blocker case) | .remedy == \"seed\" and .lines_behind == 5"
  expect_json ".targets[0].blockers[-1] == $(blocker allocation)"
  expect_json '.targets[0].blockers[:-1] | map(-.lines_behind) | . == sort'
  expect_json '.unreached | map([.function, .lines_behind]) == [["write_all", 30]]'

  put corpus/t/word '<b>"\nand more'
  fuzzkeep explain --json report.json
  expect_json "[$(blocker word)] == []"
}

test_a_stuck_run_points_to_explain_and_the_html_report_has_the_blockers() {
  stuck_library SHARED
  fuzz --time 400000x --seed 1 --jobs 1
  expect_output 'run: fuzzkeep explain t'
  rm -r "$BUILD/_fuzzkeep/cache"
  put corpus/t/one abcdefghij
  fuzzkeep coverage --html html --json report.json
  expect_verdict PASS
  expect_json '.reached == .targets[0].reached and (.reached | 0 < .lines and .lines < .lines_total)'
  expect_json '.targets[0] | has("coverage") or has("growing") | not'
  ok xmllint --html --noout --nowarning --xpath 'string(//table[2]|//div[2]/table)' html/index.html
  expect_output '42lib.c:[0-9]+read_allif \(memcmp\(data, "<b>'
  expect test -f "html/$(grep -oE "coverage/[^']*lib.c.html#L" html/index.html | head -n 1 | cut -d'#' -f1)"
}

test_the_instances_of_a_template_count_together() {
  harness t.cpp 'pick<int>(0); pick<long>(1);' 'template <class T> static void pick(T value) {
  if (value) sink = 1; else sink = 2;
  if (value == 5)
    sink = 3;
}'
  project CXX <<<'add_fuzz_target(t SOURCES t.cpp)'
  configure
  fuzzkeep explain --json report.json
  expect_json '.targets[0].blockers | length == 1 and (.[0] | .source == "if (value == 5)" and (.function | startswith("void pick<")))'
}
