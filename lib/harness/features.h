/* The harness's end of run/features.h. */
#ifndef FUZZKEEP_HARNESS_FEATURES_H
#define FUZZKEEP_HARNESS_FEATURES_H

#include "run/features.h"

/* Returns whether the program has asked for features. It may be called again. */
bool fk_features_attach(void);
/* Does nothing unless it has. */
void fk_log_feature(uint64_t feature);

#endif
