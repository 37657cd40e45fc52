// Finds the fields of a plain aggregate. C++17.
#ifndef FUZZKEEP_PRIVATE_FIELDS_HPP
#define FUZZKEEP_PRIVATE_FIELDS_HPP

#include "traits.hpp"

#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#endif

namespace fk_private {

constexpr size_t most_fields = 64;

// Stands in for the value of a field that `Accepts`. No constructor that copies it takes it, and
// one that takes anything wins over the conversion.
template <template <class> class Accepts> struct stand_in {
  stand_in(const stand_in &) = delete;
  template <class F, when<Accepts<F>::value> = 0> operator F() const && {
    return static_cast<F>(static_cast<F (*)()>(nullptr)());
  }
};
template <class> using any_type = std::true_type;
template <class T> struct bases_of {
  template <class F>
  using has = std::bool_constant<std::is_base_of_v<F, T> && !std::is_same_v<F, T>>;
};
template <class S> S made();

// For each count of fields: whether T takes so many, whether a `Next` may follow them, and a call
// of `visit` with them. Empty braces count an array as one field.
// clang-format off
#define FK_PRIVATE_1(x, p) x(p##0)
#define FK_PRIVATE_2(x, p) FK_PRIVATE_1(x, p), x(p##1)
#define FK_PRIVATE_3(x, p) FK_PRIVATE_2(x, p), x(p##2)
#define FK_PRIVATE_4(x, p) FK_PRIVATE_3(x, p), x(p##3)
#define FK_PRIVATE_5(x, p) FK_PRIVATE_4(x, p), x(p##4)
#define FK_PRIVATE_6(x, p) FK_PRIVATE_5(x, p), x(p##5)
#define FK_PRIVATE_7(x, p) FK_PRIVATE_6(x, p), x(p##6)
#define FK_PRIVATE_8(x, p) FK_PRIVATE_7(x, p), x(p##7)
#define FK_PRIVATE_ROWS_0(x)
#define FK_PRIVATE_ROWS_1(x) FK_PRIVATE_ROWS_0(x) FK_PRIVATE_8(x, a),
#define FK_PRIVATE_ROWS_2(x) FK_PRIVATE_ROWS_1(x) FK_PRIVATE_8(x, b),
#define FK_PRIVATE_ROWS_3(x) FK_PRIVATE_ROWS_2(x) FK_PRIVATE_8(x, c),
#define FK_PRIVATE_ROWS_4(x) FK_PRIVATE_ROWS_3(x) FK_PRIVATE_8(x, d),
#define FK_PRIVATE_ROWS_5(x) FK_PRIVATE_ROWS_4(x) FK_PRIVATE_8(x, e),
#define FK_PRIVATE_ROWS_6(x) FK_PRIVATE_ROWS_5(x) FK_PRIVATE_8(x, f),
#define FK_PRIVATE_ROWS_7(x) FK_PRIVATE_ROWS_6(x) FK_PRIVATE_8(x, g),
#define FK_PRIVATE_BRACES(name) {}
#define FK_PRIVATE_NAME(name) fk_##name
#define FK_PRIVATE_EACH(x, rows, more) FK_PRIVATE_ROWS_##rows(x) FK_PRIVATE_##more(x, h)
#define FK_PRIVATE_COUNT(rows, more)                                                               \
  template <> struct fields<8 * (rows) + (more)> {                                                 \
    template <class T, class... Next>                                                              \
    static auto takes(int) -> decltype(                                                            \
        (void)T{FK_PRIVATE_EACH(FK_PRIVATE_BRACES, rows, more), made<Next>()...}, std::true_type()); \
    template <class...> static std::false_type takes(long);                                        \
    template <class T, class Visit> static auto call(T &value, Visit visit) {                      \
      auto &[FK_PRIVATE_EACH(FK_PRIVATE_NAME, rows, more)] = value;                                \
      return visit(FK_PRIVATE_EACH(FK_PRIVATE_NAME, rows, more));                                  \
    }                                                                                              \
  };
#define FK_PRIVATE_COUNTS(rows)                                                                    \
  FK_PRIVATE_COUNT(rows, 1) FK_PRIVATE_COUNT(rows, 2) FK_PRIVATE_COUNT(rows, 3)                    \
  FK_PRIVATE_COUNT(rows, 4) FK_PRIVATE_COUNT(rows, 5) FK_PRIVATE_COUNT(rows, 6)                    \
  FK_PRIVATE_COUNT(rows, 7) FK_PRIVATE_COUNT(rows, 8)

template <size_t Count> struct fields {
  template <class...> static std::false_type takes(long);
};
template <> struct fields<0> {
  template <class T, class... Next>
  static auto takes(int) -> decltype((void)T{made<Next>()...}, std::true_type());
  template <class...> static std::false_type takes(long);
  template <class T, class Visit> static auto call(T &, Visit visit) { return visit(); }
};
FK_PRIVATE_COUNTS(0) FK_PRIVATE_COUNTS(1) FK_PRIVATE_COUNTS(2) FK_PRIVATE_COUNTS(3)
FK_PRIVATE_COUNTS(4) FK_PRIVATE_COUNTS(5) FK_PRIVATE_COUNTS(6) FK_PRIVATE_COUNTS(7)
    // clang-format on

    template <class T, size_t Count, class... Next>
    constexpr bool takes = decltype(fields<Count>::template takes<T, Next...>(0))::value;

constexpr size_t uncountable = most_fields + 1;

// A structured binding refuses bases and anonymous unions in a way that cannot be tested.
template <class T, size_t Count = 0> constexpr size_t count_by_braces() {
  if constexpr (!takes<T, Count> || takes<T, Count, stand_in<std::is_union>> ||
                (Count == 0 && takes<T, 0, stand_in<bases_of<T>::template has>>)) {
    return uncountable;
  } else if constexpr (takes<T, Count + 1>) {
    return count_by_braces<T, Count + 1>();
  } else {
    return takes<T, Count, stand_in<any_type>> ? uncountable : Count;
  }
}

// For fields that have no default. It takes each item of an array for a field.
template <class T, class... Known> constexpr size_t count_by_values() {
  if constexpr (sizeof...(Known) > most_fields) {
    return uncountable;
  } else if constexpr (!takes<T, 0, Known...> || takes<T, 0, Known..., stand_in<any_type>>) {
    return count_by_values<T, Known..., stand_in<any_type>>();
  } else {
    return sizeof...(Known);
  }
}

template <class T> constexpr bool is_aggregate() {
  if constexpr (std::is_class_v<T>) {
    return std::is_aggregate_v<T> && !is_tuple<T>::value;
  }
  return false;
}

// With `Surely`, only a count that cannot be wrong.
template <class T, bool Surely> constexpr size_t count_fields() {
  if constexpr (!is_aggregate<T>()) {
    return uncountable;
  } else if constexpr (Surely || takes<T, 0>) {
    return count_by_braces<T>();
  } else {
    return count_by_values<T>();
  }
}

template <class T, bool Surely = false>
constexpr bool has_fields = count_fields<T, Surely>() != uncountable;

template <class T, class Visit> auto with_fields(T &value, Visit visit) {
  return fields<count_fields<std::remove_const_t<T>, false>()>::call(value, visit);
}

} // namespace fk_private

#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

#endif
