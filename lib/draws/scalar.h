/* The text of a single value: 7, -0.5, true, "a\x00". Equal values have equal texts. */
#ifndef FUZZKEEP_DRAWS_SCALAR_H
#define FUZZKEEP_DRAWS_SCALAR_H

#include "draws/draw.h"

/* Appends the value of a draw that is a number or a text. A choice is its label, quoted. */
void fk_scalar_print(fk_bytes *out, const fk_draw *draw);

/* Gives a draw the value that `scalar` spells, as an fk_source would. Returns NULL, or else what
 * the draw takes, as in "an integer within its bounds". */
const char *fk_scalar_assign(const char *scalar, fk_draw *draw, fk_bytes *text);

#endif
