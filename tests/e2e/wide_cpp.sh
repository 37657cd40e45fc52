# shellcheck shell=bash
# C++ under each compiler and library, through the whole loop, and with the user's test framework.

# cxx_project [keywords] [lines before]: the target `t`, of t.cpp.
cxx_project() {
  project CXX <<<"${2:-}
add_fuzz_target(t SOURCES t.cpp ${1:-})"
  configure
  build
}

# expect_finding <target> <text of the report>: it is found, saved once, and red with that text.
expect_finding() {
  fuzz "$1" --seed 1 --time 2m
  expect_verdict FAIL
  expect_output "$2"
  expect_regressions 1 "$1"
  cases -R "^$1/crash-"
  expect_output '1 tests failed'
}

test_every_type_prints_as_it_is_written_and_is_the_same_under_each_compiler() {
  local warnings='-Wall -Wextra -Wconversion -Wshadow -Wold-style-cast -pedantic' toolchain words
  project CXX <<END
add_fuzz_target(t SOURCES "$FK_ROOT/tests/cpp/every_type.cpp" MAX_COUNT 500)
add_fuzz_target(d SOURCES "$FK_ROOT/tests/cpp/domains.cpp" ALL_PROPERTIES MAX_COUNT 2000)
END
  for toolchain in 'g++ 17' 'clang++ 17 -stdlib=libc++' 'clang++-19 20' "$FK_ROOT/build/wide/newest/bin/g++ 23"; do
    read -ra words <<<"$toolchain"
    BUILD=build-${words[1]}${words[0]##*/}
    configure "-DCMAKE_CXX_COMPILER=${words[0]}" "-DCMAKE_CXX_STANDARD=${words[1]}" "-DCMAKE_CXX_FLAGS=$warnings ${words[2]:-}"
    build
    FUZZ_SEED=1 cases
    expect_status 0
    "$BUILD/t_fuzz_harness" --expect >expected
    ok "$BUILD/t_fuzz_harness" --fuzzkeep-code=written
    expect_equal "$(head -n "$(wc -l <expected)" "$OUT")" "$(cat expected)"
    seq 1 9999 | tr 0-9 '\0\0\0\0\0\0\1\1\3\5' | tr -d '\n' >input
    ok "$BUILD/t_fuzz_harness" input
    grep -v '^\(unordered\|hashed\) ' "$OUT" >"$BUILD.values"
    expect cmp "$BUILD.values" build-17g++.values
  done
  BUILD=build-17g++
  fuzz d --time 30000x
  expect_verdict PASS
}

test_a_typed_finding_goes_stale_and_migrates() {
  local table='auto table = fk::draw<std::map<std::string, std::vector<int>>>(t, "table");'
  local check='FK_CHECK(t, level != 2 || !table.count("key") || table["key"].empty() || table["key"][0] != 4711);'
  typed() {
    printf '#include <fuzzkeep/fuzzkeep.hpp>\nFK_PROPERTY(p, t) {\n%s\n}\n' "$1" >t.cpp
  }
  typed "$table auto level = fk::draw(t, \"level\", fk::element_of({1, 2, 3})); $check"
  cxx_project
  expect_finding t ' table = \{\{"key", \{4711\}\}\} level = 2 '
  expect_output '^\| table = \{\{"key", \{4711\}\}\}$'
  typed "$table auto level = fk::draw(t, \"level\", fk::element_of({2, 3, 1})); $check"
  build
  cases -R crash-
  expect_output "stale: 'level' was \"2\" and is now"
  typed "fk::draw(t, \"new\", fk::vector_of(fk::filter([](int x) { return x > 0; }, fk::range(0, 9))).size(3).unique());
    auto level = fk::draw(t, \"level\", fk::element_of({2, 3, 1})); $table $check"
  fuzzkeep migrate
  expect_status 0
  build
  cases -R crash-
  expect_output 'level = 2 \| table = \{\{"key", \{4711\}\}\} .* check failed'
}

test_a_regression_is_stale_when_its_cxx_value_changes_and_migrate_restores_it() {
  # typed_suite <enumerators> <alternatives> <fields> <factor> <domains>
  typed_suite() {
    cat >t.cpp <<END
#include <fuzzkeep/fuzzkeep.hpp>
#include <ostream>
#include <unordered_set>
#include <variant>
enum class C { $1 };
struct Add { int n; };
struct Del { int n; };
typedef struct { $3 } Box;
class Handle { int own = 0; public: friend std::ostream &operator<<(std::ostream &out, const Handle &h) { return out << &h.own; } };
FK_PROPERTY(moved, t) {
  const C c = fk::draw(t, "c", fk::range(C::r, C::b));
  const C d = fk::draw(t, "d", fk::element_of({C::r, C::g, C::b}));
  const auto v = fk::draw<std::variant<$2>>(t, "v");
  FK_CHECK(t, c != C::g || d != C::g || !std::holds_alternative<Del>(v));
}
FK_PROPERTY(cast, t) { FK_CHECK(t, fk::draw(t, "c", fk::map([](int x) { return C(x); }, fk::element_of({0, 1, 2, 3}))) != C::g); }
FK_PROPERTY(fields, t) { for (const Box &box : fk::draw<std::vector<Box>>(t, "boxes")) FK_CHECK(t, box.name.size() < 2); }
FK_PROPERTY(built, t) { FK_CHECK(t, fk::draw(t, "box", fk::construct<Box>(fk::string_of("a"), fk::string_of("a"))).name.size() < 2); }
FK_PROPERTY(mapped, t) { FK_CHECK(t, fk::draw(t, "x", fk::map([](int x) { return x * $4; }, fk::range(0, 9999))) < 1000); }
FK_PROPERTY(lost, t) { FK_CHECK(t, fk::draw(t, "x", fk::map([](int x) { return x % $4; }, fk::range(0, 9))) < 7); }
FK_PROPERTY(either, t) {
  const auto same = fk::range(0, 9);
  const auto minus = fk::map([](int x) { return -x; }, same);
  FK_CHECK(t, fk::draw(t, "x", fk::one_of($5)) > -5);
}
FK_PROPERTY(same, t) {
  fk::draw(t, "box", fk::map([](std::string text) { Box box; box.name = text + "!"; return box; }, fk::string_of("a")));
  fk::draw(t, "handle", fk::map([](bool) { return Handle(); }, fk::arbitrary<bool>()));
  FK_CHECK(t, fk::draw<std::unordered_set<int>>(t, "set").size() < 3 || $4 != 10);
}
END
  }
  local property
  typed_suite 'r, g, b' 'Add, Del' 'std::string name, note;' 10 'same, minus'
  cxx_project ALL_PROPERTIES
  fuzz --seed 1 --time 10m --minimize-time 2000x --jobs 1
  cases -L fuzz-regression
  expect_output '8 tests failed'
  refute_output stale
  expect_json '.results == ["boxes = [{.name = \"\\x00\\x00\", .note = \"\"}]"]' corpus/t.fields/.fuzzkeep/crash-*

  typed_suite 'r, y, g, b' 'Del, Add' 'std::string note, name;' 2 'minus, same'
  build
  cases -L fuzz-regression
  expect_case "t.same/$(basename "$(regressions t.same)")" Passed
  expect_equal "$(grep -c 'ERROR: stale: ' "$OUT")" 7
  expect_output "stale: 'c' was \"g\" and is now \"y\""
  expect_output "stale: 'x' was 1000 and is now 200"
  fuzzkeep migrate
  expect_status 3
  expect_output "t.lost: .* is left as it is: 'x' was 7 and is now 1, .* FK_SEED"
  for property in moved cast fields built mapped either; do
    cases -R "t.$property/crash-"
    expect_output 'check failed'
  done
}

test_a_suite_is_bundled_measured_and_imported_by_property() {
  cat >t.cpp <<'END'
#include <fuzzkeep/fuzzkeep.hpp>
#include <gtest/gtest.h>
FK_PROPERTY(holds, t) { EXPECT_LT(fk::draw(t, "x", fk::range(0, 9)), 10); }
FK_PROPERTY(fails, t) { EXPECT_LT(fk::draw(t, "x", fk::range(0, 9)), 9); }
FK_SEED(holds, nine, s) { fk::seed(s, "x", 9); }
END
  cxx_project 'ALL_PROPERTIES LIBRARIES GTest::gtest' 'find_package(GTest REQUIRED)'
  fuzzkeep bundle out
  expect_status 0
  expect test -f out/t_holds_seed_corpus.zip
  ok out/t_holds -runs=2000
  run out/t_fails -runs=100000 -seed=1
  expect_failure
  fuzzkeep import t.fails crash-*
  expect_regressions 1 t.fails
  fuzzkeep coverage t.holds
  expect_status 0
  fuzzkeep check
  expect_verdict PASS
}

test_assume_without_exceptions_is_no_leak_and_hides_none() {
  cat >t.cpp <<'END'
#include <fuzzkeep/fuzzkeep.hpp>
static int even(fk_test *t, const std::vector<char> &items) noexcept {
  FK_ASSUME(t, items.size() % 2 == 0);
  return 1;
}
static int *volatile kept;
FK_PROPERTY(clean, t) { even(t, std::vector<char>(fk::draw(t, "size", fk::range(1, 9)) + 200000)); }
FK_PROPERTY(leaks, t) {
  const int size = fk::draw(t, "size", fk::range(1, 9));
  even(t, std::vector<char>(size));
  kept = size == 8 ? new int : nullptr;
  kept = nullptr;
}
END
  cxx_project 'ALL_PROPERTIES COMPILE_OPTIONS -fno-exceptions RSS_LIMIT_MB 300'
  fuzz t.clean --time 5000x
  expect_verdict PASS
  fuzz t.leaks --seed 1 --time 2m
  expect_json '[.targets[0].findings[].kind] == ["leak"]'
  expect_output ' size = 8 '
}

test_exceptions_are_told_apart_by_where_they_were_thrown() {
  cat >t.cpp <<'END'
#include <stdexcept>
#include <string>
#include <vector>
#define APART __attribute__((noinline))
APART void header(const std::string &s) {
  if (s[0] == 'a') throw std::runtime_error("bad header " + std::to_string(s.size()));
  if (s[0] == 'b') throw std::runtime_error("bad version");
}
APART void body(const std::string &s) { if (s[0] == 'c') (void)std::vector<int>().at(s.size()); }
APART void parse(const std::string &s) noexcept {
  try { std::stoi(s); } catch (const std::exception &) {}
  try { header(s); body(s); } catch (...) { throw; }
}
extern "C" int LLVMFuzzerTestOneInput(const char *d, size_t n) { parse(std::string(d, n)); return 0; }
END
  local seed
  for seed in a aa ab b bb c cc; do put "found/$seed" "$seed"; done
  cxx_project 'COMPILE_OPTIONS -w'
  fuzzkeep import t found --json report.json
  expect_regressions 3
  expect_json '[.targets[0].findings[] | .frames[0].place | sub(".*/"; "")] | sort == ["t.cpp:6", "t.cpp:7", "t.cpp:9"]'
  expect_output 'uncaught-exception: std::runtime_error: bad version'
  expect_output 'uncaught-exception: std::out_of_range: vector::_M_range_check'
}

test_the_standard_library_checks_its_preconditions() {
  harness t.cpp 'std::vector<int> v; v.reserve(16); v.assign(4, 1); std::optional<int> o;
    if (STARTS("v")) sink = v[v.size()];
    if (STARTS("o")) sink = *o;' $'#include <optional>\n#include <vector>'
  put corpus/t/v v
  put corpus/t/o o
  project CXX <<<'add_fuzz_target(t SOURCES t.cpp COMPILE_FEATURES cxx_std_17)'
  configure -DFUZZKEEP_SANITIZED_REPLAY=ON
  build
  cases
  expect_case t/v Passed
  expect_output "Assertion '__n < this->size\\(\\)' failed"
  expect_output "Assertion 'this->_M_is_engaged\\(\\)' failed"
  configure -DFUZZKEEP_EXTRA_FLAGS=-U_GLIBCXX_ASSERTIONS
  cases
  expect_status 0
  BUILD=libcxx
  configure -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CXX_FLAGS=-stdlib=libc++
  fuzz --keep-going --time 1000x
  expect_json '[.targets[0].findings[].kind] == ["assertion", "assertion"]'
}

test_a_program_may_replace_some_forms_of_new_and_delete() {
  local offset='void *operator new(std::size_t n) { return static_cast<char *>(std::malloc(n + 16)) + 16; }
void operator delete(void *p) noexcept { if (p) std::free(static_cast<char *>(p) - 16); }'
  local body='struct alignas(64) Wide { char c; };
    delete new (std::nothrow) std::string(data, data + size); delete[] new std::string[2]; delete new Wide;
    sink = std::stoi(std::filesystem::path("a/long/enough/path/1").filename().string());
    if (STARTS("!")) sink = std::make_unique<char[]>(4)[size + 3];'
  local headers=$'#include <filesystem>\n#include <memory>\n#include <string>\n' replaced
  project CXX <<<'add_fuzz_target(t SOURCES t.cpp COMPILE_OPTIONS -w)'
  for replaced in 'void *operator new[](std::size_t n) { return std::malloc(n); }' \
    'void operator delete(void *p, std::align_val_t) noexcept { std::free(p); }' "$offset"; do
    harness t.cpp "${body/STARTS/false \&\& STARTS}" "$headers$replaced"
    configure
    fuzz --time 3000x
    expect_verdict PASS
  done
  configure -DFUZZKEEP_SANITIZED_REPLAY=ON -DFUZZKEEP_CLANG=/nonexistent # gcc's sanitizers
  build
  cases
  expect_status 0
  configure
  harness t.cpp "$body" "$headers$offset"
  expect_finding t heap-buffer-overflow
}

test_googletest_and_gmock_fail_properties_and_plain_harnesses() {
  cat >t.cpp <<'END'
#include <fuzzkeep/fuzzkeep.h>
#include <gmock/gmock.h>
struct Sink { MOCK_METHOD(void, put, (int)); };
FK_PROPERTY(two, t) {
  const int64_t x = fk_int(t, "x", 0, 100);
  SUCCEED();
  EXPECT_LT(x % 50, 40) << "the first";
  ASSERT_THAT(x % 50, testing::Ne(7));
}
FK_PROPERTY(mock, t) {
  Sink sink;
  EXPECT_CALL(sink, put(testing::_));
  if (fk_int(t, "x", 0, 100) < 60) sink.put(1);
}
FK_PROPERTY(rejects, t) {
  Sink sink;
  EXPECT_CALL(sink, put(testing::_));
  FK_ASSUME(t, fk_bool(t, "x"));
  sink.put(1);
}
FK_PROPERTY(skips, t) { fk_bool(t, "x"); GTEST_SKIP(); }
END
  harness plain.cpp 'if (getenv("SKIP")) skip(); else EXPECT_FALSE(STARTS("!"));' '#include <gtest/gtest.h>
    static void skip() { GTEST_SKIP(); }'
  cxx_project 'ALL_PROPERTIES LIBRARIES GTest::gmock' 'find_package(GTest REQUIRED)
add_fuzz_target(plain SOURCES plain.cpp LIBRARIES GTest::gtest_main)'
  FUZZ_SEED=1 cases -R '(mock|rejects|skips)/@random'
  expect_output 't.skips/@random: it proved nothing: .* a skip of the test framework'
  expect_case t.rejects/@random Passed
  expect_output 'FAIL t.mock/@random: t.cpp:12: Actual function call count .* shrunk values: x = 60 '
  SKIP=1 fuzz plain t.skips --time 2000x
  expect_json '[.targets[].verdict] == ["INCONCLUSIVE", "INCONCLUSIVE"]'
  expect_finding t.mock 'assertion: t.cpp:12: Actual function call count .* x = 60 '
  expect_finding plain 'plain.cpp:[0-9]+: Value of: .* Actual: true Expected: false in LLVMFuzzerTestOneInput'
  expect_output 'Expected: false'
  put found/a '\7'
  put found/b '\71'
  put found/c '\51'
  put found/d '\141'
  fuzzkeep import t.two found
  expect_regressions 2 t.two
  expect_output 'actual: 40 vs 40 the first'
  fuzz t.mock --time 100x
  refute_output 'not instrumented'
}

test_cmocka_fails_properties_and_plain_harnesses() {
  local headers=$'#include <setjmp.h>\n#include <stdarg.h>\n#include <stddef.h>\n#include <cmocka.h>'
  harness plain.c 'if (getenv("SKIP")) skip(); assert_false(STARTS("!"));' "$headers"
  printf '#include <fuzzkeep/fuzzkeep.h>\n%s\nFK_PROPERTY(p, t) { if (fk_bool(t, "skips")) skip(); assert_in_range(fk_int(t, "x", 0, 100), 0, 76); }\n' "$headers" >t.c
  project <<<'add_fuzz_target(t SOURCES t.c LIBRARIES cmocka)
add_fuzz_target(plain SOURCES plain.c LIBRARIES cmocka)'
  configure
  build
  FUZZ_SEED=1 cases -R t/@random
  expect_output 'FAIL t/@random: t.c:6: .* is not within the range 0-76 .* shrunk values: skips = false x = 77 '
  put corpus/plain/crash-skipped x
  SKIP=1 cases -R crash-skipped
  expect_output 'skips this regression.*1 tests failed'
  rm corpus/plain/crash-skipped
  SKIP=1 fuzz plain --time 2000x
  expect_verdict INCONCLUSIVE
  expect_finding t 'assertion: t.c:6: 77 is not within the range 0-76 .* x = 77 '
  expect_finding plain 'assertion: plain.c:[0-9]+: STARTS'
}

# framework_works <header> <macro of its implementation> <adapter> <macro of a section>
framework_works() {
  cat >t.cpp <<END
#include <$1>
#include <fuzzkeep/fuzzkeep.hpp>
#include <stdexcept>
TEST_CASE("the project's own") { FAIL("never run"); }
FK_PROPERTY(holds, t) { CHECK(fk::draw(t, "x", fk::range(0, 9)) < 10); CHECK_THROWS(throw 1); }
FK_PROPERTY(check, t) { const int x = fk::draw(t, "x", fk::range(0, 100)); INFO("more"); CHECK(x < 77); }
FK_PROPERTY(swallowed, t) { try { REQUIRE(!fk::draw<bool>(t, "x")); } catch (...) {} }
FK_PROPERTY(message, t) { if (fk::draw<bool>(t, "x")) FAIL_CHECK("by " << "hand"); }
FK_PROPERTY(section, t) { $4("once") { fk::draw<bool>(t, "x"); } }
FK_PROPERTY(throws, t) { if (fk::draw<bool>(t, "x")) throw std::range_error("mine"); }
FK_PROPERTY(crashes, t) { if (fk::draw<bool>(t, "x")) abort(); }
END
  harness plain.cpp 'CHECK_FALSE(STARTS("!"));' "#include <$1>"
  printf '#define %s\n#include <%s>\n#include <fuzzkeep/%s.hpp>\n' "$2" "$1" "$3" >main.cpp
  cxx_project 'ALL_PROPERTIES LIBRARIES main' "add_library(main OBJECT main.cpp)
target_include_directories(main PRIVATE \"$FK_ROOT/lib/include\")
set_target_properties(main PROPERTIES FUZZKEEP_INSTRUMENT OFF)
add_fuzz_target(plain SOURCES plain.cpp LIBRARIES main)"
  FUZZ_SEED=1 cases -R 't[.].*/@random'
  expect_case t.holds/@random Passed
  expect_output '6 tests failed'
  expect_output 'FAIL t.check/@random: t.cpp:6: CHECK\( x < 77 \) .* more .* shrunk values: x = 77 '
  expect_output 'FAIL t.swallowed/@random: t.cpp:7: REQUIRE'
  expect_output 'FAIL t.message/@random: t.cpp:8: FAIL.* by hand'
  expect_output "a $4 would run for one input only"
  expect_output "FAIL t.throws/@random: the property threw 'std::range_error: mine'"
  expect_output 'FAIL t.crashes/@random: .*signal 6'
  expect_finding t.check 'assertion: t.cpp:6: CHECK\( x < 77 \) .*: 77 < +77 more in check_property.* x = 77 '
  expect_finding plain 'assertion: plain.cpp:[0-9]+: CHECK_FALSE'
  fuzz t.holds --time 20000x
  expect_verdict PASS
  fuzzkeep bundle out t.holds t.message
  ok out/t_holds -runs=2000
  run out/t_message -runs=2000
  expect_output 'by hand .* Test unit written'

  sed -i '$d' main.cpp
  rm -r corpus
  build
  cases -R plain/@empty
  expect_case plain/@empty Failed
  expect_output "only if a source includes <fuzzkeep/$3.hpp>"
  fuzz plain --time 1000x
  expect_verdict BLOCKED
  expect_output "only if a source includes <fuzzkeep/$3.hpp>"
  expect_regressions 0 plain
}

test_catch2_fails_properties_and_plain_harnesses() {
  framework_works catch2/catch.hpp CATCH_CONFIG_RUNNER catch2 SECTION
}

test_doctest_fails_properties_and_plain_harnesses() {
  framework_works doctest/doctest.h DOCTEST_CONFIG_IMPLEMENT doctest SUBCASE
  # t.cpp has tests of its own, as a library may.
  FUZZ_SEED=1 cases -R '(holds|check)/@random'
  expect_case t.holds/@random Passed
  expect_output 'FAIL t.check/@random: .* shrunk values: x = 77 '
}

test_catch2_3_fails_a_property() {
  cat >t.cpp <<'END'
#include <catch2/catch_test_macros.hpp>
#include <fuzzkeep/catch2.hpp>
#include <fuzzkeep/fuzzkeep.hpp>
FK_PROPERTY(holds, t) { CHECK(fk::draw(t, "x", fk::range(0, 9)) < 10); }
FK_PROPERTY(check, t) { const int x = fk::draw(t, "x", fk::range(0, 100)); INFO("more"); REQUIRE(x < 77); }
FK_PROPERTY(skips_some, t) { if (fk::draw<bool>(t, "x")) SKIP(); }
FK_PROPERTY(skips_all, t) { try { SKIP("no data"); } catch (...) { fk::draw<bool>(t, "x"); } }
END
  harness bare.cpp 'try { CHECK(size != 7); } catch (...) {}' '#include <catch2/catch_test_macros.hpp>'
  project CXX <<<'find_package(Catch2 3 REQUIRED)
add_fuzz_target(bare SOURCES bare.cpp LIBRARIES Catch2::Catch2)
add_fuzz_target(t SOURCES t.cpp ALL_PROPERTIES LIBRARIES Catch2::Catch2WithMain)'
  configure "-DCMAKE_PREFIX_PATH=$FK_ROOT/build/wide/catch2" "-DCMAKE_CXX_COMPILER=$FK_ROOT/build/wide/newest/bin/g++"
  build
  FUZZ_SEED=1 cases -R '@random|bare'
  expect_case t.holds/@random Passed
  expect_case t.skips_some/@random Passed
  expect_case t.skips_all/@random Failed
  expect_case bare/@empty Failed
  expect_output 'only if a source includes <fuzzkeep/catch2.hpp>'
  expect_output 'FAIL t.check/@random: t.cpp:5: REQUIRE\( x < 77 \) with expansion: 77 < 77 more .* shrunk values: x = 77 '
}
