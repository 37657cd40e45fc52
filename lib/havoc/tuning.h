/* The constants that tune havoc. docs/performance.md says how to measure a change of one.
 * A percentage is a mean over four or five libraries after 24 to 64 s, and is uncertain by 1. */
#ifndef FUZZKEEP_HAVOC_TUNING_H
#define FUZZKEEP_HAVOC_TUNING_H

/* The corpus keeps the input of the lowest price for each feature. */
enum {
  FK_PRICE_OF_NOTHING = 8, /* in bytes */
  /* An input that takes so long costs as much as one of twice its size. 200,000 gave 2% fewer
   * edges. */
  FK_DOUBLING_NS = 32768,
  FK_BLOAT_FACTOR = 8, /* of the price, for a new range of times; no limit gave 1% fewer edges */
  FK_HITS_STEP = 8,    /* one in so many executions counts its features */
  FK_GROWTH_SHARE = 8  /* an entry of unusual length may grow by this part */
};

/* The picker. */
enum {
  FK_CANDIDATES = 12, /* 5 gave 1% fewer edges, and 40 gave 2% fewer */
  FK_HEAD_START_NS = 500000,
  FK_FAILURE_FACTOR = 8 /* an entry is charged so many times what its failing mutant cost */
};

/* The work of one pick. Its unit is what FK_USUAL_MUTANTS usual inputs cost. */
enum {
  FK_USUAL_MUTANTS = 64,
  FK_MOST_MUTANTS = 256,
  FK_SOLVING_UNITS = 2, /* 8 gave 2% fewer edges than 3, and 1 gave 1% more */
  FK_TRIES_OF_A_COMPARISON = 4,
  FK_CLIMBING_UNITS = 8,  /* without getting closer */
  FK_CLIMBING_SHARE = 24, /* each of these two stages gets at most this part of all work */
  FK_STRETCHING_SHARE = 32,
  FK_CROSS_OVER_ODDS = 8 /* for LLVMFuzzerCustomCrossOver */
};

/* The part of all work that a stage may have. Some get more while no new edges come. */
enum {
  FK_LEARNING_NS = 300000000, /* for the fields of one entry, and as a head start */
  FK_LEARNING_SHARE = 64,     /* with 16, fields cost real libraries 1% of their edges */
  FK_STUCK_LEARNING_SHARE = 16,
  FK_TRIMMING_SHARE = 16, /* 6 gave 1% fewer edges */
  FK_SWEEPING_SHARE = 32,
  FK_STUCK_SWEEPING_SHARE = 4,
  FK_COLORIZING_SHARE = 32, /* only then; before each solving, it cost 1% of the edges */
  FK_STUCK_SOLVING_SHARE = 8
};

enum {
  FK_TRIMMED_PIECES = 32,    /* the smallest piece is this part of the entry */
  FK_STUCK_COMPARISONS = 32, /* of one entry that are tried, if they were never equal */
  FK_REPAIR_ROUNDS = 16,     /* four nested checksums take 15 */
  FK_TRUSTED = 24,           /* see repair.h */
  FK_ASSUMED_FINDS = 8,      /* of each mutator, before it has been tried */
  FK_REMEMBERED_FINDS = 512, /* after so many, all yields are halved */
  FK_WEIGHT_RANGE = 6        /* the factor by which a weight may rise or fall */
};

/* Known failures; see blame.h. */
enum {
  FK_KNOWN_SHARE = 32, /* they get this part of the time */
  FK_LARGEST_DEBT_NS = 100000000,
  FK_BLAME_OF_A_FAILURE = 24,
  FK_TOLERATED_BLAME = 12,
  FK_BLAMED_ODDS = 32 /* that a blamed mutant runs; half of its bytes' blame is added */
};

/* What work is taken to cost, in nanoseconds, where no result may depend on the clock. */
enum {
  FK_EXECUTION_NS = 1500,
  FK_BYTE_NS = 2,
  FK_COMPARISON_NS = 4,
  FK_BLOCK_NS = 100,
  FK_ALLOCATED_BYTES_PER_NS = 8,
  FK_FAILURE_NS = 2000000,
  FK_LEAK_CHECK_NS = 5000000
};

/* Inputs that take much time or memory. */
enum {
  FK_LARGE_ALLOCATION = 2 << 20,
  FK_FREE_COST_NS = 300000,     /* a large block that is hardly touched costs no credit */
  FK_QUICK_START_NS = 10000000, /* a slower start costs more than a large block does */
  FK_COSTLY_SHARE = 12,         /* such inputs get this part of the time */
  FK_SLOW_NS = 5000000,
  FK_SLOW_FACTOR = 10,          /* an input is slow only if it takes so many times a seed's time */
  FK_SLOW_CHECK_NS = 300000000, /* and one from the cache only after this long */
  FK_COUNTED_SLOW_INPUTS = 32,  /* that are finished after a budget of executions */
  FK_SHORTEST_LULL = 10000,     /* executions; see FK_LULL_SHARE */
  FK_LONGEST_COST_NS = 30000000 /* the clock also runs while a busy machine does other things */
};

enum {
  FK_FIRST_LEAK_CHECKS_NS = 200000000,
  FK_LEAK_CHECK_SHARE = 32,
  FK_SYNC_NS = 1000000000 /* between two looks for what other workers have found */
};

#endif
