#include "support/bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *require_memory(void *memory) {
  if (memory == NULL) {
    fputs("fuzzkeep: out of memory\n", stderr);
    abort();
  }
  return memory;
}

void *fk_alloc(size_t size) {
  return require_memory(calloc(1, FK_MAX(size, 1)));
}

void *fk_resize(void *items, size_t count, size_t item_size) {
  bool fits = count <= SIZE_MAX / item_size;
  return require_memory(fits ? realloc(items, FK_MAX(count, 1) * item_size) : NULL);
}

char *fk_copy(const char *text) {
  return fk_copy_n(text, strlen(text));
}

char *fk_copy_n(const char *text, size_t size) {
  return (char *)memcpy(fk_alloc(size + 1), text, size);
}

char *fk_format(const char *format, ...) {
  fk_bytes text = {NULL, 0, 0};
  FK_ADD_FORMATTED(&text, format);
  return text.data;
}

void fk_string_replace(char **text, char *with) {
  free(*text);
  *text = with;
}

void fk_string_free(char **text) {
  free(*text);
  *text = NULL;
}

bool fk_equal(const char *a, const char *b) {
  return strcmp(a, b) == 0;
}

bool fk_starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool fk_ends_with(const char *text, const char *suffix) {
  size_t size = strlen(text);
  return size >= strlen(suffix) && fk_equal(text + size - strlen(suffix), suffix);
}

bool fk_contains(const char *text, const char *part) {
  return strstr(text, part) != NULL;
}

bool fk_any(bool (*test)(const char *, const char *), const char *text, const char *const *items,
            size_t count) {
  while (count > 0 && !test(text, items[count - 1])) {
    count--;
  }
  return count > 0;
}

const char *fk_base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash != NULL ? slash + 1 : path;
}

static void reserve(fk_bytes *bytes, size_t more) {
  if (bytes->data == NULL || more >= bytes->capacity - bytes->size) {
    bytes->capacity = FK_MAX(bytes->size + more + 1, bytes->capacity * 2);
    bytes->data = (char *)fk_resize(bytes->data, bytes->capacity, 1);
  }
}

void fk_bytes_add(fk_bytes *bytes, const void *data, size_t size) {
  reserve(bytes, size);
  if (size > 0) {
    memcpy(bytes->data + bytes->size, data, size);
  }
  bytes->size += size;
  bytes->data[bytes->size] = '\0';
}

void fk_bytes_add_text(fk_bytes *bytes, const char *text) {
  fk_bytes_add(bytes, text, strlen(text));
}

void fk_bytes_vprintf(fk_bytes *bytes, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int needed = vsnprintf(NULL, 0, format, again);
  va_end(again);
  size_t size = needed > 0 ? (size_t)needed : 0;
  reserve(bytes, size);
  vsnprintf(bytes->data + bytes->size, size + 1, format, arguments);
  bytes->size += size;
  bytes->data[bytes->size] = '\0';
}

void fk_bytes_printf(fk_bytes *bytes, const char *format, ...) {
  FK_ADD_FORMATTED(bytes, format);
}

void fk_bytes_set(fk_bytes *bytes, const void *data, size_t size) {
  bytes->size = 0;
  fk_bytes_add(bytes, data, size);
}

void fk_bytes_erase(fk_bytes *bytes, size_t start, size_t count) {
  if (count > 0) {
    memmove(bytes->data + start, bytes->data + start + count, bytes->size - start - count + 1);
    bytes->size -= count;
  }
}

void fk_bytes_replace(fk_bytes *bytes, char from, char to) {
  for (size_t i = 0; i < bytes->size; i++) {
    bytes->data[i] = (char)(bytes->data[i] == from ? to : bytes->data[i]);
  }
}

const char *fk_bytes_text(const fk_bytes *bytes) {
  return bytes->data != NULL ? bytes->data : "";
}

bool fk_bytes_equal(const fk_bytes *a, const fk_bytes *b) {
  return a->size == b->size && memcmp(fk_bytes_text(a), fk_bytes_text(b), a->size) == 0;
}

char *fk_bytes_take(fk_bytes *bytes) {
  char *text = bytes->data != NULL ? bytes->data : fk_copy("");
  memset(bytes, 0, sizeof *bytes);
  return text;
}

void fk_bytes_free(fk_bytes *bytes) {
  free(bytes->data);
  memset(bytes, 0, sizeof *bytes);
}

uint64_t fk_hash(const void *data, size_t size) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (size_t i = 0; i < size; i++) {
    hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3U;
  }
  return hash;
}

uint64_t fk_random(uint64_t *state) {
  uint64_t value = *state += 0x9e3779b97f4a7c15U;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
  value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
  return value ^ (value >> 31);
}

void fk_strings_adopt(fk_strings *strings, char *text) {
  if (strings->items == NULL || strings->count + 1 >= strings->capacity) {
    strings->capacity = FK_MAX(strings->capacity * 2, 8);
    strings->items = (char **)fk_resize(strings->items, strings->capacity, sizeof(char *));
  }
  strings->items[strings->count++] = text;
  strings->items[strings->count] = NULL;
}

void fk_strings_add(fk_strings *strings, const char *text) {
  fk_strings_adopt(strings, fk_copy(text));
}

void fk_strings_add_all(fk_strings *strings, const fk_strings *more) {
  for (size_t i = 0; i < more->count; i++) {
    fk_strings_add(strings, more->items[i]);
  }
}

void fk_strings_printf(fk_strings *strings, const char *format, ...) {
  fk_bytes text = {NULL, 0, 0};
  FK_ADD_FORMATTED(&text, format);
  fk_strings_adopt(strings, text.data);
}

bool fk_strings_add_once(fk_strings *strings, const char *text) {
  bool is_new = !fk_strings_has(strings, text);
  if (is_new) {
    fk_strings_add(strings, text);
  }
  return is_new;
}

void fk_strings_add_list(fk_strings *strings, va_list items) {
  for (const char *next = NULL; (next = va_arg(items, const char *)) != NULL;) {
    fk_strings_add(strings, next);
  }
}

void fk_strings_add_many(fk_strings *strings, ...) {
  va_list items;
  va_start(items, strings);
  fk_strings_add_list(strings, items);
  va_end(items);
}

char *fk_strings_join(const fk_strings *strings, const char *separator) {
  fk_bytes text = {NULL, 0, 0};
  for (size_t i = 0; i < strings->count; i++) {
    fk_bytes_printf(&text, "%s%s", i > 0 ? separator : "", strings->items[i]);
  }
  return fk_bytes_take(&text);
}

bool fk_strings_has(const fk_strings *strings, const char *text) {
  return fk_any(fk_equal, text, (const char *const *)strings->items, strings->count);
}

const char *fk_strings_value(const fk_strings *strings, const char *prefix) {
  for (size_t i = strings->count; i-- > 0;) {
    if (fk_starts_with(strings->items[i], prefix)) {
      return strings->items[i] + strlen(prefix);
    }
  }
  return NULL;
}

static int compare_strings(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

void fk_strings_sort(fk_strings *strings) {
  if (strings->count > 1) {
    qsort(strings->items, strings->count, sizeof(char *), compare_strings);
  }
}

void fk_strings_free(fk_strings *strings) {
  for (size_t i = 0; i < strings->count; i++) {
    free(strings->items[i]);
  }
  free(strings->items);
  memset(strings, 0, sizeof *strings);
}

bool fk_fail(fk_error *error, const char *format, ...) {
  fk_error next;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(next.text, sizeof next.text, format, arguments);
  va_end(arguments);
  *error = next;
  return false;
}
