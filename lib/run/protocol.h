/* What a harness executable and the process that supervises it say to each other.
 *
 * Both ends are compiled from one copy of FuzzKeep, so structures travel as they lie in memory. A
 * 32-bit harness may meet a 64-bit program, so they hold no pointer and no size_t.
 * FK_PROTOCOL_VERSION catches an installed program that meets another release. */
#ifndef FUZZKEEP_RUN_PROTOCOL_H
#define FUZZKEEP_RUN_PROTOCOL_H

#include "target/inputs.h"

/* The harness removes arguments with this prefix before the user's code or an engine sees them. */
#define FK_FLAG "--fuzzkeep-"
#define FK_FLAG_REPLAY FK_FLAG "replay" /* run the files that are named */
#define FK_FLAG_SERVE FK_FLAG "serve"   /* run the inputs that arrive on the channel */
#define FK_FLAG_FUZZ FK_FLAG "fuzz"     /* run the engine; the channel is an fk_worker_page */
#define FK_FLAG_CHANNEL FK_FLAG "channel=" FK_PROTOCOL_VERSION /* FK_CHANNEL_FD is open */
#define FK_FLAG_REACH FK_FLAG "reach="    /* a file for what the inputs reach; see modules.h */
#define FK_FLAG_NO_FORK FK_FLAG "no-fork" /* a PROGRAM runs in this process, for a debugger */
#define FK_PROTOCOL_VERSION "5"

/* With this in its environment, a harness whose source sets sanitizer options only prints them. */
#define FK_ASK_OPTIONS "FUZZKEEP_ASK_OPTIONS"
#define FK_MARK_OPTIONS "fuzzkeep: the source says: " /* then <variable>=<options>, or these: */
#define FK_HAS_SUPPRESSIONS "SUPPRESSIONS="           /* the name of the function that has them */
#define FK_LEAKS_TURNED_OFF "TURNED_OFF="             /* likewise */

/* For havoc. The first two name the files of havoc/state.h, which are empty at first. Without them
 * it starts anew, and what it learns ends with the worker. */
#define FK_FLAG_HAVOC FK_FLAG "havoc="
#define FK_FLAG_CORPUS FK_FLAG "corpus="
#define FK_FLAG_SEEDS FK_FLAG "seeds="
#define FK_FLAG_CACHE FK_FLAG "cache="
#define FK_FLAG_DICTIONARY FK_FLAG "dictionary="
#define FK_FLAG_WORK FK_FLAG "work=" /* a folder of all the target's workers, with these in it: */
#define FK_UNCHECKED_FILE "unchecked"
#define FK_SLOW_FOLDER "slow" /* inputs that were cut short */
/* The first of them at each place in the code. Its file is emptied once it has run to its end. */
#define FK_PLACES_FOLDER "places"
#define FK_REJECTED_FOLDER "rejected"
#define FK_EDGES_FOLDER "edges" /* the first input that took each, in the instrumented build */

#define FK_FLAG_STOP FK_FLAG "stop=" /* for libFuzzer: its -stop_file */

/* For a harness that is a property. A plain one ignores them. */
#define FK_FLAG_CODE FK_FLAG "code="     /* draw from the FK_SEED of this label, not the input */
#define FK_FLAG_VALUES FK_FLAG "values=" /* draw from the lines of this file */
#define FK_FLAG_FILL FK_FLAG "fill"      /* a draw that they leave out gets its simplest value */
#define FK_FLAG_TRACE FK_FLAG "trace="   /* each input writes the log of its draws to this file */
#define FK_FLAG_LABELS FK_FLAG "labels=" /* write each FK_SEED's label to this file */
#define FK_FLAG_RANDOM FK_FLAG "random=" /* be @random, with this seed and the next four */
#define FK_FLAG_MAX_COUNT FK_FLAG "max-count="
#define FK_FLAG_TIMEOUT_MS FK_FLAG "timeout-ms="
#define FK_FLAG_RSS_LIMIT_MB FK_FLAG "rss-limit-mb="
#define FK_FLAG_SAVE FK_FLAG "save=" /* where a failing input goes */

/* Lines that the harness prints for the report parser. */
/* After this one come "<kind>: <text>", and a stack if there is one. */
#define FK_MARK_ERROR "fuzzkeep: ERROR: "
#define FK_MARK_CHECK ": check failed" /* after a place; then ": <message>" if there is one */
#define FK_MARK_FAILURE ": Failure"    /* after a place, as GoogleTest has it; then its message */
#define FK_MARK_THROWN "fuzzkeep: the exception was thrown here:"
#define FK_MARK_SAMPLE "fuzzkeep: the input was here:"
#define FK_MARK_REPORT "fuzzkeep: the random test ended:"
#define FK_MARK_EDGES "fuzzkeep: edges: " /* then a number; for an engine that prints none */
#define FK_MARK_KNOWN "fuzzkeep: that failure is known" /* the output before it is dealt with */
#define FK_MARK_ADDED_FLAG "fuzzkeep: LLVMFuzzerInitialize adds the flag "
#define FK_MARK_RETURNED "fuzzkeep: the harness returned"

/* In the options of a bundled harness: it runs in the bundle, whose files it opens. */
#define FK_BUNDLE_SECTION "[fuzzkeep]"
#define FK_BUNDLE_HAS_FILES "run_in_bundle = 1"
#define FK_BUNDLE_PROPERTY "property = " /* which it runs, under ALL_PROPERTIES */

enum {
  /* High, so that a harness which closes "its" descriptors misses it. AFL++ has 198 and 199. */
  FK_CHANNEL_FD = 200, /* a pipe for fk_message */
  FK_REQUESTS_FD = 201 /* a pipe for fk_request */
};

typedef enum fk_event {
  FK_EVENT_READY = 1, /* initialized; value: FK_TRAIT_* */
  FK_EVENT_STARTED,   /* an input begins; value: the id of the process that runs it */
  FK_EVENT_RETURNED,  /* it returned and passed the checks; value: peak memory in MB */
  FK_EVENT_ENDED,     /* the fork server's child is gone; value: its wait status */
  FK_EVENT_SAMPLED,   /* the stack that SIGURG asked for is printed */
  FK_EVENT_NEXT       /* the clock starts again; value: the process that runs the call, or 0 */
} fk_event;

enum {
  FK_TRAIT_THREADS = 1,  /* initializing started threads, which a fork would lose */
  FK_TRAIT_STACKS = 2,   /* answers SIGURG with a stack */
  FK_TRAIT_PROPERTY = 4, /* it is an FK_PROPERTY */
  FK_TRAIT_MUTATOR = 8,  /* it has one of its own, which AFL++ does not call */
  FK_TRAIT_ASAN = 16
};

typedef struct fk_message {
  int32_t event;
  int32_t value;
} fk_message;

enum {
  FK_REQUEST_KEEP = 1, /* after a pass, the same child takes the next input */
  FK_REQUEST_EXIT = 2  /* there is no input: the child calls exit() */
};

/* Sent to the fork server, followed by `size` bytes. */
typedef struct fk_request {
  uint32_t size;
  uint32_t flags;
} fk_request;

enum {
  FK_LULL_SHARE = 4, /* coverage has stopped once it has not grown for this part of the search */
  FK_HISTORY_SIZE = 4 * 1024 * 1024,
  FK_HAVOC_ROOM = 64 * 1024 * 1024,
  FK_COUNTED_FINDINGS = 256
};
#define FK_WORKER_ROOM (FK_HISTORY_SIZE + FK_MAX_INPUT_SIZE + sizeof(uint32_t))

/* A 32-bit compiler would align a uint64_t to four bytes. */
#define FK_SHARED_COUNT _Alignas(8) uint64_t

/* What the program tells a havoc worker. */
typedef struct fk_havoc_orders {
  uint32_t seed;
  uint32_t usual_size; /* these two are as in fk_havoc */
  uint32_t max_size;
  uint32_t fast;             /* the build has no sanitizers */
  uint32_t forks;            /* a fork of the harness behaves as the harness does */
  uint32_t counts_work;      /* nothing may depend on the clock */
  volatile uint32_t may_cut; /* an input that takes much time or memory may be cut short */
  uint32_t room;             /* for the inputs that it keeps in memory; at most FK_HAVOC_ROOM */
  uint32_t rss_limit_mb;
  uint32_t only_checks;     /* it stops before its first mutation */
  uint32_t counts_slow;     /* a number of inputs takes the place of slow_ms */
  uint32_t finishes_places; /* all of FK_PLACES_FOLDER runs, whatever slow_ms says */
  FK_SHARED_COUNT check_ms; /* for running what the fast build has left unchecked, */
  FK_SHARED_COUNT slow_ms;  /* and for beginning inputs that were cut short */
} fk_havoc_orders;

/* What a havoc worker tells the program. */
typedef struct fk_havoc_counts {
  volatile FK_SHARED_COUNT mutants;  /* that have run to their end or failed */
  volatile FK_SHARED_COUNT checked;  /* inputs of the fast build */
  volatile FK_SHARED_COUNT cut;      /* inputs that it cut short */
  volatile FK_SHARED_COUNT finished; /* such inputs, which it ran to their end after all */
  volatile FK_SHARED_COUNT unkept;   /* new inputs that could not be written to the cache */
  volatile FK_SHARED_COUNT dropped;  /* entries that its memory had no room for */
  volatile FK_SHARED_COUNT known_hits[FK_COUNTED_FINDINGS]; /* by the page's `finding` */
  volatile FK_SHARED_COUNT known_ns;
} fk_havoc_counts;

/* Memory that a fuzzing worker shares with the program. It outlives the worker, so the last inputs
 * are there even after _exit() or SIGKILL. FK_WORKER_ROOM bytes follow it. They hold each input and
 * then its size, as a uint32_t, and begin anew where an input would start past FK_HISTORY_SIZE. */
typedef struct fk_worker_page {
  /* Written by the program. */
  volatile FK_SHARED_COUNT limit; /* stop before execution number limit + 1; 0 stops at once */
  fk_havoc_orders orders;
  volatile uint32_t finding; /* the number of the one that it was held for, from 1; or 0 */

  /* Written by the worker. */
  volatile FK_SHARED_COUNT executions; /* begun */
  volatile FK_SHARED_COUNT rejected;   /* of those begun: by returning -1, or empty */
  volatile uint32_t
      passed; /* an input that is not empty has ended, and was neither rejected nor skipped */
  volatile uint32_t in_input;
  volatile uint32_t stopped;     /* it saw the limit, and is running its exit handlers */
  volatile uint32_t input_start; /* of the last input */
  volatile uint32_t input_size;
  volatile uint32_t longest;
  volatile uint32_t wrapped_at; /* where the inputs ended when they last began anew */
  /* Written by a worker whose engine runs the inputs in other processes than its own. */
  volatile int32_t process; /* the one that began the last input */
  volatile int32_t status;  /* its wait status, once `ended` */
  volatile uint32_t ended;  /* it is gone, and the engine is held until the program ends it */

  /* Written by havoc. */
  volatile uint32_t held;           /* as `ended`, but it goes on when the program clears this */
  volatile FK_SHARED_COUNT earlier; /* executions of its processes before the present one */
  fk_havoc_counts counts;
} fk_worker_page;

#endif
