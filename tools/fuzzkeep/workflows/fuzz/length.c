#include "workflows/fuzz/length.h"
#include "core/strategy.h"
#include "run/report.h"

enum {
  TRAILER = 256,    /* bytes at the end, which a harness may look at first */
  CLOSE_ENOUGH = 8, /* the longest size that passes is known to within such a part of it */
  GENEROUS = 3      /* times the limit, while a need is measured */
};

/* What has run over its limit. */
typedef enum resource {
  TIME,
  MEMORY,
  ALLOCATION /* one alone, which may not have been touched */
} resource;

typedef struct measure {
  fk_session_target *target;
  const fk_bytes *input;
  const fk_failure *seen;
  resource resource;
  uint64_t limit; /* in milliseconds or megabytes */
  bool same;      /* the last run failed as was seen */
  uint64_t used;  /* by the last run, if it passed; unknown for an ALLOCATION */
} measure;

/* Runs a shorter version of the input under another limit. */
static bool passes(measure *self, size_t size, uint64_t limit) {
  fk_target limits = self->target->instrumented;
  const char *options = fk_strings_value(&limits.environment, "ASAN_OPTIONS=");
  FK_STRINGS(environment);
  FK_BYTES(shorter);
  FK_RUNNER(runner);
  fk_strings_add_all(&environment, &limits.environment);
  if (self->resource == ALLOCATION) {
    fk_strings_printf(&environment, "ASAN_OPTIONS=%s:max_allocation_size_mb=%lu",
                      options != NULL ? options : "", (unsigned long)limit);
  }
  limits.environment = environment;
  *(self->resource == TIME ? &limits.timeout_ms : &limits.rss_limit_mb) =
      self->resource == ALLOCATION ? GENEROUS * self->limit : limit;
  fk_bytes_set(&shorter, self->input->data, size - TRAILER);
  fk_bytes_add(&shorter, self->input->data + self->input->size - TRAILER, TRAILER);
  fk_runner_init_like(&runner, &limits, &self->target->runner);
  runner.samples = 0;
  fk_session_progress(self->target->session, "confirming", 8 * fk_startup_allowance_ms(&limits));
  bool passed = fk_run_input(&runner, &shorter, FK_SHARED) == FK_INPUT_PASSED;

  const fk_strings *now = &runner.outcome.failure.stack.places;
  self->used =
      self->resource == TIME ? runner.meter.spent_ms + FK_METER_TICK_MS : runner.outcome.peak_mb;
  self->same = fk_failure_is(&runner.outcome.failure, self->seen->kind) &&
               (self->resource != ALLOCATION ||
                (now->count > 0 && fk_equal(now->items[0], self->seen->stack.places.items[0])));
  return passed;
}

/* How much of the resource a version needs. An allocation at another place does not count. */
static double need_of(measure *self, size_t size) {
  uint64_t enough = GENEROUS * self->limit;
  bool passed = passes(self, size, enough);
  if (!passed || self->resource != ALLOCATION) {
    return (double)(passed ? self->used : enough);
  }
  for (uint64_t too_little = 0; enough - too_little > 1 + enough / 32;) {
    uint64_t limit = too_little + (enough - too_little) / 2;
    *(passes(self, size, limit) || !self->same ? &enough : &too_little) = limit;
  }
  return (double)enough;
}

/* This leaves room for a need that doubles in steps, or that grows with the cube of the length. */
static bool rises_smoothly(measure *self, size_t usual, size_t passing, size_t failing) {
  size_t low = usual < passing * 3 / 4 ? FK_MAX(passing / 4, usual + 1) : passing / 2;
  double at_limit = need_of(self, passing);
  const size_t sizes[] = {low, (low + passing) / 2};
  for (size_t i = 0; i < FK_COUNT(sizes); i++) {
    double part = (double)sizes[i] / (double)passing;
    double need = need_of(self, sizes[i]);
    if (need < at_limit * part * part * part / 2 || (i == 0 && need > at_limit * 0.9)) {
      return false;
    }
  }
  return need_of(self, failing) <= at_limit * 2.2 && at_limit * 2.2 > (double)self->limit;
}

bool fk_is_only_long(fk_session_target *target, const fk_bytes *input, const fk_failure *seen) {
  resource what = fk_failure_is(seen, FK_KIND_TIMEOUT) ? TIME
                  : seen->stack.places.count > 0       ? ALLOCATION
                                                       : MEMORY;
  measure self = {target,
                  input,
                  seen,
                  what,
                  what == TIME ? target->normal.timeout_ms : target->normal.rss_limit_mb,
                  false,
                  0};
  size_t usual = FK_MAX(target->longest_seed, (size_t)FK_USUAL_LENGTH);
  size_t passing = usual;
  size_t failing = input->size;
  if (fk_target_max_len(&target->normal) != 0 || failing <= usual || self.limit == 0 ||
      !passes(&self, usual, self.limit)) {
    return false;
  }
  while (failing - passing > passing / CLOSE_ENOUGH) {
    size_t size = FK_MIN(passing + (failing - passing) / 2, 2 * passing);
    bool passed = passes(&self, size, self.limit);
    if (!passed && !self.same) {
      return false;
    }
    *(passed ? &passing : &failing) = size;
  }
  return rises_smoothly(&self, usual, passing, failing);
}
