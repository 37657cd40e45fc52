/* The parts of havoc that can be counted and switched off, to measure what each is worth. */
#ifndef FUZZKEEP_HAVOC_PARTS_H
#define FUZZKEEP_HAVOC_PARTS_H

#include <stdbool.h>
#include <stdint.h>

/* For the benchmark only: the names of parts to do without, with commas between them. */
#define FK_WITHOUT_PARTS "FUZZKEEP_HAVOC_WITHOUT"

typedef enum fk_part {
  FK_PART_DEPTH,   /* observes the depth of the stack */
  FK_PART_TABLES,  /* observes what is read from tables, and sweeps the inputs that read more */
  FK_PART_CHEAPER, /* keeps an input that only takes an edge more cheaply */
  FK_PART_RARE,    /* picks inputs by their rare edges */
  FK_PART_BLAME,   /* leaves out most mutants that resemble known failures */
  FK_PART_REPAIR,  /* puts checksums right */
  FK_PART_WEIGHTS, /* prefers the mutators that have lately found something */
  FK_PART_NEAR,    /* changes an entry more often where it differs from its parent */
  FK_PART_WORDS,   /* the next four are mutators */
  FK_PART_TEXT,
  FK_PART_CROSS,
  FK_PART_COMPARE,
  FK_PART_FIELDS, /* and these are stages */
  FK_PART_COLORIZE,
  FK_PART_SOLVE,
  FK_PART_TRIM,
  FK_PART_CLIMB,
  FK_PART_STRETCH,
  FK_PARTS
} fk_part;

typedef struct fk_part_count {
  uint64_t executions; /* that the part had a hand in */
  uint64_t finds;      /* those of them that took a new edge */
  uint64_t spent_ns;
} fk_part_count;

/* Takes the value of FK_WITHOUT_PARTS, or NULL. Returns false if it has an unknown name. */
bool fk_parts_switch_off(const char *names);
bool fk_part_is_on(fk_part part);
/* The same, and notes that the part has a hand in the present mutant. */
bool fk_part_use(fk_part part);
/* Credits an execution of it to those parts. */
void fk_parts_count(fk_part_count *counts, bool found, uint64_t cost_ns);
/* Starts another mutant, in which only `stage` has had a hand so far. It may be FK_PARTS. */
void fk_parts_begin(fk_part stage);

extern const char *const fk_part_names[FK_PARTS];

#endif
