/* How input bytes become values, and back. This is a stored format: see docs/encoding.md. */
#ifndef FUZZKEEP_PROPERTY_ENCODING_H
#define FUZZKEEP_PROPERTY_ENCODING_H

#include "property/draw.h"

enum {
  FK_ENCODING_VERSION = 1
};

/* The bytes that are not yet used. Past their end it reads zeros. */
typedef struct fk_decoder {
  const uint8_t *data;
  size_t size;
} fk_decoder;

/* An fk_source whose context is an fk_decoder. Any bytes give a value within the bounds. */
void fk_decode(void *decoder, fk_draw *draw, fk_bytes *text);

/* Appends the lowest whole encoding of each draw. */
void fk_encode(fk_bytes *out, const fk_draw *draws, size_t count);

#endif
