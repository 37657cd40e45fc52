/* What `fuzzkeep new` and driver.c tell each other. All files are in the driver's current folder.
 *
 * FUZZKEEP_TRIALS is "<jobs> <milliseconds> <whether to list edges> <n>...". The trial <n> runs the
 * function fk_draft_<n>: on the empty input, on a line end, on the inputs in <n>.in, and then on
 * libFuzzer's. Each that takes a new edge is followed by a blank: as many line ends. That shows
 * which edges need only a size. The trial goes on after a crash, unless most inputs have crashed.
 * After exit() or abort(), it still runs all that are given. Each file is a row of entries, and the
 * input follows each.
 *
 *   <n>.in    the given inputs; only `size` is set
 *   <n>.log   each input that took a new edge, leaked or crashed. With edges, each given one too.
 *   <n>.out   what it printed */
#ifndef FUZZKEEP_SURVEY_PROTOCOL_H
#define FUZZKEEP_SURVEY_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
  FK_FIRST_GIVEN = 2,
  FK_BLANK = INT32_MAX,   /* the number of each */
  FK_MOST_REPEATS = 1000, /* of a loop in a draft */
  FK_LARGEST_SAMPLE = 1024 * 1024
};

typedef struct fk_trial_entry {
  uint32_t size;
  uint32_t number; /* of the execution, from 0; a given input that is left out keeps its own */
  uint32_t edges;
  uint32_t new_edges;   /* that no input has taken without a crash; of a blank, that no blank has */
  uint32_t leaked;      /* bytes, and one for each descriptor */
  uint32_t listed;      /* so many follow the input, as uint64_t: the new edges, or else all */
  uint16_t loops;       /* the draft came to its loop */
  uint16_t is_unended;  /* that ran to its limit */
  uint16_t is_hopeless; /* most inputs so far have crashed in such a way */
  uint16_t is_last;     /* no other is run, for that reason or for the time that crashes cost */
  char crash[32];       /* its kind, or "" */
} fk_trial_entry;

#define FK_FORBIDDEN_CALL "forbidden system call"
#define FK_OPENS_INPUT "the input is taken as a path"
#define FK_TOO_SLOW "timeout"
#define FK_TOO_LARGE "out-of-memory"
#define FK_OVERFLOWS_GUESS "overflow of its own output"
#define FK_ABORT "abort"
#define FK_EXIT "exit"

/* Whether the library itself has decided on a crash of that kind. */
static inline bool fk_gives_up(const char *kind) {
  return strcmp(kind, FK_ABORT) == 0 || strcmp(kind, FK_EXIT) == 0;
}

#endif
