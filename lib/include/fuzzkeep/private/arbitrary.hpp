// The domain that each type has by itself.
#ifndef FUZZKEEP_PRIVATE_ARBITRARY_HPP
#define FUZZKEEP_PRIVATE_ARBITRARY_HPP

#include "result.hpp"

#include <cstddef>

namespace fk {
template <class T, class = void> struct traits {};
} // namespace fk

namespace fk_private {

FK_PRIVATE_DETECT(has_own_draw, &fk::traits<T>::draw);
FK_PRIVATE_DETECT(has_own_domain, &fk::traits<T>::domain);
FK_PRIVATE_DETECT(is_plain_pointer, T(std::declval<typename T::element_type *>()), *v);

template <class T>
constexpr bool is_byte = sizeof(T) == 1 && !std::is_same_v<T, bool> &&
                         (std::is_integral_v<T> || std::is_same_v<T, std::byte>);

enum class shape {
  own_draw,
  own_domain,
  whole,
  bytes,
  maybe,
  variant,
  tuple,
  container,
  aggregate,
  none
};

template <class T> constexpr shape container_shape() {
  if constexpr (is_string<T>::value || has_push_back<T>::value) {
    return is_byte<item_of<T>>       ? shape::bytes
           : has_push_back<T>::value ? shape::container
                                     : shape::none;
  }
  return has_keys<T>::value || has_insert_after<T>::value || is_array<T>::value ? shape::container
                                                                                : shape::none;
}

template <class T> constexpr shape shape_of() {
  if constexpr (has_own_draw<T>::value) {
    return shape::own_draw;
  } else if constexpr (has_own_domain<T>::value) {
    return shape::own_domain;
  } else if constexpr (is_integer<T>::value || std::is_floating_point_v<T> ||
                       std::is_same_v<T, std::byte>) {
    return shape::whole;
  } else if constexpr (!std::is_class_v<T>) {
    return shape::none;
  } else if constexpr (is_optional<T>::value ||
                       (is_smart_pointer<T>::value && is_plain_pointer<T>::value)) {
    return shape::maybe;
  } else if constexpr (is_variant<T>::value) {
    return shape::variant;
  } else if constexpr (is_adaptor<T>::value) {
    return shape::container;
  } else if constexpr (has_fields<T>) { // one that cannot be assigned may hold a reference
    return std::is_move_assignable_v<T> ? shape::aggregate : shape::none;
  } else if constexpr (is_range<T>::value) {
    return container_shape<T>();
  } else {
    return is_tuple<T>::value ? shape::tuple : shape::none;
  }
}

template <class T> auto domain_of();

// Its draw() is compiled only when T's own domain is known, so a type may hold itself.
template <class T> struct later_domain {
  using value_type = std::remove_cv_t<T>;

  value_type draw(fk_test *t, const char *name) const;
};

// Not for numbers, where each call would count in a build without optimization.
template <class T>
using inner_domain =
    std::conditional_t<std::is_arithmetic_v<T> && shape_of<std::remove_cv_t<T>>() == shape::whole,
                       whole_domain<std::remove_cv_t<T>>, later_domain<T>>;

template <class T> struct unsupported_domain {
  using value_type = T;

  template <class Unused = void> T draw(fk_test *, const char *name) const {
    static_assert(
        !std::is_enum_v<T> || !std::is_void_v<Unused>,
        "FuzzKeep cannot know the values of this enum. Draw it from fk::element_of({...}), "
        "or specialize fk::traits for it; see docs/properties.md");
    static_assert(
        std::is_enum_v<T> || !std::is_void_v<Unused>,
        "FuzzKeep cannot draw this type. Draw it from a domain such as fk::construct<T>(...), "
        "or specialize fk::traits for it; see docs/properties.md");
    fk_private_misuse(name, "");
  }
};

template <class... Types> struct types {};

struct field_types {
  template <class... Fields> types<Fields...> operator()(const Fields &...) const {
    return {};
  }
};

template <class T> void fill(fk_test *t, const char *name, T &field) {
  if constexpr (!std::is_array_v<T>) {
    field = inner_domain<T>().draw(t, name);
  } else {
    fk_private_list(t, or_item(name), std::extent_v<T>, std::extent_v<T>);
    for (auto &item : field) {
      fk_private_item(t, true, true);
      fill(t, nullptr, item);
      fk_private_end_item(t, or_item(name));
    }
    fk_private_item(t, false, false);
  }
}

template <size_t Index> FK_PRIVATE_INLINE const char *field_name(const char *const *names) {
  return names != nullptr ? names[Index] : index_name<Index>;
}

template <class T> struct aggregate_domain {
  using value_type = T;

  template <class... Fields, size_t... Index>
  static T draw_fields([[maybe_unused]] fk_test *t, types<Fields...>,
                       std::index_sequence<Index...>) {
    [[maybe_unused]] const char *const *names = fk_private_for_record ? field_names<T>() : nullptr;
    if constexpr ((std::is_array_v<Fields> || ...)) {
      T value{};
      with_fields(value,
                  [t, names](auto &...field) { (fill(t, field_name<Index>(names), field), ...); });
      return value;
    } else {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion" // a bit-field keeps the low bits
      return T{inner_domain<Fields>().draw(t, field_name<Index>(names))...};
#pragma GCC diagnostic pop
    }
  } // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it loses owners in an aggregate

  T draw(fk_test *t, const char *name) const {
    using all = decltype(with_fields(std::declval<const T &>(), field_types()));
    return in_group(t, name, [t] {
      return draw_fields(t, all(), std::make_index_sequence<count_fields<T, false>()>());
    });
  }
};

template <class T, size_t... Index> auto tuple_domain(std::index_sequence<Index...>) {
  return parts_domain<T, inner_domain<std::tuple_element_t<Index, T>>...>();
}

template <template <class...> class Variant, class... Alternatives>
auto variant_domain(const Variant<Alternatives...> *) {
  return choice_domain<Variant<Alternatives...>, true, inner_domain<Alternatives>...>();
}

template <class T> auto items_domain() {
  if constexpr (has_mapped<T>::value) {
    using entry = std::pair<typename T::key_type, typename T::mapped_type>;
    return container_domain<T, later_domain<entry>>();
  } else if constexpr (is_array<T>::value) {
    return container_domain<T, inner_domain<item_of<T>>>().size(std::tuple_size_v<T>);
  } else {
    return container_domain<T, inner_domain<item_of<T>>>();
  }
}

template <class T> auto domain_of() {
  constexpr shape its = shape_of<T>();
  if constexpr (its == shape::own_draw) {
    return compose_domain<T (*)(fk_test *)>{fk::traits<T>::draw};
  } else if constexpr (its == shape::own_domain) {
    return fk::traits<T>::domain();
  } else if constexpr (its == shape::whole) {
    return whole_domain<T>();
  } else if constexpr (its == shape::bytes) {
    return bytes_domain<T>();
  } else if constexpr (its == shape::maybe) {
    return maybe_domain<T, inner_domain<std::remove_reference_t<decltype(*std::declval<T &>())>>>();
  } else if constexpr (its == shape::variant) {
    return variant_domain(static_cast<const T *>(nullptr));
  } else if constexpr (its == shape::tuple) {
    return tuple_domain<T>(std::make_index_sequence<std::tuple_size_v<T>>());
  } else if constexpr (its == shape::container) {
    return items_domain<T>();
  } else if constexpr (its == shape::aggregate) {
    return aggregate_domain<T>();
  } else {
    return unsupported_domain<T>();
  }
}

template <class T> std::remove_cv_t<T> later_domain<T>::draw(fk_test *t, const char *name) const {
  return domain_of<value_type>().draw(t, name);
}

} // namespace fk_private

#endif
