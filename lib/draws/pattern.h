/* Regular expressions, as automata that turn any bytes into a match. fuzzkeep.h has the syntax. */
#ifndef FUZZKEEP_DRAWS_PATTERN_H
#define FUZZKEEP_DRAWS_PATTERN_H

#include "support/bytes.h"

enum {
  FK_MAX_PATTERN_SIZE = 4096,
  FK_MAX_PATTERN_DEPTH = 100,
  FK_MAX_REPEAT = 1000,
  FK_MAX_STATES = 20000
};
#define FK_UNBOUNDED UINT32_MAX

typedef enum fk_term_kind {
  FK_TERM_EMPTY,
  FK_TERM_BYTE,   /* one of `bytes` */
  FK_TERM_BOTH,   /* `first`, then `second` */
  FK_TERM_EITHER, /* `first` or `second` */
  FK_TERM_REPEAT  /* `first`, from `min` to `max` times */
} fk_term_kind;

typedef struct fk_term {
  fk_term_kind kind;
  uint32_t first; /* indexes of earlier terms */
  uint32_t second;
  uint32_t min;
  uint32_t max;
  uint32_t count; /* of the bits in `bytes` */
  uint8_t bytes[32];
} fk_term;

typedef struct fk_state {
  uint32_t term; /* takes one of its bytes and goes to `next`; or, if 0, forks without a byte */
  uint32_t next;
  uint32_t other;
  uint32_t fewest; /* bytes from here to the end of a match */
  uint32_t most;   /* likewise, or FK_UNBOUNDED */
  uint32_t visit;
} fk_state;

/* All zero is ready to be compiled. Term 0 is empty, and state 0 ends a match. */
typedef struct fk_pattern {
  fk_term *terms;
  fk_state *states;
  uint32_t term_count;
  uint32_t state_count;
  uint32_t start;
  uint32_t visit;
  uint32_t *scratch;
} fk_pattern;

/* pattern_parse.c: fills `terms`, and sets *root. */
bool fk_pattern_parse(fk_pattern *pattern, const char *text, uint32_t *root, fk_error *error);

/* Free the pattern even after an error. */
bool fk_pattern_compile(fk_pattern *pattern, const char *text, fk_error *error);
void fk_pattern_free(fk_pattern *pattern);

/* Makes `text`, which is at least as long as the shortest match, a match that is no longer. Returns
 * whether that changed it: a match stays as it is. Regressions depend on this mapping. */
bool fk_pattern_fit(fk_pattern *pattern, fk_bytes *text);

#endif
