// Draws a value of each kind of type. tests/e2e/wide_cpp.sh compares what the seed prints.
#include "types.hpp"

#include <cmath>

using namespace shapes;
using namespace std::string_literals;
using Table = std::map<std::string, std::vector<int>>;
using Bytes = std::vector<uint8_t>;
using Triple = std::tuple<bool, char, double>;
using Corner = std::array<short, 2>;
using Hashed = std::unordered_map<int, Empty>;
using Pairs = std::multimap<int, int>;

// Each line is: the draw's name, its type, and its value as a report must print it.
// clang-format off
#define EACH(x) \
  x(flag, bool, true) \
  x(letter, char, '\'') \
  x(high, char, '\xff') \
  x(wide, char32_t, U'\x1f600') \
  x(tiny, int8_t, -128) \
  x(huge, uint64_t, 9223372036854775807) \
  x(raw, std::byte, std::byte(7)) \
  x(single, float, 0.1f) \
  x(real, double, -1e+300) \
  x(odd, double, -INFINITY) \
  x(text, std::string, "a\0" "1\x01" "f\n\""s) \
  x(view, std::string_view, "abc") \
  x(utf16, std::u16string, u"a\x20ac") \
  x(bytes, Bytes, {0, 255}) \
  x(table, Table, {{"", {}}, {"k", {1, -2}}}) \
  x(bits, std::vector<bool>, {true, false}) \
  x(deque, std::deque<long>, {1, 2}) \
  x(list, std::list<std::string>, {"x"}) \
  x(forward, std::forward_list<int>, {3, 2, 1}) \
  x(set, std::set<float>, {-1.0f, 2.5f}) \
  x(bag, std::multiset<int>, {1, 1}) \
  x(pairs, Pairs, {{1, 2}, {1, 3}}) \
  x(unordered, std::unordered_set<int>, {4}) \
  x(hashed, Hashed, {{1, Empty{}}}) \
  x(triple, Triple, {false, 'x', 2.0}) \
  x(corner, Corner, {-1, 1}) \
  x(none, std::optional<int>, std::nullopt) \
  x(some, std::optional<Point>, Point{1, 2}) \
  x(null, std::unique_ptr<int>, nullptr) \
  x(shared, std::shared_ptr<long>, std::make_shared<long>(5)) \
  x(tree, Tree, Tree{1, {Tree{2, {}}}}) \
  x(flags, Flags, Flags{5, true}) \
  x(node, Node, Node{true, std::make_unique<Node>(Node{false, nullptr, nullptr}), nullptr}) \
  x(header, Header, Header{"abc", {{1, 2}, {3, 4}}, Point{5, 6}}) \
  x(options, Options, Options{std::nullopt, "no", Point{0, 1}}) \
  x(colour, Colour, Colour::green) \
  x(side, Side, right) \
  x(unnamed, Side, Side(3))
// clang-format on

FK_PROPERTY(every_type, t) {
#define DRAW(name, type, ...) fk::draw<type>(t, #name);
  EACH(DRAW)
  fk::draw<Order>(t, "order");
  fk::draw<std::stack<int>>(t, "stack");
  fk::draw<std::priority_queue<int>>(t, "heap");
  fk::draw<long double>(t, "longest");
}

FK_SEED(every_type, written, s) {
#define SEED(name, type, ...)                                                                      \
  const type name = __VA_ARGS__;                                                                   \
  fk::seed(s, #name, name);
  EACH(SEED)
  fk::seed(s, "order", Order{Money(7), Colour::green});
  fk::seed(s, "stack", std::stack<int>({1, 2}));
  fk::seed(s, "heap", std::vector<int>{4});
  fk::seed(s, "longest", 0.5);
} // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it loses owners in an aggregate

// A run by hand with the flag --expect prints the lines that the report must have.
// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer fixes the signature
extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) {
#define EXPECT(name, type, ...) puts(#name " = " #__VA_ARGS__);
  if (*argc > 1 && (*argv)[1] == "--expect"s) {
    EACH(EXPECT)
    exit(0);
  }
  return 0;
}
