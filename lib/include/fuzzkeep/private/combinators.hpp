// The domains that are made of others. scalars.hpp says what a domain is.
#ifndef FUZZKEEP_PRIVATE_COMBINATORS_HPP
#define FUZZKEEP_PRIVATE_COMBINATORS_HPP

#include "scalars.hpp"

#include <tuple>

namespace fk_private {

constexpr size_t most_discards = 100; // in a row

template <size_t Index>
inline constexpr char index_name[] = {Index < 10 ? char('0' + Index) : char('0' + Index / 10),
                                      Index < 10 ? '\0' : char('0' + Index % 10), '\0'};

template <class Make> FK_PRIVATE_INLINE auto in_group(fk_test *t, const char *name, Make &&make) {
  if (name != nullptr) {
    fk_begin(t, name);
  }
  auto value = make();
  if (name != nullptr) {
    fk_end(t);
  }
  return value;
}

template <class F> struct compose_domain {
  using value_type = std::decay_t<std::invoke_result_t<const F &, fk_test *>>;

  F function;

  value_type draw(fk_test *t, const char *name) const {
    return in_group(t, name, [&]() -> value_type { return function(t); });
  }
};

// Between braces, the parts are drawn from left to right under every compiler.
template <class T, class... Domains, size_t... Index>
T draw_parts(fk_test *t, const char *name, const std::tuple<Domains...> &domains,
             std::index_sequence<Index...>) {
  return in_group(t, name,
                  [&] { return T{std::get<Index>(domains).draw(t, index_name<Index>)...}; });
}

template <class T, class... Domains> struct parts_domain {
  using value_type = T;

  std::tuple<Domains...> domains;

  T draw(fk_test *t, const char *name) const {
    return draw_parts<T>(t, name, domains, std::index_sequence_for<Domains...>());
  }
};

template <class F, class... Domains> struct map_domain {
  using value_type = std::decay_t<std::invoke_result_t<const F &, item_of<Domains>...>>;

  F function;
  std::tuple<Domains...> domains;

  value_type draw(fk_test *t, const char *name) const {
    if constexpr (sizeof...(Domains) == 1) {
      return function(std::get<0>(domains).draw(t, name));
    } else {
      return std::apply(function, draw_parts<std::tuple<item_of<Domains>...>>(
                                      t, name, domains, std::index_sequence_for<Domains...>()));
    }
  }
};

template <class T> struct constructor {
  template <class... Arguments> T operator()(Arguments &&...arguments) const {
    if constexpr (std::is_aggregate_v<T>) {
      return T{static_cast<Arguments &&>(arguments)...};
    } else {
      return T(static_cast<Arguments &&>(arguments)...);
    }
  }
};

inline void discard(fk_test *t, const fk_private_mark &mark, size_t &in_a_row, size_t most,
                    const char *why) {
  fk_private_discard(t, &mark, why);
  if (++in_a_row > most) {
    FK_PRIVATE_REJECT(t, "a filter or a container of unique items finds a value");
  }
}

template <class F, class Domain> struct filter_domain {
  using value_type = item_of<Domain>;

  F accepts;
  Domain domain;

  value_type draw(fk_test *t, const char *name) const {
    const fk_private_mark mark = fk_private_here(t);
    for (size_t discards = 0;;
         discard(t, mark, discards, most_discards, "a value that fk::filter() refuses")) {
      value_type value = domain.draw(t, name);
      if (accepts(static_cast<const value_type &>(value))) {
        return value;
      }
    }
  }
};

// By its type's name, a record follows an alternative that moves.
template <class... Alternatives> void label_alternative(const void *, size_t index, fk_bytes *out) {
  const char *const signatures[] = {(std::is_class_v<Alternatives> || std::is_enum_v<Alternatives>
                                         ? signature_with<Alternatives>()
                                         : nullptr)...};
  fk_private_put_alternative(out, signatures, sizeof...(Alternatives), index);
}

// With `Placed`, T is a variant, and each domain is for the alternative at its index.
template <class T, bool Placed, class... Domains> struct choice_domain {
  using value_type = T;

  std::tuple<Domains...> domains;

  static fk_private_labeller labeller() {
    if constexpr (Placed) {
      return label_alternative<item_of<Domains>...>;
    }
    return label_by_index;
  }

  template <size_t Index = 0> T draw_from(fk_test *t, size_t which) const {
    if constexpr (Index + 1 < sizeof...(Domains)) {
      if (which != Index) {
        return draw_from<Index + 1>(t, which);
      }
    }
    if constexpr (Placed) {
      return T(std::in_place_index<Index>, std::get<Index>(domains).draw(t, "value"));
    } else {
      return T(std::get<Index>(domains).draw(t, "value"));
    }
  }

  T draw(fk_test *t, const char *name) const {
    return in_group(t, name, [&] {
      return draw_from(t, fk_private_choice(t, "which", sizeof...(Domains), labeller(), nullptr));
    });
  }
};

// An optional or a smart pointer, as a list of at most one item.
template <class T, class Domain> struct maybe_domain {
  using value_type = T;

  Domain domain;

  T draw(fk_test *t, const char *name) const {
    fk_private_list(t, or_item(name), 0, 1);
    if (!fk_private_item(t, false, true)) {
      return T();
    }
    T value = filled(t);
    fk_private_end_item(t, or_item(name));
    fk_private_item(t, false, false);
    return value;
  }

  T filled(fk_test *t) const {
    if constexpr (is_optional<T>::value) {
      return T(std::in_place, domain.draw(t, nullptr));
    } else {
      return T(new std::remove_cv_t<typename T::element_type>(domain.draw(t, nullptr)));
    }
  }
};

template <class T> struct self_domain {
  using value_type = T;

  T (*call)(const void *owner, fk_test *t, const char *name);
  const void *owner;

  T draw(fk_test *t, const char *name) const {
    return call(owner, t, name);
  }
};

template <class T, class F> struct recursive_domain {
  using value_type = T;

  F make;

  static T call(const void *owner, fk_test *t, const char *name) {
    return static_cast<const recursive_domain *>(owner)
        ->make(self_domain<T>{call, owner})
        .draw(t, name);
  }

  T draw(fk_test *t, const char *name) const {
    return call(this, t, name);
  }
};

FK_PRIVATE_DETECT(has_push_back, v.push_back(std::declval<item_of<T>>()));
FK_PRIVATE_DETECT(has_insert_after, v.before_begin());
FK_PRIVATE_DETECT(has_keys, sizeof(typename T::key_type), v.insert(std::declval<item_of<T>>()));
FK_PRIVATE_DETECT(has_mapped, sizeof(typename T::mapped_type));
FK_PRIVATE_DETECT(is_array, when<is_tuple<T>::value>(), v.data());

struct no_key {};
struct itself {
  template <class T> const T &operator()(const T &item) const {
    return item;
  }
};

template <class T, class Domain, class Key = no_key>
struct container_domain : sized<container_domain<T, Domain, Key>, usual_items> {
  using value_type = T;

  Domain domain;
  Key key;

  // No two items are equal, or give equal results of `by`.
  template <class By = itself>
  [[nodiscard]] container_domain<T, Domain, By> unique(By by = {}) const {
    return {{this->least, this->most}, domain, by};
  }

  template <class Item>
  bool is_new([[maybe_unused]] const T &items, [[maybe_unused]] const Item &item) const {
    if constexpr (!std::is_same_v<Key, no_key>) {
      const auto &its_key = key(item);
      for (const auto &other : items) {
        if (key(other) == its_key) {
          return false;
        }
      }
    }
    return true;
  }

  template <class Item>
  FK_PRIVATE_INLINE static bool add(T &items, Item &&item, [[maybe_unused]] size_t count) {
    if constexpr (has_keys<T>::value) {
      if constexpr (std::is_floating_point_v<typename T::key_type>) { // a NaN has no place in an
                                                                      // order
        if (!(key_of(item) <= key_of(item))) {
          return false;
        }
      }
      items.emplace(static_cast<Item &&>(item));
      return items.size() > count;
    } else if constexpr (has_push_back<T>::value) {
      items.push_back(static_cast<Item &&>(item));
    } else if constexpr (has_insert_after<T>::value) {
      items.push_front(static_cast<Item &&>(item));
    } else if constexpr (is_array<T>::value) {
      items[count] = static_cast<Item &&>(item);
    } else {
      items.push(static_cast<Item &&>(item));
    }
    return true;
  }

  template <class Item> static const auto &key_of(const Item &item) {
    if constexpr (has_mapped<T>::value) {
      return item.first;
    } else {
      return item;
    }
  }

  T draw(fk_test *t, const char *name) const {
    constexpr bool discards = has_keys<T>::value || !std::is_same_v<Key, no_key>;
    const size_t longest = this->limit();
    T items{};
    name = or_item(name);
    fk_private_list(t, name, this->least, longest);
    for (size_t count = 0, in_a_row = 0;;) {
      [[maybe_unused]] const fk_private_mark mark =
          discards ? fk_private_here(t) : fk_private_mark();
      if (!fk_private_item(t, count < this->least, count < longest)) {
        break;
      }
      auto item = domain.draw(t, nullptr);
      fk_private_end_item(t, name);
      if ((!discards || is_new(items, item)) &&
          add(items, static_cast<decltype(item) &&>(item), count)) {
        count++;
        in_a_row = 0;
      } else if constexpr (discards) { // the input ends a list that is long enough
        discard(t, mark, in_a_row, count < this->least ? most_discards + 10 * count : no_limit,
                "an item twice, where items are unique");
      }
    }
    if constexpr (has_insert_after<T>::value) {
      items.reverse();
    }
    return items;
  }
};

} // namespace fk_private

#endif
