/* Watches what the code under test compares. Nothing is locked: a race between the threads of a
 * harness can only spoil a hint. */
#ifndef FUZZKEEP_HAVOC_COMPARISONS_H
#define FUZZKEEP_HAVOC_COMPARISONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  FK_LOGGED_TEXT = 32,
  FK_LOGGED_COMPARISONS = 2048,
  FK_WATCHED_SITES = 16,
  FK_WATCHED_COMPARISONS = 64,
  FK_MOST_MISSES = 8
};

typedef struct fk_comparison {
  uint64_t site; /* the same in every process */
  uint64_t numbers[2];
  uint8_t width; /* of the numbers, in bytes; 0 if texts were compared */
  bool constant; /* the first number is one */
  uint8_t sizes[2];
  uint8_t texts[2][FK_LOGGED_TEXT];
} fk_comparison;

typedef struct fk_comparison_log {
  size_t count;
  fk_comparison items[FK_LOGGED_COMPARISONS];
} fk_comparison_log;

/* What one execution did at one site. */
typedef struct fk_aim {
  uint32_t equal;     /* how often the operands were */
  bool missed;        /* whether they ever differed, */
  fk_comparison last; /* and how they last did */
} fk_aim;

static inline void fk_spell(uint64_t value, size_t width, bool big_endian, uint8_t *out) {
  for (size_t i = 0; i < width; i++) {
    out[big_endian ? width - 1 - i : i] = (uint8_t)(value >> 8 * i);
  }
}

bool fk_is_equal(const fk_comparison *comparison);
bool fk_has_same_operands(const fk_comparison *a, const fk_comparison *b);

/* Unless `on_many` is NULL, each comparison from now on adds one to fk_comparisons_made, and it is
 * called at each million or so. */
void fk_comparisons_prepare(void (*on_many)(void));
extern uint64_t fk_comparisons_made;

/* Call these around an execution, to get a sample of all its comparisons, or all about one site. */
void fk_log_begin(void);
const fk_comparison_log *fk_log_end(void);
/* Whether the last log has only equal operands at the site of one of its comparisons. */
bool fk_is_always_equal(const fk_comparison *comparison);
void fk_aim_begin(uint64_t site);
fk_aim fk_aim_end(void);

/* The first comparisons of an execution that were unequal at the watched sites. */
typedef struct fk_miss {
  fk_comparison comparison;
  uint8_t ordinal; /* how often its site had been passed before */
} fk_miss;

typedef struct fk_misses {
  size_t count;
  fk_miss items[FK_MOST_MISSES];
} fk_misses;

/* `sites` must last until the next call. */
void fk_watch_sites(const uint64_t *sites, size_t count);
void fk_watch_begin(void);
const fk_misses *fk_watch_misses(void);
/* At that site, or NULL. */
const fk_miss *fk_first_miss(uint64_t site);

/* How often the last execution came to a watched site. */
unsigned fk_passes(uint64_t site);

/* Between the first two, an execution leaves a trace of the comparisons that it came to. That shows
 * how far it got better than edges do, of which the compiler counts only some. */
void fk_trace_begin(void);
void fk_trace_end(void);
void fk_trace_expect(void);
/* How much of the expected trace the last one lacks. */
uint32_t fk_trace_loss(void);

/* Picks unequal numbers from the last log, most often from its end, which turned the input away.
 * `wanted` is the constant, if there was one. Returns false if it found none. */
bool fk_recall_numbers(uint64_t *random, uint64_t *seen, uint64_t *wanted);

/* For whoever sees calls of memcmp() and its like. Strings end at `most` bytes or at a NUL. */
void fk_compared_bytes(const void *caller, const void *a, const void *b, size_t size);
void fk_compared_strings(const void *caller, const char *a, const char *b, size_t most);

#endif
