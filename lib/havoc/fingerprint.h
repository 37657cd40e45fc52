/* Recognizes a failure by the raw frames of the sanitizer's report, as it is printed. Two failures
 * with one fingerprint have one signature. */
#ifndef FUZZKEEP_HAVOC_FINGERPRINT_H
#define FUZZKEEP_HAVOC_FINGERPRINT_H

#include "havoc/state.h"

/* From now on, a report of this process or of a fork sets `fingerprint` and `reported`. */
void fk_take_fingerprints(fk_havoc_turn *turn);

#endif
