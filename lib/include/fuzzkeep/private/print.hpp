// Prints values as C++ source would have them. C++11; aggregates and variants need C++17.
#ifndef FUZZKEEP_PRIVATE_PRINT_HPP
#define FUZZKEEP_PRIVATE_PRINT_HPP

#include "names.hpp"
#include "runtime.h"
#include "traits.hpp"

#include <iosfwd>
#include <stdint.h>

#if defined(__cpp_structured_bindings) && defined(__cpp_lib_is_aggregate)
#define FK_PRIVATE_HAS_FIELDS
#include "fields.hpp"
#endif

namespace fk_private {

// The streams depend on T, so that they need to be complete only if the user has included them.
template <class T>
using stream_for = std::basic_ostream<typename std::enable_if<!std::is_void<T>::value, char>::type>;

// Not as a member of the stream, which would take anything that converts to a number.
struct no_stream {};
void operator<<(no_stream, no_stream);
FK_PRIVATE_DETECT(
    is_streamable,
    sizeof(stream_for<T>), operator<<(std::declval<stream_for<T> &>(), static_cast<const T &>(v)));
FK_PRIVATE_DETECT(is_duration, v.count(), T::period::num);
FK_PRIVATE_DETECT(is_bitset, v.to_ullong(), v.test(v.size()));

template <class Char> class stream_sink : public std::basic_streambuf<Char> {
public:
  explicit stream_sink(fk_bytes *out) : out_(out) {}

private:
  int overflow(int character) override {
    const char byte = static_cast<char>(character);
    fk_private_put(out_, &byte, character >= 0 ? 1 : 0);
    return 0;
  }

  fk_bytes *out_;
};

class printer {
public:
  explicit printer(fk_bytes *out) : out_(out) {}

  bool is_whole() const {
    return whole_;
  }

  // Pointers can form a cycle.
  template <class T> void print_value(const T &value) {
    if (depth_ > most_depth || !fk_private_has_room(out_)) {
      put_plain("...");
      return;
    }
    depth_++;
    print_as(const_cast<const typename std::remove_volatile<T>::type &>(value), rank<4>());
    depth_--;
  }

private:
  enum {
    most_depth = 200
  };

  void put_plain(const char *text) {
    fk_private_put(out_, text, SIZE_MAX);
  }

  void put_plain(long double real, unsigned long long bits, fk_private_sort sort, bool negative) {
    const fk_private_scalar scalar = {real, bits, sort, negative};
    fk_private_put_scalar(out_, &scalar);
  }

  template <class T> void put_integer(T value) {
    put_plain(0, static_cast<unsigned long long>(value), FK_PRIVATE_INTEGER, is_negative(value));
  }

  template <class T> void put_type() {
    fk_private_put_type(out_, signature_with<typename std::remove_cv<T>::type>());
  }

  template <class Char> void put_quoted(char quote, const Char *units, size_t count) {
    put_plain(character_prefix<Char>::text());
    fk_private_put_quoted(out_, quote, units, sizeof(Char), count);
  }

  template <class Item, class Range> void put_items(const Range &range) {
    const char *before = "";
    put_plain("{");
    for (auto &&item : range) {
      put_plain(before);
      print_value<Item>(item);
      before = ", ";
    }
    put_plain("}");
  }

  template <class T> void put_parts(const T &, number<0>) {}
  template <class T, size_t Count> void put_parts(const T &tuple, number<Count>) {
    using std::get;
    put_parts(tuple, number<Count - 1>());
    put_plain(Count > 1 ? ", " : "");
    print_value(get<Count - 1>(tuple));
  }

  void put_address(const volatile void *address) {
    address != nullptr
        ? put_plain(0, reinterpret_cast<uintptr_t>(address), FK_PRIVATE_ADDRESS, false)
        : put_plain("nullptr");
  }

  // Rank 4: the language's own types.

  template <class T, when<is_integer<T>::value && !is_character<T>::value> = 0>
  void print_as(const T &value, rank<4>) {
    std::is_same<T, bool>::value ? put_plain(value ? "true" : "false") : put_integer(value);
  }

  template <class T, when<is_character<T>::value> = 0> void print_as(const T &value, rank<4>) {
    put_quoted('\'', &value, 1);
  }

  template <class T, when<std::is_floating_point<T>::value> = 0>
  void print_as(const T &value, rank<4>) {
    put_plain(static_cast<long double>(value), 0,
              std::is_same<T, float>::value    ? FK_PRIVATE_FLOAT
              : std::is_same<T, double>::value ? FK_PRIVATE_DOUBLE
                                               : FK_PRIVATE_LONG_DOUBLE,
              false);
  }

  template <class T, when<std::is_pointer<T>::value> = 0> void print_as(const T &value, rank<4>) {
    put_address(reinterpret_cast<const volatile void *>(value));
  }

  template <class T, when<std::is_same<T, decltype(nullptr)>::value> = 0>
  void print_as(const T &, rank<4>) {
    put_plain("nullptr");
  }

  template <class T, size_t N, when<!is_character<T>::value> = 0>
  void print_as(const T (&items)[N], rank<4>) {
    put_items<T>(items);
  }

  template <class T, size_t N, when<is_character<T>::value> = 0>
  void print_as(const T (&text)[N], rank<4>) {
    size_t size = 0;
    while (size < N && text[size] != 0) {
      size++;
    }
    put_quoted('"', text, size);
  }

  // Rank 3: standard types whose operator<< would hide something.

  template <class T, when<is_string<T>::value && is_character<item_of<T>>::value> = 0>
  void print_as(const T &text, rank<3>) {
    put_quoted('"', text.data(), text.size());
  }

  template <class T, when<is_optional<T>::value> = 0> void print_as(const T &value, rank<3>) {
    value.has_value() ? print_value(*value) : put_plain("std::nullopt");
  }

  template <class T, when<is_smart_pointer<T>::value> = 0>
  void print_as(const T &pointer, rank<3>) {
    pointer.get() != nullptr ? put_pointee(pointer, rank<1>()) : put_plain("nullptr");
  }

  template <class T, class = decltype(sizeof(*std::declval<const T &>()))>
  void put_pointee(const T &pointer, rank<1>) {
    put_plain(is_shared<T>::value ? "std::make_shared<" : "std::make_unique<");
    put_type<typename T::element_type>();
    put_plain(">(");
    print_value(*pointer);
    put_plain(")");
  }

  template <class T> void put_pointee(const T &pointer, rank<0>) {
    put_address(pointer.get());
  }

  template <class T, when<is_duration<T>::value> = 0> void print_as(const T &duration, rank<3>) {
    print_value(duration.count());
  }

  template <class T, when<is_bitset<T>::value> = 0> void print_as(const T &bits, rank<3>) {
    put_plain("0b");
    for (size_t i = bits.size(); i-- > 0;) {
      put_plain(bits[i] ? "1" : "0");
    }
  }

  // Rank 2: the user's way.

  template <class T, when<is_streamable<T>::value> = 0> void print_as(const T &value, rank<2>) {
    stream_sink<typename stream_for<T>::char_type> sink(out_);
    stream_for<T> stream(&sink);
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
      operator<<(stream, value);
    } catch (...) { // a value need not be one that its library can write
      leave_out<T>();
    }
#else
    operator<<(stream, value);
#endif
  }

  // Rank 1: by structure.

  template <class T, when<std::is_enum<T>::value> = 0> void print_as(const T &value, rank<1>) {
    const auto integer = static_cast<typename std::underlying_type<T>::type>(value);
    const char *name = enumerator_signature<T>(static_cast<unsigned long long>(integer),
                                               number<named_enumerators>());
    const char *scope = std::is_convertible<T, int>::value ? nullptr : signature_with<T>();
    if (!fk_private_put_enumerator(out_, scope, name)) {
      put_type<T>();
      put_plain("(");
      put_integer(integer);
      put_plain(")");
    }
  }

  template <class T, when<is_range<const T>::value> = 0> void print_as(const T &range, rank<1>) {
    using item = typename std::decay<decltype(*range.begin())>::type;
    put_items<typename std::conditional<std::is_same<item_of<T>, bool>::value, bool, item>::type>(
        range);
  }

  template <class T, when<is_adaptor<T>::value> = 0> void print_as(const T &adaptor, rank<1>) {
    print_value(container_in(adaptor));
  }

  template <class T, when<is_tuple<T>::value && !is_range<const T>::value> = 0,
            class = decltype(std::declval<T &>().swap(std::declval<T &>()))>
  void print_as(const T &tuple, rank<1>) {
    put_plain("{");
    put_parts(tuple, number<std::tuple_size<T>::value>());
    put_plain("}");
  }

#if defined(FK_PRIVATE_HAS_FIELDS)
  template <class T, when<is_variant<T>::value> = 0> void print_as(const T &value, rank<1>) {
    value.valueless_by_exception()
        ? leave_out<T>()
        : visit([this](const auto &held) { this->print_value(held); }, value);
  }

  template <class T, when<!is_range<const T>::value && has_fields<T, true>> = 0>
  void print_as(const T &aggregate, rank<1>) {
    put_type<T>();
    put_plain("{");
    with_fields(aggregate, [this](const auto &...field) {
      [[maybe_unused]] const char *before = "";
      ((this->put_plain(before), this->print_value(field), before = ", "), ...);
    });
    put_plain("}");
  }
#endif

  template <class T> void print_as(const T &, rank<0>) {
    leave_out<T>();
  }

  template <class T> void leave_out() {
    put_type<T>();
    put_plain("{?}");
    whole_ = false;
  }

  fk_bytes *out_;
  int depth_ = 0;
  bool whole_ = true;
};

// The fk_private_printer of a T.
template <class T> bool print_erased(fk_bytes *out, const void *value) {
  printer to(out);
  to.print_value(*static_cast<const T *>(value));
  return to.is_whole();
}

} // namespace fk_private

#endif
