// Tells kinds of types apart by what they can do, so that few standard headers are needed. C++11.
#ifndef FUZZKEEP_PRIVATE_TRAITS_HPP
#define FUZZKEEP_PRIVATE_TRAITS_HPP

#include <stddef.h>
#include <type_traits>
#include <utility>

namespace fk_private {

template <bool Condition> using when = typename std::enable_if<Condition, int>::type;
template <size_t N> using number = std::integral_constant<size_t, N>;

// Of overloads that take these, the one with the highest rank wins.
template <size_t N> struct rank : rank<N - 1> {};
template <> struct rank<0> {};

template <class T> const void *address_of(const T &value) {
  return &const_cast<const char &>(reinterpret_cast<const volatile char &>(value));
}

// Defines name<T>, which tells whether the expression compiles. In it, `v` is a T.
#define FK_PRIVATE_DETECT(name, ...)                                                               \
  template <class T> auto name##_test(T &v, int)->decltype((void)(__VA_ARGS__), std::true_type()); \
  template <class T> std::false_type name##_test(T &, long);                                       \
  template <class T> struct name : decltype(name##_test(std::declval<T &>(), 0)) {}

template <class T> using item_of = typename T::value_type;

FK_PRIVATE_DETECT(is_complete, sizeof(T));
FK_PRIVATE_DETECT(is_string, sizeof(typename T::traits_type::char_type), v.data()[v.size()]);
FK_PRIVATE_DETECT(is_optional, v.has_value(), v.reset(), sizeof(item_of<T>), *v);
FK_PRIVATE_DETECT(is_variant, v.valueless_by_exception(), v.index());
FK_PRIVATE_DETECT(is_smart_pointer, v.get(), v.reset(),
                  static_cast<typename T::element_type *>(v.get()));
FK_PRIVATE_DETECT(is_shared, v.use_count());
FK_PRIVATE_DETECT(is_tuple, sizeof(char[std::tuple_size<T>::value + 1]));
FK_PRIVATE_DETECT(is_adaptor, sizeof(typename T::container_type), v.pop());
// A path is a range of paths, and so is a JSON value of JSON values.
FK_PRIVATE_DETECT(is_range, v.begin() != v.end(), sizeof(item_of<T>),
                  when<!std::is_same<typename std::decay<decltype(*v.begin())>::type,
                                     typename std::remove_const<T>::type>::value>());

template <class T>
struct is_integer
    : std::integral_constant<
          bool, std::is_integral<T>::value &&
                    sizeof(typename std::conditional<std::is_integral<T>::value, T, char>::type) <=
                        sizeof(long long)> {};

template <class T> constexpr bool is_negative(T value) {
  return std::is_signed<T>::value && static_cast<long long>(value) < 0;
}

template <class T> struct character_prefix {};
#define FK_PRIVATE_CHARACTER(type, prefix)                                                         \
  template <> struct character_prefix<type> {                                                      \
    static const char *text() {                                                                    \
      return prefix;                                                                               \
    }                                                                                              \
  }
FK_PRIVATE_CHARACTER(char, "");
FK_PRIVATE_CHARACTER(wchar_t, "L");
FK_PRIVATE_CHARACTER(char16_t, "u");
FK_PRIVATE_CHARACTER(char32_t, "U");
#if defined(__cpp_char8_t)
FK_PRIVATE_CHARACTER(char8_t, "u8");
#endif
#undef FK_PRIVATE_CHARACTER
FK_PRIVATE_DETECT(is_character, character_prefix<T>::text());

template <class T> const typename T::container_type &container_in(const T &adaptor) {
  struct heir : T {
    static const typename T::container_type &of(const T &base) {
      return base.*&heir::c;
    }
  };
  return heir::of(adaptor);
}

} // namespace fk_private

#endif
