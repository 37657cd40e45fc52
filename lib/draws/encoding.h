/* How input bytes become values, and back. Regressions depend on this mapping, so it is a stored
 * format. This is encoding 1. A case fails if its record's "encoding" names another.
 *
 * - Draws read the input front to back. Any bytes are valid, and give the same values everywhere.
 * - Past the end, every byte reads as 0. Bytes left over are ignored.
 * - Numbers are big-endian. Names and fk_begin() take no bytes.
 * - Zeros give the simplest values. From the simplest, integers go 0, 1, -1, 2, -2.
 * - To tell which of two inputs is simpler, the values of each are encoded again. The shorter
 *   encoding is simpler, and at equal length the bytewise lower one.
 *
 * Draws
 * - fk_uint, fk_int: a number of 1 byte if both bounds are within -255 to 255, or else of 8. Then a
 *   sign byte, if `min` is negative. An 8-byte fk_int is two's complement. The number is negated if
 *   the sign byte is odd, and fitted to the bounds. So a wide number stands in the input as the
 *   code compares it, and an engine can copy a constant there.
 * - fk_bool: 1 byte, true if odd.
 * - fk_choice: 1 byte, modulo the number of labels.
 * - fk_double, fk_any_double: a form byte, an 8-byte number and a sign byte. An even form gives the
 *   whole number, modulo 2^53. An odd one gives the low 63 bits as IEEE 754 binary64. It is negated
 *   if the sign byte is odd, and fitted to the bounds.
 * - fk_data: a size, as an fk_uint within the size bounds. Then that many bytes, or those that the
 *   input still has, padded with zeros to `min_size`.
 * - fk_string: bytes up to a 0, at most `max_size`. One more byte, normally that 0, is skipped.
 * - fk_utf8: as fk_string, with ? for each byte that is not part of a valid character.
 * - fk_string_of: as fk_data. A byte that is not in the alphabet becomes the letter whose index is
 *   that byte modulo the alphabet's size.
 * - fk_regex: as fk_data, within the sizes of the shortest and the longest match, and fitted to the
 *   pattern.
 * - fk_list: a flag byte before each item, and one at the end. An odd flag means another item.
 *   Below `min_count` and at `max_count` the flag is read and ignored.
 * - fk_steps: as an fk_list whose items start with the choice `operation`.
 *
 * At a nesting depth of 100, numbers, choices and flags still take their bytes, and give their
 * simplest value.
 *
 * Fitting a number to its bounds
 * - A number within the bounds stays as it is.
 * - A number from zero up to the bound nearer to zero becomes that bound.
 * - Any other becomes min + (number - min) mod (max - min + 1), subtracting modulo 2^64.
 * - A double is fitted by its position in the order -inf, ..., -0.0, 0.0, ..., inf, NaN. There is
 *   one NaN, and its sign byte is ignored.
 *
 * Fitting bytes to a pattern
 * A match stays as it is. For each byte, list the classes of the pattern that can come next in a
 * match that is no longer than the input. Alternatives are in their order, and leaving a repeat
 * comes before repeating it.
 * - If there is no such class, the string ends.
 * - If one of them has the byte, it stays.
 * - Otherwise, of n classes, number (byte mod n) is taken. The byte becomes its member number (byte
 *   / n), modulo the size of the class.
 *
 * C++ types and domains
 * - Integer, bool, range: fk_int or fk_uint within its bounds, fk_bool, fk_double. Characters are
 *   unsigned.
 * - float: fk_any_double, rounded. Out of a float's range, its exponent is first divided by 8.
 * - String, sequence of bytes: fk_data.
 * - Container, array: fk_list. An item that is a group has its members in the item itself.
 * - optional, smart pointer: an fk_list of at most one item.
 * - pair, tuple, aggregate, map of several domains: a group with the members 0, 1, ...
 * - variant, one_of: a group with the choice `which` and the member `value`.
 * - element_of, just, range of an enum: a choice. Above 256 values it takes 8 bytes.
 *
 * A value that a filter refuses, an item that is there already, and a step that does not apply use
 * up their bytes. They are left out when the values are encoded again, and are in no record.
 *
 * Examples
 *   fk_int(t, "v", 0, 9)           07                         7
 *   fk_int(t, "v", 0, 9)           17                         3
 *   fk_uint(t, "v", 1000, 1999)    00 00 00 00 00 00 04 d2    1234
 *   fk_uint(t, "v", 1000, 1999)    00 00 00 00 00 00 00 05    1000
 *   fk_int(t, "v", -10, -5)        07 01                      -7
 *   fk_any_double(t, "v")          01 3f e0                   0.5
 *   fk_data(t, "v", 2, 5, &size)   03 78 79 7a                "xyz"
 *   a list of 1 to 3 digits        01 04 01 05 00             [4, 5] */
#ifndef FUZZKEEP_DRAWS_ENCODING_H
#define FUZZKEEP_DRAWS_ENCODING_H

#include "draws/draw.h"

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
