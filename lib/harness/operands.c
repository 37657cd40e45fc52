#include "harness/operands.h"
#include "support/bytes.h"

enum {
  TABLE_BITS = 13,
  NUMBERS_OF_A_SITE = 16, /* after so many, a loop gets only a sample */
  TEXTS_OF_A_SITE = 256   /* a table of keywords */
};

bool fk_logs_operands;

static fk_operand_log logged;
static uint64_t offered;
static uint64_t chance;
static uint8_t seen_pairs[1 << (TABLE_BITS + 1)];
static uint16_t site_counts[1 << TABLE_BITS];

static size_t place_in_table(uint64_t key, int bits) {
  return (size_t)(key * 0x9e3779b97f4a7c15U >> (64 - bits));
}

void fk_operands_begin(void) {
  logged.count = offered = 0;
  __builtin_memset(seen_pairs, 0, sizeof seen_pairs);
  __builtin_memset(site_counts, 0, sizeof site_counts);
  fk_logs_operands = true;
}

const fk_operand_log *fk_operands_end(void) {
  fk_logs_operands = false;
  return &logged;
}

/* Returns where to log a comparison, or NULL. */
static fk_comparison *admit(uint64_t site, uint64_t pair, unsigned plenty) {
  size_t bit = place_in_table(site * 31 + pair, TABLE_BITS + 4);
  uint16_t *count = &site_counts[place_in_table(site, TABLE_BITS)];
  if ((seen_pairs[bit / 8] >> bit % 8 & 1) != 0) {
    return NULL;
  }
  *count = (uint16_t)FK_MIN(*count + 1, UINT16_MAX);
  if (*count > plenty && fk_random(&chance) % *count >= plenty / 2) {
    return NULL;
  }
  seen_pairs[bit / 8] |= (uint8_t)(1 << bit % 8);
  uint64_t at = offered++;
  logged.count = (size_t)FK_MIN(offered, (uint64_t)FK_LOGGED_COMPARISONS);
  return &logged
              .items[at < FK_LOGGED_COMPARISONS ? at : fk_random(&chance) % FK_LOGGED_COMPARISONS];
}

void fk_log_numbers(const void *site, uint64_t a, uint64_t b, size_t width, bool constant) {
  uint64_t place = (uintptr_t)site + (constant ? a << 20 : 0); /* each case of a switch is one */
  fk_comparison *item = fk_are_addresses(a, b)
                            ? NULL
                            : admit(place, a * 0x100000001b3U + b,
                                    constant && a == b ? UINT16_MAX : NUMBERS_OF_A_SITE);
  if (item != NULL) {
    *item = (fk_comparison){
        .site = place, .numbers = {a, b}, .width = (uint8_t)width, .constant = constant};
  }
}

void fk_log_texts(const void *site, const void *a, size_t a_size, const void *b, size_t b_size) {
  a_size = FK_MIN(a_size, (size_t)FK_LOGGED_TEXT);
  b_size = FK_MIN(b_size, (size_t)FK_LOGGED_TEXT);
  fk_comparison *item =
      admit((uintptr_t)site, fk_hash(a, a_size) * 3 + fk_hash(b, b_size), TEXTS_OF_A_SITE);
  if (item != NULL) {
    *item = (fk_comparison){.site = (uintptr_t)site, .sizes = {(uint8_t)a_size, (uint8_t)b_size}};
    __builtin_memcpy(item->texts[0], a, a_size);
    __builtin_memcpy(item->texts[1], b, b_size);
  }
}
