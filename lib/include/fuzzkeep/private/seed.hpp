// Turns a C++ value into the values of the draws that its type's own domain makes.
#ifndef FUZZKEEP_PRIVATE_SEED_HPP
#define FUZZKEEP_PRIVATE_SEED_HPP

#include "arbitrary.hpp"

#include <optional>

namespace fk_private {

FK_PRIVATE_DETECT(has_own_seed, &fk::traits<T>::seed);

template <class T> void give(fk_seed *s, const char *name, const T &value);

template <class... Parts> void give_group(fk_seed *s, const char *name, const Parts &...parts) {
  fk_seed_begin(s, name);
  (give(s, nullptr, parts), ...);
  fk_seed_end(s);
}

template <class Item, class Items>
void give_list(fk_seed *s, const char *name, const Items &items) {
  fk_seed_list(s, name);
  for (auto &&item : items) {
    give<Item>(s, nullptr, item);
  }
  fk_seed_end(s);
}

// An array of char is a string by itself, but a list where it is a field.
template <class T> void give_field(fk_seed *s, const T &field) {
  if constexpr (std::is_array_v<T>) {
    fk_seed_list(s, nullptr);
    for (const auto &item : field) {
      give_field(s, item);
    }
    fk_seed_end(s);
  } else {
    give(s, nullptr, field);
  }
}

template <class T> void give_object(fk_seed *s, const char *name, const T &value) {
  constexpr shape its = shape_of<T>();
  if constexpr (its == shape::bytes) {
    std::string bytes;
    for (const auto byte : value) {
      bytes.push_back(static_cast<char>(byte));
    }
    fk_seed_data(s, name, bytes.data(), bytes.size());
  } else if constexpr (its == shape::maybe) {
    fk_seed_list(s, name);
    if (value) {
      give(s, nullptr, *value);
    }
    fk_seed_end(s);
  } else if constexpr (its == shape::variant) {
    fk_seed_begin(s, name);
    fk_private_seed_label(s, nullptr, domain_of<T>().labeller(), nullptr, value.index());
    visit([&](const auto &held) { give(s, nullptr, held); }, value);
    fk_seed_end(s);
  } else if constexpr (its == shape::tuple) {
    std::apply([&](const auto &...parts) { give_group(s, name, parts...); }, value);
  } else if constexpr (is_adaptor<T>::value) {
    give_list<item_of<T>>(s, name, container_in(value));
  } else if constexpr (its == shape::container) {
    give_list<item_of<T>>(s, name, value);
  } else if constexpr (has_fields<T>) {
    with_fields(value, [&](const auto &...field) {
      fk_seed_begin(s, name);
      (give_field(s, field), ...);
      fk_seed_end(s);
    });
  } else {
    static_assert(sizeof(T) == 0,
                  "FuzzKeep cannot take this value apart. Give fk::seed() what it is "
                  "drawn from, or add seed() to its fk::traits; see docs/properties.md");
  }
}

template <class T> void give(fk_seed *s, const char *name, const T &value) {
  if constexpr (has_own_seed<T>::value) {
    fk_seed_begin(s, name);
    fk::traits<T>::seed(s, value);
    fk_seed_end(s);
  } else if constexpr (is_named_enum<T>) {
    fk_private_seed_label(s, name, label_enumerator<T>, &value, 0);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    give_number(s, name, as_number(value));
  } else if constexpr (std::is_same_v<T, std::nullopt_t> || std::is_null_pointer_v<T>) {
    fk_seed_list(s, name);
    fk_seed_end(s);
  } else if constexpr (std::is_same_v<std::decay_t<const T>, const char *>) {
    fk_seed_string(s, name, value);
  } else {
    give_object(s, name, value);
  }
}

} // namespace fk_private

#endif
