/* Numbers in an input that describe other bytes of it: lengths, offsets and checksums. */
#ifndef FUZZKEEP_HAVOC_FIELDS_H
#define FUZZKEEP_HAVOC_FIELDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  FK_MOST_FIELDS = 48
};

/* How a number is spelled. For digits it is their base, and one more for capitals. */
typedef enum fk_form {
  FK_LITTLE_ENDIAN,
  FK_BIG_ENDIAN,
  FK_OCTAL = 8,
  FK_DECIMAL = 10,
  FK_HEXADECIMAL = 16,
  FK_CAPITAL_HEXADECIMAL
} fk_form;

typedef enum fk_role {
  FK_SPAN,     /* its value is the distance from `start` to `end` */
  FK_OUTGROWN, /* the same, once fk_add_digits() has made room for that */
  FK_XORED,    /* the others go so into a sum, which the code compares with a constant */
  FK_ADDED,
  FK_SUBTRACTED
} fk_role;

typedef struct fk_number_field {
  uint64_t site; /* of that comparison, */
  union {
    uint8_t ordinal; /* and how often the code has made it before */
    uint8_t shift;   /* a span is counted in units of 2 to this power */
  };
  uint8_t role;
  uint8_t width;
  uint8_t form;
  uint32_t at;
  uint32_t start;
  uint32_t end;
} fk_number_field;

typedef struct fk_layout {
  size_t count;
  fk_number_field fields[FK_MOST_FIELDS];
} fk_layout;

/* These take only the place, width and form from `field`. Reading gives UINT64_MAX for what is no
 * digit. Writing returns false, and changes nothing, if the value does not fit. */
uint64_t fk_read_field(const fk_number_field *field, const uint8_t *data);
bool fk_write_field(const fk_number_field *field, uint8_t *data, uint64_t value);

/* Removes the fields that are not true of the input. */
void fk_layout_verify(fk_layout *layout, const uint8_t *data, size_t size);

typedef struct fk_edit {
  size_t at;
  size_t removed;
  size_t added;
  size_t growing; /* a span that ends at `at` grows only if it is at least so long */
} fk_edit;

/* Moves the fields and corrects their values, in an input that has had that edit. */
void fk_layout_follow(fk_layout *layout, uint8_t *data, size_t size, fk_edit edit);

#endif
