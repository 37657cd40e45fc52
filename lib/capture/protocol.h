/* What `fuzzkeep capture` and hook.c tell each other, in files of the folder FUZZKEEP_CAPTURE.
 *
 *   probe    If it is there, the harness is running on these bytes.
 *   takers   Then each function that is given most of them adds a line, FK_TAKER_FORMAT.
 *   wanted   Otherwise, some of those lines.
 *   inputs/  Each call of their functions leaves its input here, as <number of the line>-<hash>. */
#ifndef FUZZKEEP_CAPTURE_PROTOCOL_H
#define FUZZKEEP_CAPTURE_PROTOCOL_H

#define FK_CAPTURE_FOLDER "FUZZKEEP_CAPTURE"

enum {
  FK_MOST_TAKERS = 4, /* that are wanted */
  FK_LARGEST_PROBE = 64 * 1024,
  FK_MOST_CAPTURED = 5000
};

/* How a function knows where its input ends. */
typedef enum fk_extent {
  FK_BY_SIZE,
  FK_BY_SIZE_WITH_ZERO, /* which counts one that the harness adds */
  FK_BY_END,
  FK_BY_ZERO,
  FK_BY_PATH
} fk_extent;

/* A function that takes a part of the probe. Two members are places, which hook.h explains. */
typedef struct fk_taker {
  unsigned offset;
  unsigned size;
  unsigned extent;
  unsigned data_place;
  unsigned extent_place;
} fk_taker;

/* Its members, and then its symbol. */
#define FK_TAKER_FORMAT "%u %u %u %u %u "
// NOLINTNEXTLINE(bugprone-macro-parentheses): a leading & is to reach each member
#define FK_TAKER_MEMBERS(of) of.offset, of.size, of.extent, of.data_place, of.extent_place

#endif
