// The names of types and enumerators, which a compiler tells in a template's signature. C++11.
#ifndef FUZZKEEP_PRIVATE_NAMES_HPP
#define FUZZKEEP_PRIVATE_NAMES_HPP

#include "traits.hpp"

#if defined(__GNUC__)
#define FK_PRIVATE_SIGNATURE __PRETTY_FUNCTION__
#else
#define FK_PRIVATE_SIGNATURE ""
#endif

#if defined(__clang__) // some releases only warn of a value outside an enum's range
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#elif defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#endif

namespace fk_private {

constexpr size_t named_enumerators = 64; // from 0 up

template <class T> const char *signature_with() {
  return FK_PRIVATE_SIGNATURE;
}

template <class T, T Value> const char *signature_with() {
  return FK_PRIVATE_SIGNATURE;
}

template <class T, size_t Index>
auto signature_at(rank<1>) -> decltype(signature_with<T, static_cast<T>(Index)>()) {
  return signature_with<T, static_cast<T>(Index)>();
}

template <class T, size_t> const char *signature_at(rank<0>) {
  return "";
}

template <class T> const char *enumerator_signature(unsigned long long, number<0>) {
  return "";
}

template <class T, size_t Count>
const char *enumerator_signature(unsigned long long value, number<Count>) {
  return value == Count - 1 ? signature_at<T, Count - 1>(rank<1>())
                            : enumerator_signature<T>(value, number<Count - 1>());
}

} // namespace fk_private

#if defined(__clang__)
#pragma clang diagnostic pop
#elif defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

#endif
