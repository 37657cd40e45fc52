/* Reads the values in a regression's JSON record. A harness has libc and nothing else, so this
 * knows just enough JSON to find the keys "encoding", "values" and "results".
 *
 * A regression without a record is stale only if FK_ASSUME rejects it. */
#ifndef FUZZKEEP_DRAWS_RECORD_H
#define FUZZKEEP_DRAWS_RECORD_H

#include "draws/values.h"

#define FK_KEY_RESULTS "results"

typedef enum fk_provenance {
  FK_NO_REGRESSION,
  FK_UNRECORDED,     /* a regression by its name alone */
  FK_RECORDED_BYTES, /* its record has no "values", so it was saved for a plain harness */
  FK_RECORDED_VALUES
} fk_provenance;

/* Appends the record's values, if it has any, to a group. Fails if they are malformed or of another
 * encoding; `values` must be freed even then. */
bool fk_recorded_values(const char *json, fk_value *values, fk_error *error);

/* The same for the record of the input at `path`, and for its results. Without a record it has
 * neither. Sets `provenance`. */
bool fk_load_recorded_values(const char *path, fk_value *values, fk_value *results,
                             fk_provenance *provenance, fk_error *error);

#endif
