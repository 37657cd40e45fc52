/* Reads what a failed harness printed: sanitizer reports, libFuzzer's, and FuzzKeep's own. */
#ifndef FUZZKEEP_RUN_REPORT_H
#define FUZZKEEP_RUN_REPORT_H

#include "support/bytes.h"

/* Kinds that the program acts on. The others are ASan's names, such as "heap-buffer-overflow". */
#define FK_KIND_ASSERTION "assertion"
#define FK_KIND_DESCRIPTORS "descriptor-leak"
#define FK_KIND_EXCEPTION "uncaught-exception"
#define FK_KIND_LEAK "leak"
#define FK_KIND_OOM "oom"
/* The code stops itself when INJECT makes an allocation fail. */
#define FK_KIND_OOM_ABORT "oom-abort"
#define FK_KIND_RACE "data-race"
#define FK_KIND_RUNTIME "sanitizer-runtime" /* the tool broke, not the code under test */
#define FK_KIND_SETUP "setup"               /* likewise: a PROGRAM cannot be given its input */
#define FK_KIND_STACK_OVERFLOW "stack-overflow"
#define FK_KIND_TIMEOUT "timeout"
#define FK_KIND_UNDEFINED "undefined-behavior"
#define FK_KIND_UNINITIALIZED "use-of-uninitialized-value"

enum {
  FK_MAX_SAMPLES = 24,
  FK_MAX_RELATED = 4,
  FK_MAX_FRAMES = 256
};

/* A stack is a list of "<module>+0x<offset>", innermost first. Valgrind's have
 * "<file>:<line>\n<function>" instead. No text is ever NULL. */
typedef struct fk_report {
  char *kind; /* "" if the output holds no report */
  char *text; /* what tells two failures of a kind in one function apart; the same in every run */
  char *message;    /* the report's headline, for people */
  char *abort_kind; /* what was last printed that would explain an abort, or "" */
  char *abort_text;
  char *abort_message;
  char *abort_file; /* of a test framework's assertion, or "" */
  fk_strings stack;
  fk_strings thrown;                  /* the stack of the throw, for an uncaught exception */
  fk_strings samples[FK_MAX_SAMPLES]; /* stacks of an input that was still running */
  size_t sample_count;
  char *harm;        /* what INJECT did to a call, or "" */
  fk_strings harmed; /* the stack of that call */
  fk_strings titles; /* of other stacks: where a value came from, the other access of a race */
  fk_strings related[FK_MAX_RELATED];
} fk_report;

/* Takes the last report in `output`, since a harness may print anything before it. */
void fk_report_parse(fk_report *report, const char *output, size_t size);
/* The same, but frames are as Valgrind's, by the names that the runtime has printed. */
void fk_report_parse_named(fk_report *report, const char *output, size_t size);
/* Whether a frame is in the C or C++ library, or in a sanitizer's. */
bool fk_is_runtime_frame(const char *frame);
void fk_report_free(fk_report *report);

/* checkers.c: reads a line of MSan, TSan or Valgrind. */

typedef struct fk_report_line {
  const char *kind; /* if it begins a report, whose stack follows */
  char *message;    /* or if it only adds to that report's headline; the caller frees these */
  char *title;      /* if a related stack follows */
  char *frame;      /* if it is one of Valgrind's frames */
} fk_report_line;

fk_report_line fk_read_checker_line(const char *line);

#endif
