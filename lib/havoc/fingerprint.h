/* Recognizes a failure by the raw frames of the sanitizer's report, as it is printed. Two bugs can
 * have one fingerprint, if they end in one call. Then they differ in the edges before it. */
#ifndef FUZZKEEP_HAVOC_FINGERPRINT_H
#define FUZZKEEP_HAVOC_FINGERPRINT_H

#include "havoc/state.h"

/* From now on, a report of this process or of a fork sets `fingerprint`, `reported` and
 * `took_new_edge`. A fatal signal also sets `stack`. If that is among the known failures and no
 * edge was new, the process ends without a report. */
void fk_take_fingerprints(fk_havoc *havoc);

#endif
