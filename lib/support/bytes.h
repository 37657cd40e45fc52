/* The general types: bytes, a list of strings, and an error.
 *
 * Allocation never fails: running out of memory aborts. */
#ifndef FUZZKEEP_SUPPORT_BYTES_H
#define FUZZKEEP_SUPPORT_BYTES_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FK_COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* The arguments for "%zu thing%s". */
#define FK_PLURAL(count) (size_t)(count), (count) == 1 ? "" : "s"
/* These two evaluate an argument twice. */
#define FK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FK_MAX(a, b) ((a) > (b) ? (a) : (b))

#if defined(__GNUC__)
#define FK_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define FK_PRINTF(text, first)
#endif

/* Variables that are freed when they leave scope. Not for the ISO C replay path. */
#define FK_AUTO __attribute__((cleanup(fk_string_free)))
#define FK_BYTES(name) __attribute__((cleanup(fk_bytes_free))) fk_bytes name = {NULL, 0, 0}
#define FK_STRINGS(name) __attribute__((cleanup(fk_strings_free))) fk_strings name = {NULL, 0, 0}

/* Returns zeroed memory. */
void *fk_alloc(size_t size);
/* Resizes an array to `count` items; new items are not initialized. */
void *fk_resize(void *items, size_t count, size_t item_size);

/* These return strings that the caller frees. */
char *fk_copy(const char *text);
char *fk_copy_n(const char *text, size_t size);
char *fk_format(const char *format, ...) FK_PRINTF(1, 2);
void fk_string_free(char **text);
/* Frees `*text`, which then owns `with`. */
void fk_string_replace(char **text, char *with);

bool fk_equal(const char *a, const char *b);
static inline bool fk_is_set(const char *text) {
  return text != NULL && text[0] != '\0';
}
bool fk_starts_with(const char *text, const char *prefix);
bool fk_ends_with(const char *text, const char *suffix);
/* Whether `test(text, item)` holds for an item of the array. */
#define FK_ANY(test, text, array) fk_any(test, text, array, FK_COUNT(array))
bool fk_any(bool (*test)(const char *, const char *), const char *text, const char *const *items,
            size_t count);
bool fk_contains(const char *text, const char *part);
/* The part of a path after its last slash. */
const char *fk_base_name(const char *path);

/* Growable bytes. All zero is empty. Once allocated, a NUL follows the last byte. */
typedef struct fk_bytes {
  char *data;
  size_t size;
  size_t capacity;
} fk_bytes;

void fk_bytes_add(fk_bytes *bytes, const void *data, size_t size);
void fk_bytes_add_text(fk_bytes *bytes, const char *text);
void fk_bytes_printf(fk_bytes *bytes, const char *format, ...) FK_PRINTF(2, 3);
void fk_bytes_vprintf(fk_bytes *bytes, const char *format, va_list arguments) FK_PRINTF(2, 0);
/* Appends what a variadic function was given, whose last parameter is `format`. */
#define FK_ADD_FORMATTED(bytes, format)                                                            \
  do {                                                                                             \
    va_list fk_arguments;                                                                          \
    va_start(fk_arguments, format);                                                                \
    fk_bytes_vprintf(bytes, format, fk_arguments);                                                 \
    va_end(fk_arguments);                                                                          \
  } while (0)
/* Replaces the content. `data` must not point into `bytes`. */
void fk_bytes_set(fk_bytes *bytes, const void *data, size_t size);
/* Removes `count` bytes at `start`. */
void fk_bytes_erase(fk_bytes *bytes, size_t start, size_t count);
void fk_bytes_replace(fk_bytes *bytes, char from, char to);
/* The content; never NULL. */
const char *fk_bytes_text(const fk_bytes *bytes);
bool fk_bytes_equal(const fk_bytes *a, const fk_bytes *b);
/* Gives the content to the caller as a string and leaves `bytes` empty. */
char *fk_bytes_take(fk_bytes *bytes);
void fk_bytes_free(fk_bytes *bytes);

/* 64-bit FNV-1a, for telling inputs apart. The folder of a shard depends on it. */
uint64_t fk_hash(const void *data, size_t size);
/* Advances `state` and returns the next number of the SplitMix64 sequence. */
uint64_t fk_random(uint64_t *state);

/* A list that owns its strings. All zero is empty. Once allocated, NULL follows the last item. */
typedef struct fk_strings {
  char **items;
  size_t count;
  size_t capacity;
} fk_strings;

void fk_strings_add(fk_strings *strings, const char *text);
/* Adds it unless the list has it, and returns whether it did. */
bool fk_strings_add_once(fk_strings *strings, const char *text);
/* Adds the arguments up to a NULL. */
void fk_strings_add_many(fk_strings *strings, ...);
void fk_strings_add_list(fk_strings *strings, va_list items);
void fk_strings_add_all(fk_strings *strings, const fk_strings *more);
void fk_strings_printf(fk_strings *strings, const char *format, ...) FK_PRINTF(2, 3);
/* Adds a string that the list then owns. */
void fk_strings_adopt(fk_strings *strings, char *text);
bool fk_strings_has(const fk_strings *strings, const char *text);
/* What follows `prefix` in the last item that starts with it, or NULL. */
const char *fk_strings_value(const fk_strings *strings, const char *prefix);
/* The caller frees it. */
char *fk_strings_join(const fk_strings *strings, const char *separator);
void fk_strings_sort(fk_strings *strings);
void fk_strings_free(fk_strings *strings);

/* Why a function returned false, as a sentence for the user. Longer texts are cut. */
typedef struct fk_error {
  char text[2048];
} fk_error;
/* In place of an error that nobody reads. */
#define FK_IGNORED (&(fk_error){{0}})

/* Sets the error, which may itself be an argument, and returns false. */
bool fk_fail(fk_error *error, const char *format, ...) FK_PRINTF(2, 3);

#endif
