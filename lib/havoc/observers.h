/* Turns an execution into features. A feature is a number in one of the domains below, with how
 * often the execution had it. The corpus knows nothing else of an execution. */
#ifndef FUZZKEEP_HAVOC_OBSERVERS_H
#define FUZZKEEP_HAVOC_OBSERVERS_H

#include "havoc/tables.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where each domain starts. Counters past the end of theirs share a feature with earlier ones. */
enum {
  FK_EDGE_FEATURES = 0,
  FK_EXTRA_FEATURES = 1 << 20, /* the harness's __libfuzzer_extra_counters */
  FK_DEPTH_FEATURES = FK_EXTRA_FEATURES + (1 << 18),
  FK_TABLE_FEATURES = FK_DEPTH_FEATURES + 128,
  FK_FEATURES = FK_TABLE_FEATURES + FK_TABLE_VALUES
};

typedef struct fk_observed {
  size_t count;
  uint32_t items[FK_FEATURES]; /* each feature, above the 8 bits of how often */
} fk_observed;

/* A bit for each range of how often. */
static inline uint8_t fk_range_of(uint8_t count) {
  static const uint8_t few[] = {0, 1, 2, 4, 8, 8, 8, 8, 16, 16, 16, 16, 16, 16, 16, 16};
  static const uint8_t many[] = {0,   32,  64,  64,  64,  64,  64,  64,
                                 128, 128, 128, 128, 128, 128, 128, 128};
  return *(count < 16 ? &few[count] : &many[count / 16]);
}

/* Call just before an execution, from which the depth of its stack counts. */
void fk_observers_begin(void);
/* Takes the features since the last call. They hold until the next one. */
const fk_observed *fk_observe(void);
const fk_observed *fk_last_observed(void);

/* For fk_harness_observe(): logs the features of each call, as run/features.h has it. Values of
 * tables are left out, as they are of the cache. */
void fk_log_observed(bool begins);

#endif
