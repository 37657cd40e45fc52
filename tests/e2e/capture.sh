# shellcheck shell=bash
# `fuzzkeep capture`: seeds from the project's own tests.

# The library compares only hashes, so no other input than these words reaches its branches.
words_library() {
  cat >doc.c <<'END'
#include <stdlib.h>
#include <string.h>
volatile int seen;
void *doc_new(void) { return malloc(1); }
int doc_read(void *doc, const char *text, int size) {
  unsigned sum = 0;
  for (int i = 0; i < size; i++) sum = sum * 31 + (unsigned char)text[i];
  if (sum == 110182) {
    seen = 1;
    seen++;
  }
  if (sum == 115276) seen = 2;
  if (size > 30 && text[4] == 'A') seen = 3;
  if (sum == 97285) seen = ((volatile char *)doc)[size];
  return 0;
}
int doc_parse(void *doc, const char *text) { return doc_read(doc, text, (int)strlen(text)); }
END
}

test_what_the_tests_pass_to_the_function_becomes_seeds() {
  local key=AKIA
  words_library
  put unit.c "void *doc_new(void); int doc_parse(void *, const char *); int doc_read(void *, const char *, int);
    int main(void) {
      char reused[] = \"nothing new\";
      doc_parse(doc_new(), reused), doc_parse(doc_new(), __builtin_strcpy(reused + 2, \"one\"));
      doc_parse(doc_new(), \"nothing new\"), doc_parse(doc_new(), \"bad\");
      doc_parse(doc_new(), \"key ${key}QWERTYUIOPASDFGH is a secret\");
      return !doc_read(doc_new(), \"two, and what lies behind\", 3);
    }"
  # It keeps a byte for itself, and the registers still have the input when doc_new() is called.
  harness t.c 'if (size < 1 || data[0] != 0x27) return 0;
    char *text = calloc(size, 1);
    memcpy(text, data + 1, size - 1);
    void *doc = doc_new();
    doc_parse(doc, text);
    free(doc), free(text);' 'void *doc_new(void); int doc_parse(void *, const char *);'
  put broken.c '#error not with this compiler\n'
  project <<'END'
add_library(doc SHARED doc.c)
target_compile_options(doc PRIVATE -pg)
add_executable(unit unit.c)
target_link_libraries(unit doc)
add_test(NAME unit COMMAND unit)
add_executable(broken broken.c)
add_fuzz_target(t SOURCES t.c LIBRARIES doc)
END
  configure
  put corpus/t/short "'a"
  fuzzkeep explain
  expect_output 'run: fuzzkeep capture t'
  fuzzkeep capture t
  expect_status 3
  expect_output 'add a seed that it accepts'

  put corpus/t/seed "'an accepted input"
  fuzzkeep capture t --function doc_new
  expect_output 'does not pass its input to doc_new, but to: doc_parse, doc_read$'
  fuzzkeep capture t --dry-run --function doc_parse
  expect_status 0
  expect_output '1 of 3 captured inputs add coverage'
  expect_equal "$(find corpus "$BUILD/_fuzzkeep/cache" -type f 2>/dev/null | wc -l)" 2

  fuzzkeep capture t
  expect_status 0
  expect_output 'some tests may be missing.*1 of 1 tests failed.*1 input with what seems to be a secret'
  expect_output 'fails \(heap-buffer-overflow\).*2 of 4 captured inputs add coverage: from [0-9]+ edges to'
  expect_equal "$(grep -h '' corpus/t/promoted-* | sort | tr -d '\n')" "'one'two"
  refute grep -rq "$key" corpus "$BUILD/_fuzzkeep/cache" "$BUILD/_fuzzkeep/runs"
  fuzz --time 100x --jobs 1
  expect_verdict FAIL
  expect_equal "$(cat "$(regressions)")" "'bad"
}

test_strings_in_a_header_and_files_for_a_program_are_captured_too() {
  put doc.hpp '#include <string>
    namespace doc { struct reader {
      int depth = 0;
      std::string read(const std::string &text) { if (text.size() == 5 && text[1] == 0) depth++; return text; }
    }; }\n'
  put unit.cpp '#include "doc.hpp"\nint main() { doc::reader().read(std::string("a\\0bcd", 5)); }\n'
  put tool.cpp '#include <cstdio>\nstatic int load(const char *path) {
      if (getc(fopen(path, "r")) == 35) return 0;
      return 1;
    }\nint main(int, char **argv) { return load(argv[1]); }\n'
  put sample '# from a test'
  harness t.cpp 'doc::reader().read(std::string((const char *)data, size));' '#include "doc.hpp"'
  project CXX <<'END'
add_executable(unit unit.cpp)
add_executable(tool tool.cpp)
add_test(NAME unit COMMAND unit)
add_test(NAME tool COMMAND tool ${CMAKE_SOURCE_DIR}/sample)
add_fuzz_target(t SOURCES t.cpp)
add_fuzz_target(cli PROGRAM tool ARGS @@)
END
  configure
  fuzzkeep capture t --function reader::read
  expect_status 0
  expect cmp corpus/t/promoted-* <(printf 'a\0bcd')
  fuzzkeep capture cli
  expect_status 0
  expect cmp corpus/cli/promoted-* sample
  fuzzkeep new --json report.json
  expect_output 'add_fuzz_target\(unit PROGRAM unit ARGS @@\)'
  expect_json '.programs == ["unit"]'
}
