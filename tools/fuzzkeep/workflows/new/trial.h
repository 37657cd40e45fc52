/* Builds drafts, runs each for a moment, and grades it. lib/survey/driver.c is the other side.
 *
 * A trial starts with noise, goes on to files of the repository and to inputs that earlier trials
 * found, and ends in a short search by libFuzzer. What noise reaches counts for less: an encoder
 * does much with any bytes, and a parser only with the right ones. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_TRIAL_H
#define FUZZKEEP_WORKFLOWS_NEW_TRIAL_H

#include "core/cover.h"
#include "workflows/new/library.h"
#include "workflows/new/repository.h"

typedef enum fk_grade {
  FK_UNTRIED,
  FK_UNBUILT,
  FK_DANGEROUS,
  FK_UNUSABLE,    /* it crashes on the empty input or on noise */
  FK_CRASHES,     /* on a file of the repository */
  FK_LEAKS,       /* on the empty input, on the best sample, or on many inputs */
  FK_FAILS_LATER, /* on a generated input, which may be a bug of the library */
  FK_PASSES
} fk_grade;

/* A row of inputs, as survey/protocol.h has them. All zero is empty. */
typedef struct fk_pack {
  fk_bytes bytes;
  size_t count;
} fk_pack;

void fk_pack_add(fk_pack *pack, const void *data, size_t size);
void fk_pack_add_all(fk_pack *pack, const fk_pack *more);

/* Set the first two members, and the rest to zero. */
typedef struct fk_trial {
  size_t number;        /* from fk_rig.numbers */
  const fk_pack *known; /* inputs that earlier trials found */

  fk_grade grade;
  char why[256];      /* it does not pass */
  size_t edges;       /* all that it took */
  double reach;       /* those that depend on the input, weighed */
  double given_reach; /* the same before the search, which is chance */
  uint64_t leaked;
  bool prints;
  fk_pack found;   /* what it needs of `known` and of the search to take those edges */
  fk_pack failing; /* a generated input on which it failed */
  fk_edges noise;  /* these two only if it was thorough */
  fk_samples samples;
} fk_trial;

void fk_trial_free(fk_trial *trial);

/* Set the first three members, and the rest to zero. */
typedef struct fk_rig {
  fk_session *session;
  const fk_instrumented *tree;
  const fk_repository *repository;

  char *folder;
  char *objdump;
  size_t numbers; /* the last that a trial got */
  fk_pack first;  /* noise, and the first few samples */
  fk_pack all;
  fk_strings costly; /* samples that took too much time or memory, and are left out */
  fk_error error;    /* set if nothing can be tried */
} fk_rig;

bool fk_rig_open(fk_rig *rig, const fk_library *library);
void fk_rig_close(fk_rig *rig);

/* Compiles `source` to the object `source`.o in the rig's folder, and adds that to the library's
 * graph. `output` gets clang's messages. */
bool fk_rig_compile(fk_rig *rig, fk_library *library, const char *source, const char *object,
                    const fk_strings *flags, fk_bytes *output);
/* Links the objects and the libraries, and appends the symbols that are missing. */
bool fk_rig_link(fk_rig *rig, const fk_strings *words, json_t *missing, fk_bytes *output);
/* Refuses the trial if its function leads to a missing symbol or to a dangerous one. */
void fk_rig_screen(const fk_library *library, const json_t *missing, fk_trial *trial);
/* Runs those of the trials that have no grade yet, in what was linked last. A `thorough` one
 * gets all samples. */
void fk_rig_run(fk_rig *rig, fk_trial *const *trials, size_t count, unsigned search_ms,
                bool thorough);

void fk_refuse(fk_trial *trial, fk_grade grade, const char *format, ...) FK_PRINTF(3, 4);
/* The message of the first error in a compiler's output. The caller frees it. */
char *fk_first_error(const char *output);
/* Why what leads to these symbols must not be tried, or NULL. */
const char *fk_danger_of(const json_t *reached);

#endif
