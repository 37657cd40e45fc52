// Draws of C++ types, for C++17 or later. docs/properties.md is the manual.
//
//   FK_PROPERTY(round_trip, t) {
//     auto table = fk::draw<std::map<std::string, std::vector<int>>>(t, "table");
//     auto level = fk::draw(t, "level", fk::range(0, 9));
//     FK_CHECK_EQ(t, decode(encode(table, level)), table);
//   }
//
// A domain is a set of values to draw from. It is a value itself, and owns what it was given.
//
// One input gives the same values under gcc and clang, with libstdc++ and libc++.
//
// A report prints a value with the operator<< in its type's namespace. Without one, containers,
// tuples, enums and aggregates print by their structure, and enumerators from 0 to 63 by name. If a
// part cannot be printed, or its operator<< throws, the report shows the draws, and FK_CHECK_EQ
// shows Type{?}.
//
// A record holds the result of each fk::draw(), and its regression is stale when that changes.
// Results are compared by structure, floating-point numbers to six digits, and a class with private
// members by its operator<<. Renaming a struct or a field, or adding a field at the end, changes
// nothing. `fuzzkeep migrate` follows fields, enumerators and a variant's types by name. After a
// change to a map() or one_of(), it tries up to 300 other numbers and choices for the old result.
// Failing that, it keeps the new result only if it fails in the same way.
//
// These changes are not noticed:
// - One in a raw pointer, a class without operator<<, what lies more than 24 levels deep, or what
//   differed between the normal and the instrumented build. The record has `any` there.
// - Fields that change places, if the project compresses its debug information, from which their
//   names come, or has two local structs of that name and size in one file.
#ifndef FUZZKEEP_FUZZKEEP_HPP
#define FUZZKEEP_FUZZKEEP_HPP

#if !defined(__cpp_structured_bindings) || !defined(__cpp_if_constexpr)
#error "<fuzzkeep/fuzzkeep.hpp> needs C++17: add COMPILE_FEATURES cxx_std_17 to add_fuzz_target()"
#else

#include "fuzzkeep.h"
#include "private/arbitrary.hpp"
#include "private/seed.hpp"

#include <array>
#include <map>
#include <optional>
#include <vector>

namespace fk_private {

FK_PRIVATE_DETECT(prints_as_in_c, when<T::prints_as_in_c>());

template <class T> bool print_drawn(fk_bytes *out, const void *value) {
  return std::is_same_v<T, const char *> ? print_c_string(out, value) : print_erased<T>(out, value);
}

// Closes what an exception leaves open.
struct hold {
  fk_test *t;
  fk_private_mark mark;

  ~hold() {
    if (t != nullptr) {
      fk_private_release(t, &mark, nullptr, nullptr);
    }
  }
};

template <class F> struct step {
  const char *label;
  F act;
};

template <class F> bool act(F &function) {
  if constexpr (std::is_void_v<decltype(function())>) {
    function();
    return true;
  } else {
    static_assert(std::is_same_v<decltype(function()), bool>, "a step returns nothing, or a bool");
    return function();
  }
}

template <class T, class Bound> bool fits(Bound bound) {
  if constexpr (std::is_floating_point_v<T> || std::is_enum_v<Bound>) {
    return true;
  } else {
    const auto kept = static_cast<typename number_in<T>::type>(bound);
    return equal::holds(kept, bound);
  }
}

} // namespace fk_private

namespace fk {

namespace detail = fk_private;

// Draws a value of the domain.
template <class Domain>
FK_PRIVATE_INLINE typename Domain::value_type draw(fk_test *t, const char *name,
                                                   const Domain &domain) {
  using T = typename Domain::value_type;
  if (name == nullptr) {
    fk_private_misuse("nullptr", "a draw needs a name");
  }
  if constexpr (detail::prints_as_in_c<Domain>::value) {
    const T value = domain.draw(t, name);
    if (fk_private_for_record) {
      detail::tell_number(t, name, value);
    }
    return value;
  } else {
    detail::hold held{t, fk_private_hold(t)};
    T value = domain.draw(t, name);
    held.t = nullptr;
    fk_private_release(t, &held.mark, detail::print_drawn<T>, detail::address_of(value));
    if (fk_private_for_record) {
      fk_private_result(t, name, detail::describe_drawn<T>, detail::address_of(value));
    }
    return value;
  }
}

// The domain that T has by itself. These types have one, nested in any way:
// - bool, integers of up to 64 bits, char, char16_t and std::byte: all values. wchar_t and
//   char32_t: up to 0x10ffff.
// - float, double and long double, with infinities and NaN. A long double gets a double's values.
// - std::string, std::string_view and sequences of bytes: up to 4,096 bytes, NUL too.
// - Other strings, the standard containers, their adaptors and containers like them: up to 1,024
//   items. No key is NaN.
// - std::pair, tuple, array and variant. std::optional, unique_ptr and shared_ptr, also empty.
// - An aggregate of up to 64 fields, without a base, union, reference or const field. It may hold
//   itself through a container or a smart pointer. If it holds an array, it has no bit-field, is
//   not packed, and T{} compiles.
//
// Another type needs a specialization of fk::traits with one of the first two. The third lets
// fk::seed() take a T.
//   static auto domain();
//   static T draw(fk_test *t);
//   static void seed(fk_seed *s, const T &value);
template <class T> auto arbitrary() {
  return detail::domain_of<std::remove_cv_t<T>>();
}

template <class T> FK_PRIVATE_INLINE std::remove_cv_t<T> draw(fk_test *t, const char *name) {
  return fk::draw(t, name, detail::inner_domain<T>());
}

// Numbers, characters or an enum's values from `min` to `max`. The type is that of both, or T.
template <class T = void, class Min, class Max> FK_PRIVATE_INLINE auto range(Min min, Max max) {
  using type = std::conditional_t<std::is_void_v<T>, std::common_type_t<Min, Max>, T>;
  static_assert(detail::is_integer<type>::value || std::is_floating_point_v<type> ||
                    std::is_enum_v<type>,
                "fk::range() takes numbers, characters or an enum");
  [[maybe_unused]] constexpr bool exact = std::is_same_v<type, Min> && std::is_same_v<type, Max>;
  if constexpr (detail::is_named_enum<type>) {
    return detail::enum_domain<type>{static_cast<type>(min), static_cast<type>(max)};
  } else {
    return detail::number_domain<type>{
        detail::as_number(static_cast<type>(min)), detail::as_number(static_cast<type>(max)),
        exact || (detail::fits<type>(min) && detail::fits<type>(max))};
  }
}

// One of the values. The first is the simplest.
template <class T> auto element_of(std::initializer_list<T> values) {
  return detail::element_domain<std::vector<T>>{values};
}

template <class Values> auto element_of(const Values &values) {
  using T = std::decay_t<decltype(*std::begin(values))>;
  return detail::element_domain<std::vector<T>>{
      std::vector<T>(std::begin(values), std::end(values))};
}

template <class T> auto just(T value) {
  return detail::element_domain<std::array<T, 1>>{{{std::move(value)}}};
}

// A value of one of the domains. The first is the simplest, and must end a recursion.
template <class T = void, class... Domains> auto one_of(Domains... domains) {
  using common =
      std::conditional_t<std::is_void_v<T>, std::common_type<detail::item_of<Domains>...>,
                         std::common_type<T>>;
  return detail::choice_domain<typename common::type, false, Domains...>{{std::move(domains)...}};
}

// These have size(n), size(min, max), min_size(n) and max_size(n). So has arbitrary<T>() for a
// string or a container. Those of items have unique() and unique(key) too, which draw again as
// filter() does.

inline detail::alphabet_domain string_of(std::string alphabet) {
  return {{}, std::move(alphabet)};
}

template <class T, class Domain> auto container_of(Domain items) {
  return detail::container_domain<T, Domain>{{}, std::move(items), {}};
}

template <class Domain> auto vector_of(Domain items) {
  return fk::container_of<std::vector<detail::item_of<Domain>>>(std::move(items));
}

template <class First, class Second> auto pair_of(First first, Second second) {
  using T = std::pair<detail::item_of<First>, detail::item_of<Second>>;
  return detail::parts_domain<T, First, Second>{{std::move(first), std::move(second)}};
}

template <class Keys, class Values> auto map_of(Keys keys, Values values) {
  return fk::container_of<std::map<detail::item_of<Keys>, detail::item_of<Values>>>(
      fk::pair_of(std::move(keys), std::move(values)));
}

// These two have max_size(n).

inline detail::regex_domain regex(std::string pattern) {
  return {std::move(pattern)};
}

inline detail::utf8_domain utf8() {
  return {};
}

template <size_t Size, class Domain> auto array_of(Domain items) {
  return fk::container_of<std::array<detail::item_of<Domain>, Size>>(std::move(items)).size(Size);
}

template <class... Domains> auto tuple_of(Domains... domains) {
  return detail::parts_domain<std::tuple<detail::item_of<Domains>...>, Domains...>{
      {std::move(domains)...}};
}

template <class Domain> auto optional_of(Domain domain) {
  return detail::maybe_domain<std::optional<detail::item_of<Domain>>, Domain>{std::move(domain)};
}

// A smart pointer of type T, which may be null.
template <class T, class Domain> auto pointer_to(Domain domain) {
  return detail::maybe_domain<T, Domain>{std::move(domain)};
}

// What `function` returns for a value of each domain.
template <class F, class... Domains> auto map(F function, Domains... domains) {
  return detail::map_domain<F, Domains...>{std::move(function), {std::move(domains)...}};
}

// A T whose fields, or the arguments of whose constructor, are from the domains.
template <class T, class... Domains> auto construct(Domains... domains) {
  return fk::map(detail::constructor<T>(), std::move(domains)...);
}

// The values that `accepts`. After 100 others in a row, the input is rejected.
template <class F, class Domain> auto filter(F accepts, Domain domain) {
  return detail::filter_domain<F, Domain>{std::move(accepts), std::move(domain)};
}

// What function(t) returns. It makes draws of its own, which may depend on each other.
template <class F> auto compose(F function) {
  return detail::compose_domain<F>{std::move(function)};
}

// The domain that make(self) returns, where `self` is that same domain.
template <class T, class F> auto recursive(F make) {
  return detail::recursive_domain<T, F>{std::move(make)};
}

// An operation for fk::steps(). function() draws its arguments, acts and checks. If the operation
// does not apply now, it changes nothing and returns false.
template <class F> detail::step<F> step(const char *label, F function) {
  return {label, std::move(function)};
}

// Takes at most `max_count` steps, each of which is one of the operations.
template <class... F>
void steps(fk_test *t, const char *name, size_t max_count, detail::step<F>... operations) {
  const char *const labels[] = {operations.label...};
  auto take = [&](size_t which) {
    size_t index = 0;
    bool applied = false;
    ((index++ == which ? void(applied = detail::act(operations.act)) : void()), ...);
    return applied;
  };
  detail::hold unwinding{t, fk_private_here(t)};
  fk_private_steps(
      t, name, max_count, sizeof...(F),
      [](const void *all, size_t index, fk_bytes *out) {
        fk_private_put(out, static_cast<const char *const *>(all)[index], SIZE_MAX);
      },
      labels,
      [](fk_test *, size_t which, void *context) {
        return (*static_cast<decltype(take) *>(context))(which);
      },
      &take);
  unwinding.t = nullptr;
}

// In an FK_SEED, gives the draw `name` this value. These domains take something else:
// - one_of(): std::pair{the index of the domain, the value}.
// - element_of(), of other things than numbers, enums and strings: the index.
// - map() and construct(): the argument, or a std::tuple of several.
// - compose(), and traits with draw() and no seed(): a std::tuple of what it draws, in order.
// - vector_of() and container_of(), with bytes as items: a std::vector<int>.
template <class T> void seed(fk_seed *s, const char *name, const T &value) {
  detail::give(s, name, value);
}

} // namespace fk

#endif
#endif
