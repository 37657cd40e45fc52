#include "capture/hook.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  LARGEST_INPUT = 1024 * 1024,
  LONGEST_SYMBOL = 16 * 1024,
  FIRST_LOOK = 4096 /* for the end of a string */
};

typedef struct wanted_function {
  fk_symbol symbol;
  fk_taker taker;
  unsigned line;
} wanted_function;

static char folder[PATH_MAX / 2];
static bool probing;
static wanted_function wanted[FK_MOST_TAKERS];
static size_t wanted_count;

__attribute__((constructor(101))) static void read_orders(void) {
  static char line[LONGEST_SYMBOL];
  if (getenv(FK_CAPTURE_FOLDER) == NULL) {
    return;
  }
  snprintf(folder, sizeof folder, "%s", getenv(FK_CAPTURE_FOLDER));
  probing = fk_begin_probing(folder);
  snprintf(line, sizeof line, "%s/wanted", folder);
  FILE *file = fopen(line, "r");
  for (unsigned number = 0; file != NULL && number < FK_MOST_TAKERS; number++) {
    wanted_function *next = &wanted[wanted_count];
    next->line = number;
    // NOLINTNEXTLINE(cert-err34-c): probe.c wrote these numbers
    int fields = fscanf(file, FK_TAKER_FORMAT "%16000s", FK_TAKER_MEMBERS(&next->taker), line);
    wanted_count += fields > 0 && fk_find_symbol(line, 0, &next->symbol);
  }
  if (file != NULL) {
    fclose(file);
  }
  errno = 0;
}

/* Returns its size, or 0 if there is none that could be a seed. */
static size_t read_input(const fk_taker *taker, const uintptr_t *arguments, char *bytes) {
  uintptr_t data = fk_value_at(arguments, taker->data_place);
  uintptr_t extent = fk_value_at(arguments, taker->extent_place);
  size_t size = taker->extent == FK_BY_END ? extent - data : (uint32_t)extent;
  if (taker->extent == FK_BY_PATH) {
    char path[PATH_MAX] = "";
    fk_peek(data, path, sizeof path - 1);
    size = fk_peek_file(path, bytes, LARGEST_INPUT);
  } else if (taker->extent == FK_BY_ZERO) {
    size = strnlen(bytes, fk_peek(data, bytes, FIRST_LOOK));
    size = size == FIRST_LOOK ? strnlen(bytes, fk_peek(data, bytes, LARGEST_INPUT)) : size;
  } else if (size == 0 || size >= LARGEST_INPUT || fk_peek(data, bytes, size) != size) {
    return 0;
  } else if (taker->extent == FK_BY_SIZE_WITH_ZERO && bytes[size - 1] == '\0') {
    size--;
  }
  return size < LARGEST_INPUT ? size : 0;
}

/* The input of a call, which may not have returned yet. */
typedef struct given {
  uintptr_t start;
  size_t size;
  char bytes[LARGEST_INPUT];
} given;

/* A parser hands on parts of its input. */
static bool is_part_of(const given *outer, const given *inner) {
  size_t offset = inner->start - outer->start;
  return offset > 0 && offset < outer->size && inner->size <= outer->size - offset &&
         memcmp(outer->bytes + offset, inner->bytes, inner->size) == 0;
}

static void record(const wanted_function *function, const uintptr_t *arguments) {
  static _Thread_local given *pair;
  static _Thread_local bool second_is_outer;
  static atomic_uint saved;
  pair = pair != NULL ? pair
                      : mmap(NULL, 2 * sizeof *pair, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pair == MAP_FAILED || saved >= FK_MOST_CAPTURED) {
    return;
  }
  given *input = &pair[!second_is_outer];
  const char *bytes = input->bytes;
  size_t size = input->size = read_input(&function->taker, arguments, input->bytes);
  input->start = fk_value_at(arguments, function->taker.data_place);
  if (size == 0 || is_part_of(&pair[second_is_outer], input)) {
    return;
  }
  second_is_outer = !second_is_outer;
  unsigned long long hash = 0;
  for (size_t i = 0; i < size; i++) {
    hash = (hash + (uint8_t)bytes[i] + 1) * 0x100000001b3U;
  }
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/inputs/%u-%016llx", folder, function->line, hash);
  int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file >= 0) {
    saved += write(file, bytes, size) > 0;
    close(file);
  }
}

void __cyg_profile_func_enter_bare(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e,
                                   uintptr_t f) {
  static _Thread_local bool inside; /* the project may have its own malloc() or open() */
  static atomic_flag one_probe = ATOMIC_FLAG_INIT;
  uintptr_t caller = (uintptr_t)__builtin_return_address(0);
  const wanted_function *function = wanted;
  while (function < wanted + wanted_count &&
         caller - function->symbol.start >= function->symbol.size) {
    function++;
  }
  if (!probing && function == wanted + wanted_count) {
    return;
  }
  if (inside) {
    fk_count_arguments(__builtin_frame_address(0));
    return;
  }
  const uintptr_t arguments[FK_ARGUMENTS] = {a, b, c, d, e, f};
  int saved_errno = errno;
  inside = true;
  if (!probing) {
    record(function, arguments);
  } else if (!atomic_flag_test_and_set(&one_probe)) {
    fk_probe_call(caller, arguments);
    atomic_flag_clear(&one_probe);
  }
  errno = saved_errno;
  inside = false;
}
