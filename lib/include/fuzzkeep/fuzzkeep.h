/* Typed properties, for C99 and C++11 or later. docs/properties.md is the manual.
 *
 *   FK_PROPERTY(round_trip, t) {
 *     int64_t level = fk_int(t, "level", 0, 9);
 *     const char *text = fk_string(t, "text", 64);
 *     FK_ASSUME(t, text[0] != '#');
 *     FK_CHECK(t, survives(text, level));
 *   }
 *
 * Bounds are inclusive. Drawn memory has its exact size and is freed when the property ends. A name
 * is 1 to 64 characters of printable ASCII without = , " [ ] { }. Use `t` on one thread only. */
#ifndef FUZZKEEP_FUZZKEEP_H
#define FUZZKEEP_FUZZKEEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fk_test fk_test;
typedef struct fk_seed fk_seed;

int64_t fk_int(fk_test *t, const char *name, int64_t min, int64_t max);
uint64_t fk_uint(fk_test *t, const char *name, uint64_t min, uint64_t max);
bool fk_bool(fk_test *t, const char *name);
/* Never NaN. A bound may be infinite, and -0.0 counts as less than 0.0. */
double fk_double(fk_test *t, const char *name, double min, double max);
/* Includes the infinities and NaN. */
double fk_any_double(fk_test *t, const char *name);
/* The index of one of at most 256 labels, as in "leaf|add|divide". The first is the simplest. */
size_t fk_choice(fk_test *t, const char *name, const char *labels);
/* Any bytes. Sets *size. */
const uint8_t *fk_data(fk_test *t, const char *name, size_t min_size, size_t max_size,
                       size_t *size);
/* At most `max_size` bytes other than NUL, then a NUL. */
const char *fk_string(fk_test *t, const char *name, size_t max_size);
/* The same, and valid UTF-8. */
const char *fk_utf8(fk_test *t, const char *name, size_t max_size);

/* An array whose zeroed items `draw_item` fills in. Sets *count. Items move as the array grows. */
void *fk_list(fk_test *t, const char *name, size_t min_count, size_t max_count, size_t *count,
              size_t item_size, void (*draw_item)(fk_test *t, void *item, void *context),
              void *context);
/* The draws between these two are one value: a struct, or a node of a tree. */
void fk_begin(fk_test *t, const char *name);
void fk_end(fk_test *t);
/* Zeroed memory that is freed when the property ends. */
void *fk_memory(fk_test *t, size_t size);

/* In an FK_SEED, these give the draw `name` its value. In a list, an item's name is NULL. */
void fk_seed_int(fk_seed *s, const char *name, int64_t value);
void fk_seed_uint(fk_seed *s, const char *name, uint64_t value);
void fk_seed_bool(fk_seed *s, const char *name, bool value);
void fk_seed_double(fk_seed *s, const char *name, double value);
/* Also gives fk_choice() its label. */
void fk_seed_string(fk_seed *s, const char *name, const char *value);
void fk_seed_data(fk_seed *s, const char *name, const void *data, size_t size);
/* Open a list, or a struct or an item of several draws. fk_seed_end() closes either. */
void fk_seed_list(fk_seed *s, const char *name);
void fk_seed_begin(fk_seed *s, const char *name);
void fk_seed_end(fk_seed *s);

/* NOLINTBEGIN(bugprone-macro-parentheses): `t` and `s` name parameters */

/* FK_PROPERTY(name, t) { ... } */
#define FK_PROPERTY(name, t)                                                                       \
  FK_PRIVATE_APART static void name##_property(fk_test *);                                         \
  FK_PRIVATE_UNSEEN static void fk_run_##name(fk_test *fk_running){FK_PRIVATE_CALL(                \
      name##_property(fk_running))} FK_PRIVATE_AT_START(fk_add_##name,                             \
                                                        fk_private_property(                       \
                                                            "FuzzKeep property " #name,            \
                                                            fk_run_##name, FK_PRIVATE_CATCHES,     \
                                                            FUZZKEEP_PROPERTY)) static void        \
      name##_property(fk_test *t)

/* FK_SEED(property, label, s) { fk_seed_int(s, "level", 9); ... } */
#define FK_SEED(property, label, s)                                                                \
  static void property##_seed_##label(fk_seed *);                                                  \
  FK_PRIVATE_AT_START(                                                                             \
      fk_add_##property##_seed_##label,                                                            \
      fk_private_seed("FuzzKeep seed " #property "/" #label, property##_seed_##label))             \
  static void property##_seed_##label(fk_seed *s)

/* NOLINTEND(bugprone-macro-parentheses) */

/* Fail the property unless `condition` holds. The message is a printf format and its arguments. */
#define FK_CHECK(t, condition)                                                                     \
  ((condition) ? (void)0 : fk_private_fail(t, __FILE__, __LINE__, #condition, "%s", ""))
#define FK_CHECK_MSG(t, condition, ...)                                                            \
  ((condition) ? (void)0 : fk_private_fail(t, __FILE__, __LINE__, #condition, __VA_ARGS__))

/* Abandons the input unless `condition` holds: by an exception in C++, by longjmp in C. */
#define FK_ASSUME(t, condition) ((condition) ? (void)0 : FK_PRIVATE_REJECT(t, #condition))

/* The rest serves the macros above. */

#ifndef FUZZKEEP_PROPERTY /* set by the keyword PROPERTY */
#define FUZZKEEP_PROPERTY ""
#endif

void fk_private_property(const char *mark, void (*run)(fk_test *), bool catches,
                         const char *chosen);
void fk_private_seed(const char *mark, void (*give)(fk_seed *));
/* Returns only if the caller `throws` and the property catches. */
void fk_private_reject(fk_test *t, const char *condition, bool throws);
#if defined(__GNUC__)
__attribute__((noreturn, format(printf, 5, 6)))
#endif
void fk_private_fail(fk_test *t, const char *file, int line, const char *condition,
                     const char *format, ...);

#ifdef __cplusplus
}
#endif

#if defined(__cplusplus) && (defined(__cpp_exceptions) || defined(_CPPUNWIND))
struct fk_private_rejection {};
#define FK_PRIVATE_CATCHES true
#define FK_PRIVATE_REJECT(t, text) (fk_private_reject(t, text, true), throw fk_private_rejection())
#define FK_PRIVATE_CALL(call)                                                                      \
  try {                                                                                            \
    call;                                                                                          \
  } catch (const fk_private_rejection &) {                                                         \
  }
#else
#define FK_PRIVATE_CATCHES false
#define FK_PRIVATE_REJECT(t, text) fk_private_reject(t, text, false)
#define FK_PRIVATE_CALL(call) call;
#endif

#if defined(__clang__) /* keeps the wrapper out of stacks, and so out of a bug's signature */
#define FK_PRIVATE_APART __attribute__((noinline))
#define FK_PRIVATE_UNSEEN __attribute__((nodebug))
#else
#define FK_PRIVATE_APART
#define FK_PRIVATE_UNSEEN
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

#endif
