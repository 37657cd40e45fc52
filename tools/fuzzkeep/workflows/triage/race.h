/* A race shows in only some runs of an input. This measures in how many.
 *
 * A record's `repeats` shows the race 99 times in 100 at a quarter of the measured rate. A case
 * stops at the first run that fails, so a fixed race takes them all. */
#ifndef FUZZKEEP_WORKFLOWS_TRIAGE_RACE_H
#define FUZZKEEP_WORKFLOWS_TRIAGE_RACE_H

#include "workflows/session/session.h"

enum {
  FK_TRIES_FOR_A_RACE = 50, /* of an input whose rate is not known */
  FK_MOST_REPEATS = 10000
};

/* The share of fresh processes in which `input` fails as `failure`, or 0. It takes at most 20 s. */
double fk_measure_rate(fk_session *session, fk_runner *runner, const fk_bytes *input,
                       const fk_failure *failure);

/* How many runs show a failure of that rate 19 times in 20. */
unsigned fk_tries_at(double rate);
/* How many a regression needs, to be red 99 times in 100 on another machine too. */
unsigned fk_repeats_at(double rate);

#endif
