// The domains of one number, choice or text.
//
// A domain has a `value_type`, and a draw(t, name) that makes one value of the C draws. `name` is
// null where that value is all of a list's item: a group's members then lie in the item itself.
// Regressions depend on which draws a domain makes; lib/draws/encoding.h lists them.
#ifndef FUZZKEEP_PRIVATE_SCALARS_HPP
#define FUZZKEEP_PRIVATE_SCALARS_HPP

#include "../fuzzkeep.h"

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>

namespace fk_private {

constexpr size_t usual_bytes = 4096; // above the least size, unless the user gives the most
constexpr size_t usual_items = 1024;
constexpr size_t no_limit = SIZE_MAX;

FK_PRIVATE_INLINE const char *or_item(const char *name) {
  return name != nullptr ? name : "item";
}

template <class T, bool = std::is_enum_v<T>> struct number_in { using type = T; };
template <class T> struct number_in<T, true> { using type = std::underlying_type_t<T>; };

// Whether char has a sign differs between machines, and a value must not.
template <class T> FK_PRIVATE_INLINE auto as_number(T value) {
  using number = typename number_in<T>::type;
  if constexpr (is_character<number>::value) {
    return static_cast<std::make_unsigned_t<number>>(value);
  } else {
    return static_cast<number>(value);
  }
}

template <class T>
constexpr bool is_named_enum = std::is_enum_v<T> && !std::is_same_v<T, std::byte>;

// The label of the value `index` places after *first. By its name, a record follows an enumerator
// that gets another number.
template <class T> void label_enumerator(const void *first, size_t index, fk_bytes *out) {
  using integer = std::underlying_type_t<T>;
  const auto value = static_cast<unsigned long long>(*static_cast<const T *>(first)) + index;
  if (!fk_private_put_enumerator(out, nullptr,
                                 enumerator_signature<T>(value, number<named_enumerators>()))) {
    const auto wide = as_number(static_cast<integer>(value));
    print_erased<decltype(wide)>(out, &wide);
  }
}

template <class T> struct enum_domain {
  using value_type = T;

  T min;
  T max;

  T draw(fk_test *t, const char *name) const {
    const auto first = static_cast<unsigned long long>(min);
    const auto span = static_cast<unsigned long long>(max) - first;
    if (min > max || span > UINT16_MAX) {
      fk_private_misuse(name, "a range of an enum has 1 to 65536 values");
    }
    return static_cast<T>(first + fk_private_choice(t, or_item(name), static_cast<size_t>(span) + 1,
                                                    label_enumerator<T>, &min));
  }
};

template <class T> struct number_domain {
  using value_type = T;
  using number = decltype(as_number(T()));
  static constexpr bool prints_as_in_c = is_integer<T>::value && !is_character<T>::value;

  number min;
  number max;
  bool fits = true; // the bounds that were given are values of T

  FK_PRIVATE_INLINE T draw(fk_test *t, const char *name) const {
    if (!fits) {
      fk_private_misuse(name, "a bound of the range is no value of its type");
    }
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(
          fk_double(t, or_item(name), static_cast<double>(min), static_cast<double>(max)));
    } else if constexpr (std::is_signed_v<number>) {
      return static_cast<T>(fk_int(t, or_item(name), min, max));
    } else if constexpr (is_character<T>::value && std::is_signed_v<T>) { // -128 is 128 here
      const bool wraps = min > max && static_cast<T>(min) < 0;
      return static_cast<T>(fk_int(t, or_item(name),
                                   wraps ? int64_t{static_cast<T>(min)} : int64_t{min},
                                   wraps ? int64_t{static_cast<T>(max)} : int64_t{max}));
    } else {
      return static_cast<T>(fk_uint(t, or_item(name), min, max));
    }
  }
};

// Every value of a type of the language.
template <class T> struct whole_domain {
  using value_type = T;
  static constexpr bool prints_as_in_c = number_domain<T>::prints_as_in_c;

  FK_PRIVATE_INLINE T draw(fk_test *t, const char *name) const {
    using number = typename number_domain<T>::number;
    if constexpr (std::is_same_v<T, bool>) {
      return fk_bool(t, or_item(name));
    } else if constexpr (std::is_same_v<T, float>) {
      return fk_private_any_float(t, or_item(name));
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(fk_any_double(t, or_item(name)));
    } else if constexpr (std::is_signed_v<number>) {
      constexpr number min = std::numeric_limits<number>::min();
      constexpr number max = std::numeric_limits<number>::max();
      return static_cast<T>(fk_int(t, or_item(name), min, max));
    } else {
      constexpr uint64_t max =
          is_character<T>::value && sizeof(T) > 2 ? 0x10ffff : std::numeric_limits<number>::max();
      return static_cast<T>(fk_uint(t, or_item(name), 0, max));
    }
  }
};

inline void label_by_index(const void *, size_t index, fk_bytes *out) {
  print_erased<size_t>(out, &index);
}

// The label is the value where that is the same in every build. A record then notices a change of
// the list, and a seed can give the value itself.
template <class Values> struct element_domain {
  using value_type = item_of<Values>;

  Values values;

  static void label(const void *context, size_t index, fk_bytes *out) {
    const value_type &value = (*static_cast<const Values *>(context))[index];
    if constexpr (std::is_floating_point_v<value_type>) {
      const double wide = static_cast<double>(value);
      print_erased<double>(out, &wide);
    } else if constexpr (is_named_enum<value_type>) {
      label_enumerator<value_type>(&value, 0, out);
    } else if constexpr (is_integer<value_type>::value || std::is_enum_v<value_type>) {
      const auto number = as_number(value);
      print_erased<decltype(number)>(out, &number);
    } else if constexpr (std::is_same_v<value_type, const char *>) {
      fk_private_put(out, value != nullptr ? value : "nullptr", SIZE_MAX);
    } else if constexpr (std::is_same_v<value_type, std::string> ||
                         std::is_same_v<value_type, std::string_view>) {
      fk_private_put(out, value.data(), value.size());
    } else {
      label_by_index(context, index, out);
    }
  }

  value_type draw(fk_test *t, const char *name) const {
    if (values.size() == 0) {
      fk_private_misuse(name, "fk::element_of() has no values");
    }
    return values[fk_private_choice(t, or_item(name), values.size(), label, &values)];
  }
};

// Gives a domain the calls that bound its size.
template <class Domain, size_t Usual> struct sized {
  size_t least = 0;
  size_t most = no_limit;

  [[nodiscard]] Domain size(size_t min, size_t max) const {
    Domain bounded = static_cast<const Domain &>(*this);
    bounded.least = min;
    bounded.most = max;
    return bounded;
  }
  [[nodiscard]] Domain size(size_t exact) const {
    return size(exact, exact);
  }
  [[nodiscard]] Domain min_size(size_t min) const {
    return size(min, most);
  }
  [[nodiscard]] Domain max_size(size_t max) const {
    return size(least, max);
  }

  FK_PRIVATE_INLINE size_t limit() const {
    return most != no_limit ? most : least + Usual;
  }
};

// A string, a view of one, or a container of bytes.
template <class T> struct bytes_domain : sized<bytes_domain<T>, usual_bytes> {
  using value_type = T;

  T draw(fk_test *t, const char *name) const {
    using item = item_of<T>;
    size_t size = 0;
    if constexpr (std::is_trivially_copyable_v<T>) { // a view, of memory that lasts
      const uint8_t *data = fk_data(t, or_item(name), this->least, this->limit(), &size);
      return T(reinterpret_cast<const item *>(data), size);
    } else {
      const auto *data = reinterpret_cast<const item *>(
          fk_private_data(t, or_item(name), this->least, this->limit(), &size));
      if constexpr (is_string<T>::value) {
        return T(data, size);
      } else {
        return T(data, data + size);
      }
    }
  }
};

struct alphabet_domain : sized<alphabet_domain, usual_bytes> {
  using value_type = std::string;

  std::string letters;

  std::string draw(fk_test *t, const char *name) const {
    size_t size = 0;
    const char *text = fk_private_string_of(t, or_item(name), letters.data(), letters.size(), least,
                                            limit(), &size);
    return {text, size};
  }
};

struct regex_domain {
  using value_type = std::string;

  std::string pattern;
  size_t most = usual_bytes;

  [[nodiscard]] regex_domain max_size(size_t max) const {
    return {pattern, max};
  }

  std::string draw(fk_test *t, const char *name) const {
    size_t size = 0;
    if (pattern.find('\0') != std::string::npos) {
      fk_private_misuse(name, "write a NUL in a pattern as \\x00");
    }
    const char *text = fk_private_regex(t, or_item(name), pattern.c_str(), most, &size);
    return {text, size};
  }
};

struct utf8_domain {
  using value_type = std::string;

  size_t most = usual_bytes;

  [[nodiscard]] utf8_domain max_size(size_t max) const {
    return {max};
  }

  std::string draw(fk_test *t, const char *name) const {
    return fk_utf8(t, or_item(name), most);
  }
};

} // namespace fk_private

#endif
