/* Logs what the code under test compares, during one input. Nothing is locked: a race between the
 * threads of a harness can only spoil a hint. */
#ifndef FUZZKEEP_HARNESS_OPERANDS_H
#define FUZZKEEP_HARNESS_OPERANDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  FK_LOGGED_TEXT = 32,
  FK_LOGGED_COMPARISONS = 2048
};

typedef struct fk_comparison {
  uint64_t site;
  uint64_t numbers[2];
  uint8_t width; /* of the numbers, in bytes; 0 if texts were compared */
  bool constant; /* the first number is one */
  uint8_t sizes[2];
  uint8_t texts[2][FK_LOGGED_TEXT];
} fk_comparison;

typedef struct fk_operand_log {
  size_t count;
  fk_comparison items[FK_LOGGED_COMPARISONS];
} fk_operand_log;

/* UBSan compares the result of all pointer arithmetic with its base and with NULL. */
__attribute__((always_inline)) static inline bool fk_are_addresses(uint64_t a, uint64_t b) {
  return b >> 32 != 0 && b >> 48 == 0 && (a == 0 || (a ^ b) >> 32 == 0);
}

static inline void fk_spell(uint64_t value, size_t width, bool big_endian, uint8_t *out) {
  for (size_t i = 0; i < width; i++) {
    out[big_endian ? width - 1 - i : i] = (uint8_t)(value >> 8 * i);
  }
}

/* A hook calls the functions below only while this is true. */
extern bool fk_logs_operands;

void fk_operands_begin(void);
const fk_operand_log *fk_operands_end(void);

void fk_log_numbers(const void *site, uint64_t a, uint64_t b, size_t width, bool constant);
void fk_log_texts(const void *site, const void *a, size_t a_size, const void *b, size_t b_size);

#endif
