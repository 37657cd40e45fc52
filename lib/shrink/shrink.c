#include "shrink/shrink.h"

#include <stdlib.h>
#include <string.h>

enum {
  REJECTED_SLOTS = 1 << 16,
  SHORT_INPUT = 64, /* up to this size, passes that are quadratic are worth their cost */
  LONGEST_RUN = 8
};

typedef struct shrinker {
  fk_bytes *best;
  fk_bytes candidate;
  fk_shrink_predicate predicate;
  void *context;
  uint64_t *rejected; /* hashes of recent candidates, so that none is tried twice */
  size_t improvements;
  bool stopped;
} shrinker;

static char *start_candidate(shrinker *s) {
  fk_bytes_set(&s->candidate, s->best->data, s->best->size);
  return s->candidate.data;
}

static bool try_candidate(shrinker *s) {
  uint64_t hash = fk_hash(s->candidate.data, s->candidate.size);
  uint64_t *slot = &s->rejected[(hash ^ hash >> 32) % REJECTED_SLOTS];
  if (s->stopped || *slot == hash || fk_bytes_equal(&s->candidate, s->best)) {
    return false;
  }
  fk_shrink_answer answer = s->predicate(s->context, &s->candidate);
  s->stopped = answer == FK_SHRINK_STOP;
  if (answer != FK_SHRINK_ACCEPT) {
    *slot = hash;
    return false;
  }
  fk_bytes_set(s->best, s->candidate.data, s->candidate.size);
  s->improvements++;
  return true;
}

static bool try_removing(shrinker *s, size_t start, size_t count) {
  start_candidate(s);
  fk_bytes_erase(&s->candidate, start, count);
  return try_candidate(s);
}

static bool try_filling(shrinker *s, size_t start, size_t count, unsigned value) {
  memset(start_candidate(s) + start, (int)value, count);
  return try_candidate(s);
}

static size_t largest_block(size_t size) {
  size_t block = 1;
  while (block <= size / 2) {
    block *= 2;
  }
  return block;
}

/* Finds the shortest failing prefix in few steps, even if the failure needs thousands of bytes. */
static void cut_tail(shrinker *s) {
  try_removing(s, 0, s->best->size);
  for (size_t block = largest_block(s->best->size); block > 0; block /= 2) {
    while (block <= s->best->size && try_removing(s, s->best->size - block, block)) {
    }
  }
}

static void remove_blocks(shrinker *s, size_t smallest) {
  for (size_t block = largest_block(s->best->size); block >= smallest; block /= 2) {
    for (size_t start = 0; start + block <= s->best->size && !s->stopped;) {
      start += try_removing(s, start, block) ? 0 : block;
    }
  }
}

/* Bytes that only fill a place become equal, and then removing any of them is one candidate. */
static void zero_blocks(shrinker *s, size_t smallest) {
  for (size_t block = largest_block(s->best->size) * 2; block >= smallest; block /= 2) {
    for (size_t start = 0; start < s->best->size && !s->stopped; start += block) {
      try_filling(s, start, FK_MIN(block, s->best->size - start), 0);
    }
  }
}

/* Removes tokens and records, which need not start at a multiple of their size. */
static void remove_runs(shrinker *s) {
  size_t longest = s->best->size <= SHORT_INPUT / 2 ? s->best->size : (size_t)LONGEST_RUN;
  for (size_t count = longest; count > 1; count--) {
    for (size_t start = 0; start + count <= s->best->size && !s->stopped;) {
      start += try_removing(s, start, count) ? 0 : 1;
    }
  }
}

/* Removes a byte together with a partner: a bracket that closes it, or a length that counts it. */
static void remove_pairs(shrinker *s) {
  for (size_t first = 0; first < s->best->size && !s->stopped; first++) {
    for (size_t second = s->best->size; second-- > first + 1;) {
      if (second >= s->best->size) {
        continue;
      }
      char *bytes = start_candidate(s);
      bytes[first] = (char)((uint8_t)bytes[first] - 1);
      fk_bytes_erase(&s->candidate, second, 1);
      if (s->best->data[first] == 0 || !try_candidate(s)) {
        start_candidate(s);
        fk_bytes_erase(&s->candidate, second, 1);
        fk_bytes_erase(&s->candidate, first, 1);
        try_candidate(s);
      }
    }
  }
}

static void lower_bytes(shrinker *s) {
  for (size_t at = 0; at < s->best->size && !s->stopped; at++) {
    unsigned rejected = 0;
    while (rejected + 1 < (uint8_t)s->best->data[at] && !s->stopped) {
      unsigned middle = (rejected + (uint8_t)s->best->data[at]) / 2;
      rejected = try_filling(s, at, 1, middle) ? rejected : middle;
    }
  }
}

bool fk_shrink(fk_bytes *input, fk_shrink_predicate predicate, void *context) {
  uint64_t *rejected = (uint64_t *)fk_alloc(REJECTED_SLOTS * sizeof(uint64_t));
  shrinker s = {input, {NULL, 0, 0}, predicate, context, rejected, 0, false};
  size_t before = 0;
  do {
    before = s.improvements;
    cut_tail(&s);
    remove_blocks(&s, FK_MAX(input->size / SHORT_INPUT, 1));
    zero_blocks(&s, FK_MAX(input->size / SHORT_INPUT, 1));
    remove_blocks(&s, 1);
    zero_blocks(&s, 1);
    if (s.improvements == before) {
      remove_runs(&s);
    }
    if (s.improvements == before && input->size <= SHORT_INPUT) {
      remove_pairs(&s);
    }
    if (s.improvements == before) {
      lower_bytes(&s);
    }
  } while (s.improvements != before && !s.stopped);
  fk_bytes_free(&s.candidate);
  free(rejected);
  return !s.stopped;
}
