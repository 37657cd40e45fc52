#include "workflows/triage/race.h"
#include "run/signals.h"

enum {
  ENOUGH_HITS = 20,
  MOST_RUNS = 2000,
  LONGEST_MEASURE_MS = 20000,
  MARGIN = 4 /* for the error of the measurement, and for other machines and loads */
};

double fk_measure_rate(fk_session *session, fk_runner *runner, const fk_bytes *input,
                       const fk_failure *failure) {
  uint64_t deadline = fk_now_ms() + LONGEST_MEASURE_MS;
  unsigned hits = 0;
  unsigned runs = 0;
  runner->repeats = 0;
  do {
    fk_session_progress(session, "confirming", 4 * fk_startup_allowance_ms(runner->target));
    if (fk_run_input(runner, input, FK_FRESH) == FK_INPUT_NOT_RUN) {
      break;
    }
    runs++;
    hits += fk_failure_same(&runner->outcome.failure, failure);
  } while (hits < ENOUGH_HITS && runs < MOST_RUNS && fk_now_ms() < deadline);
  return runs > 0 ? (double)hits / runs : 0;
}

static unsigned runs_until(double rate, double miss) {
  unsigned runs = 0;
  double missed = 1;
  while (missed > miss && runs < FK_MOST_REPEATS) {
    missed *= 1 - rate;
    runs++;
  }
  return runs;
}

unsigned fk_tries_at(double rate) {
  return runs_until(rate, 0.05);
}

unsigned fk_repeats_at(double rate) {
  return runs_until(rate / MARGIN, 0.01);
}
