// FK_CHECK_EQ and its siblings in C++11 or later.
#ifndef FUZZKEEP_PRIVATE_COMPARE_HPP
#define FUZZKEEP_PRIVATE_COMPARE_HPP

#include "print.hpp"

namespace fk_private {

// The language would turn -1 into a large number to compare it with an unsigned one.
template <class A, class B>
using differ_in_sign =
    std::integral_constant<bool, is_integer<A>::value && is_integer<B>::value &&
                                     std::is_signed<A>::value != std::is_signed<B>::value>;

#define FK_PRIVATE_RELATION(name, symbol)                                                          \
  struct name {                                                                                    \
    template <class A, class B, when<!differ_in_sign<A, B>::value> = 0>                            \
    static FK_PRIVATE_INLINE auto holds(A &a, B &b) -> decltype(static_cast<bool>(a symbol b)) {   \
      return static_cast<bool>(a symbol b);                                                        \
    }                                                                                              \
    template <class A, class B, when<differ_in_sign<A, B>::value> = 0>                             \
    static FK_PRIVATE_INLINE bool holds(A &a, B &b) {                                              \
      const auto left = static_cast<unsigned long long>(a);                                        \
      const auto right = static_cast<unsigned long long>(b);                                       \
      return is_negative(a) || is_negative(b) ? is_negative(b) symbol is_negative(a)               \
                                              : left symbol right;                                 \
    }                                                                                              \
  };
FK_PRIVATE_RELATION(equal, ==)
FK_PRIVATE_RELATION(unequal, !=)
FK_PRIVATE_RELATION(less, <)
FK_PRIVATE_RELATION(at_most, <=)
FK_PRIVATE_RELATION(greater, >)
FK_PRIVATE_RELATION(at_least, >=)
#undef FK_PRIVATE_RELATION

struct check_place {
  fk_test *t;
  const char *file;
  int line;
  const char *sides;
  const char *relation;
};

inline bool print_c_string(fk_bytes *out, const void *pointer) {
  const char *text = *static_cast<const char *const *>(pointer);
  size_t size = 0;
  while (text != nullptr && text[size] != '\0') {
    size++;
  }
  text != nullptr ? fk_private_put_quoted(out, '"', text, 1, size)
                  : fk_private_put(out, "nullptr", SIZE_MAX);
  return true;
}

// A pointer to char is a string if an object is compared with it, and else an address.
template <class T, class Other> fk_private_printer side_printer() {
  return (std::is_same<T, const char *>::value || std::is_same<T, char *>::value) &&
                 std::is_class<Other>::value
             ? print_c_string
             : print_erased<T>;
}

template <class Relation, class A, class B>
auto test_relation(int)
    -> decltype(Relation::holds(std::declval<A &>(), std::declval<B &>()), std::true_type());
template <class, class, class> std::false_type test_relation(long);
template <class Relation, class A, class B>
using relates = decltype(test_relation<Relation, A, B>(0));

// A class, because only the arguments between braces are evaluated from left to right. A scalar on
// the left is copied, before the right side can change it.
template <class Relation> struct comparison {
  template <class A, class B = A,
            when<std::is_scalar<A>::value && relates<Relation, A, const B>::value> = 0>
  FK_PRIVATE_INLINE comparison(const check_place &place, A a, const B &b) {
    typename std::conditional<std::is_function<B>::value, B *, const B &>::type right = b;
    decide(place, a, right);
  }

  template <class A, class B = A,
            when<!std::is_scalar<typename std::decay<A>::type>::value &&
                 relates<Relation, const A, const B>::value> = 0>
  FK_PRIVATE_INLINE comparison(const check_place &place, const A &a, const B &b) {
    decide(place, a, b);
  }

  // For an operator that is not const.
  template <class A, class B,
            when<!relates<Relation, const typename std::decay<A>::type,
                          const typename std::decay<B>::type>::value &&
                 relates<Relation, A, B>::value> = 0>
  FK_PRIVATE_INLINE comparison(const check_place &place, A &&a, B &&b) {
    decide(place, a, b);
  }

  // NULL is an integer to a template. These take it, where the others cannot.
  struct null_constant {
    null_constant(struct no_type *) {}
  };
  template <class A, when<!std::is_arithmetic<A>::value> = 0>
  FK_PRIVATE_INLINE comparison(const check_place &place, const A &a, null_constant) {
    const auto null = nullptr;
    decide(place, a, null);
  }
  template <class B, when<!std::is_arithmetic<B>::value> = 0>
  FK_PRIVATE_INLINE comparison(const check_place &place, null_constant, const B &b) {
    const auto null = nullptr;
    decide(place, null, b);
  }

  template <class A, class B>
  static FK_PRIVATE_INLINE void decide(const check_place &place, A &a, B &b) {
    using left = typename std::remove_const<A>::type;
    using right = typename std::remove_const<B>::type;
    if (!Relation::holds(a, b)) {
      fk_private_fail_between(place.t, place.file, place.line, place.sides, place.relation,
                              side_printer<left, right>(), address_of(a),
                              side_printer<right, left>(), address_of(b));
    }
  }
};

} // namespace fk_private

#endif
