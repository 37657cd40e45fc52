#include "havoc/comparisons.h"
#include "harness/modules.h"
#include "support/bytes.h"

enum {
  MANY = 1 << 20,
  PAGE = 4096,
  TRACED_PASSES = 16, /* of one site */
  TABLE_BITS = 13,
  NUMBERS_OF_A_SITE = 16, /* after so many, a loop gets only a sample */
  TEXTS_OF_A_SITE = 256   /* a table of keywords */
};

enum {
  COUNTS = 1,
  LOGS = 2,
  AIMS = 4,
  TRACES = 8
};

uint64_t fk_comparisons_made;

static void (*tell_many)(void);
static unsigned watching;
static uint64_t aimed_site;
static const uint64_t *watched_sites;
static size_t watched_site_count;
static bool watched_in_page[PAGE]; /* a site keeps its address's place in the page */
static uint8_t expected_trace[PAGE];
static bool differed[1 << TABLE_BITS];

/* What the hooks write. */
static struct {
  char before[FK_LARGEST_PAGE];
  fk_aim aim;
  uint8_t passes[FK_WATCHED_SITES];
  uint8_t trace[PAGE];
  fk_misses misses;
  fk_comparison_log logged;
  uint64_t offered;
  uint64_t chance;
  uint8_t seen_pairs[1 << (TABLE_BITS + 1)];
  uint16_t site_counts[1 << TABLE_BITS];
  char after[FK_LARGEST_PAGE];
} heard;

static size_t place_in_table(uint64_t key, int bits) {
  return (size_t)(key * 0x9e3779b97f4a7c15U >> (64 - bits));
}

/* A sanitizer would tell us of our own memcmp(). */
__attribute__((noinline)) static bool differ(const uint8_t *a, const uint8_t *b, size_t size) {
  uint8_t bits = 0;
  for (size_t i = 0; i < size; i++) {
    bits |= a[i] ^ b[i];
  }
  return bits != 0;
}

bool fk_is_equal(const fk_comparison *comparison) {
  return comparison->numbers[0] == comparison->numbers[1] &&
         comparison->sizes[0] == comparison->sizes[1] &&
         (comparison->width != 0 ||
          !differ(comparison->texts[0], comparison->texts[1], FK_LOGGED_TEXT));
}

bool fk_has_same_operands(const fk_comparison *a, const fk_comparison *b) {
  return a->numbers[0] == b->numbers[0] && a->numbers[1] == b->numbers[1] &&
         !differ(a->texts[0], b->texts[0], FK_LOGGED_TEXT) &&
         !differ(a->texts[1], b->texts[1], FK_LOGGED_TEXT);
}

void fk_comparisons_prepare(void (*on_many)(void)) {
  tell_many = on_many;
  watching = on_many != NULL ? COUNTS : 0;
  fk_share_with_program(&heard, sizeof heard);
  fk_allow_races(&heard, sizeof heard);
}

void fk_log_begin(void) {
  heard.logged.count = heard.offered = 0;
  __builtin_memset(heard.seen_pairs, 0, sizeof heard.seen_pairs);
  __builtin_memset(heard.site_counts, 0, sizeof heard.site_counts);
  watching |= LOGS;
}

const fk_comparison_log *fk_log_end(void) {
  watching &= COUNTS | TRACES;
  __builtin_memset(differed, 0, sizeof differed);
  for (size_t i = 0; i < heard.logged.count; i++) {
    differed[place_in_table(heard.logged.items[i].site, TABLE_BITS)] |=
        !fk_is_equal(&heard.logged.items[i]);
  }
  return &heard.logged;
}

bool fk_is_always_equal(const fk_comparison *comparison) {
  return !differed[place_in_table(comparison->site, TABLE_BITS)];
}

void fk_aim_begin(uint64_t site) {
  aimed_site = site;
  heard.aim.equal = 0;
  heard.aim.missed = false;
  watching |= AIMS;
}

fk_aim fk_aim_end(void) {
  watching &= COUNTS | TRACES;
  return heard.aim;
}

void fk_watch_sites(const uint64_t *sites, size_t count) {
  __builtin_memset(watched_in_page, 0, sizeof watched_in_page);
  watched_sites = sites;
  watched_site_count = count;
  for (size_t i = 0; i < count; i++) {
    watched_in_page[sites[i] % PAGE] = true;
  }
}

void fk_watch_begin(void) {
  heard.misses.count = 0;
  __builtin_memset(heard.passes, 0, sizeof heard.passes);
  if ((watching & TRACES) != 0) {
    __builtin_memset(heard.trace, 0, sizeof heard.trace);
  }
}

unsigned fk_passes(uint64_t site) {
  for (size_t i = 0; i < watched_site_count; i++) {
    if (watched_sites[i] == site) {
      return heard.passes[i];
    }
  }
  return 0;
}

void fk_trace_begin(void) {
  watching |= TRACES;
  fk_watch_begin();
}

void fk_trace_end(void) {
  watching &= COUNTS;
}

void fk_trace_expect(void) {
  __builtin_memcpy(expected_trace, heard.trace, sizeof heard.trace);
}

uint32_t fk_trace_loss(void) {
  uint32_t loss = 0;
  for (size_t i = 0; i < PAGE; i++) {
    loss += (uint8_t)(expected_trace[i] - FK_MIN(expected_trace[i], heard.trace[i]));
  }
  return loss;
}

const fk_misses *fk_watch_misses(void) {
  return &heard.misses;
}

const fk_miss *fk_first_miss(uint64_t site) {
  for (size_t i = 0; i < heard.misses.count; i++) {
    if (heard.misses.items[i].comparison.site == site) {
      return &heard.misses.items[i];
    }
  }
  return NULL;
}

static void note_miss(const fk_comparison *comparison) {
  size_t count = heard.misses.count;
  for (size_t i = 0; i < watched_site_count && count < FK_MOST_MISSES; i++) {
    if (watched_sites[i] == comparison->site) {
      heard.misses.items[count] = (fk_miss){*comparison, heard.passes[i]++};
      heard.misses.count = count + !fk_is_equal(comparison);
    }
  }
}

bool fk_recall_numbers(uint64_t *random, uint64_t *seen, uint64_t *wanted) {
  if (heard.logged.count == 0) {
    return false;
  }
  size_t reach = (size_t)1 << fk_random(random) % 12;
  reach = FK_MIN(reach, heard.logged.count);
  const fk_comparison *picked =
      &heard.logged.items[heard.logged.count - 1 - fk_random(random) % reach];
  size_t side = picked->constant ? 1 : fk_random(random) % 2;
  *seen = picked->numbers[side];
  *wanted = picked->numbers[1 - side];
  return *seen != *wanted;
}

/* Returns where to log a comparison, or NULL. */
static fk_comparison *admit(uint64_t site, uint64_t pair, unsigned plenty) {
  size_t bit = place_in_table(site * 31 + pair, TABLE_BITS + 4);
  uint16_t *count = &heard.site_counts[place_in_table(site, TABLE_BITS)];
  if ((heard.seen_pairs[bit / 8] >> bit % 8 & 1) != 0) {
    return NULL;
  }
  *count = (uint16_t)FK_MIN(*count + 1, UINT16_MAX);
  if (*count > plenty && fk_random(&heard.chance) % *count >= plenty / 2) {
    return NULL;
  }
  heard.seen_pairs[bit / 8] |= (uint8_t)(1 << bit % 8);
  uint64_t at = heard.offered++;
  heard.logged.count = (size_t)FK_MIN(heard.offered, (uint64_t)FK_LOGGED_COMPARISONS);
  return &heard.logged
              .items[at < FK_LOGGED_COMPARISONS ? at
                                                : fk_random(&heard.chance) % FK_LOGGED_COMPARISONS];
}

static void note_aimed(const fk_comparison *comparison) {
  if (fk_is_equal(comparison)) {
    heard.aim.equal++;
  } else {
    heard.aim.missed = true;
    heard.aim.last = *comparison;
  }
}

/* UBSan compares the result of all pointer arithmetic with its base and with NULL. */
static bool are_addresses(uint64_t a, uint64_t b) {
  return b >> 32 != 0 && b >> 48 == 0 && (a == 0 || (a ^ b) >> 32 == 0);
}

static void watch_numbers(uint64_t site, uint64_t a, uint64_t b, size_t width, bool constant) {
  site += constant ? a << 20 : 0; /* each case of a switch is a site */
  if ((watching & AIMS) != 0 && site == aimed_site) {
    note_aimed(&(fk_comparison){.numbers = {a, b}, .width = (uint8_t)width});
  }
  if (watched_in_page[site % PAGE]) {
    note_miss(&(fk_comparison){
        .site = site, .numbers = {a, b}, .width = (uint8_t)width, .constant = constant});
  }
  fk_comparison *item = (watching & LOGS) == 0 || are_addresses(a, b)
                            ? NULL
                            : admit(site, a * 0x100000001b3U + b,
                                    constant && a == b ? UINT16_MAX : NUMBERS_OF_A_SITE);
  if (item != NULL) {
    *item = (fk_comparison){
        .site = site, .numbers = {a, b}, .width = (uint8_t)width, .constant = constant};
  }
}

static void watch_texts(const void *caller, const void *a, const void *b, size_t most,
                        bool strings) {
  const volatile uint8_t *sides[] = {a, b}; /* a sanitizer would check a memcpy() */
  fk_comparison seen = {.site = fk_code_offset(caller)};
  for (size_t side = 0; side < 2; side++) {
    uint8_t *size = &seen.sizes[side];
    for (; *size < FK_MIN(most, (size_t)FK_LOGGED_TEXT) && !(strings && sides[side][*size] == 0);
         ++*size) {
      seen.texts[side][*size] = sides[side][*size];
    }
  }
  if ((watching & AIMS) != 0 && seen.site == aimed_site) {
    note_aimed(&seen);
  }
  note_miss(&seen);
  fk_comparison *item =
      (watching & LOGS) == 0
          ? NULL
          : admit(seen.site,
                  fk_hash(seen.texts[0], seen.sizes[0]) * 3 + fk_hash(seen.texts[1], seen.sizes[1]),
                  TEXTS_OF_A_SITE);
  if (item != NULL) {
    *item = seen;
  }
}

/* Whether more than counting is wanted. */
__attribute__((always_inline)) static inline bool count_comparison(const void *caller) {
  if (__builtin_expect(watching == 0, true)) {
    return false;
  }
  if (++fk_comparisons_made % MANY == 0 && tell_many != NULL) {
    tell_many();
  }
  if ((watching & TRACES) != 0) {
    uint8_t *times = &heard.trace[(uintptr_t)caller % PAGE];
    *times = (uint8_t)(*times + (*times < TRACED_PASSES));
  }
  return (watching & LOGS) != 0 ||
         ((watching & AIMS) != 0 && ((uintptr_t)caller - aimed_site) % PAGE == 0);
}

__attribute__((always_inline)) static inline bool is_watched(const void *caller) {
  return __builtin_expect(watched_in_page[(uintptr_t)caller % PAGE], false) &&
         heard.misses.count < FK_MOST_MISSES;
}

void fk_compared_bytes(const void *caller, const void *a, const void *b, size_t size) {
  if (count_comparison(caller) || is_watched(caller)) {
    watch_texts(caller, a, b, size, false);
  }
}

void fk_compared_strings(const void *caller, const char *a, const char *b, size_t most) {
  if (count_comparison(caller) || is_watched(caller)) {
    watch_texts(caller, a, b, most, true);
  }
}

__attribute__((noinline)) static void watch_switch(const void *caller, uint64_t value,
                                                   const uint64_t *cases) {
  bool wanted = count_comparison(caller);
  uint64_t site = wanted ? fk_code_offset(caller) : 0;
  for (uint64_t i = 0; wanted && i < cases[0]; i++) {
    watch_numbers(site, cases[2 + i], value, FK_MIN((size_t)(cases[1] + 7) / 8, sizeof value),
                  true);
  }
}

__attribute__((noinline)) static void watch_pair(const void *caller, uint64_t a, uint64_t b,
                                                 size_t width, bool constant) {
  if (count_comparison(caller) || is_watched(caller)) {
    watch_numbers(fk_code_offset(caller), a, b, width, constant);
  }
}

/* Instrumented code calls these. */

#define HOOK(name, type, constant)                                                                 \
  void __sanitizer_cov_trace_##name(type a, type b) {                                              \
    if (watching != 0 || is_watched(__builtin_return_address(0))) {                                \
      watch_pair(__builtin_return_address(0), a, b, sizeof(type), constant);                       \
    }                                                                                              \
  }
HOOK(cmp1, uint8_t, false)
HOOK(cmp2, uint16_t, false)
HOOK(cmp4, uint32_t, false)
HOOK(cmp8, uint64_t, false)
HOOK(const_cmp1, uint8_t, true)
HOOK(const_cmp2, uint16_t, true)
HOOK(const_cmp4, uint32_t, true)
HOOK(const_cmp8, uint64_t, true)

/* `cases` has their number, their width in bits, and then their values. */
void __sanitizer_cov_trace_switch(uint64_t value, const uint64_t *cases) {
  if (watching != 0) {
    watch_switch(__builtin_return_address(0), value, cases);
  }
}

/* And a sanitizer calls these. They have more parameters, which do not matter here. */

void __sanitizer_weak_hook_memcmp(void *caller, const void *a, const void *b, size_t size) {
  fk_compared_bytes(caller, a, b, size);
}

#define STRING_HOOK(name, most, ...)                                                               \
  void __sanitizer_weak_hook_##name(void *caller, const char *a, __VA_ARGS__) {                    \
    fk_compared_strings(caller, a, b, most);                                                       \
  }
STRING_HOOK(strcmp, SIZE_MAX, const char *b)
STRING_HOOK(strcasecmp, SIZE_MAX, const char *b)
STRING_HOOK(strstr, SIZE_MAX, const char *b)
STRING_HOOK(strcasestr, SIZE_MAX, const char *b)
STRING_HOOK(strncmp, size, const char *b, size_t size)
STRING_HOOK(strncasecmp, size, const char *b, size_t size)

void __sanitizer_weak_hook_memmem(void *caller, const void *a, size_t a_size, const void *b,
                                  size_t b_size) {
  fk_compared_bytes(caller, a, b, FK_MIN(a_size, b_size));
}
