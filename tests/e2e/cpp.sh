# shellcheck shell=bash
# Typed draws and checks in C++, steps, and suites of properties.

# cxx <<source: writes t.cpp, with FuzzKeep's C++ header before it.
cxx() {
  { echo '#include <fuzzkeep/fuzzkeep.hpp>' && cat; } >t.cpp
}

# suite [keywords]: configures and builds t.cpp with ALL_PROPERTIES.
suite() {
  project CXX <<<"add_fuzz_target(t SOURCES t.cpp ALL_PROPERTIES ${1:-})"
  configure
  build
}

# expect_shrunk <property> <lines>: after @random has failed.
expect_shrunk() {
  FUZZ_SEED=1 cases -R "^t[.]$1/@random"
  expect_failure
  expect_equal "$(sed -n '/^shrunk values:/,/^[a-z]/s/^  //p' "$OUT")" "$2"
}

test_checks_in_c_evaluate_once_compare_by_value_and_print_both_sides() {
  project <<<'add_fuzz_target(t SOURCES t.c ALL_PROPERTIES COMPILE_OPTIONS -std=c11 -Wall -Wextra -Wconversion -pedantic)'
  cat >t.c <<'END'
#include <fuzzkeep/fuzzkeep.h>
#include <math.h>
struct pair { int a, b; unsigned low : 3; };
static int sum(struct pair p) { return p.a + p.b; }
FK_PROPERTY(holds, t) {
  int calls = 0;
  struct pair p = {1, 2, 5};
  FK_CHECK_LT(t, calls++, calls++);
  FK_CHECK_EQ(t, calls, 2);
  FK_CHECK_LT(t, -1, 1U);
  FK_CHECK_NE(t, -1, UINT64_MAX);
  FK_CHECK_GE(t, sizeof p, 0);
  FK_CHECK_LE(t, -3, -2);
  FK_CHECK_GT(t, 0.5, 0);
  FK_CHECK_NE(t, NAN, NAN);
  FK_CHECK_EQ(t, p.low, 5);
  FK_CHECK_NE(t, &p, NULL);
  FK_CHECK(t, sum((struct pair){1, 2, 0}) == 3);
}
FK_PROPERTY(eq, t) { FK_CHECK_EQ(t, INT64_MIN, UINT64_MAX); }
FK_PROPERTY(ne, t) { FK_CHECK_NE(t, (int *)0, NULL); }
FK_PROPERTY(lt, t) { FK_CHECK_LT(t, 0.1F, 0.1); }
FK_PROPERTY(le, t) { FK_CHECK_LE(t, 1U, -1); }
FK_PROPERTY(gt, t) { FK_CHECK_GT(t, 'a', ',' + 53); }
FK_PROPERTY(ge, t) { FK_CHECK_GE(t, NAN, 2.0); }
END
  configure
  build
  cases -R @empty
  expect_case t.holds/@empty Passed
  expect_output '6 tests failed'
  expect_output 't.c:20: check failed: -9223372036854775808 vs 18446744073709551615 .* INT64_MIN == UINT64_MAX'
  expect_output 'NULL vs NULL .* 0.1f vs 0.1 |0.1f vs 0.1 .* NULL vs NULL'
  expect_output 'check failed: 1 vs -1$'
  expect_output "97 vs 97 .* assertion: 'a' > ',' \\+ 53"
  expect_output 'NAN vs 2.0$'

  # A message where FK_CHECK_MSG was meant would be the condition, by the comma operator.
  echo 'FK_PROPERTY(slip, t) { FK_CHECK(t, 0, "why"); }' >>t.c
  run cmake --build build
  expect_output 'too many arguments'
}

test_checks_in_cxx11_take_anything_comparable() {
  project CXX <<<'add_fuzz_target(t SOURCES t.cpp ALL_PROPERTIES COMPILE_OPTIONS -std=c++11 -Wall -Wextra -pedantic)'
  cat >t.cpp <<'END'
#define check(x) (x)
#define print(x) (x)
extern "C" {
#include <fuzzkeep/fuzzkeep.h>
}
int fk() { return 0; }
struct Old { bool operator==(Old &) { return true; } };
#include <map>
#include <memory>
#include <ostream>
#include <stdexcept>
#include <string>
#include <vector>
struct Opaque { bool operator==(const Opaque &) const { return false; } };
struct Loud { bool operator<(const Loud &) const { return false; } bool throws; };
std::ostream &operator<<(std::ostream &out, const Loud &loud) {
  return loud.throws ? throw std::logic_error("no") : out << "two\nlines";
}
FK_PROPERTY(holds, t) {
  std::vector<int> v{1, 2};
  std::unique_ptr<int> none;
  int calls = 0;
  auto next = [&] { return calls++; };
  FK_CHECK_LT(t, next(), next());
  FK_CHECK_EQ(t, calls, 2);
  FK_CHECK_EQ(t, v.size(), 2);
  FK_CHECK_LT(t, -1, v.size());
  FK_CHECK_EQ(t, v, {1, 2});
  FK_CHECK_NE(t, v.data(), NULL);
  FK_CHECK_EQ(t, none, nullptr);
  FK_CHECK_NE(t, NULL, v.data());
  FK_CHECK_NE(t, calls, next() + 1);
  FK_CHECK_EQ(t, &fk, fk);
  FK_CHECK_EQ(t, Old(), Old());
  FK_CHECK_EQ(t, "a", std::string("a"));
  FK_CHECK(t, v == std::vector<int>{1, 2});
  FK_CHECK(t, std::make_shared<std::pair<int, int>>());
  FK_ASSUME(t, std::is_same<int, int>::value);
}
FK_PROPERTY(commas, t) { FK_CHECK_EQ(t, std::map<int, char>{{1, 'a'}}, std::map<int, char>()); }
FK_PROPERTY(text, t) { const char *b = "b"; FK_CHECK_GE(t, std::string("a\t"), b); }
FK_PROPERTY(opaque, t) { FK_CHECK_EQ(t, Opaque(), Opaque()); }
FK_PROPERTY(loud, t) { FK_CHECK_LT(t, Loud{false}, Loud{true}); }
FK_PROPERTY(long_ones, t) { FK_CHECK_EQ(t, std::string(5000, 'x') + "A", std::string(5000, 'x') + "B"); }
END
  configure
  build
  cases -R @empty
  expect_case t.holds/@empty Passed
  expect_output '5 tests failed'
  expect_output "\\{\\{1, 'a'\\}\\} vs \\{\\} .* std::map<int, char>\\{\\{1, 'a'\\}\\} == std::map<int, char>\\(\\)"
  expect_output '"a\\t" vs "b"$'
  expect_output 'Opaque\{\?\} vs Opaque\{\?\}$'
  expect_output 'two\\x0alines vs Loud\{\?\}$|two\\nlines vs Loud\{\?\}$'
  expect_output 'check failed: \.\.\.x{40}A" vs \.\.\.x{40}B"$'
}

test_steps_shrink_and_print_in_order() {
  project <<<'add_fuzz_target(t SOURCES t.c ALL_PROPERTIES)'
  cat >t.c <<'END'
#include <fuzzkeep/fuzzkeep.h>
#include <stdlib.h>
typedef struct { int64_t model[64], ring[2]; size_t head, tail; bool crashes; } queue;
static bool step(fk_test *t, size_t operation, void *context) {
  queue *q = context;
  if (operation == 1) {
    int64_t value = fk_int(t, "value", 0, 99);
    if (q->crashes && q->tail - q->head == 2) abort();
    q->model[q->tail] = q->ring[q->tail % 2] = value;
    q->tail++;
  } else if (q->head == q->tail) {
    return false;
  } else {
    FK_CHECK_EQ(t, q->ring[q->head % 2], q->model[q->head]);
    q->head++;
  }
  return true;
}
FK_PROPERTY(ring, t) { fk_steps(t, "steps", 50, "pop|push", step, &(queue){0}); }
FK_PROPERTY(crash, t) { fk_steps(t, "steps", 50, "pop|push", step, &(queue){.crashes = true}); }
FK_SEED(ring, early_pop, s) {
  fk_seed_list(s, "steps");
  fk_seed_string(s, NULL, "pop");
  fk_seed_end(s);
}
END
  put corpus/t.crash/seed '\1\0\1\1\7\1\1\10\1\1\11'
  configure
  build
  expect_shrunk ring 'steps[0] = push
  value = 0
steps[1] = push
  value = 0
steps[2] = push
  value = 1
steps[3] = pop'
  cases -R 'crash/seed|early_pop'
  expect_output '\| steps\[0\] = pop \| \(does not apply\) \| steps\[0\] = push \| value = 7 \| steps\[1\] = push \| value = 8 \| steps\[2\] = push \| value = 9 FAIL'
  expect_output "the seed 'early_pop' has a step that does not apply"
}

test_typed_values_shrink_and_print_as_cxx() {
  cxx <<'END'
#include <memory>
#include <set>
struct Node { int value; std::unique_ptr<Node> next; };
FK_PROPERTY(table, t) {
  auto table = fk::draw<std::map<std::string, std::vector<int>>>(t, "table");
  for (const auto &[key, values] : table) FK_CHECK(t, key.empty() || values.size() < 2);
}
FK_PROPERTY(chain, t) {
  const auto head = fk::draw<Node>(t, "head");
  for (const Node *at = &head; at != nullptr; at = at->next.get()) FK_CHECK(t, !at->next || at->value < 1000 || at == &head);
}
FK_PROPERTY(filtered, t) {
  auto odd = fk::filter([](int x) { return x % 2 != 0; }, fk::range(0, 99));
  FK_CHECK_LT(t, fk::draw(t, "odds", fk::container_of<std::set<int>>(odd)).size(), 3);
}
FK_PROPERTY(mapped, t) {
  auto mail = fk::draw(t, "mail", fk::regex("[a-z]+@[a-z]+[.](com|org)"));
  auto twice = fk::draw(t, "twice", fk::map([](int x) { return 2 * x; }, fk::range(0, 99)));
  FK_CHECK(t, mail.back() != 'g' || twice < 9);
}
FK_PROPERTY(stack, t) {
  std::vector<char> model;
  fk::steps(t, "steps", 20,
            fk::step("pop", [&] { return !model.empty() && (FK_CHECK_LT(t, model.back(), 'c'), true); }),
            fk::step("push", [&] { model.push_back(fk::draw(t, "letter", fk::range('a', 'z'))); }));
}
FK_PROPERTY(never, t) { fk::draw(t, "x", fk::filter([](int) { return false; }, fk::range(0, 9))); }
FK_PROPERTY(pattern, t) { fk::draw(t, "x", fk::regex("a(?=b)")); }
FK_PROPERTY(bound, t) { fk::draw(t, "x", fk::range<uint8_t>(0, 300)); }
FK_PROPERTY(seeded, t) { fk::draw(t, "x", fk::filter([](auto &x) { return x != "a"; }, fk::string_of("ab"))); }
FK_SEED(seeded, foreign, s) { fk::seed(s, "x", "abc"); }
FK_SEED(seeded, refused, s) { fk::seed(s, "x", "a"); }
END
  suite 'MAX_COUNT 1000'
  expect_shrunk table 'table = {{"\0"s, {0, 0}}}'
  expect_shrunk chain 'head = Node{0, std::make_unique<Node>(Node{1000, std::make_unique<Node>(Node{0, nullptr})})}'
  expect_shrunk filtered 'odds = {1, 3, 5}'
  expect_output 'failing values: odds = \{[0-9, ]+\} '
  expect_shrunk mapped $'mail = "a@a.org"\ntwice = 10'
  expect_shrunk stack $'steps[0] = push\n  letter = \'c\'\nsteps[1] = pop'
  cases -R 'never/@random|pattern/@empty|bound/@empty|@code'
  expect_output '5 tests failed'
  expect_output 'it proved nothing: .*a filter or a container of unique items finds a value'
  expect_output 'fk_regex\(x\): cannot use the pattern: at byte 2, of the groups'
  expect_output 'fk::draw\(x\): a bound of the range is no value of its type'
  expect_output "'foreign' does not fit the draw 'x', which takes a string that suits its alphabet"
  expect_output "'refused' has a value that fk::filter\\(\\) refuses"
}

test_an_unsupported_type_gets_one_error() {
  local type compiler
  for type in 'std::vector<Hidden>' 'Holder' 'int *' 'Derived' 'Either' 'Reference'; do
    cxx <<END
class Hidden { int x = 0; };
enum class Kind { one };
struct Holder { int count; Kind kind; };
struct Base { int x; };
struct Derived : Base { int y; };
struct Either { int tag; union { int i; float f; }; };
struct Reference { const std::string &text; };
bool operator==(const Derived &, const Derived &);
bool operator==(const Either &, const Either &);
FK_PROPERTY(p, t) {
  FK_CHECK_EQ(t, Derived{}, Derived{});
  FK_CHECK_EQ(t, Either{}, Either{});
  [[maybe_unused]] auto value = fk::draw<$type>(t, "value");
}
END
    for compiler in g++ clang++; do
      run "$compiler" -std=c++17 -fsyntax-only -isystem "$FK_ROOT/lib/include" t.cpp
      expect_equal "$(grep -c ' error: ' "$OUT")" 1
      expect_output 'FuzzKeep cannot (draw this type|know the values of this enum).* fk::traits'
    done
  done
  run g++ -std=c++14 -fsyntax-only -isystem "$FK_ROOT/lib/include" -xc++ - <<<'#include <fuzzkeep/fuzzkeep.hpp>'
  expect_equal "$(grep -c ' error: ' "$OUT")" 1
  expect_output 'COMPILE_FEATURES cxx_std_17'
}

test_a_suite_has_a_target_for_each_property() {
  project <<<'add_fuzz_target(t SOURCES t.c ALL_PROPERTIES TIME 3000x LABELS mine)
add_fuzz_target(u SOURCES u.c ALL_PROPERTIES CORPUS inputs)'
  printf '#include <fuzzkeep/fuzzkeep.h>\nFK_PROPERTY(only, t) { FK_CHECK_NE(t, fk_int(t, "x", 0, 9), 7); }\n' >u.c
  cat >t.c <<'END'
#include <fuzzkeep/fuzzkeep.h>
FK_PROPERTY(first, t) { FK_CHECK_LT(t, fk_int(t, "x", 0, 9), 10); }
FK_PROPERTY(second, t) { FK_CHECK(t, fk_uint(t, "y", 0, 255) < 256); }
FK_SEED(second, top, s) { fk_seed_uint(s, "y", 255); }
END
  put inputs/only/seven '\7'
  configure
  cases -R '^t'
  expect_output 'FAIL: the harness is not built'
  build
  cases -L mine
  expect_equal "$(grep -oP 'Test +#\d+: \K\S+' "$OUT" | xargs)" \
    't.first/@empty t.first/@random t.second/@empty t.second/@code/top t.second/@random'
  expect_status 0
  cases -R seven
  expect_case u.only/seven Failed
  ok cmake --build build --target fuzz-t
  expect_json '[.targets[] | [.name, .executions]] == [["t.first", 1500], ["t.second", 1500]]' build/_fuzzkeep/last-run.json

  echo 'FK_PROPERTY(third, t) { FK_CHECK_NE(t, fk_uint(t, "z", 0, UINT32_MAX), 0x5eed1234); }' >>t.c
  fuzz t.third --seed 1 --time 2m
  expect_verdict FAIL
  expect_output 'fk_uint.* != 0x5eed1234: 1592594996 vs 1592594996 .* z = 1592594996 '
  expect_regressions 1 t.third
  configure
  cases -R '^t' -E @random
  expect_output '1 tests failed.* t.third/crash-'
  fuzzkeep list t
  expect_output '^t.third: 0 seeds, 1 regression'

  sed -i s/third/renamed/ t.c
  build
  cases -R '^t' -E @random
  expect_case t.third/@empty Failed
  expect_output 'nothing replays the regressions in .*corpus/t.third\. If the property was renamed'
  echo 'int LLVMFuzzerTestOneInput(const char *d, unsigned long n) { return 0; }' >u.c
  fuzz u
  expect_verdict BLOCKED
  cases -R '^u'
  expect_output 'ALL_PROPERTIES, but SOURCES hold no FK_PROPERTY'
  echo 'add_fuzz_target(t.first SOURCES u.c)' >>CMakeLists.txt
  try_configure
  expect_output "t has ALL_PROPERTIES, so the name 't.first' is that of one of its properties"
}

test_a_property_that_no_target_runs_is_named() {
  project <<<'add_fuzz_target(a SOURCES t.c PROPERTY a)
add_fuzz_target(b SOURCES t.c PROPERTY b)
add_fuzz_target(namesake SOURCES u.c)'
  local start='#include <fuzzkeep/fuzzkeep.h>\n' body='(%s, t) { fk_bool(t, "x"); }\n'
  # shellcheck disable=SC2059
  printf "$start""FK_PROPERTY$body""FK_PROPERTY$body""FK_PROPERTY$body" a b forgotten >t.c
  # shellcheck disable=SC2059
  printf "$start""FK_PROPERTY$body" forgotten >u.c
  configure
  build
  cases
  expect_status 0
  expect_equal "$(grep -oP 'warning: no target runs the property \K\w+' "$OUT")" forgotten
  fuzz a --time 1000x
  expect_json '[.targets[0].warnings[] | select(test("no target runs"))] | length == 1 and (.[0] | test("forgotten"))'
}
