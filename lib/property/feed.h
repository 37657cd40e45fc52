/* Serves a property's draws from given values, by name. One that does not fit is a misuse. */
#ifndef FUZZKEEP_PROPERTY_FEED_H
#define FUZZKEEP_PROPERTY_FEED_H

#include "draws/generate.h"
#include "draws/values.h"

typedef struct fk_feeder {
  const char *origin; /* for messages, as in "the seed 'empty'" */
  bool fills;         /* a draw that has no value gets its simplest, instead of being an error */
  size_t depth;
  fk_value *open[FK_MAX_DEPTH + 1]; /* NULL within a value that was not given */
  bool was_given;                   /* the last value */
  bool retries;                     /* the value that is being filled in, at `retry_depth` */
  size_t retry_depth;
  fk_generator generator;
} fk_feeder;

void fk_feeder_start(fk_feeder *feeder, fk_value *values, const char *origin, bool fills);

/* An fk_source whose context is an fk_feeder. */
void fk_feed(void *feeder, fk_draw *draw, fk_bytes *text);

/* For fk_test's `on_discard`. To discard a value that was given is a misuse. */
void fk_feeder_discard(void *feeder, const char *why);

/* Call when the property has returned: a value that nothing drew is a misuse. */
void fk_feeder_finish(const fk_feeder *feeder);

#endif
