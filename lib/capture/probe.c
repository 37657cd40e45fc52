/* Finds the functions that are given the probe, and the places that have it. */
#include "capture/hook.h"

#include <limits.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

enum {
  MOST_CALLS = 50000, /* that are looked at */
  MOST_LINES = 64,
  LONGEST_PREFIX = 64,
  SHORTEST_PART = 4
};

static char probe[FK_LARGEST_PROBE];
static size_t probe_size;
static char takers_path[PATH_MAX];

static jmp_buf counted;
static _Thread_local const char
    *counting_frame; /* NULL unless a function is being called with marks */
static uint32_t marks = 0x5a3c0000;
static unsigned argument_count;

bool fk_begin_probing(const char *folder) {
  snprintf(takers_path, sizeof takers_path, "%s/probe", folder);
  probe_size = fk_peek_file(takers_path, probe, sizeof probe);
  snprintf(takers_path, sizeof takers_path, "%s/takers", folder);
  return probe_size > 0;
}

void fk_count_arguments(const void *frame) {
  if (counting_frame == NULL) {
    return;
  }
  for (const uint32_t *word = frame; (const char *)word < counting_frame; word++) {
    uint32_t number = *word - marks;
    argument_count = number <= FK_ARGUMENTS && number > argument_count ? number : argument_count;
  }
  counting_frame = NULL;
  longjmp(counted, 1);
}

/* A register that is no argument may still have the input from an earlier call. So the function is
 * called with a mark in each, and left as soon as it has saved the real ones in its frame. */
__attribute__((noinline)) static unsigned arguments_of(const fk_symbol *function) {
  void (*call)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t) = NULL;
  memcpy(&call, &function->start, sizeof call);
  marks += 2 * FK_ARGUMENTS;
  argument_count = 0;
  if (setjmp(counted) == 0) {
    counting_frame = __builtin_frame_address(0);
    call(marks + 1, marks + 2, marks + 3, marks + 4, marks + 5, marks + 6);
  }
  return argument_count;
}

static bool is_much(size_t size) {
  return size >= SHORTEST_PART && size >= probe_size / 4;
}

/* Sets `offset` and `size` to the longest part of the probe that `bytes` start with. */
static void find_part(const char *bytes, size_t count, fk_taker *taker) {
  taker->size = 0;
  for (unsigned offset = 0; offset < LONGEST_PREFIX; offset++) {
    unsigned size = 0;
    while (size < count && offset + size < probe_size && bytes[size] == probe[offset + size]) {
      size++;
    }
    taker->offset = size > taker->size ? offset : taker->offset;
    taker->size = size > taker->size ? size : taker->size;
  }
}

/* The size or end is another argument, or another word of the same structure. */
static bool find_extent(const uintptr_t *arguments, unsigned count, bool has_zero,
                        fk_taker *taker) {
  uintptr_t data = fk_value_at(arguments, taker->data_place);
  unsigned step = taker->data_place % FK_PLACES_OF_ONE == 0 ? FK_PLACES_OF_ONE : 1;
  unsigned first = step == 1 ? taker->data_place / FK_PLACES_OF_ONE * FK_PLACES_OF_ONE + 1 : 0;
  unsigned end = step == 1 ? first + FK_PLACES_OF_ONE - 1 : count * FK_PLACES_OF_ONE;
  for (unsigned place = first; place < end; place += step) {
    uintptr_t value = fk_value_at(arguments, place);
    bool is_end = value - data <= taker->size;
    uint32_t size = (uint32_t)(is_end ? value - data : value); /* it may be an int */
    bool counts_zero = has_zero && size == taker->size + 1;
    if (is_much(size) && (size <= taker->size || counts_zero)) {
      taker->extent = is_end ? FK_BY_END : counts_zero ? FK_BY_SIZE_WITH_ZERO : FK_BY_SIZE;
      taker->extent_place = place;
      taker->size = size - counts_zero;
      return true;
    }
  }
  return false;
}

static bool find_input(const uintptr_t *arguments, unsigned count, fk_taker *taker) {
  static char bytes[FK_LARGEST_PROBE + PATH_MAX + 1];
  static char content[FK_LARGEST_PROBE];
  for (unsigned place = 0; place < count * FK_PLACES_OF_ONE; place++) {
    size_t size = fk_peek(fk_value_at(arguments, place), bytes, probe_size + PATH_MAX);
    bytes[size] = '\0';
    *taker = (fk_taker){.data_place = place, .extent = FK_BY_ZERO};
    find_part(bytes, size, taker);
    if (is_much(taker->size) && find_extent(arguments, count, bytes[taker->size] == 0, taker)) {
      return true;
    }
    if (is_much(strlen(bytes)) && strlen(bytes) <= taker->size) {
      taker->size = (unsigned)strlen(bytes);
      return true;
    }
    taker->extent = FK_BY_PATH;
    find_part(content, bytes[0] != '\0' ? fk_peek_file(bytes, content, sizeof content) : 0, taker);
    if (is_much(taker->size)) {
      return true;
    }
  }
  return false;
}

/* The C++ library's functions get every string of a test. */
static bool is_standard(const char *name) {
  name += strspn(name, "_ZNK");
  return name[0] == 'S' ? name[1] >= 'a' : strncmp(name, "9__gnu_cxx", 10) == 0;
}

void fk_probe_call(uintptr_t function, const uintptr_t *arguments) {
  static unsigned calls;
  static unsigned lines;
  fk_taker taker;
  fk_symbol symbol;
  if (calls++ < MOST_CALLS && lines < MOST_LINES && find_input(arguments, FK_ARGUMENTS, &taker) &&
      fk_find_symbol(NULL, function, &symbol) &&
      !(strncmp(symbol.name, "_Z", 2) == 0 && is_standard(symbol.name)) &&
      find_input(arguments, arguments_of(&symbol), &taker)) {
    FILE *file = fopen(takers_path, "a");
    if (file != NULL) {
      fprintf(file, FK_TAKER_FORMAT "%s\n", FK_TAKER_MEMBERS(taker), symbol.name);
      fclose(file);
      lines++;
    }
  }
}
