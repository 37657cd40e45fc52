/* The options of the sanitizers.
 *
 * Those that the harness inherits apply unless they could hide a failure. Those in the project's
 * source and in ENVIRONMENT are its decision: they may switch a check off, but not change how a
 * failure is reported. */
#ifndef FUZZKEEP_RUN_OPTIONS_H
#define FUZZKEEP_RUN_OPTIONS_H

#include "target/manifest.h"

typedef struct fk_stacks {
  bool raw;               /* frames as "(module+offset)", for the program to symbolize */
  bool named;             /* the same, and then "in <function> <file>:<line>" */
  bool symbolize;         /* let the runtime symbolize, which costs a fifth of a second */
  bool needed;            /* the harness itself names frames, inlined ones too */
  const char *symbolizer; /* "" leaves the search to the runtime */
} fk_stacks;

/* How much freed memory ASan holds back, to catch a use of it. Less is faster. */
enum {
  FK_QUARANTINE_MB = 64,
  FK_QUICK_QUARANTINE_MB = 8
};

/* What differs between the processes of one harness. */
typedef struct fk_asan_mode {
  unsigned quarantine_mb;
  bool fake_stack; /* see fk_runner */
} fk_asan_mode;

/* `in_source` has what followed each FK_MARK_OPTIONS of the harness. */

/* Appends a NAME=value entry for each sanitizer. */
void fk_sanitizer_options(const fk_target *target, const fk_strings *in_source,
                          const fk_stacks *stacks, fk_asan_mode mode, fk_strings *entries);
/* Appends each option that switches a check off, and where it comes from. */
void fk_weakening_options(const fk_target *target, const fk_strings *in_source, fk_strings *found);
/* As a sanitizer does: options end at a blank, a comma or a colon, unless the value is quoted. */
void fk_split_options(const char *text, fk_strings *options);

#define FK_START_REMEDY                                                                            \
  "lift any limit on address space (ulimit -v), allow the system call personality() in a "         \
  "container, or run: sysctl vm.mmap_rnd_bits=28"

#endif
