/* What the macros and templates of FuzzKeep's headers call. None of it is for users. */
#ifndef FUZZKEEP_PRIVATE_RUNTIME_H
#define FUZZKEEP_PRIVATE_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>

#if defined(__GNUC__)
#define FK_PRIVATE_ATTRIBUTES(...) __attribute__((__VA_ARGS__))
#else
#define FK_PRIVATE_ATTRIBUTES(...)
#endif

#if defined(__clang__) /* keeps a wrapper out of stacks, and so out of a bug's signature */
#define FK_PRIVATE_APART __attribute__((noinline))
#define FK_PRIVATE_UNSEEN __attribute__((nodebug))
#else
#define FK_PRIVATE_APART
#define FK_PRIVATE_UNSEEN
#endif

#ifdef __cplusplus
extern "C" {
#endif

struct fk_bytes;
struct fk_seed;
struct fk_test;

typedef enum fk_private_language {
  FK_PRIVATE_C,
  FK_PRIVATE_CXX, /* the property catches the exception that FK_ASSUME throws */
  FK_PRIVATE_CXX_WITHOUT_EXCEPTIONS
} fk_private_language;

void fk_private_property(const char *mark, void (*run)(struct fk_test *),
                         fk_private_language language, const char *chosen);
void fk_private_seed(const char *mark, void (*give)(struct fk_seed *));

/* Printing. A printer returns false if it had to leave out a part of the value. */

typedef bool (*fk_private_printer)(struct fk_bytes *out, const void *value);

typedef enum fk_private_sort {
  FK_PRIVATE_INTEGER,
  FK_PRIVATE_ADDRESS,
  FK_PRIVATE_FLOAT,
  FK_PRIVATE_DOUBLE,
  FK_PRIVATE_LONG_DOUBLE
} fk_private_sort;

typedef struct fk_private_scalar {
  long double real;        /* of any number */
  unsigned long long bits; /* of an integer or an address */
  fk_private_sort sort;
  bool negative; /* of an integer */
} fk_private_scalar;

/* `size` is SIZE_MAX for a string that ends in NUL. */
void fk_private_put(struct fk_bytes *out, const char *text, size_t size);
/* The printer of an fk_private_scalar. */
bool fk_private_put_scalar(struct fk_bytes *out, const void *scalar);
/* A literal of `count` characters that have `width` bytes each. */
void fk_private_put_quoted(struct fk_bytes *out, char quote, const void *units, size_t width,
                           size_t count);
/* The name of T, from the signature of a function template that has this one parameter. */
void fk_private_put_type(struct fk_bytes *out, const char *signature);
/* The enumerator that is the last argument in `signature`, after the name of T in `type` unless
 * that is NULL. Returns false if the value has no name. */
bool fk_private_put_enumerator(struct fk_bytes *out, const char *type, const char *signature);
/* The label of a variant's alternative: its type's name if that is the user's own and no other has
 * it, and else its index. `signatures` has NULL for the types of the language. */
void fk_private_put_alternative(struct fk_bytes *out, const char *const *signatures, size_t count,
                                size_t index);
bool fk_private_has_room(const struct fk_bytes *out);

/* Ending a property. */

/* Returns only if the caller `throws` and the property catches. */
void fk_private_reject(struct fk_test *t, const char *condition, bool throws);
FK_PRIVATE_ATTRIBUTES(noreturn, format(printf, 5, 6))
void fk_private_fail(struct fk_test *t, const char *file, int line, const char *condition,
                     const char *format, ...);
/* `sides` is the source text of both, with a comma between them. */
FK_PRIVATE_ATTRIBUTES(noreturn)
void fk_private_fail_between(struct fk_test *t, const char *file, int line, const char *sides,
                             const char *relation, fk_private_printer print_left, const void *left,
                             fk_private_printer print_right, const void *right);
FK_PRIVATE_ATTRIBUTES(noreturn) void fk_private_misuse(const char *name, const char *text);

/* Draws. Their bytes end in a NUL, and last until the next draw. */

typedef void (*fk_private_labeller)(const void *context, size_t index, struct fk_bytes *out);

float fk_private_any_float(struct fk_test *t, const char *name);
size_t fk_private_choice(struct fk_test *t, const char *name, size_t count,
                         fk_private_labeller label, const void *context);
const char *fk_private_data(struct fk_test *t, const char *name, size_t min_size, size_t max_size,
                            size_t *size);
const char *fk_private_string_of(struct fk_test *t, const char *name, const char *letters,
                                 size_t count, size_t min_size, size_t max_size, size_t *size);
const char *fk_private_regex(struct fk_test *t, const char *name, const char *text, size_t max_size,
                             size_t *size);
void fk_private_steps(struct fk_test *t, const char *name, size_t max_count, size_t operations,
                      fk_private_labeller label, const void *labels,
                      bool (*step)(struct fk_test *t, size_t operation, void *context),
                      void *context);

/* In an FK_SEED, gives a choice its label. */
void fk_private_seed_label(struct fk_seed *s, const char *name, fk_private_labeller label,
                           const void *context, size_t index);

/* Opens a list. fk_private_item() then opens its next item, or closes it and returns false. */
void fk_private_list(struct fk_test *t, const char *name, size_t min_count, size_t max_count);
bool fk_private_item(struct fk_test *t, bool needed, bool allowed);
void fk_private_end_item(struct fk_test *t, const char *list);

typedef struct fk_private_mark {
  size_t count;
  size_t depth;
  size_t held;
} fk_private_mark;

fk_private_mark fk_private_here(struct fk_test *t);
/* Takes the values since `mark` out of the input's draws, as if it had never given them. */
void fk_private_discard(struct fk_test *t, const fk_private_mark *mark, const char *why);
/* Around the draws of one C++ value, which `print` prints if anybody wants that. It is NULL if an
 * exception has cut the value short; what is still open is then closed. */
fk_private_mark fk_private_hold(struct fk_test *t);
void fk_private_release(struct fk_test *t, const fk_private_mark *mark, fk_private_printer print,
                        const void *value);

/* Results: the C++ values that draws give, as a record holds them. */

/* Whether this run's values go into a record, or are compared with one. */
extern bool fk_private_for_record;

/* Gives `s` the value, as an FK_SEED would. */
typedef void (*fk_private_describer)(struct fk_seed *s, const char *name, const void *value);
void fk_private_result(struct fk_test *t, const char *name, fk_private_describer describe,
                       const void *value);
/* The names of the `count` fields of the aggregate with that number, or NULL. It is slow. */
const char *const *fk_private_field_names(int number, size_t count);
/* Whether the description is so large or so deep that it is to say no more. */
bool fk_private_seed_is_full(struct fk_seed *s);
/* A value of which nothing is known. */
void fk_private_seed_any(struct fk_seed *s, const char *name);
/* The start of a long text stands for it. */
void fk_private_seed_text(struct fk_seed *s, const char *name, const void *data, size_t size);
/* Without the last digits, in which two compilers may differ. */
void fk_private_seed_rounded(struct fk_seed *s, const char *name, double value);
/* Closes a list whose order means nothing. */
void fk_private_seed_end_sorted(struct fk_seed *s);

/* Test frameworks; see lib/harness/framework.h. */

/* Call before main(). `run` starts the framework, and calls `body` in one of its tests. */
void fk_private_framework(const char *name, void (*run)(void (*body)(void)));
/* Likewise, for a framework that skips by an exception: `surround` makes the call and catches it.
 */
void fk_private_framework_skips(void (*surround)(void (*call)(void *context), void *context));
void fk_private_framework_skipped(void);
FK_PRIVATE_ATTRIBUTES(noreturn)
void fk_private_framework_failed(const char *file, int line, const char *message);
FK_PRIVATE_ATTRIBUTES(noreturn) void fk_private_framework_misused(const char *text);

#ifdef __cplusplus
}
#endif

#endif
