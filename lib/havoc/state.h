/* All that havoc has learned about one build of a harness. It lies in memory that the program
 * holds, so it outlives both a failing input and a worker. All zero is the start. */
#ifndef FUZZKEEP_HAVOC_STATE_H
#define FUZZKEEP_HAVOC_STATE_H

#include "havoc/fields.h"
#include "havoc/observers.h"
#include "havoc/parts.h"
#include "run/protocol.h"
#include <stdbool.h>
#include <stddef.h>
#include <time.h>

enum {
  FK_DICTIONARY_WORD = 64,
  FK_MOST_ENTRIES = 1 << 17,
  FK_UNCHECKED_BATCH = 1 << 16,
  FK_MOST_WORDS = 1024,
  FK_KEPT_FIELDS = 1 << 18,
  FK_MOST_CHOICES = 32,
  FK_SET_SIZE = 1 << 18,
  FK_EDGE_SET_BITS = 24,
  FK_PAIRS = 1 << 16
};

/* An input that is worth mutating. */
typedef struct fk_entry {
  uint32_t start; /* in the arena */
  uint32_t size;
  uint32_t picks;
  uint32_t first_field; /* in the ring of fields */
  uint32_t spot;        /* one past the last change that made it; 0 if that is not known */
  uint8_t field_count;
  bool studied; /* its fields have been looked for */
  bool new_edge;
  bool new_feature; /* otherwise it is only cheaper */
  uint64_t spent_ns;
} fk_entry;

typedef struct fk_feature {
  uint32_t hits;  /* how many inputs have had it */
  uint32_t entry; /* the cheapest one that does */
  uint32_t price; /* of that; UINT32_MAX if it could not be kept, and `entry` is another */
  uint8_t counts; /* a bit for each range of times that one input has had it */
  bool unkept;    /* an input has had it that failed or was rejected */
} fk_feature;

typedef struct fk_word {
  uint8_t size;
  uint8_t bytes[FK_DICTIONARY_WORD];
} fk_word;

/* Hashes of what need not be done again. A set that is full learns no more, which costs only time.
 */
typedef struct fk_set {
  uint64_t items[FK_SET_SIZE];
} fk_set;

/* What a choice has lately cost and found. */
typedef struct fk_yield {
  uint32_t uses;
  uint32_t finds;
} fk_yield;

/* What all workers on one build share. Only corpus.c takes the lock. Other writes may be lost, and
 * a reader may meet any mix of old and new values, which spoils only a hint. */
typedef struct fk_corpus {
  _Atomic uint64_t locked_at_ns; /* 0 while it is free */
  uint64_t seed_ns;              /* what the costliest seed took, */
  uint64_t seed_allocation;      /* and the largest block that a seed allocated */
  uint32_t entry_count;
  uint32_t arena_used;
  uint32_t first_unpicked;
  uint32_t feature_count;
  uint32_t value_count;
  uint32_t edge_count;
  uint32_t word_count;
  uint32_t next_field;
  uint8_t climbs[1 << 16];      /* of each comparison */
  uint8_t tries[1 << 16];       /* to make a comparison equal; UINT8_MAX once it was */
  int8_t trust[1 << 16];        /* that a comparison is a checksum's; see repair.h */
  fk_word words[FK_MOST_WORDS]; /* that the code has compared something with */
  fk_set known_words;
  fk_set files;
  uint8_t edge_sets[1 << (FK_EDGE_SET_BITS - 3)];
  /* The features that are no values of tables, `feature_count` of them, and then from
   * FK_TABLE_FEATURES the `value_count` that are. */
  uint32_t reached[FK_FEATURES];
  fk_feature features[FK_FEATURES];
  fk_number_field fields[FK_KEPT_FIELDS]; /* the newest take the place of the oldest */
  fk_entry entries[FK_MOST_ENTRIES];
  uint8_t arena[FK_HAVOC_ROOM];
} fk_corpus;

/* What one worker at a time has of its own. */
typedef struct fk_havoc_state {
  uint64_t usual_ns; /* what an input costs, as a moving average */
  uint64_t searched_ns;
  uint64_t leak_check_ns;
  uint64_t executions;
  uint64_t grew_at;           /* how many of those it had at the last new edge, */
  uint32_t edges_seen;        /* which may have been another worker's */
  volatile int64_t credit_ns; /* time that costly inputs may still take */
  uint64_t known_debt_ns;     /* what known failures have taken beyond their share */
  uint64_t put_off_bytes;
  uint32_t finds; /* since the yields last faded */
  fk_yield yields[FK_MOST_CHOICES];
  fk_part_count parts[FK_PARTS];
  fk_set failures;
  uint8_t findings[FK_SET_SIZE]; /* for each of those, as in fk_worker_page */
  uint8_t blame[2 * FK_PAIRS];   /* of each trait; see blame.h */
} fk_havoc_state;

/* A worker goes through these in order. */
typedef enum fk_havoc_phase {
  FK_LOADING_SEEDS,
  FK_LOADING_CACHE,
  FK_CHECKING_FAST,
  FK_FINISHING_SLOW,
  FK_SEARCHING
} fk_havoc_phase;

#define FK_CUT_SHORT UINT64_MAX

/* What the two processes of one worker share besides. */
typedef struct fk_havoc_turn {
  uint64_t random;
  fk_havoc_phase phase;
  uint64_t phase_began_ns;
  uint64_t next_sync_ns;
  uint64_t initializing_ns; /* which each new process repeats */
  uint64_t checked_bytes;
  uint64_t
      file; /* the hash of the path that was read last, which is met once it has run or failed */
  uint32_t entry;      /* that is being mutated */
  uint32_t traits[33]; /* of its mutant */
  size_t trait_count;
  /* The number of the execution that may be cut short, or 0. Whoever cuts it sets FK_CUT_SHORT. */
  _Atomic uint64_t running;
  uint64_t began_ns;    /* of that input */
  uint64_t allocation;  /* its largest */
  uint64_t cut_ns;      /* its counted work, if it was cut short by that */
  uint64_t place;       /* a hash of where it was cut short */
  uint64_t fingerprint; /* of a sanitizer's report */
  uint64_t stack;       /* the hash of the raw addresses at a fatal signal */
  bool known;           /* that input is from the cache, and gets its check with sanitizers here */
  bool reported;        /* that report is complete */
  bool took_new_edge;   /* on the way to it */
  bool lost;            /* the time since `began_ns` goes to a known failure */
  size_t unchecked_size;
  size_t unchecked_room; /* FK_UNCHECKED_BATCH, and one input of any size */
  uint8_t unchecked[];
} fk_havoc_turn;

/* One worker. The paths are those of FK_FLAG_HAVOC and the flags after it. */
typedef struct fk_havoc {
  fk_corpus *corpus;
  fk_havoc_state *state;
  fk_havoc_turn *turn;
  fk_worker_page *page;
  bool fast;         /* this build has no sanitizers */
  size_t usual_size; /* only stretching makes an input longer than this, */
  size_t max_size;   /* and none is longer than this */
  const char *seeds;
  const char *cache;
  const char *work;
  fk_word *dictionary;
  size_t dictionary_size;
} fk_havoc;

/* A random number below `bound`, which is not 0. */
static inline size_t fk_below(const fk_havoc *havoc, size_t bound) {
  uint64_t mixed = havoc->turn->random += 0x9e3779b97f4a7c15U;
  mixed = (mixed ^ mixed >> 31) * 0xbf58476d1ce4e5b9U;
  return (size_t)((mixed >> 32) * (uint32_t)bound >> 32);
}

/* One of those that have been reached, of which there must be one. */
static inline const fk_feature *fk_some_feature(const fk_havoc *havoc) {
  const fk_corpus *corpus = havoc->corpus;
  return &corpus->features[corpus->reached[fk_below(havoc, corpus->feature_count)]];
}

/* Whether new edges have stopped coming. */
static inline bool fk_is_stuck(const fk_havoc *havoc) {
  const fk_havoc_state *state = havoc->state;
  return state->executions - state->grew_at > state->executions / FK_LULL_SHARE;
}

static inline uint64_t fk_now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Where the hash is or belongs, or NULL if there is no room. */
static inline uint64_t *fk_set_place(fk_set *set, uint64_t hash) {
  for (uint64_t i = 0; i < 64; i++) {
    uint64_t *item = &set->items[((hash * 0x9e3779b97f4a7c15U >> 32) + i) % FK_SET_SIZE];
    if (*item == 0 || *item == (hash | 1)) {
      return item;
    }
  }
  return NULL;
}

static inline bool fk_set_has(fk_set *set, uint64_t hash) {
  const uint64_t *item = fk_set_place(set, hash);
  return item != NULL && *item != 0;
}

/* Returns whether it is new. */
static inline bool fk_set_add(fk_set *set, uint64_t hash) {
  bool added = !fk_set_has(set, hash);
  uint64_t *item = fk_set_place(set, hash);
  if (item != NULL) {
    *item = hash | 1;
  }
  return added;
}

#endif
