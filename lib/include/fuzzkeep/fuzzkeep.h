/* Typed properties, for C99 and C++11 or later. docs/properties.md is the manual.
 * fuzzkeep.hpp adds draws of C++ types.
 *
 *   FK_PROPERTY(round_trip, t) {
 *     int64_t level = fk_int(t, "level", 0, 9);
 *     const char *text = fk_string(t, "text", 64);
 *     FK_ASSUME(t, text[0] != '#');
 *     FK_CHECK(t, survives(text, level));
 *   }
 *
 * Bounds are inclusive. Drawn memory has its exact size and is freed when the property ends. A name
 * is 1 to 64 characters of printable ASCII without = , " [ ] { }. Use `t` on one thread only.
 *
 * A misuse, such as `min` above `max` or a draw outside a property, fails with a message that names
 * the call. The greatest size or count is 16,777,216. From a nesting depth of 100 every draw gives
 * its simplest value, and depth 200 is a misuse. A group counts as one level, and a list item as
 * two. */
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
/* A string of the bytes in `letters`: at most 256, and no UTF-8 character of several bytes. */
const char *fk_string_of(fk_test *t, const char *name, const char *letters, size_t min_size,
                         size_t max_size);
/* A string that the regular expression matches as a whole. Any syntax but this is a misuse:
 *
 *   abc \. \t \n \r \f \v    those characters, in UTF-8
 *   \x80                     that byte
 *   [a-z] \d \w \s           one of those characters; a set may hold UTF-8
 *   . [^a] \D \W \S          another ASCII character, never NUL; . gives no line end
 *   a|b (a) (?:a)            alternatives and groups
 *   * + ? {3} {3,} {3,5}     repeats, each also lazy
 *   ^ first, $ last          nothing
 *
 * A pattern has at most 4,096 bytes, groups 100 deep, counts up to 1,000, and 20,000 parts with its
 * repeats written out. */
const char *fk_regex(fk_test *t, const char *name, const char *pattern, size_t max_size);

/* An array whose zeroed items `draw_item` fills in. Sets *count. Items move as the array grows, so
 * one must not point into itself, and in C++ it must be trivially copyable. */
void *fk_list(fk_test *t, const char *name, size_t min_count, size_t max_count, size_t *count,
              size_t item_size, void (*draw_item)(fk_test *t, void *item, void *context),
              void *context);
/* Calls `step` at most `max_count` times, each with the index of one of the `operations`, as in
 * "push|pop". It draws its arguments, acts and checks. If the operation does not apply now, it
 * changes nothing and returns false. In a seed, the steps are a list, and each item has the
 * operation's label and then its draws. */
void fk_steps(fk_test *t, const char *name, size_t max_count, const char *operations,
              bool (*step)(fk_test *t, size_t operation, void *context), void *context);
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

#ifdef __cplusplus
}
#endif

#include "private/macros.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `t` and `s` name parameters */

/* FK_PROPERTY(name, t) { ... } */
/* clang-format off */
#define FK_PROPERTY(name, t)                                                                       \
  FK_PRIVATE_APART static void name##_property(fk_test *);                                         \
  FK_PRIVATE_UNSEEN static void fk_run_##name(fk_test *fk_running) {                               \
    FK_PRIVATE_CALL(name##_property(fk_running))                                                   \
  }                                                                                                \
  FK_PRIVATE_AT_START(                                                                             \
      fk_add_##name,                                                                               \
      fk_private_property("FuzzKeep property " FK_PRIVATE_TEXT(__LINE__) " " #name, fk_run_##name, \
                          FK_PRIVATE_LANGUAGE, FUZZKEEP_PROPERTY))                                 \
  static void name##_property(fk_test *t)
/* clang-format on */

/* FK_SEED(property, label, s) { fk_seed_int(s, "level", 9); ... } */
#define FK_SEED(property, label, s)                                                                \
  static void property##_seed_##label(fk_seed *);                                                  \
  FK_PRIVATE_AT_START(                                                                             \
      fk_add_##property##_seed_##label,                                                            \
      fk_private_seed("FuzzKeep seed " #property "/" #label, property##_seed_##label))             \
  static void property##_seed_##label(fk_seed *s)

/* NOLINTEND(bugprone-macro-parentheses) */

/* Fail the property unless the condition holds. The condition's text is part of the signature. The
 * message, a printf format and its arguments, is not. These work in helper functions too. */
#define FK_CHECK(t, ...)                                                                           \
  (FK_PRIVATE_FAILS(__VA_ARGS__) ? fk_private_fail(t, __FILE__, __LINE__, #__VA_ARGS__, "%s", "")  \
                                 : (void)0)
#define FK_CHECK_MSG(t, condition, ...)                                                            \
  ((condition) ? (void)0 : fk_private_fail(t, __FILE__, __LINE__, #condition, __VA_ARGS__))

/* FK_CHECK_EQ(t, a, b) evaluates a and then b, once each, and prints both if it fails. In C, which
 * must be C11, they are numbers or pointers. In C++ the operator is built in, or is in the type's
 * namespace. Integers compare by value, whatever their types, so -1 is less than 1u. */
#define FK_CHECK_EQ(t, ...) FK_PRIVATE_COMPARE(t, equal, ==, #__VA_ARGS__, __VA_ARGS__)
#define FK_CHECK_NE(t, ...) FK_PRIVATE_COMPARE(t, unequal, !=, #__VA_ARGS__, __VA_ARGS__)
#define FK_CHECK_LT(t, ...) FK_PRIVATE_COMPARE(t, less, <, #__VA_ARGS__, __VA_ARGS__)
#define FK_CHECK_LE(t, ...) FK_PRIVATE_COMPARE(t, at_most, <=, #__VA_ARGS__, __VA_ARGS__)
#define FK_CHECK_GT(t, ...) FK_PRIVATE_COMPARE(t, greater, >, #__VA_ARGS__, __VA_ARGS__)
#define FK_CHECK_GE(t, ...) FK_PRIVATE_COMPARE(t, at_least, >=, #__VA_ARGS__, __VA_ARGS__)

/* Rejects the input unless the condition holds: by an exception in C++, by longjmp in C.
 *
 * In C++ without exceptions, no destructor runs. What the input had allocated is then no leak, and
 * a worker starts anew after 32 MB of it. A bundled harness keeps that memory.
 *
 * @random replaces rejected inputs, for up to 10 times MAX_COUNT or 1,000 tries, whichever is more.
 * It fails if fewer than 5% were accepted by then. */
#define FK_ASSUME(t, ...)                                                                          \
  (FK_PRIVATE_FAILS(__VA_ARGS__) ? FK_PRIVATE_REJECT(t, #__VA_ARGS__) : (void)0)

#endif
