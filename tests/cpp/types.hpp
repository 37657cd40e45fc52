// A type of each kind that fk::draw<T>() takes.
#ifndef TYPES_HPP
#define TYPES_HPP

#include <fuzzkeep/fuzzkeep.hpp>

#include <deque>
#include <forward_list>
#include <list>
#include <memory>
#include <queue>
#include <set>
#include <stack>
#include <unordered_map>
#include <unordered_set>
#include <variant>

namespace shapes {

struct Point {
  int x;
  unsigned char y;
};

struct Empty {};

struct Tree {
  short value;
  std::vector<Tree> children;
};

struct Node {
  bool mark;
  std::unique_ptr<Node> left;
  std::shared_ptr<const Node> right;
};

struct Header {
  char name[4];
  int grid[2][2];
  Point origin;
};

struct Flags {
  unsigned low : 3;
  bool high : 1;
};

struct Options {
  std::optional<std::string> title;
  std::variant<std::monostate, long, std::string> limit = 3L;
  std::optional<Point> at;
};

enum class Colour {
  red,
  green = 5
};

enum Side {
  left,
  right = 2
};

class Money {
public:
  explicit Money(int cents) : cents_(cents) {}
  int cents() const {
    return cents_;
  }

private:
  int cents_;
};

struct Order {
  Money price;
  Colour colour;
};

} // namespace shapes

template <> struct fk::traits<shapes::Colour> {
  static auto domain() {
    return fk::element_of({shapes::Colour::red, shapes::Colour::green});
  }
};

template <> struct fk::traits<shapes::Side> {
  static auto domain() {
    return fk::range(shapes::left, shapes::Side(3));
  }
};

template <> struct fk::traits<shapes::Money> {
  static shapes::Money draw(fk_test *t) {
    return shapes::Money(fk::draw(t, "cents", fk::range(0, 99)));
  }
  static void seed(fk_seed *s, const shapes::Money &money) {
    fk::seed(s, "cents", money.cents());
  }
};

#endif
