# shellcheck shell=bash
# `fuzzkeep new`: the list of functions, and harnesses that build and run as they are.

STRICT='-Werror -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wcast-qual'

# adopt <function>...: each gets a harness, which builds without a warning.
adopt() {
  local function
  for function in "$@"; do
    fuzzkeep new --function "$function" --write
    expect_status 0
    expect_output '^Added these lines'
  done
  build
}

# expect_ready <function>...: these, and no others, have a draft that works.
expect_ready() {
  fuzzkeep new --json report.json
  expect_status 0
  expect_equal "$(jq -r '[.candidates[] | select(.to_fill_in == []).function] | sort[]' report.json)" \
    "$(printf '%s\n' "$@" | LC_ALL=C sort)"
}

# expect_sample_shows_bug <target>...: each harness passes data/sample, and fails on it with BUG.
expect_sample_shows_bug() {
  local target
  for target in "$@"; do
    expect "build/${target}_fuzz_harness" data/sample
    run env BUG=1 "build/${target}_fuzz_harness" data/sample
    expect_failure
  done
}

# cases_of <first> <last>: as many branches of a switch.
cases_of() {
  seq "$1" "$2" | sed 's/.*/case &: seen = &; break;/' | xargs
}

# Each function checks what it is given. With BUG, each also fails on an input that starts with "X".
c_library() {
  mkdir -p lib
  cat >lib/doc.h <<'END'
#include <stddef.h>
#include <stdio.h>
typedef struct doc doc;
typedef struct doc_parser_state *doc_parser;
typedef struct { int line; char text[40]; } doc_error;
typedef struct { char *scratch; } doc_lexer;
typedef enum { DOC_NULLTERM = 1, DOC_LOOSE = 3, DOC_TIGHT = 9, DOC_MODE_COUNT } doc_mode;
typedef unsigned char doc_byte;
doc *doc_parse(const doc_byte *bytes, size_t length, doc_mode mode, doc_error *error);
/* Returns one that the caller must free with doc_free(), or NULL if the text is not valid. The input is not freed. */
doc *doc_parse_sized(int length, const char *text);
int doc_parse_range(const char *begin, const char *end, doc **out);
doc *doc_parse_text(const char *text, size_t flags);
/* The result belongs to the caller. */
doc *doc_load_stream(FILE *stream);
doc *doc_load_file(const char *path);
void doc_free(doc *document);
/* encoding may be NULL. */
doc_parser doc_parser_new(const char *encoding, int flags);
int doc_parser_feed(doc_parser parser, const char *text, unsigned short size) __attribute__((warn_unused_result));
void doc_parser_destroy(doc_parser parser);
void doc_lexer_init(doc_lexer *lexer);
/* buf[size] must be NUL. */
int doc_lexer_scan(doc_lexer *lexer, char *buf, size_t size);
void doc_lexer_deinit(doc_lexer *lexer);
int doc_decode(const char *src, char *dst, int src_size, int dst_capacity);
/* Don't forget to free the result. */
char *doc_unescape(const char *text);
const char *doc_skip(const char *text, void (*on_word)(const char *, size_t, void *), void *user_data);
int doc_save(const doc *document, const char *path);
int doc_version(void);
END
  cat >lib/doc.c <<'END'
#include "doc.h"
#include <stdlib.h>
#include <string.h>
#define NEED(condition) ((condition) ? (void)0 : abort())
struct doc { size_t sum; };
struct doc_parser_state { int flags; };
static size_t look(const void *data, size_t size) {
  const unsigned char *bytes = data;
  size_t sum = 0, i;
  for (i = 0; i < size; i++) sum += bytes[i] == '[' ? 2U : bytes[i] == ']' ? 3U : 1U;
  NEED(!BUG || size == 0 || bytes[0] != 'X');
  return sum;
}
static doc *make(const void *data, size_t size) {
  doc *made = size % 3 == 2 ? NULL : malloc(sizeof *made);
  size_t sum = look(data, size);
  if (made) made->sum = sum;
  return made;
}
doc *doc_parse(const doc_byte *bytes, size_t length, doc_mode mode, doc_error *error) {
  NEED(mode == DOC_LOOSE || mode == DOC_TIGHT);
  error->text[39] = 0;
  if (length > 9 && bytes[1] == 'a' && bytes[2] == 'b' && bytes[3] == 'c' && bytes[4] == 'd') error->line = 1;
  if (length > 9 && bytes[1] == 'e' && bytes[2] == 'f' && bytes[3] == 'g' && bytes[4] == 'h') error->line = 2;
  return make(bytes, length);
}
doc *doc_parse_sized(int length, const char *text) { return make(text, (size_t)length); }
int doc_parse_range(const char *begin, const char *end, doc **out) { *out = make(begin, (size_t)(end - begin)); return 0; }
doc *doc_parse_text(const char *text, size_t flags) { (void)flags; return make(text, strlen(text)); }
doc *doc_load_stream(FILE *stream) { char text[9]; return make(text, fread(text, 1, sizeof text, stream)); }
doc *doc_load_file(const char *path) { FILE *file = fopen(path, "rb"); doc *made; NEED(file); made = doc_load_stream(file); fclose(file); return made; }
void doc_free(doc *document) { NEED(document); free(document); }
doc_parser doc_parser_new(const char *encoding, int flags) { (void)encoding; return flags & 1 ? NULL : calloc(1, 4); }
int doc_parser_feed(doc_parser parser, const char *text, unsigned short size) { return parser->flags + (int)look(text, size); }
void doc_parser_destroy(doc_parser parser) { NEED(parser); free(parser); }
void doc_lexer_init(doc_lexer *lexer) { lexer->scratch = malloc(4); }
int doc_lexer_scan(doc_lexer *lexer, char *buf, size_t size) { NEED(!buf[size]); lexer->scratch[3] = 0; return (int)look(buf, size); }
void doc_lexer_deinit(doc_lexer *lexer) { free(lexer->scratch); }
int doc_decode(const char *src, char *dst, int src_size, int dst_capacity) { dst[dst_capacity - 1] = 0; return (int)look(src, (size_t)src_size); }
char *doc_unescape(const char *text) { return malloc(look(text, strlen(text)) + 1); }
const char *doc_skip(const char *text, void (*on_word)(const char *, size_t, void *), void *user_data) { on_word(text, 0, user_data); return text + (look(text, strlen(text)) > 0); }
int doc_save(const doc *document, const char *path) { return document && fopen(path, "w"); }
int doc_version(void) { return 1; }
int doc_parse_secretly(const char *text);
int doc_parse_secretly(const char *text) { return (int)look(text, 1); }
END
  project <<END
set(CMAKE_C_FLAGS "-std=c89 $STRICT -Wc++-compat")
add_library(doc lib/doc.c)
target_compile_options(doc PRIVATE -w)
target_compile_definitions(doc PRIVATE BUG=\${BUG})
END
  configure -DBUG=0
}

test_the_list_has_public_functions_best_first_and_none_that_is_covered() {
  c_library
  put data/a/one '[abcd]----' && put data/a/two '[efgh]----' && put data/b/other.doc 'some words here'
  cp CMakeLists.txt before
  expect_ready doc_{parse{,_sized,_range,_text},load_{stream,file},parser_feed,lexer_scan,decode,unescape,skip}
  expect_json '.candidates[0] | .function == "doc_parse" and .library == "doc" and .edges > 10'
  expect cmp -s before CMakeLists.txt
  refute test -e fuzz

  fuzzkeep new --function doc_parse
  expect_output 'add_fuzz_target\(doc_parse SOURCES fuzz/doc_parse_fuzz.c LIBRARIES doc INCLUDE_DIRECTORIES lib SEEDS data/a\)'
  refute grep -q 'no seeds' "$OUT"
  expect cmp -s before CMakeLists.txt
  sed -i 's/$/\r/' CMakeLists.txt && truncate -s -2 CMakeLists.txt
  rm -r fuzz
  adopt doc_parse doc_load_file
  refute grep -qv $'\r$' CMakeLists.txt
  cases
  expect_case doc_parse/@seeds/data/a/one Passed
  fuzzkeep new --json report.json
  expect_json '[.candidates[].function] | index("doc_skip") and all(test("doc_load") | not)'

  cp CMakeLists.txt before
  echo '/* mine */' >fuzz/doc_skip_fuzz.c
  local wrong
  for wrong in '--function doc_load_file' '--function doc_skip' '--function doc_version' '--function nothing' '--library nothing'; do
    # shellcheck disable=SC2086 # two words
    fuzzkeep new $wrong
    expect_status 2
    expect_output "${wrong#* }"
  done
  expect_equal "$(cat fuzz/doc_skip_fuzz.c)" '/* mine */'
  expect cmp -s before CMakeLists.txt
}

test_each_c_harness_passes_a_correct_library_and_finds_its_bug() {
  c_library
  adopt doc_{parse_range,load_stream,parser_feed,lexer_scan,decode,skip}
  fuzz --time 18000x
  expect_verdict PASS
  local target
  configure -DBUG=1
  for target in fuzz/*; do put "corpus/$(basename "${target%_fuzz.*}")/seed" X; done
  fuzz --time 33000x
  expect_json '.targets | length == 6 and all(.findings[0].kind == "abort")'
}

test_each_cpp_harness_passes_a_correct_library_and_finds_its_bug() {
  mkdir -p include/cfg
  cat >include/cfg/cfg.hpp <<'END'
#pragma once
#include <cstdint>
#include <filesystem>
#include <istream>
#include <span>
#include <string>
#include <string_view>
#include <vector>
namespace cfg {
enum class Dialect { plain = 4, rich = 7 };
struct Error {};
struct Value { std::string text; };
[[nodiscard]] Value parse(const std::string &text, Dialect dialect, int depth = 5);
Value parse(int number);
Value parse_view(std::string_view text);
bool decode(std::span<const std::uint8_t> bytes, std::vector<std::uint8_t> &out);
Value load(std::istream &in);
Value load_file(const std::filesystem::path &path);
struct Lexer { explicit Lexer(std::string_view text); int next(); std::string_view rest; };
class Source {
public:
  virtual ~Source() = default;
  void feed(const char *data, std::size_t size);
protected:
  virtual bool is_strict() const = 0;
private:
  void feed_secretly(const std::string &text);
  std::string kept;
};
class Reader : public Source { bool is_strict() const override { return true; } };
inline Value parse_inline(const std::vector<char> &bytes) { return parse_view({bytes.data(), bytes.size()}); }
}
END
  cat >cfg.cpp <<'END'
#include "cfg/cfg.hpp"
#include <fstream>
#include <stdexcept>
namespace cfg {
Value parse_view(std::string_view text) {
  if (BUG && text.starts_with('X')) abort();
  if (text.empty()) throw Error{};
  if (text[0] == '!') throw std::runtime_error("no");
  return {std::string(text)};
}
Value parse(const std::string &text, Dialect dialect, int depth) {
  if ((dialect != Dialect::plain && dialect != Dialect::rich) || depth != 5) abort();
  return parse_view(text);
}
Value parse(int) { return {}; }
bool decode(std::span<const std::uint8_t> bytes, std::vector<std::uint8_t> &) { return parse_view(std::string(bytes.begin(), bytes.end())).text.empty(); }
Value load(std::istream &in) { std::string line; std::getline(in, line); return parse_view(line); }
Value load_file(const std::filesystem::path &path) { std::ifstream in(path); return load(in); }
Lexer::Lexer(std::string_view text) : rest(text) {}
int Lexer::next() { return parse_view(rest).text.empty(); }
void Source::feed(const char *data, std::size_t size) { kept += parse_view({data, size}).text; }
void Source::feed_secretly(const std::string &) {}
}
END
  project CXX <<END
add_compile_options($STRICT -Wold-style-cast)
add_library(cfg SHARED cfg.cpp)
target_include_directories(cfg PUBLIC include)
target_compile_definitions(cfg PRIVATE BUG=\${BUG})
set_target_properties(cfg PROPERTIES CXX_STANDARD 20)
END
  configure -DBUG=0
  expect_ready cfg::{Lexer,Source::feed,decode,load,load_file,parse,parse_inline,parse_view}
  adopt cfg::Lexer Source::feed
  expect test -f fuzz/Lexer_fuzz.cpp -a -f fuzz/Source_feed_fuzz.cpp
  fuzz --time 6000x
  expect_verdict PASS
  local target
  configure -DBUG=1
  for target in fuzz/*; do put "corpus/$(basename "${target%_fuzz.*}")/seed" X; done
  fuzz --time 33000x
  expect_json '.targets | length == 2 and all(.findings[0].kind == "abort")'
}

test_a_draft_that_fails_or_does_not_read_its_input_is_dropped_and_a_dangerous_one_never_runs() {
  cat >lib.h <<'END'
#include <stddef.h>
typedef void *calc;
struct engine;
int parse_into(const char *text, size_t size, char *out);
int parse_with(struct engine *engine, const char *text);
void parse_sizes(const void *buffer, size_t *nbytes);
int parse_nothing(const char *text);
int parse_command(const char *text);
int parse_and_tidy(const char *text);
int parse_to_file(const char *text);
int parse_source(const char *text);
int parse_stem(const char *text);
int parse_or_exit(const char *text);
calc calc_create(int kind);
void calc_release(calc parser);
double *calc_evaluate(calc parser, int *count);
END
  cat >lib.c <<'END'
#include "lib.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static void (*volatile after)(void);
static void tidy(void) { remove(getenv("VICTIM")); }
int parse_into(const char *text, size_t size, char *out) { return *out = size > 2 && text[2] == 'a' ? puts("") : 0; }
int parse_with(struct engine *engine, const char *text) { return *(int *)engine + (*text == 'a' ? puts("") : 0); }
void parse_sizes(const void *buffer, size_t *nbytes) { *nbytes = ((const char *)buffer)[2]; }
int parse_nothing(const char *text) { return 0; }
int parse_command(const char *text) { return *text ? system("touch \"$VICTIM.new\"") : 0; }
int parse_and_tidy(const char *text) { after = tidy; after(); return *text == 'a' ? puts("") : 0; }
int parse_to_file(const char *text) { fclose(fopen(getenv("VICTIM"), "w")); return *text == 'a' ? puts("") : 0; }
int parse_source(const char *text) { FILE *file = fopen(text, "r"); return file ? fclose(file) : *text == 'a' ? puts("") : 0; }
int parse_stem(const char *text) { char name[40]; snprintf(name, 40, "%s.hdr", text); return access(name, R_OK) && *text == 'a' ? puts("") : 0; }
int parse_or_exit(const char *text) { if (*text == '/' && access(text, R_OK)) exit(1); return *text == 'a' ? puts("") : 0; }
calc calc_create(int kind) { return calloc(4, sizeof(double)); }
void calc_release(calc parser) { free(parser); }
double *calc_evaluate(calc parser, int *count) { return parser; }
END
  project <<<'add_library(lib lib.c)'
  configure
  export VICTIM=$PWD/victim
  echo precious >victim
  expect_ready
  expect_json '[.candidates[].function] | length == 10 and all(startswith("parse_"))'
  expect_json '[.candidates[] | select(.to_fill_in[-1] | contains("was not tried, because it can")).function] | sort == ["parse_and_tidy", "parse_command"]'
  expect_json '.candidates[] | select(.function == "parse_to_file").to_fill_in[-1] | contains("change a file")'
  expect_json '.candidates[] | select(.function == "parse_or_exit") | .takes == "a path" or (.to_fill_in[-1] | contains("opens the file"))'
  expect_json '.candidates[] | select(.function == "parse_source").takes == "a path"'
  expect_equal "$(cat victim*)" precious
  cp CMakeLists.txt before
  fuzzkeep new --function parse_into --write
  expect_output 'No draft works as it is.* pass a valid out of parse_into\(\).* fails on the empty input'
  expect cmp -s before CMakeLists.txt
  run gcc -fsyntax-only -I. fuzz/parse_into_fuzz.c
  expect_output 'error.*TODO: pass a valid out'
}

test_the_best_target_gives_the_input_in_one_call_and_walks_it_in_others() {
  cat >lib.h <<'END'
#include <stddef.h>
typedef struct { const void *ptr; size_t len; } slice;
typedef struct walker walker;
typedef struct { int kind; char *text; } item;
walker *walker_create(int version);
void walker_set_input(walker *self, slice input);
int walker_next(walker *self, item *out);
void walker_destroy(walker *self);
void item_clear(item *self);
size_t encode(const void *data, size_t size);
END
  cat >lib.c <<'END'
#include "lib.h"
#include <stdlib.h>
struct walker { const char *at, *end; int count; };
static volatile int seen;
walker *walker_create(int version) { return version == 30201 ? calloc(1, sizeof(walker)) : NULL; }
void walker_set_input(walker *self, slice input) { self->at = input.ptr; self->end = self->at + input.len; }
#define CASE(n) case n: seen = n; if (self->count > 1) seen++; if (self->count > 2) seen--; break;
int walker_next(walker *self, item *out) {
  if (self->at == self->end) return 0;
  switch (out->kind = *self->at++) { CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) default: return 0; }
  if (++self->count == 5 && getenv("BUG")) abort();
  out->text = malloc(1);
  return 1;
}
void walker_destroy(walker *self) { free(self); }
void item_clear(item *self) { free(self->text); }
size_t encode(const void *data, size_t size) { while (size-- > 0) if (((const char *)data)[size] < 0) seen++; return 0; }
END
  put examples/use.c 'int main(void) { int version = 30201; walker *w = walker_create(version); }\n'
  put misc/deep/sample '\001\002\003\004\005\006\001\002\003\004\005\006'
  project <<<'add_library(lib lib.c)
add_subdirectory(single)'
  sed -i '1s/VERSION [0-9.]*/VERSION 3.16/' CMakeLists.txt # no folder sees that another generates a file
  # shellcheck disable=SC2016 # it is CMake's variable
  put single/CMakeLists.txt 'add_custom_command(OUTPUT all.c more.c COMMAND true)\nadd_library(single INTERFACE)
target_sources(single INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/all.c $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/more.c>)\n'
  configure
  fuzzkeep new --write
  expect_output 'add_fuzz_target\(walker_set_input .* SEEDS misc/deep/sample\)'
  fuzz --time 5000x
  expect_verdict PASS
  BUG=1 fuzz --time 5000x
  expect_output 'abort in walker_next'
}

test_a_slow_sample_and_a_call_that_fails_only_late_are_left_out_with_a_note() {
  cat >lib.h <<'END'
typedef struct doc doc;
doc *doc_parse(const char *text);
int doc_print(doc *self);
void doc_free(doc *self);
int doc_count(const char *text);
END
  cat >lib.c <<'END'
#include "lib.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct doc { char first; };
static volatile int seen;
doc *doc_parse(const char *text) {
  doc *self = malloc(1);
  alarm(0);
  while (strlen(text) > 100000) seen++;
  while (strlen(text) == 90000) pause();
  if ((self->first = *text) == '{') seen++;
  return self;
}
int doc_print(doc *self) {
  static int calls;
  if (++calls > 10000) abort();
  switch (self->first % 8) { case 0: seen++; break; case 1: seen--; break; case 2: seen = 2; break; case 3: seen *= 3; break; case 4: seen /= 4; }
  return 0;
}
void doc_free(doc *self) { free(self); }
int doc_count(const char *text) { while (!strcmp(text, "{good}")) seen++; return 0; }
END
  put data/good '{good}' && head -c 100001 /dev/zero | tr '\0' a >data/slow
  head -c 90000 data/slow >data/asleep
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --write
  expect_output '^Added these lines'
  expect_output 'note: it leaves out doc_print, with which it fails.* note: data/asleep and 1 more took a trial too much'
  expect grep -q data/good CMakeLists.txt
  refute grep -qE 'data(/slow|/asleep|\))' CMakeLists.txt
  refute grep -q 'doc_print(' fuzz/doc_parse_fuzz.c
}

test_the_size_of_the_input_never_goes_to_the_length_of_the_output() {
  put lib.h '#include <stddef.h>\nint pack(const char *in, char *out, size_t in_size, size_t *out_size);\n'
  put lib.c '#include "lib.h"\nstatic volatile int seen;
    int pack(const char *in, char *out, size_t in_size, size_t *out_size) {
      if (*out_size == 0) return 1;
      if (in_size == 65536) switch (*in % 8) { case 0: seen++; break; case 1: seen--; break; case 2: seen = 2; break; case 3: seen *= 3; break; case 4: seen /= 4; }
      if (in_size > 0 && *in == 120) *out = 1;
      return 0;
    }'
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --function pack
  expect grep -q 'pack(.*, out, size, &out_size)' fuzz/pack_fuzz.c
}

test_a_later_call_reads_on_in_the_stream_and_gets_no_made_up_buffer() {
  cat >lib.h <<'END'
#include <stdio.h>
typedef struct { int kind; } reader;
void reader_parse_header(reader *self, FILE *from);
void reader_read_body(reader *self, FILE *from);
void reader_attach(reader *self, const void *data, size_t size);
void reader_copy(reader *self, void *source);
END
  cat >lib.c <<'END'
#include "lib.h"
static volatile int seen;
#define BRANCH(value) switch ((value) % 8) { case 0: seen++; break; case 1: seen--; break; case 2: seen = 2; break; case 3: seen *= 3; break; case 4: seen /= 4; }
void reader_parse_header(reader *self, FILE *from) { self->kind = getc(from); BRANCH(self->kind) }
void reader_read_body(reader *self, FILE *from) { if (self->kind) BRANCH(getc(from)) }
void reader_attach(reader *self, const void *data, size_t size) { if (size > 1) BRANCH(((const char *)data)[1]) }
void reader_copy(reader *self, void *source) { BRANCH(self->kind) }
END
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --function reader_parse_header
  expect_status 0
  expect_equal "$(grep -o 'reader_[a-z_]*(&.*' fuzz/*.c)" $'reader_parse_header(&self, file);\nreader_read_body(&self, file);'
}

test_a_harness_that_is_there_comes_first_with_all_that_it_needs() {
  put src/one.h 'int one(const unsigned char *data, unsigned long size);\n'
  put src/one.c '#include <stdlib.h>\nvolatile int seen, calls;\nvoid *kept[2];
int one(const unsigned char *d, unsigned long n) { if (calls < 2) kept[calls++] = malloc(9); if (n > 3 && *(const int *)d == 0x44434241) seen++; return 0; }\n'
  put src/two.c 'int two(void) { return 2; }\n'
  put src/three.c 'int three(void) { return 3; }\n'
  put tests/fuzz/help.c 'int two(void);\nint help(void) { return two(); }\n'
  put tests/fuzz/one_fuzzer.c '#include "one.h"\nint help(void);\n#ifdef ONE_FUZZER
int LLVMFuzzerTestOneInput(const unsigned char *d, unsigned long n) /* it may be C++ */\n{ help(); return one(d, n); }\n#endif
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION\nint main(void) { return 0; }\n#endif\n'
  put tests/fuzz/a_leak.c '#include "one.h"\n#include <stdlib.h>
int LLVMFuzzerTestOneInput(const unsigned char *d, unsigned long n) { return one(d, n) + one(d, n / 2) + !malloc(9); }\n'
  put tests/fuzz/runner.c 'int LLVMFuzzerTestOneInput(const unsigned char *, unsigned long);\n'
  put contrib/three.h 'int three(void);\n'
  put contrib/encode.c '#include "one.h"\n#include <three.h>\nstatic volatile int seen;
int LLVMFuzzerTestOneInput(const unsigned char *d, unsigned long n) {
  switch (n % 5) { case 0: seen++; break; case 1: seen--; break; case 2: seen = three(); break; case 3: seen *= 3; }
  return one(d, n); }\n'
  put .clusterfuzzlite/stale.c '#include "gone.h"\nint LLVMFuzzerTestOneInput(const char *d, long n) { return 0; }\n'
  put tests/fuzz/one.dict '"ABCD"\n' && put tests/fuzz/other.dict '"x"\n' && put tests/good ABCD
  project <<'END'
foreach(name one two three)
  add_library(${name} src/${name}.c)
endforeach()
END
  configure
  fuzzkeep new --json report.json
  expect_output "stale.c is a harness that no target uses. It does not compile: 'gone.h' file not found"
  expect_json '.harnesses | length == 4 and .[0].libraries == ["one", "two"] and .[0].edges > 0 and
    any(.[]; (.sources[0] | endswith("encode.c")) and .edges > 0)'
  fuzzkeep new --write
  expect_output 'add_fuzz_target\(one_fuzzer SOURCES tests/fuzz/one_fuzzer.c tests/fuzz/help.c LIBRARIES one two INCLUDE_DIRECTORIES src DEFINITIONS ONE_FUZZER main=unused_main DICTIONARY tests/fuzz/one.dict SEEDS tests/good\)'
  build
  cases
  expect_case one_fuzzer/@seeds/tests/good Passed
  fuzzkeep new --json report.json
  expect_json '(.harnesses | length) == 3 and .candidates == []'
}

test_a_library_of_headers_gets_a_harness_and_bundled_ones_are_left_out() {
  put src/by_example/tiny.h '#include <stddef.h>\nstatic inline int tiny_parse(const char *text, size_t size) { return size > 1 && text[0] == 88 && text[size]; }\n'
  put tests/support/check.h 'static inline int check_parse(const char *text) { return *text == 88 && text[1]; }\n'
  put third_party/other/other.h 'int other_parse(const char *text);\n'
  put third_party/other/other.c 'int other_parse(const char *text) { return *text; }\n'
  put third_party/other/CMakeLists.txt 'add_library(other other.c)\n'
  put made/made.h 'int made_parse(const char *text);\n#ifdef MADE\nint base_parse(const char *);\nint made_parse(const char *text) { return base_parse(text); }\n#endif\n'
  put base/base.h 'int base_parse(const char *text);\n'
  put base/base.c 'int base_parse(const char *text) { return *text == 88; }\n'
  put base/CMakeLists.txt 'project(base C)\nadd_library(base base.c)\n'
  project <<<'add_library(tiny INTERFACE)
target_include_directories(tiny INTERFACE src/by_example tests/support)
add_subdirectory(base)
configure_file(made/made.h made.c)
add_library(made made.c)
target_compile_definitions(made PRIVATE MADE)
target_precompile_headers(made PRIVATE <stdio.h>)
target_link_libraries(made PRIVATE base)
install(FILES made/made.h DESTINATION include)
add_subdirectory(third_party/other)'
  configure
  fuzzkeep new --json report.json
  expect_json '[.candidates[] | select(.to_fill_in == []).function] | sort == ["made_parse", "tiny_parse"]'
  fuzzkeep new --library other --json report.json
  expect_json '[.candidates[].function] == ["other_parse"]'
  adopt tiny_parse
  fuzz --time 1000000x --seed 1
  expect_output 'heap-buffer-overflow.* in tiny_parse'
  sed -i '/fuzzkeep)/d' CMakeLists.txt # as in a build without tests
  BUILD=plain configure
}

test_plain_names_and_bare_headers_get_working_harnesses() {
  cat >lib.h <<'END'
#include <stddef.h>
typedef struct db db;
typedef struct { char *text; } rec;
void lib_init(void);
int count_words(const char *text);
int check_total(const char *data, size_t total);
int check(const char *, int, int);
int process(char *buf, size_t len);
db *db_open(const char *path);
void db_close(db *handle);
/* Returns 0 on success. */
int rec_parse(const char *text, rec *out);
rec expand(const char *text);
void rec_free(rec *record);
END
  cat >lib.c <<'END'
#include "lib.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int *state;
static int look(const char *text, size_t size) {
  if (getenv("LOG")) fclose(fopen(getenv("LOG"), "w"));
  if (size > 0 && text[size - 1] == 'X' && getenv("BUG")) abort();
  return *state;
}
void lib_init(void) { if (state) abort(); state = calloc(1, 4); }
int count_words(const char *text) { return look(text, strlen(text)); }
int check_total(const char *data, size_t total) { return look(data, total); }
int check(const char *text, int length, int level) { return look(text, length) + level; }
int process(char *buf, size_t len) { if (len > 1) buf[0] = 0; return look(buf, len); }
db *db_open(const char *path) { FILE *file = fopen(path, "r"); char text[9]; look(text, fread(text, 1, 9, file)); return (db *)file; }
void db_close(db *handle) { fclose((FILE *)handle); }
int rec_parse(const char *text, rec *out) { out->text = strdup(text); if (*text) return count_words(text); free(out->text); return -1; }
rec expand(const char *text) { count_words(text); return (rec){strdup(text)}; }
void rec_free(rec *record) { free(record->text); }
END
  put data/sample aX # or only a timed search could show that the input matters
  project <<<'add_library(lib lib.c)'
  configure
  expect_ready count_words check_total check process db_open rec_parse expand
  local target targets=(check db_open rec_parse)
  adopt "${targets[@]}"
  for target in "${targets[@]}"; do put "corpus/$target/seed" X; done
  fuzz --time 6000x
  expect_verdict PASS
  BUG=1 fuzz --time 6000x
  expect_json '.targets | length == 3 and all(.findings[0].kind == "abort")'
}

# Each later call adds a tenth or more to the edges. libFuzzer would print each function that is entered.
test_a_later_call_is_left_out_if_it_prints_but_not_for_its_many_functions() {
  put lib.h 'typedef struct doc { int kind; } doc;
    int doc_parse(doc *self, const char *text, unsigned size);
    void doc_walk(const doc *self);
    void doc_show(const doc *self);\n'
  put lib.c "#include \"lib.h\"\n#include <stdio.h>\nstatic volatile int seen;
    #define CASE(n) case n: seen = n; break;
    #define STEP(n) __attribute__((noinline)) static void step##n(void) { seen = n; }
    #define CALL(n) case n: step##n(); break;
    $(printf 'STEP(%d) ' {1..12})
    int doc_parse(doc *self, const char *text, unsigned size) {
      switch (self->kind = size > 0 ? *text : 0) { $(printf 'CASE(%d) ' {1..99}) }
      return 0;
    }
    void doc_walk(const doc *self) { switch (self->kind) { $(printf 'CALL(%d) ' {1..12}) } }
    void doc_show(const doc *self) {
      switch (self->kind) { $(printf 'CASE(%d) ' {1..24}) }
      fprintf(stderr, \"a document of the kind %d\\\\n\", self->kind);
    }\n"
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --function doc_parse
  expect grep -q 'doc_walk(' fuzz/doc_parse_fuzz.c
  refute grep -q 'doc_show(' fuzz/doc_parse_fuzz.c
}

test_a_cpp_library_below_a_c_project_gets_a_harness() {
  put sub/include/sub.hpp '#include <string_view>\nint parse(std::string_view text);\n'
  put sub/sub.cpp '#include "sub.hpp"\nvolatile int seen;\nint parse(std::string_view text) { if (text.size() > 1 && text[1] == 97) seen = 1; return 0; }\n'
  put sub/CMakeLists.txt 'project(sub CXX)\nadd_library(sub sub.cpp)
target_include_directories(sub PUBLIC include)\ntarget_compile_features(sub PUBLIC cxx_std_17)\n'
  project <<<'add_subdirectory(sub)'
  configure
  fuzzkeep new --function parse --write
  expect_output 'note: it has no seeds.* Added these lines'
  build
  cases
  expect_case parse/@empty Passed
  printf '%s\n' 'add_library(unused INTERFACE)' 'target_link_libraries(unused INTERFACE Missing::Target)' >>CMakeLists.txt
  fuzzkeep coverage
  expect_verdict PASS
}

test_the_examples_say_what_frees_an_object_and_which_calls_may_follow() {
  cat >lib.h <<'END'
#include <stddef.h>
typedef struct doc doc;
doc *doc_open(const char *bytes, size_t size);
void doc_tune(doc *self);
void doc_walk(doc *self);
void doc_release(doc *self);
void doc_close(doc *self);
END
  cat >lib.c <<'END'
#include "lib.h"
#include <stdlib.h>
struct doc { char first; };
static volatile int seen;
#define BRANCH(value) switch ((value) % 8) { case 0: seen++; break; case 1: seen--; break; case 2: seen = 2; break; case 3: seen *= 3; break; case 4: seen /= 4; }
doc *doc_open(const char *bytes, size_t size) {
  doc *self = calloc(1, 1);
  if (size > 0) BRANCH(self->first = *bytes)
  return self;
}
void doc_tune(doc *self) { BRANCH(self->first) }
void doc_walk(doc *self) { BRANCH(self->first) }
void doc_release(doc *self) { free(self); }
void doc_close(doc *self) { free(self); }
END
  put examples/use.c 'int main(void) {\n  doc *d = doc_open("", 0);\n  doc_walk(d);\n  doc_close(d);\n}\n'
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --function doc_open
  expect_status 0
  expect_equal "$(tail -n +2 fuzz/*.c | grep -o 'doc_[a-z]*(' | xargs)" 'doc_open( doc_walk( doc_close('
}

test_a_setter_does_not_become_the_target_because_the_parser_leaks() {
  put lib.h 'void doc_parse(const char *text);\nvoid doc_set_name(const char *name);\n'
  cat >lib.c <<END
#include <stdlib.h>
static volatile int seen;
static void *volatile lost;
void doc_parse(const char *text) {
  for (lost = malloc(9); *text; text++) switch (*text) { $(cases_of 97 122) }
}
void doc_set_name(const char *name) { if (*name == 'a') seen++; }
END
  project <<<'add_library(lib lib.c)'
  configure
  cp CMakeLists.txt before
  fuzzkeep new --write
  expect_output 'Wrote fuzz/doc_parse_fuzz.c.* leaks on the empty input; that is a bug, or'
  expect cmp -s before CMakeLists.txt
}

test_a_template_gets_the_argument_of_the_examples_and_the_libraries_of_its_folder() {
  put include/wave.hpp '#include <string>\n#include <zlib.h>\ntemplate <class Sample> struct Wave {
  Sample first;\n  bool parse(const std::string &text) { if (text.size() > 2 && text[1] == 97) first = *zlibVersion(); return true; }\n};\n'
  put examples/use.cpp 'int main() { Wave<float> wave; }\n'
  project <<<'enable_language(CXX)
link_libraries(z)
add_library(wave INTERFACE)
target_include_directories(wave INTERFACE include)'
  configure
  fuzzkeep new --write
  expect_output '^Added these lines'
  expect grep -q 'Wave<float> wave' fuzz/Wave_parse_fuzz.cpp
}

test_lines_that_would_break_the_normal_build_are_mended_or_taken_back() {
  put lib.c '#include <math.h>\nvolatile double seen;\nvoid root(int value) { if (value > 9) seen = cbrt(value); }\n'
  put fuzz/own.c 'void root(int), help(void);
int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { int unused; help(); if (size > 0) root(*data); return 0; }\n'
  put fuzz/help.cpp 'extern "C" void help(void) {}\n'
  put fuzz/a_idle.c 'int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return 0; }\n'
  put edit.sh 'grep -q ^if.COMMAND CMakeLists.txt && sed -i "1i # typed during the build" CMakeLists.txt\n'
  # shellcheck disable=SC2016 # it is CMake's variable
  project <<<'add_compile_options(-Wall -Werror)
add_library(lib lib.c)
if(EARLY STREQUAL EDITED)
  execute_process(COMMAND sh edit.sh WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
endif()
if(EARLY)
  return()
endif()'
  configure -DEARLY=ON
  cp CMakeLists.txt before
  fuzzkeep new --write
  expect_failure
  expect_output 'These lines were not added'
  expect cmp -s before CMakeLists.txt
  configure -DEARLY=EDITED
  fuzzkeep new --write
  expect_failure
  expect cmp -s CMakeLists.txt <(echo '# typed during the build' && cat before)
  configure -DEARLY=OFF
  fuzzkeep new --write
  expect_output 'add_fuzz_target\(own SOURCES fuzz/own.c fuzz/help.cpp LIBRARIES lib COMPILE_OPTIONS -w\)'
  put fuzz/two.c 'void root(int);\nint LLVMFuzzerTestOneInput(const char *data, unsigned long size) { if (size > 0) root(*data); return 0; }\n'
  fuzzkeep new --write
  expect_output 'add_fuzz_target\(two SOURCES fuzz/two.c LIBRARIES lib m\)'
  build
  fuzzkeep new --write
  expect_output 'a_idle.c is a harness that no target uses. It reaches nothing'
}

test_a_crash_in_a_trial_is_named_and_a_draft_that_causes_it_is_not_added() {
  cat >lib.h <<'END'
typedef enum { PLAIN, COMMENTS } mode;
int parse_mode(const char *text, mode how);
int parse_version(const char *text, int *parts);
int parse_packet(const char *text, unsigned char *out);
typedef struct { int kind; } reply;
int parse_reply(reply *out, const char *text);
END
  cat >lib.c <<'END'
#include "lib.h"
#include <stdlib.h>
static volatile int seen;
int parse_mode(const char *text, mode how) { if (*text == '\1') seen++; if (*text == '\1' && how == COMMENTS) abort(); return 0; }
int parse_version(const char *text, int *parts) { if (*text == '\1') parts[2] = 1; return 0; }
int parse_packet(const char *text, unsigned char *out) { if (*text == '\1') seen++; if (*text == '\2') *out = 1; return 0; }
int parse_reply(reply *out, const char *text) { if (out && *text) abort(); return 0; }
END
  put data/sample '\001'
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --function parse_mode
  expect_output 'note: it leaves out COMMENTS, with which it fails on data/sample'
  fuzzkeep new --function parse_version
  expect_output 'note: it passes an array of 1024 . 16 . size as parts'
  fuzzkeep new --function parse_packet
  expect_output 'No draft works as it is.* pass a valid out'
  fuzzkeep new --function parse_reply
  expect_output 'No draft works as it is.* fails on arbitrary bytes'
}

test_a_crash_on_the_only_sample_is_not_evaded_by_another_argument() {
  put lib.h 'typedef enum { STRICT, LOOSE } mode;
int row_parse(const char *text, const char *mark, int field_size);
int cell_parse(const char *text, mode how);\nint word_parse(const char *text, int limit);
int flag_parse(const char *text, int flags);\nint line_parse(const char *text, int *error_at);
typedef struct { int level; } settings;\nint list_parse(const char *text, const settings *how);\n'
  cat >lib.c <<END
#include "lib.h"
#include <stdlib.h>
static volatile int seen;
static int scan(const char *text, int most, int fails) {
  int i = 0;
  if (*text == 1) for (; text[i] && i < most; i++) switch (text[i]) { $(cases_of 1 60) }
  return !fails || i < 60 || text[59] != 60 ? i : (abort(), 0);
}
int row_parse(const char *text, const char *mark, int field_size) { return scan(text, 99, field_size > 100); }
int cell_parse(const char *text, mode how) { return scan(text, 99, how == STRICT); }
int flag_parse(const char *text, int flags) { return scan(text, 99, flags == 0); }
int line_parse(const char *text, int *error_at) { return scan(text, 99, error_at != NULL); }
int list_parse(const char *text, const settings *how) { return scan(text, 99, how != NULL); }
int word_parse(const char *text, int limit) {
  unsigned sum = 0; /* no search gets past this, so the crash is far beyond what inputs pass */
  for (int i = 0; i < 4 && text[i]; i++) sum = (sum + text[i]) * 1000003;
  return sum == $(((((((1000003 + 2) * 1000003 + 3) & 0xffffffff) * 1000003 + 4) & 0xffffffff) * 1000003 & 0xffffffff))u ? scan(text, limit, 1) : 0;
}
END
  put README '    row_parse(text, ";", 256);\n'
  put data/sample "$(printf '\\%03o' {1..60})"
  project <<<'add_library(lib lib.c)'
  configure
  local function
  for function in row_parse cell_parse word_parse flag_parse line_parse; do
    fuzzkeep new --function "$function"
    expect_output "^(  note: fuzz/${function}_fuzz.c|  - it) fails on .*abort"
  done
  expect grep -q '";", 256' fuzz/row_parse_fuzz.c
  fuzzkeep new --function list_parse # zeros may not be valid settings
  expect_output '^  note: it leaves out list_parse.*, &how., with which it fails on data/sample .abort'
}

test_what_crashes_on_one_file_and_works_on_others_is_kept_and_the_file_is_a_seed() {
  put lib.h 'typedef struct doc doc;\ndoc *doc_parse(const char *text);\nvoid doc_free(doc *self);
void doc_walk(doc *self);\nvoid doc_misuse(doc *self);\nint tag_parse(const char *text);\n'
  cat >lib.c <<END
#include "lib.h"
#include <stdlib.h>
#include <string.h>
static volatile int seen;
#define BRANCH(value) switch (value) { $(cases_of 97 102) }
doc *doc_parse(const char *text) {
  if (*text != 1) return NULL;
  BRANCH(text[1])
  return (doc *)strdup(text);
}
void doc_free(doc *self) { free(self); }
void doc_walk(doc *self) { if (strlen((char *)self) > 20000) abort(); }
void doc_misuse(doc *self) { abort(); }
int tag_parse(const char *text) {
  if (*text == 1) BRANCH(text[1])
  return strlen(text) > 20000 ? (abort(), 1) : 0;
}
END
  put data/a '\001a' && put data/b '\001b' && printf '\001c%20000s' '' >data/long
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --function doc_parse --write
  expect_output 'note: it leaves out doc_misuse.* fails on data/long .abort.'
  fuzzkeep new --function tag_parse --write
  expect_output '^Added these lines'
  put fuzz/own.c 'int tag_parse(const char *);\n#include <stdlib.h>\n#include <string.h>
int LLVMFuzzerTestOneInput(const char *d, size_t n) { char *t = strndup(d, n); tag_parse(t); free(t); return 0; }\n'
  fuzzkeep new --write
  build
  cases
  local target
  for target in doc_parse tag_parse own; do expect_case "$target/@seeds/data/long" Failed; done
}

test_the_input_goes_through_a_read_callback_or_to_both_calls_of_a_decoder() {
  cat >lib.h <<'END'
#include <stddef.h>
typedef enum { MORE, DONE } status;
typedef status read_fn(void *user, unsigned char buffer[], size_t *bytes);
typedef struct { void (*on_item)(int); size_t (*read)(void *, size_t, size_t, void *); } callbacks;
typedef struct codec codec;
void pull(read_fn *source, void *user);
void pull_items(const callbacks *from);
codec *codec_open(void);
int codec_init(codec *self, unsigned char *buffer, unsigned long size, unsigned char *channels);
void codec_decode(codec *self, unsigned char *buffer, unsigned long size);
void codec_close(codec *self);
END
  cat >lib.c <<END
#include "lib.h"
#include <stdlib.h>
static volatile int seen;
static void look(int byte) { switch (byte) { $(cases_of 1 6) case 7: if (getenv("BUG")) abort(); } }
void pull(read_fn *source, void *user) { unsigned char b[2]; size_t n = 2; while (source(user, b, &n) == MORE) look(b[n - 1]); }
void pull_items(const callbacks *from) { unsigned char b[2]; while (from->read(b, 2, 1, NULL) == 1) look(b[1]); }
codec *codec_open(void) { return malloc(1); }
int codec_init(codec *self, unsigned char *b, unsigned long size, unsigned char *channels) { return size < 4 || (*channels = *b) != 1; }
void codec_decode(codec *self, unsigned char *b, unsigned long size) { while (size-- > 0) look(b[size]); }
void codec_close(codec *self) { free(self); }
END
  put examples/use.c 'int main(void) { codec_init(c, b, n, &channels); codec_decode(c, b, n); }\n'
  put data/sample '\001\002\003\007'
  project <<<"add_compile_options($STRICT)"$'\nadd_library(lib lib.c)\ntarget_compile_options(lib PRIVATE -w)'
  configure
  adopt pull pull_items codec_init
  expect_sample_shows_bug pull pull_items codec_init
}

test_a_decoder_that_is_hard_to_enter_comes_before_its_encoder_and_a_small_parser() {
  put lib.h 'void pack_compress(const char *text);\nvoid pack_decompress(const char *text);\nvoid tag_parse(const char *text);\n'
  cat >lib.c <<END
static volatile int seen, never;
static void work(void) { switch (never) { $(seq 2500 | sed 's/.*/case &: seen += never * &;/') } }
void pack_compress(const char *text) { for (work(); *text; text++) switch (*text & 255) { $(cases_of 1 250) } }
void pack_decompress(const char *text) { switch (*text) { $(cases_of 97 108) } if (never) work(); }
void tag_parse(const char *text) { switch (*text) { $(cases_of 90 122) } }
END
  local letter
  for letter in {a..l}; do # so that a short search does not decide how far the decoder gets
    put "data/$letter" "$letter"
  done
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --write
  expect_output 'add_fuzz_target\(pack_decompress '
}

test_a_parser_is_kept_though_it_fails_on_a_generated_input_or_leaks_on_invalid_ones() {
  put lib.h 'typedef struct doc doc;\ndoc *doc_open(const char *text);\nvoid doc_parse(doc *self);
void doc_free(doc *self);\nvoid tag_parse(const char *text);\n'
  cat >lib.c <<END
#include "lib.h"
#include <stdlib.h>
#include <string.h>
static volatile int seen;
static void *volatile lost;
doc *doc_open(const char *text) { if (*text == 1) seen++; return (doc *)strdup(text); }
void doc_free(doc *self) { free(self); }
void doc_parse(doc *self) {
  const char *text = (char *)self;
  if (*text == 1) while (*++text) switch (*text) { $(cases_of 65 122) case 2: abort(); }
}
void tag_parse(const char *text) {
  if (*text == 1) while (*++text) switch (*text) { $(cases_of 97 122) } else lost = malloc(9);
}
END
  put data/sample '\001abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --function doc_open
  expect grep -q 'doc_parse(' fuzz/doc_open_fuzz.c
  fuzzkeep new --function tag_parse --write
  expect_output 'leaks on the empty input; that is a bug.* Added these lines'
}

test_a_harness_that_the_build_refuses_gives_way_and_one_that_is_not_tried_gets_seeds() {
  put lib.h 'void doc_parse(const char *text);\n'
  put lib.c "static volatile int seen;
void doc_parse(const char *text) { if (*text == 1) while (*++text) switch (*text) { $(cases_of 97 102) } }\n"
  local harness='#include "lib.h"\n#include <stdio.h>\nint LLVMFuzzerTestOneInput(const char *data, size_t size) {
  if (size > 0 && data[size - 1] == 0) doc_parse(data);\n  return remove("absent") == 0;\n}\n'
  put fuzz/a.c "#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION\n#error\n#endif\n$harness"
  put fuzz/b.c "$harness"
  put data/sample '\001abcdef'
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --write
  expect_status 0
  expect_output 'were not added.* Added these lines.*add_fuzz_target\(b .* SEEDS data/sample\)'

  rm -r build fuzz/b.c
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --write --json report.json
  expect_status 0
  expect_json '[.harnesses[], .candidates[] | .to_fill_in] == [["it is refused by your own build"], []]'
  expect_output 'were not added.*add_fuzz_target\(a .* Added these lines.*add_fuzz_target\(doc_parse .* SEEDS data/sample\)'

  rm -r build fuzz/doc_parse_fuzz.c
  printf '#ifndef __clang__\n#error\n#endif\n' >>lib.c
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --write
  expect_status 3
  expect_output 'your own build fails without those lines too'
  refute test -e fuzz/doc_parse_fuzz.c
}

test_a_shared_pointer_owns_its_object_and_a_library_of_headers_is_known_by_its_name() {
  put include/other.hpp "namespace other {
    inline int parse(const char *text) { volatile int seen = 0; for (; *text; text++) switch (*text) { $(cases_of 33 126) } return seen; }\n}\n"
  put include/log.hpp "#include <memory>\nnamespace Log {
    struct Sink { int sum = 0; virtual ~Sink() {} virtual void item(int value) { sum += value; } };
    class Reader {
      std::shared_ptr<Sink> sink;
    public:
      explicit Reader(const std::shared_ptr<Sink> &to) : sink(to) { static std::shared_ptr<Sink> last; if (last) last->item(0); last = to; }
      void read(const char *text) { volatile int seen = 0; sink->item(0); for (; *text; text++) switch (*text) { $(cases_of 97 122) } sink->item(seen); }
    };\n}\n"
  project CXX <<<'add_library(tiny-log INTERFACE)
target_include_directories(tiny-log INTERFACE include)'
  configure
  fuzzkeep new --write
  expect_output 'Added these lines.*add_fuzz_target\(Reader_read '
  fuzz --time 3000x
  expect_verdict PASS
}

# Each draft with doc_decode() fails in one instance of the template, for which clang blames only the first.
# Among so many functions, doc_open() gets only the first rounds.
test_drafts_are_not_lost_to_the_errors_of_others_or_to_a_constant_of_the_examples() {
  cat >lib.hpp <<END
enum mode { A, B, C, D, E, F, G, H };
enum class status { ok };
struct doc;
template <class Text> int doc_decode(const Text &text, mode, mode, mode) { return text.missing(); }
int doc_open(const char *text, doc **made);
enum { DOC_VERSION = 3001 };
void doc_parse(doc *self, int version, int level);
__attribute__((warn_unused_result)) status doc_free(doc *self);
$(printf 'void check%d(const char *text, int);\n' {1..12})
END
  cat >lib.cpp <<END
#include "lib.hpp"
struct doc { const char *text; };
static volatile int seen;
int doc_open(const char *text, doc **made) { *made = new doc{text}; return 0; }
void doc_parse(doc *self, int version, int) { for (const char *at = self->text; version == DOC_VERSION && *at; at++) switch (*at) { $(cases_of 97 122) } }
status doc_free(doc *self) { delete self; return status::ok; }
$(printf 'void check%d(const char *text, int) { if (*text == 1) seen++; }\n' {1..12})
END
  put example.cpp 'enum { VERSION };\nint main() {\n  doc_open("a", &one);\n  doc_parse(one, DOC_VERSION, VERSION);\n}\n'
  put other.cpp "int main() {\n$(printf '  check1("a", OWN%d);\n' {1..20})\n}\n"
  project CXX <<<'add_library(lib lib.cpp)'
  configure
  fuzzkeep new --write --json report.json
  expect_output 'Added these lines'
  expect_json '.candidates[] | select(.function == "doc_decode").to_fill_in[0] | contains("no member named")'
  expect grep -q 'doc_parse(' fuzz/doc_open_fuzz.cpp
  expect grep -q 'doc_free(' fuzz/doc_open_fuzz.cpp
}

test_a_stream_that_frees_itself_leads_to_the_parser_and_a_bundled_header_comes_after() {
  cat >lib.hpp <<END
#include <cstddef>
namespace other {
inline int parse(const char *text) { volatile int seen = 0; for (; *text; text++) switch (*text) { $(cases_of 33 126) } return seen; }
}
namespace doc {
class Stream { ~Stream(); public: Stream(const char *data, std::size_t size); void Release(); const char *at, *end; };
void read(Stream &from);
}
END
  put lib.cpp "#include \"lib.hpp\"\nstatic volatile int seen;\ndoc::Stream::~Stream() {}
doc::Stream::Stream(const char *data, std::size_t size) : at(data), end(data + size) {}
void doc::Stream::Release() { delete this; }
void doc::read(Stream &from) { while (from.at < from.end) switch (*from.at++) { $(cases_of 65 122) } }\n"
  project CXX <<<'add_compile_options(-Wl,--gc-sections)
add_library(lib lib.cpp)'
  configure
  fuzzkeep new --write
  expect_output 'add_fuzz_target\(Stream '
  expect grep -q 'doc::read(' fuzz/Stream_fuzz.cpp
}

test_a_harness_that_compiles_a_huge_header_itself_gets_the_folders_of_its_library() {
  put include/lib.h "static inline int doc_parse(const char *text) { if (*text == 1) return 2; return *text == 2 ? 3 : 0; }
static inline int sum(int x) { return x$(printf '+x%.0s' {1..2500}); }\n"
  put lib.c '#include "lib.h"\n'
  put fuzz/own.c '#include "lib.h"\nstatic volatile int seen;
int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { if (size > 0) seen = doc_parse(data); return 0; }\n'
  project <<<'add_library(lib lib.c)
target_include_directories(lib PUBLIC include)'
  configure
  fuzzkeep new --write
  expect_output 'Added these lines.* LIBRARIES lib\)'
  refute_output 'No draft is tried'
}

test_the_runner_up_gets_a_thorough_trial_when_the_best_is_passed_over() {
  put lib.h 'void doc_parse(const char *text);\nvoid tag_parse(const char *text);\n'
  cat >lib.c <<END
static volatile int seen, never;
void tag_parse(const char *text) { switch (*text) { $(cases_of 97 110) } }
void doc_parse(const char *text) {
  if (*text == 1 && text[1] == 2) seen++;
  if (never) switch (never) { $(seq 400 | sed 's/.*/case &: seen += never * &;/') }
}
END
  put data/sample '\001\002'
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --write
  expect_output 'add_fuzz_target\(doc_parse .* SEEDS data/sample\)'
}

test_a_name_that_a_later_call_opens_is_a_path_and_an_abstract_handler_gets_a_subclass() {
  cat >lib.hpp <<'END'
#include <string>
namespace doc {
struct Item { int kind; };
struct Events { virtual ~Events() {} virtual bool item(const Item &) = 0; virtual int limit() const = 0; };
class Handler : public Events { virtual void end(std::string) noexcept = 0; public: int limit() const override { return 9; } };
struct Reader { std::string from; explicit Reader(const char *what); void read(Handler &handler); };
}
END
  cat >lib.cpp <<'END'
#include "lib.hpp"
#include <cstdio>
#include <cstdlib>
doc::Reader::Reader(const char *what) : from(what) {}
void doc::Reader::read(Handler &handler) {
  FILE *file = fopen(from.c_str(), "r");
  if (file == NULL) return;
  if (getc(file) == 1 && handler.item(Item()) && handler.limit() == 9 && getc(file) == 2 && getenv("BUG")) abort();
  fclose(file);
}
END
  put data/sample '\001\002'
  project CXX <<<"add_compile_options($STRICT)"$'\nadd_library(lib lib.cpp)'
  configure
  fuzzkeep new --write
  expect_output 'add_fuzz_target\(Reader SOURCES fuzz/Reader_fuzz.cpp LIBRARIES lib (INCLUDE_DIRECTORIES . )?SEEDS data/sample\)'
  expect_sample_shows_bug Reader
}

test_a_parser_that_crashes_on_some_foreign_files_comes_before_a_function_that_never_does() {
  put lib.h 'void doc_parse(const char *text);\nvoid tag_parse(const char *text);\n'
  cat >lib.c <<END
#include <stdlib.h>
static volatile int seen;
void tag_parse(const char *text) { switch (*text) { $(cases_of 97 122) } }
void doc_parse(const char *text) {
  if (*text == 1) while (*++text) switch (*text) { $(cases_of 48 122) case 2: abort(); }
}
END
  put data/sample '\001abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'
  local name
  for name in a b c d e; do put "data/good_$name" "\\001$name" && put "other/$name" "\\001$name\\002"; done
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --write
  expect_output 'note: .*fails on other/.* .abort.*add_fuzz_target\(doc_parse .* SEEDS .*other'
}

test_headers_without_a_library_get_drafts_for_a_template_stream_and_a_terminated_view() {
  put include/doc/seen.hpp '#pragma once\ninline volatile int seen;\n'
  cat >include/doc/doc.hpp <<'END'
#include<doc/seen.hpp>
#include<istream>
#include<string_view>
template <class Char> struct Ini {
  void parse(std::basic_istream<Char> &in) { if (in.get() == 1) seen = 1; }
};
template <class Output> void decode(const char *text, Output *out) { if (*text == 1) out->append(text); }
template <class IStream> void load(IStream &in) { if (in.get() == 1) seen = 3; }
template <class Stream> void decode_to(const char *text, Stream &out) { if (*text == 1) out << text; }
inline void scan(std::string_view text) { for (auto at = text.data(); *at; at++) if (*at == 1) seen = 2; }
END
  put examples/use.cpp 'int main() { Ini<char> ini; }\n'
  project CXX <<<'set(CMAKE_CXX_STANDARD 17)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set(CMAKE_CXX_FLAGS -stdlib=libc++)
endif()'
  configure
  expect_ready 'Ini<char>::parse' scan decode decode_to load
  fuzzkeep new --function decode
  expect_output 'note: it tests the template only with a std::string as out'
  adopt scan
  cases
  expect_case scan/@empty Passed
  refute grep -q LIBRARIES CMakeLists.txt
  put tool.cpp 'int main() {}\n'
  sed -i '/^if.COMMAND/,$d' CMakeLists.txt && echo 'add_executable(tool tool.cpp)' >>CMakeLists.txt
  fuzzkeep new --write
  expect_status 2
  expect_output 'PROGRAM tool.* --library: fuzzkeep_headers'
  put tests/tool.cpp 'int main() {}\n'
  sed -i 's|tool.cpp|tests/&|' CMakeLists.txt
  fuzzkeep new --function scan
  expect_output 'add_fuzz_target\(scan'
}

test_a_handle_comes_through_a_parameter_and_is_initialized_as_the_examples_show() {
  cat >lib.h <<'END'
typedef void *codec;
typedef struct tree tree;
int codec_create(codec *made);
void codec_decode(codec self, const char *text);
void codec_destroy(codec self);
typedef void *block;
int block_create(block *made);
void scan(block data, unsigned long size);
tree *tree_create(void);
void tree_init(tree *self);
void tree_parse(tree *self, const char *text);
void tree_destroy(tree *self);
END
  cat >lib.c <<END
#include "lib.h"
#include <stdlib.h>
struct tree { int ready; };
static volatile int seen;
static void look(const char *text) { switch (*text) { $(cases_of 1 6) case 7: if (getenv("BUG")) abort(); } }
int codec_create(codec *made) { return (*made = calloc(1, 1)) == NULL; }
void codec_decode(codec self, const char *text) { if (*(char *)self == 0) look(text); }
void codec_destroy(codec self) { free(self); }
int block_create(block *made) { return (*made = malloc(1)) == NULL; }
void scan(block data, unsigned long size) { if (size > 0) look(data); }
tree *tree_create(void) { return calloc(1, sizeof(tree)); }
void tree_init(tree *self) { self->ready = 1; }
void tree_parse(tree *self, const char *text) { look(text); if (self->ready && text[0] == 1 && text[1] == 2) abort(); }
void tree_destroy(tree *self) { free(self); }
END
  put examples/use.c 'int main(void) { tree *t = tree_create(); tree_init(t); tree_parse(t, ""); }\n'
  put data/sample '\007' && put data/good '\001' && put data/bad '\001\002'
  project <<<'add_library(lib lib.c)'
  configure
  adopt codec_decode scan tree_parse
  run build/tree_parse_fuzz_harness data/bad
  expect_failure
  expect_sample_shows_bug codec_decode scan tree_parse
}

test_a_class_is_included_from_where_it_is_defined_and_an_unbuilt_parser_is_not_replaced() {
  put include/table.hpp 'struct Table { int size; };\n'
  put include/lib.hpp '#include <vector>\nstruct Cursor { struct Table *at; };
void doc_parse(const char *text, Table &into, std::vector<long> &offsets);\nvoid find(const char *name);\n'
  cat >lib.cpp <<END
#include "lib.hpp"
static volatile int seen;
void find(const char *name) { switch (*name) { $(cases_of 60 122) } }
void doc_parse(const char *text, Table &, std::vector<long> &) {
  switch (*text) { $(cases_of 60 122) }
  switch (seen) { $(seq 900 | sed 's/.*/case &: seen += seen * &;/') }
}
END
  project CXX <<<'add_library(lib lib.cpp)
target_include_directories(lib PUBLIC include)'
  configure
  mv include/table.hpp table
  fuzzkeep new --write
  expect_output 'Wrote fuzz/doc_parse_fuzz.cpp No draft works'
  rm -r fuzz && mv table include/table.hpp
  fuzzkeep new --write
  expect_output 'Added these lines.*add_fuzz_target\(doc_parse'
}

test_many_files_that_crash_or_hang_are_named_and_hide_no_parser() {
  put lib.h 'typedef struct doc doc;\ndoc *doc_parse(const char *text);\nvoid doc_walk(doc *self);\nvoid tag_parse(const char *text);\n'
  cat >lib.c <<END
#include "lib.h"
#include <stdlib.h>
static volatile int seen;
void tag_parse(const char *text) { switch (*text) { $(cases_of 60 122) } }
void doc_walk(doc *self) { if (self) abort(); }
doc *doc_parse(const char *text) {
  while (getenv("SLOW") && text[0] == 3 && text[1] == 3) seen++;
  if (text[0] != 1 || text[1] != 2) return NULL;
  if (getenv("BUG")) abort();
  while (*++text) switch (*text) { $(cases_of 10 127) }
  switch (seen) { $(seq 900 | sed 's/.*/case &: seen += seen * &;/') }
  return (doc *)&seen;
}
END
  local number
  for number in {10..39}; do put "data/good_$number" "\\001\\002 $number $(echo {a..z} {A..Z})"; done
  project <<<'add_library(lib lib.c)'
  configure
  cp CMakeLists.txt before
  BUG=1 fuzzkeep new --write
  expect_output 'doc_parse fails on data/good_.* .abort.'
  expect cmp -s before CMakeLists.txt
  rm -r fuzz
  fuzzkeep new --function doc_parse
  expect_output 'note: it leaves out doc_walk, with which it fails on data/good_'
  rm -r fuzz data/good_[23]* data/good_1[3-9]
  for number in {10..23}; do put "data/$number" "\\003\\003 $number"; done
  SLOW=1 fuzzkeep new --function doc_parse --write
  expect_output 'took a trial too much.* Added these lines.* data/good_'
}

test_a_path_may_be_mere_text_and_no_draft_passes_for_the_size_of_its_input_or_with_a_wrong_length() {
  put lib.h '#include <stddef.h>\nint path_check(const char *path);\nint parse_name(char *name, size_t size);
int parse_line(const char *text, size_t size);\n'
  cat >lib.c <<END
#include "lib.h"
#include <stdlib.h>
#include <string.h>
static volatile int seen;
int path_check(const char *path) { switch (*path) { $(cases_of 97 102) } return *path == 'a' && getenv("BUG") ? (abort(), 1) : 0; }
int parse_name(char *name, size_t size) { switch (size % 41) { $(cases_of 0 40) } memset(name, 0, size); return 0; }
int parse_line(const char *text, size_t size) {
  if (size > 0) switch (*text) { $(cases_of 97 102) }
  return size > 0 && *text == 'a' ? (int)strlen(text) : 0;
}
END
  put data/sample a
  project <<<'add_library(lib lib.c)'
  configure
  expect_ready parse_line path_check
  adopt path_check parse_line
  expect_sample_shows_bug path_check
  expect grep -q 'parse_line(.*, size);' fuzz/parse_line_fuzz.c

  echo 'int path_exists(const char *path);' >>lib.h
  printf '%s\n' '#include <unistd.h>' 'int path_exists(const char *path) { return access(path, 0) ? path_check(path) : 0; }' >>lib.c
  fuzzkeep new --function path_exists
  expect grep -q mkstemp fuzz/path_exists_fuzz.c
}

test_the_strings_of_the_tests_lead_a_draft_past_a_checksum_and_become_seeds_unless_they_are_secret() {
  put lib.h 'int parse(const char *text);\n'
  cat >lib.c <<END
#include "lib.h"
static volatile int seen;
int parse(const char *text) {
  unsigned sum = 0;
  for (const char *at = text; *at; at++) sum = (sum * 31 + (unsigned char)*at) % 1000003;
  switch (sum) { case 32508: seen = 1; break; case 462592: seen = 2; break; }
  if (text[0] == 'g' && text[1] == 'h' && text[2] == 'p' && text[3] == '_') seen = 4;
  if (sum == 235597) *(volatile char *)0 = 0;
  return 0;
}
END
  mkdir tests
  cat >tests/check.cpp <<END
int main() {
  const char quote = '"', *table[] = {"one\n" "\1two", R"x(raw "\n" text)x", "<bad\x21>"};
  for (const char *each : table) parse(each);
}
void log_in() {
  parse("ghp_$(seq -s '' 11 28)");
  parse("ghp_ and its rest");
}
END
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --write
  expect_output 'SEEDS.* fuzz/parse_seeds\)'
  expect grep -qxF 'raw "\n" text' fuzz/parse_seeds/*
  expect grep -qx $'\x01two' fuzz/parse_seeds/*
  refute grep -q ghp_ fuzz/parse_seeds/*
  expect_output 'fails on a string of your sources'
  expect grep -qx '<bad!>' fuzz/parse_seeds/*
  fuzz --time 100x
  expect_verdict FAIL
}

test_a_decoder_is_made_of_the_source_that_has_the_input_and_its_loop_ends_when_it_fails() {
  cat >lib.h <<'END'
#include <stddef.h>
typedef const struct source *source_ref;
typedef struct decoder decoder;
source_ref source_create(const unsigned char *from, const unsigned char *to);
void source_release(source_ref self);
decoder *decoder_create(source_ref source, size_t length);
int decoder_next(decoder *self);
void _decoder_close(decoder *self, const char *file, int line);
END
  cat >lib.c <<END
#include "lib.h"
#include <stdlib.h>
struct source { const unsigned char *from, *to; };
struct decoder { const unsigned char *at, *end; int count; };
static volatile int seen;
source_ref source_create(const unsigned char *from, const unsigned char *to) {
  struct source *self = malloc(sizeof *self);
  *self = (struct source){from, to};
  return self;
}
void source_release(source_ref self) { free((void *)self); }
decoder *decoder_create(source_ref source, size_t length) {
  decoder *self = calloc(1, sizeof *self);
  self->at = source->from;
  self->end = source->to;
  return self;
}
int decoder_next(decoder *self) {
  if (self->at == self->end) return 0;
  switch (*self->at++) { $(cases_of 1 12) default: self->at = self->end; return 0; }
  if (self->at[-1] == 12 && self->count == 3 && getenv("BUG")) abort();
  if (self->count++ > 0) switch (self->at[-1]) { $(cases_of 1 12) }
  return 1;
}
void _decoder_close(decoder *self, const char *file, int line) { free(self); }
END
  put data/sample '\001\002\003\014\004\005\006\007\010\011\012\013'
  project <<<'add_library(lib lib.c)'
  configure
  adopt source_create
  expect_sample_shows_bug source_create
  expect grep -q 'decoder_next(.*) > 0' fuzz/source_create_fuzz.c
}

test_a_harness_that_is_there_gets_the_nearest_header_of_its_name_and_a_width_is_no_length() {
  put lib.h 'int parse(const char *data, unsigned long size);\nint load_row(const unsigned char *pixels, int width);\n'
  put lib.c "#include \"lib.h\"\nstatic volatile int seen;
int parse(const char *data, unsigned long size) { if (size > 0) switch (*data) { $(cases_of 97 102) } return 0; }
int load_row(const unsigned char *pixels, int width) { if (width > 9 && *pixels == 97) seen = pixels[3 * width - 1]; return 0; }\n"
  put src/lib/CMakeLists.txt 'add_library(lib lib.c)\nadd_library(aside aside.c)
target_include_directories(aside PUBLIC .)\n' && put src/lib/aside.c 'int aside;\n' && mv lib.[ch] src/lib
  put apps/fuzzers/own.c '#include <aid/aid.h>\nint LLVMFuzzerTestOneInput(const char *d, unsigned long n) { return parse(d, n); }\n'
  put apps/include/aid/aid.h '#include "lib.h"\n'
  put another/aid/aid.h '#error not this one\n'
  project <<<'add_subdirectory(src/lib)'
  configure
  expect_ready parse
  fuzzkeep new --write
  expect_output '^Added these lines'
  expect_output 'add_fuzz_target\(own .*INCLUDE_DIRECTORIES.* apps/include'
}

test_a_pull_parser_is_read_up_to_its_last_event() {
  cat >lib.hpp <<'END'
#include <cstddef>
enum kind { WORD, PARSE_ERROR, STREAM_END };
struct event { kind what; };
class Puller {
public:
  Puller(const char *text, size_t size) : at(text), end(text + size) {}
  const event *next();
private:
  const char *at, *end;
  event last = {WORD};
  int count = 0;
};
END
  cat >lib.cpp <<END
#include "lib.hpp"
#include <cstdlib>
static volatile int seen;
const event *Puller::next() {
  if (last.what != WORD) abort();
  if (at == end) last.what = STREAM_END;
  else if (count++ > 0) switch (*at++) { $(cases_of 1 12) default: last.what = PARSE_ERROR; }
  if (count == 9 && getenv("BUG")) abort();
  return &last;
}
END
  put data/sample '\001\002\003\004\005\006\007\010\011\013\014'
  project CXX <<<'add_library(lib lib.cpp)'
  configure
  adopt Puller
  expect_sample_shows_bug Puller
}

test_an_exit_on_invalid_input_is_a_finding_and_only_an_overflow_of_a_guessed_output_is_the_draft_s() {
  put lib.h 'typedef struct { char *message; } options;\nvoid ask_parse(const char *text, void (*on_error)(void));
void doc_parse(const char *text);\nvoid tag_parse(const char *text, options *how);
void pcm_decode(const char *text, short *out);\nvoid run_decode(const char *text, short *out);
void far_decode(const char *text, short *out);\nvoid own_decode(const char *text, int *line, int *column);\n'
  cat >lib.c <<END
#include "lib.h"
#include <stdlib.h>
#include <string.h>
static volatile int seen;
static void scan(const char *text) { if (*text == 1) while (*++text) switch (*text) { $(cases_of 97 122) } }
void doc_parse(const char *text) { if (*text > 1 || *text < 0) exit(1); scan(text); }
void ask_parse(const char *text, void (*on_error)(void)) { on_error(); doc_parse(text); }
void tag_parse(const char *text, options *how) { if (*text > 1 || *text < 0) *how->message = 1; scan(text); }
void pcm_decode(const char *text, short *out) { scan(text); while ((*out++ = *text++) != 0) {} }
void run_decode(const char *text, short *out) { scan(text); for (int i = 0; *text == 2 && i < 9000; i++) out[i] = 0; }
void far_decode(const char *text, short *out) { pcm_decode(text, out); if (*text == 2) seen = text[strlen(text) + 1]; }
void own_decode(const char *text, int *line, int *column) { volatile char own[2]; scan(text); *line = *column = 1; if (*text == 2) own[(int)*text] = 1; }
END
  put z/sample '\001abcdefghijklmnopqrstuvwxyz'
  local name
  for name in {a..l}; do put "other/$name.$name" "$name"; done
  put y/bad '\002'
  project <<<'add_library(lib lib.c)'
  configure
  expect_ready doc_parse far_decode own_decode pcm_decode
  fuzzkeep new --function doc_parse --write
  expect_output 'note: .* fails on arbitrary bytes .exit.* Added these lines'
  fuzzkeep new --function pcm_decode
  expect_output 'note: it passes an array of 1024 . 16 . size as out'
}

test_an_interface_library_with_sources_gets_a_harness_and_its_folder_hides_no_standard_header() {
  put doc/doc.h 'int doc_parse(const char *text);\n'
  put doc/doc.hpp '#include "doc.h"\n#include "a.h"\n#include "b.h"\nnamespace doc {}\n'
  put doc/stdint.h '#error this is not the standard one\n'
  put doc/a.h '\n' && put doc/b.h '\n'
  put doc/doc.c "#include <doc/doc.h>\n#include <stdlib.h>\nstatic volatile int seen;
int doc_parse(const char *text) { switch (*text) { $(cases_of 1 12) } if (*text == 1 && getenv(\"BUG\")) abort(); return 0; }\n"
  put data/sample '\001'
  project <<<'add_library(doc INTERFACE)
target_sources(doc INTERFACE doc/doc.c)
target_include_directories(doc INTERFACE .)'
  put fuzz/refused.c '#include <doc/doc.h>\n#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION\n#error\n#endif
int LLVMFuzzerTestOneInput(const char *data, long size) { return size > 0 && doc_parse((char[]){*data, 0}); }\n'
  configure
  fuzzkeep new --write
  expect_status 0
  expect_output 'were not added.*add_fuzz_target\(refused .* Added these lines.*add_fuzz_target\(doc_parse '
  build
  expect_sample_shows_bug doc_parse
}

test_a_helper_or_an_encoder_does_not_become_the_target_because_the_decoder_cannot_be_entered() {
  cat >lib.hpp <<'END'
namespace zip { class Archive; }
class zip::Archive {
public:
  static int load(const char *text);
  static int fold_case(const char *text);
  static int enc_block(const char *text);
  static int create(const char *text);
};
END
  cat >lib.cpp <<END
#include "lib.hpp"
#include <cstdlib>
static volatile int seen;
int zip::Archive::fold_case(const char *text) { switch (*text) { $(cases_of 48 122) } return 0; }
int zip::Archive::enc_block(const char *text) { switch (*text) { $(cases_of 48 122) } return getenv("OPEN") ? load(text) : 0; }
int zip::Archive::create(const char *text) { switch (*text) { $(cases_of 97 99) } return getenv("OPEN") ? load(text) : 0; }
int zip::Archive::load(const char *text) {
  if (getenv("OPEN")) switch (*text + seen) { $(seq 600 | sed 's/.*/case &: seen += seen * &;/') }
  return 0;
}
END
  put data/sample 'a'
  project CXX <<<'add_library(lib lib.cpp)'
  configure
  cp CMakeLists.txt before
  fuzzkeep new --write
  expect_output 'zip::Archive::fold_case takes [0-9]+ edges, but not in the library.s main parser'
  expect cmp -s before CMakeLists.txt
}

test_a_version_script_and_a_private_standard_header_spoil_no_draft_and_the_examples_give_the_arguments() {
  put include/doc.h '#include <time.h>\ntypedef struct doc doc;\ndoc *doc_new(void);\nvoid doc_free(doc *self);
int doc_parse(doc *self, const char *text, const char *comment, int comment_size, short counts[]);
int doc_scan(const char *text);\nint doc_lookup(const char *text);\nint doc_is_init(void);
static inline int doc_load(const char *text) { return doc_lookup(text) == 9 ? doc_scan(text) : 0; }\n'
  put compat/time.h '#error this is not the standard one\n'
  put compat/empty.c 'int unused;\n'
  cat >lib.c <<END
#include "doc.h"
#include <stdlib.h>
static volatile int seen;
doc *doc_new(void) { return malloc(1); }
void doc_free(doc *self) { free(self); }
int doc_is_init(void) { return 0; }
int doc_scan(const char *text) { switch (*text) { $(cases_of 1 30) } return 0; }
int doc_lookup(const char *text) { switch (*text) { $(cases_of 1 38) } return 0; }
int doc_parse(doc *self, const char *text, const char *comment, int comment_size, short counts[]) {
  counts[9] = comment[comment_size];
  if (*text == 1 && getenv("BUG")) abort();
  return *comment == '#' ? doc_scan(text) : 0;
}
END
  put Readme.md 'Use it so:\n\n    doc_parse(self, text, "#", size, counts);\n'
  put exports '{ global: doc_new; doc_free; doc_parse; doc_lookup; doc_is_init; local: *; };\n'
  put data/sample '\001'
  project <<<"set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_library(lib SHARED lib.c compat/empty.c)
target_include_directories(lib PUBLIC include)
target_link_options(lib PRIVATE -Wl,--version-script=$PWD/exports)"
  configure
  fuzzkeep new --write
  expect_output 'add_fuzz_target\(doc_parse '
  expect grep -qF '"#", 1, counts)' fuzz/doc_parse_fuzz.c
  refute grep -q doc_is_init fuzz/doc_parse_fuzz.c
  expect_sample_shows_bug doc_parse
  fuzzkeep new --function doc_load
  expect_output 'does not link: doc_scan is not defined'
}

test_if_no_draft_works_the_one_with_a_todo_is_for_the_parser_and_unread_headers_are_named() {
  put lib.h 'int doc_load(const char *text, unsigned extensions);\nfloat unpack_float(const char *text);\n'
  put check.c 'void check(unsigned Mode) {\n  doc_load(text, Mode);\n}\n'
  put lib.c "#include <stdio.h>\nstatic volatile int seen;
float unpack_float(const char *text) { return *(const float *)text; }
int doc_load(const char *text, unsigned extensions) { switch (*text) { $(cases_of 1 30) } return remove(text); }\n"
  put tag/tag.h '#ifndef TAG_STATIC\n#include "shared.h"\n#endif\nint tag_parse(const char *text);\n'
  put tag/tag.c 'int tag_parse(const char *text) { return *text; }\n'
  project <<<'add_library(lib lib.c)
add_library(tag tag/tag.c)'
  configure
  fuzzkeep new --write
  expect_output "Most headers of tag are left out.* tag/tag.h: 'shared.h' file not found"
  expect_output 'TODO in fuzz/doc_load_fuzz.c: .* it can remove a file'
  expect grep -qF 'text, 0)' fuzz/doc_load_fuzz.c
}

test_a_small_library_s_main_function_comes_before_a_helper_that_is_named_like_a_parser() {
  put lib.h 'int glob_match(const char *text);\nint digit_from(const char *text);\n'
  put lib.c "static volatile int seen;
int glob_match(const char *text) { switch (*text) { $(cases_of 97 106) } return 0; }
int digit_from(const char *text) { switch (*text) { $(cases_of 97 103) } return 0; }\n"
  put data/sample 'a'
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --write
  expect_output 'add_fuzz_target\(glob_match '
}

test_a_call_is_repeated_on_the_fields_with_the_input_though_only_its_own_search_shows_a_gain() {
  put lib.h 'struct scanner { const char *in; int size, in_body; };\nenum event { FAILED, ITEM };
typedef struct item item;\nvoid item_free(item *self);\nenum event scan(struct scanner *self, item **out);\n'
  put lib.c "#include \"lib.h\"\n#include <stdlib.h>\nstatic volatile int seen, held;
void item_free(item *self) { held--, free(self); }
enum event scan(struct scanner *self, item **out) {
  if (held != 0) abort();
  if (self->size < 4) return FAILED;
  int word = self->in[0] & 127 | (self->in[1] & 127) << 8;
  self->in += 2, self->size -= 2;
  if (!self->in_body++) return word == 0x201 ? ITEM : FAILED;
  if (word == 0x403) switch (*self->in) { $(cases_of 1 30) }
  if (self->in_body == 900) held++, *out = malloc(1);
  return ITEM;
}"
  put data/sample '\001\002....'
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --write
  expect grep -q 'more = .*FAILED\|more = scan(' fuzz/scan_fuzz.c
  { cat data/sample && seq 2000; } >long
  expect build/scan_fuzz_harness long
}

test_a_static_copy_that_does_not_link_gives_way_and_a_larger_function_that_is_left_out_is_named() {
  put lib.h 'struct buffer { unsigned char *data; unsigned bytes; };\nint parse(struct buffer in);
int load_all(const char *text);\n'
  put lib.c "#include \"lib.h\"\n#include <stdio.h>\n#include <zlib.h>\nstatic volatile int seen;
int parse(struct buffer in) { for (unsigned i = 0; i < in.bytes && *in.data == 1; i++) switch (in.data[i]) { $(cases_of 1 40) } return *zlibVersion(); }
int load_all(const char *text) { switch (*text + seen) { $(seq 900 | sed 's/.*/case &: seen += seen * &;/' | xargs) } return remove(text); }"
  put data/sample "$(printf '\\%03o' {1..40})"
  project <<<'add_library(lib SHARED lib.c)
target_link_libraries(lib z)
add_library(lib_static lib.c)'
  configure
  fuzzkeep new --write
  expect_output 'note: it does not reach load_all.., which leads to more code; .* it can remove a file'
  expect_output 'Added these lines.*add_fuzz_target\(parse .* LIBRARIES lib '
}

test_close_drafts_each_get_a_long_search_and_the_readme_says_which_function_matters() {
  put lib.h 'void quick(const char *text);\nvoid late(const char *text);\nvoid shown(const char *text);\n'
  put lib.c "static volatile int seen, calls;
static void more(int first) { switch (first) { $(cases_of 21 120) } }
void quick(const char *text) { more(calls); for (; *text; text++) switch (*text) { $(cases_of 1 40) } }
void shown(const char *text) { more(calls); for (; *text; text++) switch (*text) { $(cases_of 1 37) } }
void late(const char *text) { more(++calls > 20000 ? *text : 0); for (; *text; text++) switch (*text) { $(cases_of 1 30) } }"
  put data/sample "$(printf '\\%03o' {1..40})"
  project <<<'add_library(lib lib.c)'
  configure
  cp CMakeLists.txt before
  fuzzkeep new --write
  expect_output 'add_fuzz_target\(late '
  cp before CMakeLists.txt && rm -r fuzz && configure
  put ReadMe 'Call shown(text).\n' && put other/README 'Call quick(text).\n'
  sed -i 's/20000/2000000000/' lib.c
  fuzzkeep new --write
  expect_output 'add_fuzz_target\(shown '
}

test_a_call_that_takes_nothing_of_the_input_or_needs_a_new_object_is_left_out() {
  put lib.h 'typedef struct doc doc;\ntypedef struct link link;\ndoc *doc_parse(const char *text);
link *link_new(void);\nvoid link_set_up(link *self);\nvoid link_send(link *self, doc *what);
void link_queue(link *self, doc *what);\n'
  put lib.c "#include \"lib.h\"\nstatic volatile int seen;\nstatic int object;
doc *doc_parse(const char *text) { return *text == 1 ? (doc *)&object : 0; }
link *link_new(void) { return (link *)&object; }
void link_set_up(link *self) { for (int i = 0; i < 30; i++) switch (seen = i) { $(cases_of 1 30) } }
void link_send(link *self, doc *what) { for (int i = 0; i < 9; i++) switch (seen = i) { $(cases_of 1 9) } *(volatile int *)0 = 0; }
void link_queue(link *self, doc *what) { for (int i = 0; i < 20; i++) switch (seen = i) { $(cases_of 1 20) } }"
  put data/sample '\001'
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --function doc_parse
  expect grep -q 'doc_parse(' fuzz/doc_parse_fuzz.c
  refute grep -q 'link_' fuzz/doc_parse_fuzz.c
}

test_a_parser_that_the_readme_calls_next_gets_an_object_that_is_made_of_the_source() {
  cat >lib.h <<'END'
#include <cstdio>
struct Source { virtual ~Source() {} virtual int byte() = 0; };
class Disk : public Source { FILE *file; public: Disk(FILE *file); int byte() override; };
class Picture { Source *source; public: Picture(Source *source); void read(); };
END
  cat >lib.cpp <<END
#include "lib.h"
#include <cstdlib>
static volatile int seen;
Disk::Disk(FILE *file) : file(file) {}
int Disk::byte() { return fgetc(file); }
Picture::Picture(Source *source) : source(source) {}
void Picture::read() {
  for (int byte; (byte = source->byte()) >= 0;) {
    switch (byte) { $(cases_of 1 12) default: return; }
    if (byte == 12 && getenv("BUG")) abort();
  }
}
END
  put README.md '    Disk disk(file);\n    Picture picture(&disk);\n    picture.read();\n'
  put data/sample '\001\002\003\004\005\006\007\010\011\012\013\014'
  project CXX <<<'add_library(lib lib.cpp)'
  configure
  adopt Disk
  expect_sample_shows_bug Disk
}

test_a_harness_that_is_slow_to_set_up_is_tried_on_the_samples() {
  put lib.c "static volatile int seen;
void parse(const char *at, long size) { if (size > 0 && *at == 1) while (--size) switch (*++at) { $(cases_of 97 104) } }"
  put fuzz/slow.c '#include <unistd.h>\nvoid parse(const char *at, long size);
int LLVMFuzzerInitialize(int *argc, char ***argv) { for (int i = 0; i < 150; i++) usleep(10000); return 0; }
int LLVMFuzzerTestOneInput(const char *data, long size) { parse(data, size); return 0; }\n'
  put data/sample '\001abcdefgh'
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --write
  expect_output 'Added these lines.*add_fuzz_target\(slow .* SEEDS data/sample\)'
}

test_a_parser_without_parameters_follows_the_call_that_stores_the_input() {
  put lib.h 'void calc_set_input(const char *text);\nint calc_parse(void);\nint calc_load_defaults(void);\n'
  put lib.c "#include <stdlib.h>\nstatic volatile int seen;\nstatic const char *rest;
void calc_set_input(const char *text) { for (rest = text; *rest == 32; rest++) switch (rest[1]) { $(cases_of 1 6) } }
int calc_load_defaults(void) { for (int i = 0; i < 30; i++) switch (seen = i) { $(cases_of 1 30) } return 0; }
int calc_parse(void) {
  for (; *rest; rest++) switch (*rest) { $(cases_of 1 12) case 13: if (getenv(\"BUG\")) abort(); }
  return 0;
}"
  put data/sample "$(printf '\\%03o' {1..13})"
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --write
  build
  expect_sample_shows_bug calc_set_input
  refute grep -q calc_load_defaults fuzz/calc_set_input_fuzz.c
}

test_a_parser_that_shows_nothing_at_first_gets_a_long_search_and_a_header_may_need_another() {
  put include/aid.h 'API RESULT doc_aid(void);\n'
  put include/doc.h '#include <stddef.h>\n#define API extern\ntypedef struct doc *RESULT;
API RESULT doc_load(const char *text);\nAPI void doc_unload(RESULT self);\n'
  put lib.c "#include \"doc.h\"\n#include \"aid.h\"\n#include <stdlib.h>\nstatic volatile int seen, calls;
void doc_unload(RESULT self) { free(self); }
RESULT doc_load(const char *text) {
  switch (++calls > 10000 ? *text : 0) { $(cases_of 1 30) }
  return calls > 2000000000 ? malloc(1) : NULL;
}"
  project <<<'add_library(lib lib.c)
target_include_directories(lib PUBLIC include)'
  configure
  fuzzkeep new --write
  expect_output 'Added these lines.*add_fuzz_target\(doc_load '
  expect grep -q 'doc_unload(' fuzz/doc_load_fuzz.c
}

test_an_object_library_of_generated_sources_keeps_its_own_header_which_needs_no_other() {
  put parser/lib.h 'int doc_parse(const char *text);\n'
  put parser/table.h 'int table[4] = {1};\n'
  put support/other.h 'extern int version;\n'
  put lib.c.in "#include \"table.h\"\n#include \"lib.h\"\nstatic volatile int seen;\nint doc_parse(const char *text) { switch (*text) { $(cases_of 1 30) } return 0; }"
  # shellcheck disable=SC2016
  project <<<'configure_file(lib.c.in lib.c)
add_library(part OBJECT ${CMAKE_BINARY_DIR}/lib.c)
file(CONFIGURE OUTPUT version.c CONTENT "int version;")
add_library(lib STATIC ${CMAKE_BINARY_DIR}/version.c)
target_include_directories(part PUBLIC parser)
target_include_directories(lib PUBLIC support)
target_link_libraries(lib PRIVATE part)'
  BUILD=$PWD/out/fuzz configure
  BUILD=$PWD/out/fuzz fuzzkeep new
  expect_output '^doc_parse +part '
}

test_a_library_gets_another_that_it_calls_and_what_is_dangerous_there_is_not_tried() {
  put core/lib.h 'int doc_parse(const char *text);\nint doc_load(const char *text);\n'
  put core/lib.c "static volatile int seen;\nint port_init(void), port_tidy(void);
int doc_load(const char *text) { return *text == 1 ? port_tidy() : 0; }
int doc_parse(const char *text) { port_init(); switch (*text) { $(cases_of 1 30) } return 0; }"
  put port/port.c '#include <stdio.h>\nint port_init(void) { return 0; }\nint port_tidy(void) { return remove("none"); }\n'
  harness own.c 'char text[2] = {size > 0 ? (char)*data : 0}; doc_parse(text);' '#include "lib.h"'
  project <<<'add_library(core core/lib.c)
add_library(port port/port.c)'
  configure
  fuzzkeep new
  expect_output 'add_fuzz_target\(own SOURCES own.c LIBRARIES core port '
  fuzzkeep new --function doc_load
  expect_output 'it can remove a file'
  adopt doc_parse
  expect grep -q 'LIBRARIES core port$' CMakeLists.txt
}

test_a_header_comes_after_those_that_every_source_includes_before_it_or_through_the_one_that_it_wants() {
  put include/doc/all.h '#pragma once\n#include "base.h"\n#include "util.h"\n'
  put include/doc/base.h '#pragma once\n#include "all.h"\ntypedef char letter;\n'
  put include/doc/util.h '#pragma once\n#include "base.h"\nletter doc_first(void);\n'
  put include/doc/parse.h '#include "base.h"\nAPI int doc_parse(const letter *text);\n'
  put include/doc/extra.h '#define EXTRA 1\n'
  put include/doc/tags.h '#define INSIDE\n#include "tag.h"\n'
  put include/doc/tag.h '#ifndef INSIDE\n#error include tags.h\n#endif\nint tag_parse(const char *text);\n'
  put include/doc/export.h '#define API extern\n'
  put lib.c "\xef\xbb\xbf#include <doc/export.h>\r\n#ifdef _WIN32\n#include <doc/extra.h>\n#endif
# include \"doc/all.h\"\n#include \"doc/parse.h\"\nstatic volatile int seen;
int tag_parse(const char *text) { switch (*text) { $(cases_of 1 9) } return 0; }
int doc_parse(const char *text) { switch (*text) { $(cases_of 1 30) } return 0; }"
  put tool/main.c '#include "../include/doc/export.h"\n#include "doc/extra.h"\n#include "doc/all.h"\n#include "doc/parse.h"
int main(void) { return 0; }\n'
  put unused/old.c '#include "doc/parse.h"\n'
  project <<<'add_library(lib lib.c)
add_executable(tool tool/main.c)
target_link_libraries(tool lib)
target_include_directories(lib PUBLIC include)'
  configure
  adopt doc_parse tag_parse
  expect_equal "$(grep -o 'doc/[a-z]*' fuzz/doc_parse_fuzz.c | xargs)" 'doc/export doc/all doc/parse'
}

test_a_parser_that_takes_the_input_itself_is_not_put_behind_another_call() {
  put lib.h '#include <stdio.h>\nint header_parse(FILE *file);\nvoid doc_parse(FILE *file);\n'
  put lib.c "#include \"lib.h\"\nstatic volatile int seen;
int header_parse(FILE *file) { for (int i = 0; i < 4; i++) switch (getc(file)) { $(cases_of 1 3) default: return 1; } return 0; }
void doc_parse(FILE *file) { rewind(file); if (getc(file) == 1) for (int byte; (byte = getc(file)) >= 0;) switch (byte) { $(cases_of 1 200) } }"
  put README '    header_parse(file);\n    doc_parse(file);\n'
  put data/sample "$(printf '\\%03o' 1 {1..200})"
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --write
  expect_output 'add_fuzz_target\(doc_parse '
}

test_a_base_header_comes_first_and_neither_a_test_helper_nor_a_guessed_length_spoils_the_target() {
  put include/core.h 'typedef struct doc doc;\ndoc *doc_parse(const char *text, const char *mark, int field_size);
int doc_load_builtin(void);\n'
  put include/tree.h '#include <stddef.h>\nsize_t doc_size(const doc *self);\nvoid doc_free(doc *self);\n'
  put tests/help.h "static volatile int seen;
static inline void parse_expected(const char *text) { for (; *text; text++) switch (*text) { $(cases_of 1 120) } }"
  put lib.c "#include \"core.h\"\n#include <stdlib.h>\nstatic volatile int seen;\nstruct doc { void *more; };
int doc_load_builtin(void) { for (int i = 0; i < 60; i++) switch (seen = i) { $(cases_of 1 60) } return 0; }
void doc_free(doc *self) { free(self->more), free(self); }
doc *doc_parse(const char *text, const char *mark, int field_size) {
  for (int i = 0; text[i] && i < field_size; i++) switch (text[i]) { $(cases_of 1 30) case 31: if (getenv(\"BUG\")) abort(); }
  doc *self = *text == 1 ? malloc(sizeof *self) : NULL;
  if (self) self->more = malloc(1);
  return self;
}"
  put README '    doc_parse(text, ";", 256);\n    doc_load_builtin();\n'
  put data/sample "$(printf '\\%03o' {1..120})"
  project <<<'add_library(lib lib.c)
target_include_directories(lib PUBLIC include tests)'
  configure
  fuzzkeep new --write --json report.json
  expect_json 'all(.candidates[]; .function != "parse_expected")'
  expect_output 'Added these lines.*add_fuzz_target\(doc_parse '
  expect_sample_shows_bug doc_parse
  expect grep -q 'doc_free(' fuzz/doc_parse_fuzz.c
  refute grep -q doc_load_builtin fuzz/doc_parse_fuzz.c
}

test_a_loader_without_parameters_does_not_follow_a_parser_that_has_succeeded() {
  put lib.h 'int doc_parse(const char *text);\nint doc_load_builtin(void);\n'
  put lib.c "static volatile int seen;
int doc_parse(const char *text) { if (*text != 1) return -1; while (*++text) switch (*text) { $(cases_of 2 20) } return 0; }
int doc_load_builtin(void) { for (int i = 0; i < 60; i++) switch (seen = i) { $(cases_of 1 60) } return 0; }"
  put data/sample "$(printf '\\%03o' {1..20})"
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --write
  expect grep -q 'doc_parse(' fuzz/doc_parse_fuzz.c
  refute grep -q doc_load_builtin fuzz/doc_parse_fuzz.c
}

test_a_result_that_converts_to_bool_is_tested_and_a_large_sample_is_a_seed() {
  put lib.h '#include <cstddef>
struct Part { const char *at; explicit operator bool() const { return at; } };
struct Layer : Part { int number; int read_features(); };
struct Opened { const char *at; explicit operator bool() const { return !at; } int decode(); };
Opened open_blob(const char *data, size_t size);
class Row { const char *at; public: Row(const char *text) : at(text) {} explicit operator bool() const { return true; } int parse(); };
class Tile { const char *at, *end; int count = 0;
public: Tile(const char *data, size_t size); Layer next_layer(); explicit operator bool() const { return count; } };\n'
  put lib.cpp "#include \"lib.h\"\n#include <cstdlib>\nstatic volatile int seen;
Tile::Tile(const char *data, size_t size) : at(data), end(data + size) {}
Opened open_blob(const char *data, size_t size) { return {size > 1 && *data == 1 ? data + size - 1 : nullptr}; }
int Row::parse() { switch (*at) { $(cases_of 1 20) } return 0; }
int Opened::decode() { switch (*at) { $(cases_of 2 20) case 0: if (getenv(\"BUG\")) abort(); } return 0; }
Layer Tile::next_layer() { return {{end - at > 1 && *at == 1 ? (at += 2) - 1 : nullptr}, count++}; }
int Layer::read_features() { switch (*at * (number > 0)) { $(cases_of 2 40) case 41: if (getenv(\"BUG\")) abort(); } return 0; }"
  put data/sample "$(printf '\\001\\%03o' {2..41})" && truncate -s 300K data/sample
  project CXX <<<'add_library(lib lib.cpp)'
  configure
  adopt Tile
  refute_output 'does not reach'
  expect grep -q 'SEEDS data/sample' CMakeLists.txt
  adopt open_blob Row
  expect grep -q 'if (row)' fuzz/Row_fuzz.cpp
  expect_sample_shows_bug Tile open_blob
}

test_a_larger_function_without_an_input_is_named_and_so_is_a_crash_behind_a_draft_without_reach() {
  put lib.h 'typedef struct { unsigned char *pixels; } image;\nint read_header(const char *text);
int read_image(image *out);\nvoid peek(const char *text);\n'
  put lib.c "#include \"lib.h\"\nstatic volatile int seen;
int read_header(const char *text) { for (; *text; text++) switch (*text) { $(cases_of 1 30) } return 0; }
int read_image(image *out) { switch (*out->pixels) { $(cases_of 1 60) } return 0; }
void peek(const char *text) { seen = text[(*text == 1) * 31]; }"
  put data/sample "$(printf '\\%03o' {1..30})"
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --function peek
  expect_output 'No draft works as it is.* it fails on data/sample'
  cp CMakeLists.txt without-target
  fuzzkeep new --write
  expect_output 'note: it does not reach read_image.., which leads to more code$'
  expect_output 'The best draft for peek fails on data/sample'
  cp without-target CMakeLists.txt
  fuzzkeep new
  expect_output 'add_fuzz_target\(read_header SOURCES fuzz/read_header_fuzz.c'
  rm -r fuzz
  fuzzkeep new
  expect_output '^The first does not reach read_image.., which leads to more code$'
}

test_a_draft_gains_nothing_by_a_failed_call_or_a_writer_s_end_and_names_an_argument_that_it_gives_up() {
  put lib.h 'typedef struct { char *name; int kind; } item;
int item_decode(const char *text, int mode, item *out);\nvoid item_format(const item *self);
void item_close_read(item *self);\nvoid item_close_write(item *self);\n'
  put lib.c "#include \"lib.h\"\n#include <stdlib.h>\nstatic volatile int seen;
int item_decode(const char *text, int mode, item *out) {
  if (mode == 7) abort();
  out->kind = *text;
  if (*text < 1 || *text > 60) return -1;
  out->name = malloc(1);
  return 1;
}
void item_format(const item *self) { switch (self->kind) { $(cases_of 1 70) } }
void item_close_read(item *self) { free(self->name); }
void item_close_write(item *self) { switch (self->kind) { $(cases_of 1 30) } free(self->name); }"
  put README '    item_decode(text, 7, &found);\n    item_format(&found);\n'
  local kind
  for kind in {1..70}; do
    put "data/$kind" "$(printf '\\%03o' "$kind")"
  done
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --write
  expect_output 'note: it leaves out item_decode.*, 7, &out., with which it fails on the empty input .abort.'
  run cat fuzz/item_decode_fuzz.c
  expect_output 'if .item_decode.* >=? 0. . item_format.* item_close_read'
}
