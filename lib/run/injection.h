/* What a runner and a harness share, so that one call of the code under test fails. ISO C.
 *
 * A call is known by its calling context, and by how many calls of that context come before it. The
 * context is a hash of the lines of the code under test on the stack, each taken once. So it holds
 * for every process of one build, and nothing stores it. As in protocol.h, a 32-bit harness may
 * meet a 64-bit program. */
#ifndef FUZZKEEP_RUN_INJECTION_H
#define FUZZKEEP_RUN_INJECTION_H

#include <stdint.h>

/* This variable of the harness names a file that holds an fk_injection_page. */
#define FK_INJECTION_FILE "FUZZKEEP_INJECTION"
/* Then comes what was done to the call, and its stack. */
#define FK_MARK_INJECTED "fuzzkeep: injected: "

/* What is done to a call. Each is a bit. */
typedef enum fk_harm {
  FK_HARM_NONE = 0,
  FK_HARM_ONCE = 1,
  FK_HARM_FROM_HERE = 2, /* it fails, and so do all later ones of its kind */
  FK_HARM_SHORT = 4,
  FK_HARM_INTERRUPTED = 8
} fk_harm;

typedef struct fk_injection {
  uint64_t context;
  uint32_t earlier; /* calls of that context */
  uint16_t kind;    /* one fk_inject_kind, or 0 if no call is to fail */
  uint16_t harm;
} fk_injection;

typedef enum fk_edge_kind {
  FK_NO_EDGE,
  FK_USUAL_EDGE, /* the last listing took it too */
  FK_ERROR_EDGE
} fk_edge_kind;

/* The calls of one context. */
typedef struct fk_context {
  uint64_t hash;
  uint64_t site; /* the same for its innermost few frames */
  uint32_t calls;
  uint16_t kind;
  uint16_t harms; /* that can be done to one of them */
} fk_context;

enum {
  FK_MOST_CONTEXTS = 4096, /* of one input */
  FK_MARKED_EDGES = 1 << 20,
  FK_OWN_FILES_SIZE = 65536
};

typedef struct fk_injection_page {
  /* Written by the runner. */
  fk_injection plan;
  uint32_t listing;                  /* the number of the last run without one */
  uint32_t kinds;                    /* that are listed if there is no plan */
  char own_files[FK_OWN_FILES_SIZE]; /* the harness's real paths, each between line ends */

  /* Written by the harness. */
  uint32_t done; /* the plan's call has come */
  /* The last edge since then in the function that made the call, and in one of its callers. */
  uint32_t last_edges[2]; /* each is an fk_edge_kind */
  uint32_t has_threads;   /* another has made a call, which cannot be harmed */
  uint32_t edges;         /* that any run has taken */
  uint32_t error_edges;   /* those that were taken only after a call was harmed */
  uint32_t context_count;
  uint32_t overflowed; /* there were more */
  fk_context contexts[FK_MOST_CONTEXTS];
  uint16_t index[4 * FK_MOST_CONTEXTS]; /* of those, from 1 */
  uint8_t marks[FK_MARKED_EDGES];
  uint32_t listings[FK_MARKED_EDGES]; /* the last that took each */
} fk_injection_page;

#endif
