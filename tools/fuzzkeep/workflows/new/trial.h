/* One short run of a draft, and its grade. lib/survey/driver.c is the other side.
 *
 * A trial starts with noise, goes on to files of the repository, to strings of its examples and to
 * inputs that earlier trials found, and ends in a short search by libFuzzer. What noise reaches
 * counts for less: an encoder does much with any bytes, and a parser only with the right ones. */
#ifndef FUZZKEEP_WORKFLOWS_NEW_TRIAL_H
#define FUZZKEEP_WORKFLOWS_NEW_TRIAL_H

#include "core/cover.h"
#include "survey/protocol.h"
#include "workflows/new/library.h"
#include "workflows/new/repository.h"

enum {
  FK_NOISES = 3
};

typedef enum fk_grade {
  FK_UNTRIED,
  FK_UNBUILT,
  FK_DANGEROUS,
  FK_UNUSABLE, /* it crashes on the empty input, or on noise and most others */
  FK_CRASHES,  /* on most files of the repository, or far beyond where any input passes */
  FK_LEAKS,    /* on the best sample; with no valid one, on the empty input or on many */
  FK_FINDS,    /* it fails on other inputs, which may be a bug of the library */
  FK_PASSES
} fk_grade;

/* A row of inputs, as survey/protocol.h has them. All zero is empty. */
typedef struct fk_pack {
  fk_bytes bytes;
  size_t count;
} fk_pack;

void fk_pack_add(fk_pack *pack, const void *data, size_t size);
void fk_pack_add_all(fk_pack *pack, const fk_pack *more);
/* Returns the input at that offset of a pack or a log, or NULL at the end. */
const char *fk_next_entry(const fk_bytes *log, size_t *at, fk_trial_entry *entry);

/* Set the first group of members, and the rest to zero. */
typedef struct fk_trial {
  size_t number;        /* from fk_rig.numbers */
  const fk_pack *known; /* strings of the examples, and inputs that earlier trials found */
  size_t shown;         /* how many are such strings */
  bool passes_null;     /* as in its draft */
  bool is_one_call;     /* without callbacks, so it has not left out a handler of errors */

  fk_grade grade;
  char why[256];      /* it does not pass */
  char failure[64];   /* the kind in `why`, such as abort; "" for none, and for a leak */
  bool opens_input;   /* as a path, and was stopped */
  size_t code_size;   /* of all that it can reach; fk_trial_reset() keeps it */
  size_t edges;       /* all that it took */
  double reach;       /* those that depend on the input, weighed */
  double given_reach; /* the same before the search, which is chance */
  uint64_t leaked;
  double unended; /* the share of its loops that did not end by themselves */
  bool prints;
  fk_pack found;   /* what it needs of `known` and of the search to take those edges */
  fk_pack strings; /* those of the examples that took more edges than the files */
  size_t edges_of_strings;
  bool fails_on_string; /* which is among those */
  fk_pack failing;      /* a generated input on which it failed */
  fk_strings fatal;     /* the first samples on which it failed */
  fk_strings costly;    /* those that it did not get; see fk_rig */
  fk_edges noise;       /* these two only if it was thorough */
  fk_samples samples;
} fk_trial;

/* Whether it fails only on some inputs, so that the fault may be the library's. */
static inline bool fk_may_show_a_bug(const fk_trial *trial) {
  return trial->grade == FK_CRASHES || trial->grade == FK_FINDS;
}

void fk_trial_free(fk_trial *trial);
/* Makes it untried again. */
void fk_trial_reset(fk_trial *trial);
void fk_refuse(fk_trial *trial, fk_grade grade, const char *format, ...) FK_PRINTF(3, 4);

/* What all trials share; see rig.h. Set the first group of members, and the rest to zero. */
typedef struct fk_rig {
  fk_session *session;
  const fk_instrumented *tree;
  const fk_repository *repository;
  const fk_library *libraries;
  size_t library_count;

  char *folder;
  char *objdump;
  size_t numbers; /* the last that a trial got */
  fk_pack first;  /* noise, and the first few samples */
  fk_pack all;
  fk_strings costly; /* samples that took too much time or memory, and are left out */
  fk_error error;    /* set if nothing can be tried */
} fk_rig;

/* Grades a trial that has run on the `given` inputs, by the files that it left, and notes the
 * costly samples in the rig. If these ended it, it stays untried. `complaint` says why the driver
 * failed, or is NULL. */
void fk_grade_trial(fk_rig *rig, const fk_pack *given, const char *complaint, fk_trial *trial);

#endif
