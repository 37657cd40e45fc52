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
  cp CMakeLists.txt before
  fuzzkeep new --json report.json
  expect_status 0
  expect_json '.candidates[0] | .function == "doc_parse" and .library == "doc"'
  expect_json '[.candidates[].function] | length == 12 and all(test("secretly|save|version|free") | not)'
  expect cmp -s before CMakeLists.txt
  refute test -e fuzz

  put tests/samples/one.doc '[a]' && put tests/samples/two.doc '[]' && put tests/main.c ''
  fuzzkeep new --function doc_load_file
  expect_output 'add_fuzz_target\(doc_load_file SOURCES fuzz/doc_load_file_fuzz.c LIBRARIES doc INCLUDE_DIRECTORIES lib SEEDS tests/samples\)'
  expect cmp -s before CMakeLists.txt
  sed -i 's/$/\r/' CMakeLists.txt && truncate -s -2 CMakeLists.txt
  adopt doc_load_file
  refute grep -qv $'\r$' CMakeLists.txt
  cases
  expect_case doc_load_file/@seeds/tests/samples/one.doc Passed
  fuzzkeep new --json report.json
  expect_json '[.candidates[].function] | index("doc_parse") and all(test("doc_load") | not)'

  cp CMakeLists.txt before
  echo '/* mine */' >fuzz/doc_parse_fuzz.c
  local wrong
  for wrong in '--function doc_load_file' '--function doc_parse' '--function doc_version' '--function nothing' '--library nothing'; do
    # shellcheck disable=SC2086 # two words
    fuzzkeep new $wrong
    expect_status 2
    expect_output "${wrong#* }"
  done
  expect_equal "$(cat fuzz/doc_parse_fuzz.c)" '/* mine */'
  expect cmp -s before CMakeLists.txt
}

test_each_c_harness_passes_a_correct_library_and_finds_its_bug() {
  c_library
  adopt doc_{parse{,_sized,_range,_text},load_{stream,file},parser_feed,lexer_scan,decode,unescape,skip}
  fuzz --time 33000x
  expect_verdict PASS
  local target
  configure -DBUG=1
  for target in fuzz/*; do put "corpus/$(basename "${target%_fuzz.*}")/seed" X; done
  fuzz --time 33000x
  expect_json '.targets | length == 11 and all(.findings[0].kind == "abort")'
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
struct Lexer { explicit Lexer(std::string_view text); int next(); };
class Reader {
public:
  explicit Reader(bool strict = false);
  void feed(const char *data, std::size_t size);
private:
  void feed_secretly(const std::string &text);
  std::string kept;
};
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
Lexer::Lexer(std::string_view) {}
Reader::Reader(bool) {}
void Reader::feed(const char *data, std::size_t size) { kept += parse_view({data, size}).text; }
void Reader::feed_secretly(const std::string &) {}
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
  fuzzkeep new --json report.json
  expect_json '.candidates[] | select(.function == "cfg::Lexer") | .to_fill_in[0] | contains("cfg::Lexer::next()")'
  expect_json '[.candidates[].function] | sort == ["cfg::Lexer", "cfg::Reader::feed", "cfg::decode", "cfg::load", "cfg::load_file", "cfg::parse", "cfg::parse_inline", "cfg::parse_view"]'
  adopt parse cfg::parse_view decode load load_file Reader::feed parse_inline
  expect test -f fuzz/parse_fuzz.cpp -a -f fuzz/Reader_feed_fuzz.cpp
  fuzz --time 14000x
  expect_verdict PASS
  local target
  configure -DBUG=1
  for target in fuzz/*; do put "corpus/$(basename "${target%_fuzz.*}")/seed" X; done
  fuzz --time 33000x
  expect_json '.targets | length == 7 and all(.findings[0].kind == "abort")'
}

test_what_the_header_does_not_show_is_left_to_fill_in() {
  cat >lib.h <<'END'
#include <stddef.h>
struct engine;
char *parse_to_text(const char *text);
int parse_into(const char *text, size_t size, char *out);
int parse_with(struct engine *engine, const char *text);
int parse_at(const unsigned char *data, size_t size, size_t offset);
int parse_key(const unsigned char *data, size_t size, int key[4]);
int parse_both(const char *a, const char *b, size_t n);
int parse_command(const char *text);
struct reader *reader_new(void);
void reader_free(struct reader *reader);
struct node *reader_parse(struct reader *reader, const char *text);
void node_free_tree(struct node *root, int deep);
struct token { int start; };
int token_init(struct token *token, int level);
int token_parse(struct token *token, const char *text);
int parse_tokens(const char *text, struct token *tokens, unsigned ntok);
int parse_records(const void *data, size_t size, size_t nmemb);
int parse_samples(const void *data, size_t sample_count);
int parse_color(const char *text, float *rgb);
/* The caller must free the result with release_text(). */
char *parse_elsewhere(const char *text);
END
  cat >lib.c <<'END'
#include "lib.h"
#include <stdlib.h>
char *parse_to_text(const char *text) { return malloc(*text); }
int parse_into(const char *text, size_t size, char *out) { return 0; }
int parse_with(struct engine *engine, const char *text) { return 0; }
int parse_at(const unsigned char *data, size_t size, size_t offset) { return 0; }
int parse_key(const unsigned char *data, size_t size, int key[4]) { return 0; }
int parse_both(const char *a, const char *b, size_t n) { return 0; }
int parse_command(const char *text) { return system(text); }
struct node *reader_parse(struct reader *reader, const char *text) { return malloc(1); }
int parse_tokens(const char *text, struct token *tokens, unsigned ntok) { return 0; }
int parse_records(const void *data, size_t size, size_t nmemb) { return 0; }
int parse_samples(const void *data, size_t sample_count) { return 0; }
int parse_color(const char *text, float *rgb) { return 0; }
int token_parse(struct token *token, const char *text) { return 0; }
char *parse_elsewhere(const char *text) { return malloc(1); }
END
  project <<<'add_library(lib lib.c)'
  configure
  fuzzkeep new --json report.json
  expect_json '.candidates | length == 14 and all(.to_fill_in != [])'
  cp CMakeLists.txt before
  fuzzkeep new --function parse_into --write
  expect_output 'Left to fill in.* pass a valid out \(char \*\)'
  expect cmp -s before CMakeLists.txt
  run gcc -fsyntax-only -I. fuzz/parse_into_fuzz.c
  expect_output 'error.*TODO: pass a valid out'
}

test_a_library_of_headers_gets_a_harness_and_bundled_ones_are_left_out() {
  put include/tiny.h '#include <stddef.h>\nstatic inline int tiny_parse(const char *text, size_t size) { return size > 1 && text[0] == 88 && text[size]; }\n'
  put third_party/other/other.h 'int other_parse(const char *text);\n'
  put third_party/other/other.c 'int other_parse(const char *text) { return *text; }\n'
  put third_party/other/CMakeLists.txt 'add_library(other other.c)\n'
  project <<<'add_library(tiny INTERFACE)
target_include_directories(tiny INTERFACE include)
add_subdirectory(third_party/other)'
  configure
  fuzzkeep new --json report.json
  expect_json '[.candidates[].function] == ["tiny_parse"]'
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
int match(const char *pattern, const char *text);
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
int match(const char *pattern, const char *text) { if (getenv("BUG") && *pattern == 'X' && *text == 'X') abort(); return 0; }
db *db_open(const char *path) { FILE *file = fopen(path, "r"); char text[9]; look(text, fread(text, 1, 9, file)); return (db *)file; }
void db_close(db *handle) { fclose((FILE *)handle); }
int rec_parse(const char *text, rec *out) { out->text = strdup(text); if (*text) return count_words(text); free(out->text); return -1; }
rec expand(const char *text) { count_words(text); return (rec){strdup(text)}; }
void rec_free(rec *record) { free(record->text); }
END
  project <<<'add_library(lib lib.c)'
  configure
  local target targets=(count_words check_total check process match db_open rec_parse expand)
  adopt "${targets[@]}"
  for target in "${targets[@]}"; do put "corpus/$target/seed" X; done
  fuzz --time 16000x
  expect_verdict PASS
  BUG=1 fuzz --time 16000x
  expect_json '.targets | length == 8 and all(.findings[0].kind == "abort")'
}

test_a_cpp_library_below_a_c_project_gets_a_harness() {
  put sub/include/sub.hpp '#include <string_view>\nint parse(std::string_view text);\n'
  put sub/sub.cpp '#include "sub.hpp"\nint parse(std::string_view text) { return text == "a"; }\n'
  put sub/CMakeLists.txt 'project(sub CXX)\nadd_library(sub sub.cpp)
target_include_directories(sub PUBLIC include)\ntarget_compile_features(sub PUBLIC cxx_std_17)\n'
  project <<<'add_subdirectory(sub)'
  configure
  adopt parse
  cases
  expect_case parse/@empty Passed
  printf '%s\n' 'add_library(unused INTERFACE)' 'target_link_libraries(unused INTERFACE Missing::Target)' >>CMakeLists.txt
  fuzzkeep coverage
  expect_verdict PASS
}
