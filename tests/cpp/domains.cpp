// Each property holds only if a domain gives what it promises.
#include "types.hpp"

#include <algorithm>
#include <cmath>
#include <regex>
#include <stdexcept>

using namespace shapes;

FK_PROPERTY(ranges, t) {
  const auto digit = fk::draw(t, "digit", fk::range(0, 9));
  const auto index = fk::draw(t, "index", fk::range(0, size_t{7}));
  const auto small = fk::draw(t, "small", fk::range<int8_t>(-3, 3));
  const auto letter = fk::draw(t, "letter", fk::range('a', 'f'));
  FK_CHECK_LE(t, fk::draw(t, "signed", fk::range(std::numeric_limits<char>::min(), char(3))), 3);
  const auto share = fk::draw(t, "share", fk::range(0.25f, 0.5f));
  const auto colour = fk::draw(t, "colour", fk::range(Colour(1), Colour(2)));
  static_assert(std::is_same_v<decltype(index), const size_t> &&
                std::is_same_v<decltype(small), const int8_t>);
  FK_CHECK(t, digit >= 0 && digit <= 9 && index <= 7 && small >= -3 && small <= 3);
  FK_CHECK(t, letter >= 'a' && letter <= 'f' && share >= 0.25f && share <= 0.5f);
  FK_CHECK(t, colour == Colour(1) || colour == Colour(2));
}

FK_PROPERTY(choices, t) {
  static const std::set<std::string> words{"a|b", "", "c"};
  FK_CHECK_EQ(t, words.count(fk::draw(t, "word", fk::element_of(words))), 1);
  const int number =
      fk::draw(t, "number", fk::one_of(fk::just(-1), fk::range(10, 12), fk::element_of({20, 30})));
  FK_CHECK(t, number == -1 || (number >= 10 && number <= 12) || number == 20 || number == 30);
  using Either = std::variant<int, std::string>;
  const Either either = fk::draw(t, "either", fk::one_of<Either>(fk::just(1), fk::regex("x+")));
  FK_CHECK(t, either == Either(1) || std::get<1>(either).at(0) == 'x');
}

FK_SEED(choices, by_value, s) {
  fk::seed(s, "word", "a|b");
  fk::seed(s, "number", std::pair{2, 30});
  fk::seed(s, "either", std::pair{1, "xx"});
}

FK_PROPERTY(containers, t) {
  auto distinct = fk::draw(t, "distinct", fk::vector_of(fk::range(0, 9)).size(2, 6).unique());
  std::sort(distinct.begin(), distinct.end());
  FK_CHECK(t, distinct.size() >= 2 && distinct.size() <= 6);
  FK_CHECK(t, std::adjacent_find(distinct.begin(), distinct.end()) == distinct.end());
  const auto sides = fk::draw(
      t, "sides",
      fk::vector_of(fk::arbitrary<Point>()).unique([](const Point &p) { return p.x < 0; }));
  FK_CHECK_LE(t, sides.size(), 2);
  const auto table =
      fk::draw(t, "table", fk::map_of(fk::string_of("ab").size(2), fk::range(1, 1)).min_size(3));
  FK_CHECK(t, table.size() >= 3 && table.size() <= 4);
  for (const double key : fk::draw<std::set<double>>(t, "keys")) {
    FK_CHECK(t, !std::isnan(key));
  }
  FK_CHECK_EQ(t, fk::draw(t, "text", fk::arbitrary<std::string>().size(300)).size(), 300);
  FK_CHECK_EQ(t, fk::draw(t, "ones", fk::array_of<2>(fk::just(1))), {1, 1});
  FK_CHECK_EQ(t, fk::draw(t, "both", fk::tuple_of(fk::just(1), fk::just('c'))), {1, 'c'});
  FK_CHECK_EQ(t, fk::draw(t, "maybe", fk::optional_of(fk::just(4))).value_or(4), 4);
  const auto pointer = fk::draw(t, "pointer", fk::pointer_to<std::unique_ptr<int>>(fk::just(4)));
  FK_CHECK(t, !pointer || *pointer == 4);
}

FK_PROPERTY(strings, t) {
  static const char *const patterns[] = {R"(^(0[1-9]|1[012])/[1-9]\d{3}$)",
                                         R"([a-z]+@\w+\.(com|org))",
                                         R"((a|bc?)*?(?:x{2,}|y{0})[^\s,]\.\S)",
                                         R"(.\D\W[\]\-+]{1,3}\x80|)",
                                         R"(((a*)*|b)+c)",
                                         R"([^\s]{20})"};
  static const std::vector<std::regex> compiled(std::begin(patterns), std::end(patterns));
  const size_t which = fk::draw(t, "which", fk::range(0, std::size(patterns) - 1));
  const std::string text = fk::draw(t, "text", fk::regex(patterns[which]).max_size(24));
  FK_CHECK(t, text.size() <= 24 && std::regex_match(text, compiled[which]));
  const std::string hex = fk::draw(t, "hex", fk::string_of("0123456789abcdef").size(1, 8));
  FK_CHECK(t, !hex.empty() && hex.size() <= 8 &&
                  hex.find_first_not_of("0123456789abcdef") == hex.npos);
  const std::string greek = fk::draw(t, "greek", fk::regex("[\u03b1-\u03c9]{2}"));
  FK_CHECK(t, greek.size() == 4 && greek >= "\u03b1\u03b1" && greek <= "\u03c9\u03c9" &&
                  greek.substr(2) >= "\u03b1");
  FK_CHECK_LE(t, fk::draw(t, "unicode", fk::utf8().max_size(5)).size(), 5);
}

FK_PROPERTY(combinators, t) {
  const auto odd = fk::filter([](int x) { return x % 2 != 0; }, fk::range(0, 99));
  for (const int x : fk::draw(t, "odds", fk::vector_of(odd))) {
    FK_CHECK_EQ(t, x % 2, 1);
  }
  const auto sum = fk::map([](int a, const std::string &b) { return std::to_string(a) + b; },
                           fk::just(1), fk::regex("z"));
  FK_CHECK_EQ(t, fk::draw(t, "sum", sum), "1z");
  FK_CHECK_LE(t, fk::draw(t, "money", fk::construct<Money>(fk::range(0, 5))).cents(), 5);
  FK_CHECK_EQ(
      t, fk::draw(t, "point", fk::construct<Point>(fk::just(3), fk::range<uint8_t>(4, 4))).y, 4);
  const auto indexed =
      fk::draw(t, "indexed", fk::compose([](fk_test *inner) {
                 auto text = fk::draw(inner, "text", fk::arbitrary<std::string>().min_size(1));
                 auto index = fk::draw(inner, "index", fk::range(0, text.size() - 1));
                 return std::pair{text, index};
               }));
  FK_CHECK_LT(t, indexed.second, indexed.first.size());
  const auto nested = fk::recursive<std::string>([](auto self) {
    return fk::one_of(
        fk::regex("x"),
        fk::map([](const std::string &a, const std::string &b) { return "(" + a + b + ")"; }, self,
                self));
  });
  const std::string text = fk::draw(t, "nested", nested);
  FK_CHECK_EQ(t, std::count(text.begin(), text.end(), 'x'),
              std::count(text.begin(), text.end(), '(') + 1);
}

// The exception leaves two lists and a group open.
FK_PROPERTY(a_caught_exception_cuts_a_value_short, t) {
  const auto checked =
      fk::map([](int x) { return x < 8 ? x : throw std::range_error("large"); }, fk::range(0, 9));
  try {
    fk::draw(t, "rows", fk::vector_of(fk::pair_of(fk::vector_of(checked), checked)));
  } catch (const std::range_error &) {
  }
  FK_CHECK_LE(t, fk::draw(t, "after", fk::range(0, 1)), 1);
}
