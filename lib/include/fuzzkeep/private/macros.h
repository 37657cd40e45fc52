/* The parts of the macros in fuzzkeep.h that differ between languages and compilers. */
#ifndef FUZZKEEP_PRIVATE_MACROS_H
#define FUZZKEEP_PRIVATE_MACROS_H

#include "runtime.h"

#include <stdint.h>

#ifndef FUZZKEEP_PROPERTY /* set by the keywords PROPERTY and ALL_PROPERTIES */
#define FUZZKEEP_PROPERTY ""
#endif

#define FK_PRIVATE_QUOTE(text) #text
#define FK_PRIVATE_TEXT(macro) FK_PRIVATE_QUOTE(macro)

#if defined(__cplusplus) && (defined(__cpp_exceptions) || defined(_CPPUNWIND))
struct fk_private_rejection {};
#define FK_PRIVATE_LANGUAGE FK_PRIVATE_CXX
#define FK_PRIVATE_REJECT(t, text) (fk_private_reject(t, text, true), throw fk_private_rejection())
#define FK_PRIVATE_CALL(call)                                                                      \
  try {                                                                                            \
    call;                                                                                          \
  } catch (const fk_private_rejection &) {                                                         \
  }
#else
#ifdef __cplusplus
#define FK_PRIVATE_LANGUAGE FK_PRIVATE_CXX_WITHOUT_EXCEPTIONS
#else
#define FK_PRIVATE_LANGUAGE FK_PRIVATE_C
#endif
#define FK_PRIVATE_REJECT(t, text) fk_private_reject(t, text, false)
#define FK_PRIVATE_CALL(call) call;
#endif

#if defined(__GNUC__)
#define FK_PRIVATE_AT_START(id, call)                                                              \
  __attribute__((constructor)) static void id(void) {                                              \
    call;                                                                                          \
  }
#elif defined(__cplusplus)
#define FK_PRIVATE_AT_START(id, call) static const bool id = (call, true);
#elif defined(_MSC_VER)
#pragma section(".CRT$XCU", read)
#define FK_PRIVATE_AT_START(id, call)                                                              \
  static void id(void) {                                                                           \
    call;                                                                                          \
  }                                                                                                \
  __declspec(allocate(".CRT$XCU")) void (*id##_pointer)(void) = id;
#else
#error "FK_PROPERTY needs a compiler that can run code before main(); compile this file as C++"
#endif

/* Each check has its comparison in the user's function, where an engine learns from it. */
#if defined(__GNUC__)
#define FK_PRIVATE_INLINE __attribute__((always_inline, unused)) inline
#else
#define FK_PRIVATE_INLINE inline
#endif

/* FK_PRIVATE_FAILS takes one argument, so that FK_CHECK(t, ok, "why") does not compile. */
#ifdef __cplusplus
#define FK_PRIVATE_FAILS(...) (!bool(__VA_ARGS__))
#if __cplusplus >= 201103L || defined(_MSC_VER)
extern "C++" {
#include "compare.hpp"
}
#endif
#define FK_PRIVATE_COMPARE(t, relation, symbol, text, ...)                                         \
  (static_cast<void>(::fk_private::comparison<::fk_private::relation>{                             \
      {t, __FILE__, __LINE__, text, #symbol}, __VA_ARGS__}))
#else
#if defined(__GNUC__) /* an inline function of the user's may not call a static one */
#define FK_PRIVATE_C_INLINE extern __attribute__((gnu_inline)) FK_PRIVATE_INLINE
#define FK_PRIVATE_QUIET                                                                           \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wfloat-equal\"")
#define FK_PRIVATE_LOUD _Pragma("GCC diagnostic pop")
#else
#define FK_PRIVATE_C_INLINE static inline
#define FK_PRIVATE_QUIET
#define FK_PRIVATE_LOUD
#endif
#define FK_PRIVATE_FAILS(...) (!fk_private_holds(__VA_ARGS__))
#define FK_PRIVATE_COMPARE(t, relation, symbol, text, a, b)                                        \
  do {                                                                                             \
    const fk_private_scalar fk_left = FK_PRIVATE_SCALAR(a);                                        \
    const fk_private_scalar fk_right = FK_PRIVATE_SCALAR(b);                                       \
    FK_PRIVATE_QUIET                                                                               \
    if (!(fk_left.sort >= FK_PRIVATE_FLOAT || fk_right.sort >= FK_PRIVATE_FLOAT                    \
              ? fk_left.real symbol fk_right.real                                                  \
          : fk_left.negative != fk_right.negative ? fk_right.negative symbol fk_left.negative      \
                                                  : fk_left.bits symbol fk_right.bits)) {          \
      fk_private_fail_between(t, __FILE__, __LINE__, text, #symbol, fk_private_put_scalar,         \
                              &fk_left, fk_private_put_scalar, &fk_right);                         \
    }                                                                                              \
    FK_PRIVATE_LOUD                                                                                \
  } while (0)

/* clang-format off */
#if defined(__SIZEOF_INT128__) /* would be taken for an address */
#define FK_PRIVATE_TOO_WIDE __int128_t: "too wide", __uint128_t: "too wide",
#else
#define FK_PRIVATE_TOO_WIDE
#endif
/* The conditional widens every integer, a bit-field too, and leaves a pointer as it is. */
#define FK_PRIVATE_SCALAR(x)                                                                       \
  _Generic(1 ? (x) : 0LL, FK_PRIVATE_TOO_WIDE                                                      \
           long long: fk_private_signed, unsigned long long: fk_private_unsigned,                  \
           float: fk_private_float, double: fk_private_double,                                     \
           long double: fk_private_long_double, default: fk_private_address)(x)
/* clang-format on */

#define FK_PRIVATE_MAKER(name, type, ...)                                                          \
  FK_PRIVATE_C_INLINE fk_private_scalar fk_private_##name(type x) {                                \
    const fk_private_scalar scalar = {__VA_ARGS__};                                                \
    return scalar;                                                                                 \
  }
FK_PRIVATE_MAKER(signed, long long, (long double)x, (unsigned long long)x, FK_PRIVATE_INTEGER,
                 x < 0)
FK_PRIVATE_MAKER(unsigned, unsigned long long, (long double)x, x, FK_PRIVATE_INTEGER, false)
FK_PRIVATE_MAKER(float, float, x, 0, FK_PRIVATE_FLOAT, false)
FK_PRIVATE_MAKER(double, double, x, 0, FK_PRIVATE_DOUBLE, false)
FK_PRIVATE_MAKER(long_double, long double, x, 0, FK_PRIVATE_LONG_DOUBLE, false)
FK_PRIVATE_MAKER(address, const volatile void *, 0, (uintptr_t)x, FK_PRIVATE_ADDRESS, false)

FK_PRIVATE_C_INLINE bool fk_private_holds(bool condition) {
  return condition;
}
#endif

#endif
