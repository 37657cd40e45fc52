// Describes the result of a draw, which is the C++ value itself, for a regression's record.
//
// Unlike print.hpp, this leaves out what may differ while the value stays the same: the names of
// types, addresses, the order in a hash table, and an operator<< where the structure can be seen.
#ifndef FUZZKEEP_PRIVATE_RESULT_HPP
#define FUZZKEEP_PRIVATE_RESULT_HPP

#include "combinators.hpp"
#include "fields.hpp"

// lib/property/fields.c finds this in the debug information.
template <int Number, class T> struct fk_private_marker { T *aggregate; };

namespace fk_private {

FK_PRIVATE_DETECT(has_pointee, sizeof(*v));
FK_PRIVATE_DETECT(has_key_type, sizeof(typename T::key_type));
FK_PRIVATE_DETECT(has_order, sizeof(typename T::value_compare));
FK_PRIVATE_DETECT(is_standard_tuple, when<is_tuple<T>::value>(), v.swap(v));

inline constexpr char unnamed_field[] = "."; // FK_FIELD_MARK alone

template <class T> constexpr int type_number() {
  unsigned long long hash = sizeof(T);
  for (const char *at = FK_PRIVATE_SIGNATURE; *at != '\0'; at++) {
    hash = (hash * 131 + static_cast<unsigned char>(*at)) % 2147483647;
  }
  return static_cast<int>(hash);
}

// Null if they are not known.
template <class T> const char *const *field_names() {
  FK_PRIVATE_ATTRIBUTES(used) static fk_private_marker<type_number<T>(), T> marker;
  static const char *const *const names =
      fk_private_field_names(type_number<T>(), count_fields<T, false>());
  static_cast<void>(marker);
  return names;
}

template <class T> void describe(fk_seed *s, const char *name, const T &value);

template <class T> void label_by_printing(const void *value, size_t, fk_bytes *out) {
  print_erased<T>(out, value);
}

template <class Item, class Items>
void describe_items(fk_seed *s, const char *name, const Items &items, bool ordered) {
  fk_seed_list(s, name);
  for (auto &&item : items) {
    describe<Item>(s, nullptr, item);
  }
  ordered ? fk_seed_end(s) : fk_private_seed_end_sorted(s);
}

template <class T, size_t... Index>
void describe_parts([[maybe_unused]] fk_seed *s, [[maybe_unused]] const T &tuple,
                    std::index_sequence<Index...>) {
  using std::get;
  (describe(s, nullptr, get<Index>(tuple)), ...);
}

template <template <class...> class Variant, class... Alternatives>
fk_private_labeller labeller_of(const Variant<Alternatives...> *) {
  return label_alternative<Alternatives...>;
}
inline fk_private_labeller labeller_of(const void *) {
  return label_by_index;
}

template <class T> void give_number(fk_seed *s, const char *name, T value) {
  if constexpr (std::is_same_v<T, bool>) {
    fk_seed_bool(s, name, value);
  } else if constexpr (std::is_floating_point_v<T>) {
    fk_seed_double(s, name, static_cast<double>(value));
  } else if constexpr (std::is_signed_v<T>) {
    fk_seed_int(s, name, value);
  } else {
    fk_seed_uint(s, name, value);
  }
}

template <class T> constexpr bool is_narrow_string() {
  if constexpr (is_string<T>::value) {
    return sizeof(item_of<T>) == 1;
  }
  return false;
}

template <class T> void describe_object(fk_seed *s, const char *name, const T &value) {
  if constexpr (is_narrow_string<T>()) {
    fk_private_seed_text(s, name, value.data(), value.size());
  } else if constexpr (is_optional<T>::value ||
                       (is_smart_pointer<T>::value && has_pointee<const T>::value)) {
    fk_seed_list(s, name);
    if (value) {
      describe(s, nullptr, *value);
    }
    fk_seed_end(s);
  } else if constexpr (is_duration<T>::value) {
    describe(s, name, value.count());
  } else if constexpr (is_variant<T>::value) {
    fk_seed_begin(s, name);
    if (!value.valueless_by_exception()) {
      fk_private_seed_label(s, nullptr, labeller_of(static_cast<const T *>(nullptr)), nullptr,
                            value.index());
      visit([s](const auto &held) { describe(s, nullptr, held); }, value);
    }
    fk_seed_end(s);
  } else if constexpr (is_adaptor<T>::value) {
    describe_items<item_of<T>>(s, name, container_in(value), !has_order<T>::value);
  } else if constexpr (is_range<const T>::value) {
    using item = std::decay_t<decltype(*value.begin())>;
    describe_items<std::conditional_t<std::is_same_v<item_of<T>, bool>, bool, item>>(
        s, name, value, !has_key_type<T>::value);
  } else if constexpr (is_standard_tuple<T>::value) {
    fk_seed_begin(s, name);
    describe_parts(s, value, std::make_index_sequence<std::tuple_size<T>::value>());
    fk_seed_end(s);
  } else if constexpr (has_fields<T, true>) {
    fk_seed_begin(s, name);
    with_fields(value, [s](const auto &...field) {
      [[maybe_unused]] const char *const *names = field_names<T>();
      [[maybe_unused]] size_t index = 0;
      ((describe(s, names != nullptr ? names[index] : unnamed_field, field), index++), ...);
    });
    fk_seed_end(s);
  } else if constexpr (!is_smart_pointer<T>::value &&
                       (is_streamable<T>::value || is_bitset<T>::value)) {
    fk_private_seed_label(s, name, label_by_printing<T>, address_of(value), 0);
  } else {
    fk_private_seed_any(s, name);
  }
}

template <class T> void describe_by_type(fk_seed *s, const char *name, const T &value) {
  if constexpr (is_named_enum<T>) {
    fk_private_seed_label(s, name, label_enumerator<T>, &value, 0);
  } else if constexpr (std::is_floating_point_v<T>) {
    fk_private_seed_rounded(s, name, static_cast<double>(value));
  } else if constexpr (is_integer<T>::value || std::is_enum_v<T>) {
    give_number(s, name, as_number(value));
  } else if constexpr (std::is_same_v<std::remove_extent_t<T>, char>) {
    const std::string_view text(value, sizeof value); // what follows a NUL may be uninitialized
    fk_private_seed_text(s, name, value, text.substr(0, text.find('\0')).size());
  } else if constexpr (std::is_array_v<T>) {
    describe_items<std::remove_extent_t<T>>(s, name, value, true);
  } else if constexpr (std::is_class_v<T>) {
    describe_object(s, name, value);
  } else {
    fk_private_seed_any(s, name);
  }
}

template <class T> void describe(fk_seed *s, const char *name, const T &value) {
  fk_private_seed_is_full(s)
      ? fk_private_seed_any(s, name)
      : describe_by_type(s, name, const_cast<const std::remove_volatile_t<T> &>(value));
}

// The fk_private_describer of a T.
template <class T> void describe_drawn(fk_seed *s, const char *name, const void *drawn) {
  const T &value = *static_cast<const T *>(drawn);
  if constexpr (std::is_same_v<T, const char *>) {
    fk_private_seed_text(s, name, value, value != nullptr ? std::string_view(value).size() : 0);
  } else {
    describe(s, name, value);
  }
}

// A function of its own, so that the caller's number can stay in a register.
template <class T>
FK_PRIVATE_ATTRIBUTES(noinline)
void tell_number(fk_test *t, const char *name, T value) {
  fk_private_result(t, name, describe_drawn<T>, &value);
}

} // namespace fk_private

#endif
